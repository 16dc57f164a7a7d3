"""The probabilities and quantiles of the contrasts between two rates."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.density import ladder
from deciban.core.density.mixture import MEAN, ORIGIN, SD, WEIGHT
from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.numerics import search
from deciban.core.numerics.search import AccuracyError
from deciban.core.numerics.special import rough_normal_score
from deciban.core.two_rates.tails import (
    DIFFERENCE,
    LOG_ODDS_RATIO,
    LOG_RATIO,
    PAIRED_DIFFERENCE,
    PAIRED_LOG_RATIO,
    tail,
)

# The figures of `compare`. A ratio is the logs of its two ends and its median, and a difference its ends.
B_GREATER, A_GREATER, ABOVE, BELOW, DIFFERENCE_ENDS, RATIO, ODDS_RATIO, FIGURES = 0, 1, 2, 3, 4, 6, 9, 12
SKIP = -1

_LARGEST_LOG = 700.0  # A ratio beyond it would not be a float.
_TIE = 1e-12


class Pairs(NamedTuple):
    """Ladders whose contrasts are b against a, and others whose contrasts are a against b."""

    xs: Table
    ys: Table
    swapped_xs: Table
    swapped_ys: Table
    rungs: Table
    is_paired: bool
    tied: float  # The weight that the ladders leave over, with which the rates are equal.
    tail_mass: float  # Beyond each end of an interval.
    tolerance: float  # Relative to that.


@kernel
def _contrast(kind: int, x_logit: float, y_logit: float) -> float:
    if kind == LOG_ODDS_RATIO or (kind == LOG_RATIO and max(x_logit, y_logit) < -40):
        return y_logit - x_logit
    (x, x_complement), (y, y_complement) = ladder.rates(x_logit), ladder.rates(y_logit)
    lead = y * x_complement - x * y_complement
    if kind == DIFFERENCE:
        return lead
    if kind == LOG_RATIO:
        return math.log1p(max(lead / x, -1 + 1e-15))
    lead = x * (y - y_complement)
    return lead if kind == PAIRED_DIFFERENCE else math.log1p(lead / (x_complement + x * y_complement))


@kernel
def _rough_moments(xs: Table, ys: Table, kind: int, total: float) -> tuple[float, float]:
    """About the mean and sd of a contrast, to start a search."""
    weight = mean = square = 0.0
    for part in range(len(xs)):
        if xs[part, WEIGHT] * len(xs) > 0.3 * total:
            x, y = xs[part, ORIGIN] + xs[part, MEAN], ys[part, ORIGIN] + ys[part, MEAN]
            middle = _contrast(kind, x, y)
            by_x = _contrast(kind, x + 0.1 * xs[part, SD], y) - middle
            by_y = _contrast(kind, x, y + 0.1 * ys[part, SD]) - middle
            weight, mean = weight + xs[part, WEIGHT], mean + xs[part, WEIGHT] * middle
            square += xs[part, WEIGHT] * (middle**2 + 100 * (by_x**2 + by_y**2))
    mean /= weight
    return mean, math.sqrt(max(square / weight - mean * mean, 1e-16 * mean * mean))


@entry
def _exceeded(
    pairs: Pairs, is_swapped: bool, kind: int, mass: float, above_zero: float, guess: float, sd: float
) -> float:
    """The gap, other than 0, that the ladders exceed with this mass: Newton's method, bracketed in log |gap|."""
    xs, ys = (pairs.swapped_xs, pairs.swapped_ys) if is_swapped else (pairs.xs, pairs.ys)
    sign, close = (1.0 if above_zero > mass else -1.0), math.sqrt(pairs.tolerance)
    size = sign * guess if sign * guess > 0 else 0.1 * sd
    largest = 0.0 if kind in (DIFFERENCE, PAIRED_DIFFERENCE) else math.log(_LARGEST_LOG)
    hunt = search.begin(-_LARGEST_LOG, largest, math.log(size))
    for _ in range(search.MAX_STEPS):
        size = math.exp(hunt.point)
        found, slope = tail(xs, ys, pairs.rungs, kind, sign * size, pairs.tolerance * min(mass, 0.05))
        excess = math.log(mass / found) if found > 0 else math.inf
        step = -sign * excess * found / slope
        # A hierarchy's contrasts have a cusp at 0, so a last step must be small beside the distance from it.
        if abs(excess) < close and abs(step) < min(0.1 * size, close):
            return sign * (size + step)
        hunt = search.advance(hunt, (excess >= -_TIE) == (sign > 0), math.log(max(1 + step / size, 0.1)))
        if hunt.high - hunt.low <= 1e-3 * pairs.tolerance:
            return sign * size if hunt.low > -_LARGEST_LOG else 0.0
    raise AccuracyError("A quantile of a contrast was not found.")


@entry
def chances(pairs: Pairs, log_limit: float) -> tuple[float, float]:
    """The probabilities that the log ratio is strictly above and strictly below a limit."""
    kind, tolerance = (
        PAIRED_LOG_RATIO if pairs.is_paired else LOG_RATIO,
        pairs.tolerance * min(pairs.tail_mass, 0.05),
    )
    above = tail(pairs.xs, pairs.ys, pairs.rungs, kind, log_limit, tolerance)[0]
    below = tail(pairs.swapped_xs, pairs.swapped_ys, pairs.rungs, kind, -log_limit, tolerance)[0]
    above, below, total = max(above, 0.0), max(below, 0.0), 1 - pairs.tied
    # Two point masses can tie. Short of that, the two sides make up the whole.
    scale = total / (above + below) if 0 < above + below > total - pairs.tolerance else 1.0
    above, below = scale * above + pairs.tied * (log_limit < 0), scale * below + pairs.tied * (log_limit > 0)
    return min(above, 1.0), min(below, 1.0)


@entry
def compare(pairs: Pairs, log_limit: float, with_odds_ratio: bool) -> Column:
    """The figures of two unpaired rates. ABOVE and BELOW are for the ratio against a limit."""
    figures = np.full(FIGURES, math.nan)
    greater, less = figures[B_GREATER], figures[A_GREATER] = chances(pairs, 0.0)
    figures[ABOVE], figures[BELOW] = (greater, less) if log_limit == 0 else chances(pairs, log_limit)
    fill_quantiles(pairs, (LOG_RATIO, DIFFERENCE, LOG_ODDS_RATIO if with_odds_ratio else SKIP), figures)
    return figures


@entry
def fill_quantiles(pairs: Pairs, kinds: tuple[int, int, int], figures: Column) -> None:
    """Given B_GREATER and A_GREATER, find RATIO, DIFFERENCE_ENDS and ODDS_RATIO as these kinds of contrast."""
    greater, less, scores, total = (
        figures[B_GREATER],
        figures[A_GREATER],
        np.full(3, math.nan),
        1 - pairs.tied,
    )
    for kind, place in ((kinds[0], RATIO), (kinds[1], DIFFERENCE_ENDS), (kinds[2], ODDS_RATIO)):
        if kind == SKIP:
            continue
        mean, sd = _rough_moments(pairs.xs, pairs.ys, kind, total)
        for end in range(2 if place == DIFFERENCE_ENDS else 3):
            mass = 0.5 if end == 2 else pairs.tail_mass
            is_swapped = end == 0 or (end == 2 and less > greater)
            sign, beyond, behind = (-1.0, less, greater) if is_swapped else (1.0, greater, less)
            if max(beyond - mass, behind - (1 - mass)) <= 0.1 * pairs.tolerance * min(mass, 0.05):
                figures[place + end] = 0.0
                continue
            mass -= pairs.tied * (beyond <= mass)
            if math.isnan(scores[end]):  # Each contrast is skewed much as the one before it.
                scores[end] = rough_normal_score(max(1 - mass / total, 1e-9), mass / total)
            gap = _exceeded(pairs, is_swapped, kind, mass, beyond, sign * mean + scores[end] * sd, sd)
            figures[place + end], scores[end] = sign * gap, (gap - sign * mean) / sd
        figures[place + 1] = max(figures[place], figures[place + 1])
        if place != DIFFERENCE_ENDS:
            figures[place + 2] = min(max(figures[place + 2], figures[place]), figures[place + 1])
