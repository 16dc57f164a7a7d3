"""The outer integral, over the spread σ: a trapezoid rule whose step suits the sharpest peak that matters.

The rule runs over u, with log σ = log(knee) + u − e^−u. Above the knee that is the log scale, on which
samples of any size look alike. Below it the data cannot tell σ from 0, and the tail is crossed in a few steps
(Takahasi and Mori 1974). The posterior of σ may have several peaks, so cheap estimates scan the whole range first.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.density import mixture, piece, spline, tracing
from deciban.core.density.mixture import WEIGHT
from deciban.core.density.piece import Piece
from deciban.core.hierarchy import typical
from deciban.core.hierarchy.sample import FAILURES, SUCCESSES, WIDE_SPREAD, Pooled, pool
from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.numerics.search import AccuracyError
from deciban.core.numerics.special import log_add
from deciban.core.priors.component import Prior
from deciban.errors import RefusalError

# The columns of a survey, which has a row for each value of u. In logs, SHARE is a row's part of the whole
# or of the mean of σ, and RELEVANCE is the most that it may add to any figure, with 0 for the heaviest row.
_SPREAD, _LOG_PRIOR, _HEIGHT, _MODE, _SD, _LIFT, _BOOST, _SHARE, _RELEVANCE, _SURVEY_COLUMNS = range(10)

_LOWEST = -3.0
_FIRST_STEP = 1.1
_LONGEST_STEP = 0.25
_SKEW = 1.4  # A likelihood can fall off faster than a normal curve with its bend.
_MAX_ROUNDS = 30
_MAX_SLICES = 2000
_KNEE_BELOW_DETAIL = 0.7
_SCAN_TO = 8.0
_ACCURACY = 15.0  # How far, in logs, the rule's error lies below the total.
DEPTH = 13.0  # Likewise for what is left out, below the smallest tail that matters.
_MARGIN_FOR_MEANS = (
    40.0  # A light piece can still hold the mean, if its rates are far larger than the others'.
)
_FORESIGHT = 8  # The first survey counts for what will follow it, so that a refusal comes early.
_NARROW = 0.15  # Laplace's method errs by about a twelfth of the square of a slice's sd.
_MAX_WORK = 5e7  # In ordinary integrals over one sample's rate.


class Demand(NamedTuple):
    """What the slices must serve. The default is the likelihood alone."""

    tail_depth: float = 3.0  # Minus the log of the smallest tail that a quantile will leave.
    narrowness: float = 1.0  # A narrow interval around a point prior depends on smaller spreads.
    serves_rates: bool = False


class Fit(NamedTuple):
    slices: Table  # Their weights sum to 1.
    knots: Table
    log_likelihood: float


class TooMuchWorkError(RefusalError):
    def __init__(self, reason: str) -> None:
        detail = f"{reason} Use fewer samples, a less extreme prior or a smaller `logit_sd_scale`."
        super().__init__("too_much_work", detail, "/prior")
        self.args = (reason,)  # What pickle passes back to this constructor.


def demand_for(level: float, scale: float, rarer: float) -> Demand:
    """A wide density turns a small error in a tail's mass into a large one in its quantile.

    So does the long tail that is left when the summed counts have few of the `rarer` outcome.
    """
    tail_depth = max(-math.log((1 - level) / 2), 3.7) + math.log(max(scale, 1.0)) + 1.5 / (1 + rarer)
    return Demand(tail_depth, min(max(2 * level, 1e-6), 1.0), serves_rates=True)


@kernel
def _spend(work: Column, samples: Table, spread: float, evaluations: int) -> None:
    for row in range(len(samples)):
        is_flat = spread > WIDE_SPREAD and min(samples[row, SUCCESSES], samples[row, FAILURES]) == 0
        work[0] += evaluations * (60.0 if is_flat else 1 + 2 * min(spread, WIDE_SPREAD))
    if work[0] > _MAX_WORK:
        raise TooMuchWorkError("The hierarchical model would take too long on these counts.")


@kernel
def _weigh(survey: Table, origin: float, pooled: Pooled, demand: Demand) -> int:
    """Fill in how much each row matters, and return the heaviest."""
    best = 0
    for row in range(len(survey)):
        best = row if survey[row, _HEIGHT] > survey[best, _HEIGHT] else best
    log_rate, area, moment = min(origin + survey[best, _MODE], 0.0), 0.0, 0.0
    for row in range(len(survey)):
        weight = math.exp(survey[row, _HEIGHT] - survey[best, _HEIGHT])
        area, moment = area + weight, moment + weight * survey[row, _SPREAD]
    for row in range(len(survey)):
        height, spread, logit = survey[row, _HEIGHT], survey[row, _SPREAD], origin + survey[row, _MODE]
        rise = height - survey[max(row - 1, 0), _HEIGHT]
        fall = height - survey[min(row + 1, len(survey) - 1), _HEIGHT]
        # Between its neighbours, a concave peak can exceed its highest node by at most the larger fall.
        headroom = max(rise, fall) if min(rise, fall) >= 0 and row != best else 0.0
        survey[row, _RELEVANCE] = height + headroom - survey[best, _HEIGHT]
        # A wide slice adds more than its weight to the mean of σ, and to that of a rare rate.
        survey[row, _LIFT] = max(
            min(spread**2 / 2, pooled.log_highest - logit), spread**2 / (2 * pooled.samples)
        )
        survey[row, _BOOST] = tracing.boost(logit + survey[row, _LIFT], log_rate)
        wideness = math.log(max(spread * area / moment, 1.0)) if demand.serves_rates else 0.0
        survey[row, _SHARE] = height - survey[best, _HEIGHT] - math.log(area) + wideness
        survey[row, _RELEVANCE] += max(survey[row, _BOOST] * demand.serves_rates, wideness)
    return best


@kernel
def _longest_step(survey: Table, step: float, scale: float, demand: Demand) -> float:
    """On a normal curve whose logs have second difference d, the trapezoid rule errs by e^(−2π²/d)."""
    longest = _LONGEST_STEP
    for row in range(1, len(survey) - 1):
        needed = _ACCURACY + min(survey[row, _RELEVANCE], 0.0)
        bend = survey[row - 1, _HEIGHT] - 2 * survey[row, _HEIGHT] + survey[row + 1, _HEIGHT]
        # A coarse grid would overstate the half-normal's own bend, which is known.
        before, here = (survey[row - 1, _SPREAD] / scale) ** 2, (survey[row, _SPREAD] / scale) ** 2
        bend += 0.5 * (before - 2 * here + (survey[row + 1, _SPREAD] / scale) ** 2)
        bend = _SKEW * abs(bend) / step**2 + 2 * here
        # A tail bends the integrand further: by its depth, and as the slices move with σ.
        if demand.serves_rates:
            drift = (survey[row + 1, _MODE] - survey[row, _MODE]) / (survey[row, _SD] + 1e-10)
            bend += 4 * demand.tail_depth - 10 + (drift / step) ** 2 + 4 * survey[row, _BOOST]
        if needed > 0:
            longest = min(longest, math.pi * math.sqrt(2 / (needed * (bend + 4))))
    return longest


@entry
def _survey(
    samples: Table, part: Piece, scale: float, demand: Demand, floor: float, knots: Table, work: Column
) -> Table:
    """Estimate the slices on finer and finer grids, until one resolves them. Heights include the rule's step.

    It has no rows if the likelihood is far under `floor`.
    """
    pooled = pool(samples)
    knee = _KNEE_BELOW_DETAIL * demand.narrowness * min(scale, 1 / math.sqrt(1 + pooled.information))
    start, end = _LOWEST, math.log(_SCAN_TO * max(scale, min(1.0, 100 * scale)) / knee)
    step, guess, depth = _FIRST_STEP, pooled.logit - part.origin, demand.tail_depth + DEPTH
    for _ in range(_MAX_ROUNDS):
        survey, count, top = np.empty((2 + int((end - start) / step), _SURVEY_COLUMNS)), 0, -math.inf
        while count < _MAX_SLICES:
            squeeze = math.exp(-start - count * step)
            log_ratio = start + count * step - squeeze + math.log(knee / scale)
            ratio, survey = math.exp(log_ratio), spline.with_room(survey, count + 1)
            found = typical.estimate(samples, part, scale * ratio, guess, knots)
            _spend(
                work, samples, scale * ratio, found.evaluations * (_FORESIGHT if step == _FIRST_STEP else 1)
            )
            log_prior = log_ratio - 0.5 * ratio**2 + math.log(step * (1 + squeeze) * math.sqrt(2 / math.pi))
            survey[count, _SPREAD], survey[count, _LOG_PRIOR] = scale * ratio, log_prior
            survey[count, _HEIGHT], survey[count, _SD] = log_prior + found.log_likelihood, found.sd
            survey[count, _MODE] = guess = found.mode
            top, count = max(top, survey[count, _HEIGHT]), count + 1
            if survey[count - 1, _HEIGHT] < top - depth and (
                start + (count - 1) * step >= end or log_prior < top - depth - tracing.LARGEST_BOOST
            ):
                _weigh(survey[:count], part.origin, pooled, demand)
                if survey[count - 1, _RELEVANCE] < -depth:
                    break
        else:
            break
        survey = survey[:count]
        longest = _longest_step(survey, step, scale, demand)
        if step <= min(1.05 * longest, _LONGEST_STEP):
            return survey if top > floor else survey[:0]
        first, last = 0, count - 1
        while survey[first, _RELEVANCE] < -depth:
            first += 1
        while survey[last, _RELEVANCE] < -depth:
            last -= 1
        start, end = start + max(first - 1, 0) * step, start + last * step
        guess, step = survey[first, _MODE], max(longest, step / 6)
    raise AccuracyError("The integral over the spread did not settle.")


@entry
def integrate(samples: Table, prior: Prior, pieces: Table, scale: float, demand: Demand) -> Fit:
    """Integrate over σ ~ HalfNormal(`scale`). A row of `pieces` is a prior's row, two rates and a log weight."""
    slices, knots = np.empty((0, typical.COLUMNS)), np.empty((tracing.MAX_KNOTS + 500, spline.COLUMNS))
    count, stop, top, work, depth = 0, 0, -math.inf, np.zeros(1), demand.tail_depth + DEPTH
    for index in range(len(pieces)):
        part = piece.cut(prior, int(pieces[index, 0]), pieces[index, 1], pieces[index, 2])
        floor = top - pieces[index, 3] - depth - (_MARGIN_FOR_MEANS if demand.serves_rates else 5.0)
        knots = spline.with_room(knots, stop + tracing.MAX_KNOTS)
        survey = _survey(samples, part, scale, demand, floor, knots[stop:], work)
        if len(survey) == 0:
            continue
        best = _weigh(survey, part.origin, pool(samples), demand)
        log_rate = min(part.origin + survey[best, _MODE], 0.0) if demand.serves_rates else 0.0
        slices = spline.with_room(slices, count + len(survey))
        for row in range(len(survey)):
            spread, mode, first = survey[row, _SPREAD], survey[row, _MODE], stop
            if survey[row, _RELEVANCE] < -depth:
                continue
            knots = spline.with_room(knots, first + tracing.MAX_KNOTS)
            goal = typical.goal_for(part, depth + survey[row, _SHARE] + 0.5, survey[row, _LIFT], log_rate)
            stop = typical.trace(samples, part, spread, goal, tracing.begin(first, mode), knots)
            _spend(work, samples, spread, stop - first)
            moments = spline.normalise(knots, first, stop, part.origin)
            mixture.write(slices, count, first, stop, part.origin, moments)
            slices[count, typical.SPREAD], slices[count, typical.DETAIL] = spread, part.detail
            slices[count, typical.LOWER], slices[count, typical.UPPER] = part.lower, part.upper
            slices[count, typical.LIFT] = goal.lift
            slices[count, WEIGHT] = pieces[index, 3] + survey[row, _LOG_PRIOR] + moments.log_area
            top, count = max(top, slices[count, WEIGHT]), count + 1
    total = 0.0
    for row in range(count):
        slices[row, WEIGHT] = math.exp(slices[row, WEIGHT] - top)
        total += slices[row, WEIGHT]
    for row in range(count):
        slices[row, WEIGHT] /= total
    return Fit(slices[:count], knots[:stop], top + math.log(total))


@entry
def log_likelihoods(samples: Table, prior: Prior, pieces: Table, spreads: Column) -> Column:
    """The likelihood at each of several rising spreads, to about 0.002 in logs where it matters."""
    logs, knots = np.full(len(spreads), -math.inf), np.empty((tracing.MAX_KNOTS, spline.COLUMNS))
    for index in range(len(pieces)):
        part = piece.cut(prior, int(pieces[index, 0]), pieces[index, 1], pieces[index, 2])
        mode = pool(samples).logit - part.origin
        goal, top = typical.goal_for(part, 7.0, 0.0, 0.0), -math.inf
        for row in range(len(spreads)):
            log, mode, sd, _ = typical.estimate(samples, part, spreads[row], mode, knots)
            top = max(top, log)
            if sd > _NARROW * part.detail and log > max(top - 5, typical.HOPELESS):
                stop = typical.trace(samples, part, spreads[row], goal, tracing.begin(0, mode), knots)
                log = spline.normalise(knots, 0, stop, part.origin).log_area
            logs[row] = log_add(logs[row], pieces[index, 3] + log)
    return logs
