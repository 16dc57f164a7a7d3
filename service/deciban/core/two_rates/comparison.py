"""How two rates compare, and the way in for two that have independent posteriors."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deciban.core.density import ladder, piece
from deciban.core.density.mixture import FIRST, SD, STOP, WEIGHT
from deciban.core.jit import Column, Table
from deciban.core.priors.component import Prior
from deciban.core.priors.moments import moments
from deciban.core.two_rates import contrasts, extremes
from deciban.core.two_rates.contrasts import Pairs
from deciban.core.two_rates.tails import DIFFERENCE, PAIRED_DIFFERENCE, tail

DEPTH = 18.0  # Each density is followed this far, in logs, below the interval's tail.
TOLERANCE = 1e-7
_LARGEST_RATIO = 1e300


class Estimate(NamedTuple):
    mean: float
    lower: float
    upper: float


class Quantiles(NamedTuple):
    median: float
    lower: float
    upper: float

    def is_finite(self) -> bool:
        """False if an end is 0 or infinite, or too near either to have been found."""
        return self.lower > 1 / _LARGEST_RATIO and self.upper < _LARGEST_RATIO


@dataclass(frozen=True)
class Contrast:
    """b against a. Probabilities are strict, and a loss is the expected shortfall from choosing that side."""

    probability_b_greater: float
    probability_a_greater: float
    probability_above: float  # That b / a is above its limit.
    probability_below: float
    difference: Estimate
    ratio: Quantiles
    odds_ratio: Quantiles  # NaN for paired items.
    loss_a: float
    loss_b: float


def read_contrast(figures: Column, least_loss: float, lead: float) -> Contrast:
    """From `contrasts.compare`, the smaller loss, and the mean of b − a. The two losses differ by that mean."""
    b_greater, a_greater, above, below, lower, upper, *logs = figures.tolist()
    ratio, odds_ratio = (
        Quantiles(math.exp(median), math.exp(low), math.exp(high))
        for low, high, median in (logs[:3], logs[3:])
    )
    difference = Estimate(lead, lower + 0.0, upper + 0.0)
    losses = least_loss + max(lead, 0.0), least_loss + max(-lead, 0.0)
    return Contrast(b_greater, a_greater, above, below, difference, ratio, odds_ratio, *losses)


def chances(pairs: Pairs, ratio_limit: float) -> tuple[float, float]:
    """The probabilities that b / a is strictly above and strictly below a limit."""
    return contrasts.chances(pairs, math.log(ratio_limit))


def difference_tails(pairs: Pairs, gaps: Column) -> Column:
    """P(b − a > gap) at each gap, to a picture's accuracy, without what ties and pairs of point masses add."""
    is_smooth = pairs.xs[:, SD] + pairs.ys[:, SD] > 0
    xs, ys, kind = (
        pairs.xs[is_smooth],
        pairs.ys[is_smooth],
        PAIRED_DIFFERENCE if pairs.is_paired else DIFFERENCE,
    )
    return np.array([tail(xs, ys, pairs.rungs, kind, gap, 1e-9)[0] for gap in gaps.tolist()])


def ladders(level: float, *posteriors: Prior) -> tuple[list[Table], Table]:
    """Each posterior's parts, and the rungs of them all."""
    all_parts, all_rungs, count = [], [], 0
    for posterior in posteriors:
        parts, rungs = ladder.from_splines(*piece.as_mixture(posterior, DEPTH - math.log((1 - level) / 2)))
        parts[:, FIRST : STOP + 1] += count
        count += len(rungs)
        all_parts.append(parts)
        all_rungs.append(rungs)
    return all_parts, np.concatenate(all_rungs)


def independent_pairs(a: Prior, b: Prior, level: float) -> Pairs:
    """Every component of one posterior with every component of the other."""
    (xs, ys), rungs = ladders(level, a, b)
    xs, ys = np.repeat(xs, len(ys), axis=0), np.concatenate([ys] * len(xs))
    xs[:, WEIGHT] = ys[:, WEIGHT] = xs[:, WEIGHT] * ys[:, WEIGHT]
    return Pairs(xs, ys, ys, xs, rungs, False, 0.0, (1 - level) / 2, TOLERANCE)


def unpaired(a: Prior, b: Prior, level: float, ratio_limit: float) -> Contrast:
    """Compare two independent posteriors. Point masses at the same rate tie, and count for neither side."""
    (a_mean, a_complement, _), (b_mean, b_complement, _) = moments(a), moments(b)
    lead = b_mean - a_mean if a_mean + b_mean <= 1 else a_complement - b_complement  # This keeps more digits.
    return unpaired_contrast(independent_pairs(a, b, level), lead, ratio_limit)


def unpaired_contrast(pairs: Pairs, lead: float, ratio_limit: float) -> Contrast:
    """`lead` is the mean of b − a."""
    leaders, others = (pairs.ys, pairs.xs) if lead > 0 else (pairs.xs, pairs.ys)
    least_loss = extremes.shortfall(leaders, others, pairs.rungs)
    return read_contrast(contrasts.compare(pairs, math.log(ratio_limit), True), least_loss, lead)
