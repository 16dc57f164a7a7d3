"""A slice: the posterior of the typical logit at one spread, under one piece of the prior.

The piece is log-concave, and so is each sample's likelihood once its own logit is integrated out (Prékopa 1973),
so every slice has a single peak.
"""

import math
from typing import NamedTuple

from deciban.core.density import mixture, piece, spline, tracing
from deciban.core.density.piece import Piece
from deciban.core.density.spline import Height
from deciban.core.hierarchy import sample
from deciban.core.hierarchy.sample import REPEATS, Precision
from deciban.core.jit import Table, entry, kernel
from deciban.core.numerics import search
from deciban.core.numerics.search import AccuracyError

# A slice is a part of a mixture, with these columns more. LOWER, UPPER and DETAIL are its piece's.
# LIFT is its `tracing.Goal`'s. A spread of 0 stands for samples that share one rate.
SPREAD, LOWER, UPPER, DETAIL, LIFT, COLUMNS = range(mixture.COLUMNS, mixture.COLUMNS + 6)

FINEST = 1e-7
_ROUGH = 1e-3
_ROUGH_DEPTH = 6.0
HOPELESS = -1e9


class Estimate(NamedTuple):
    """A slice's likelihood to about a tenth in logs, the offset of its peak, and the evaluations spent."""

    log_likelihood: float
    mode: float
    sd: float
    evaluations: int


@kernel
def _tolerance(samples: Table, depth: float) -> float:
    """For one sample's integral, since the errors of all of them add up."""
    count = 1.0
    for row in range(len(samples)):
        count += samples[row, REPEATS]
    return min(max(math.exp(-depth), FINEST), _ROUGH) / count


@entry
def _height(samples: Table, part: Piece, spread: float, goal: Precision, offset: float) -> Height:
    log, slope, curvature = piece.height(part, offset)
    for row in range(len(samples)):
        one = sample.marginal(sample.read(samples, row), part.origin + offset, spread, goal)
        log += samples[row, REPEATS] * one.log
        slope += samples[row, REPEATS] * one.slope
        curvature += samples[row, REPEATS] * one.curvature
    return Height(log, slope, max(curvature, 0.0))


@kernel
def goal_for(part: Piece, depth: float, lift: float, log_rate: float) -> tracing.Goal:
    return tracing.Goal(part.origin, part.lower, part.upper, depth, part.detail, FINEST, lift, log_rate)


@entry
def trace(
    samples: Table, part: Piece, spread: float, goal: tracing.Goal, walk: tracing.Trace, knots: Table
) -> int:
    """Lay the slice's knots, and return the row after them."""
    deepest = goal.depth + tracing.boost(part.origin + walk.offset + goal.lift, goal.log_rate)
    precision = sample.precision(_tolerance(samples, deepest))
    while not walk.is_done:
        walk = tracing.advance(goal, knots, walk, _height(samples, part, spread, precision, walk.offset))
    return walk.stop


@entry
def estimate(samples: Table, part: Piece, spread: float, guess: float, scratch: Table) -> Estimate:
    """By Laplace's method where that can be trusted, and otherwise from a few knots."""
    precision = sample.precision(_tolerance(samples, _ROUGH_DEPTH))
    hunt = search.Search(part.lower, part.upper, min(max(guess, part.lower), part.upper), math.inf, math.inf)
    for steps in range(1, search.MAX_STEPS):
        height = _height(samples, part, spread, precision, hunt.point)
        if part.lower == part.upper:
            return Estimate(height.log, 0.0, 0.0, steps)
        hunt, is_near = tracing.climb(hunt, height, part.lower, part.upper)
        if not is_near:
            continue
        mode, sd = hunt.point, 1 / math.sqrt(height.curvature)
        if sd < 1.5 * part.detail and part.lower < mode - 3 * sd and mode + 3 * sd < part.upper:
            rise = 0.5 * (height.slope * sd) ** 2 + math.log(sd * math.sqrt(math.tau))
            return Estimate(height.log + rise, mode + height.slope * sd * sd, sd, steps)
        if height.log < HOPELESS:  # Rounding would hide the slice's shape.
            return Estimate(height.log, mode, min(sd, 1.0), steps)
        stop = trace(
            samples, part, spread, goal_for(part, _ROUGH_DEPTH, 0.0, 0.0), tracing.begin(0, mode), scratch
        )
        moments = spline.normalise(scratch, 0, stop, part.origin)
        return Estimate(moments.log_area, mode, moments.sd, steps + stop)
    raise AccuracyError("The most probable typical rate was not found.")
