"""Cutting a density of the rate into slopes: pieces on which it only rises, only falls or is flat."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Table, entry, inlined, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.rate import Rate, bounded_logit, rate_at_logit, rate_of
from deciban.core.numerics.search import AccuracyError, Probe, find_root
from deciban.core.numerics.special import log_add
from deciban.core.priors.component import LOWER, UPPER, Prior, log_scale, read
from deciban.core.priors.curve import has_bell, log_height, peak, slope_and_curvature, tilted

# For each slope, its left and its right `End`.
type Slopes = np.ndarray[tuple[int, int, int], np.dtype[np.float64]]
# The rates between two neighbouring bounds of components.
type Span = tuple[float, float]

LEFT, RIGHT = 0, 1

_LEVEL_SLOPE = 1e-13
_NEAR_WIDTHS = 16.0


class End(NamedTuple):
    logit: float
    rate: float
    height: float  # The log density.
    bound: float  # The end of the slope's span, on the same side.


class LogDensity(NamedTuple):
    """The log density of the rate, its derivative on the logit scale, and minus its second derivative."""

    height: float
    slope: float
    curvature: float


@inlined
def end_of(slopes: Slopes, row: int, side: int) -> End:
    return End(slopes[row, side, 0], slopes[row, side, 1], slopes[row, side, 2], slopes[row, side, 3])


@inlined
def span_of(slopes: Slopes, row: int) -> Span:
    return end_of(slopes, row, LEFT).bound, end_of(slopes, row, RIGHT).bound


@entry
def log_density(prior: Prior, span: Span, rate: Rate) -> LogDensity:
    """Only components that cover the span count, so that a bound's jump falls between spans."""
    height, slope, second_moment, curvature = -math.inf, 0.0, 0.0, 0.0
    for row in range(len(prior)):
        part = read(prior, row)
        if part.lower <= span[0] and span[1] <= part.upper:
            curve = tilted(part.curve, -1.0, -1.0)  # From a density of the logit to one of the rate.
            part_height = wide.add(log_height(curve, rate), log_scale(part)).high
            part_slope, part_curvature = slope_and_curvature(curve, rate)
            total = log_add(part_height, height)
            old_share, share = math.exp(height - total), math.exp(part_height - total)
            second_moment = old_share * (second_moment + share * (part_slope - slope) ** 2)
            slope = old_share * slope + share * part_slope
            curvature = old_share * curvature + share * part_curvature
            height = total
    return LogDensity(height, slope, curvature - second_moment)


@kernel
def _stride(logit: float, landmark: float, width: float) -> float:
    """A step that is fine near a landmark, and never jumps over it from afar."""
    distance = abs(logit - landmark)
    if distance < _NEAR_WIDTHS * width:
        return 0.2 * (width + distance)
    return 0.75 * distance if logit < landmark else 3 * distance


@kernel
def _landmarks(prior: Prior) -> Table:
    """Logits near which the density may turn, with widths. One curve that can turn but once needs none."""
    first = read(prior, 0).curve
    if len(prior) == 1 and (not has_bell(first) or first.alpha.high + first.beta.high >= 2):
        return np.empty((0, 2))
    landmarks = np.empty((len(prior) + 1, 2))
    for row in range(len(prior)):
        top, width = peak(read(prior, row).curve)
        landmarks[row, 0], landmarks[row, 1] = top, min(width, 1.0)
    landmarks[len(prior), 0], landmarks[len(prior), 1] = 0.0, 1.0
    return landmarks


@kernel
def _probe_turn(logit: float, prior: Prior, span: Span, sign: float) -> Probe:
    here = log_density(prior, span, rate_at_logit(logit))
    step = here.slope / here.curvature
    return Probe(sign * here.slope < 0, step, abs(step) < 1e-14 and sign * here.curvature > 0)


@kernel
def _turning_point(prior: Prior, span: Span, low: float, high: float, sign: float) -> Rate:
    """Where a slope of the given sign at the logit `low` has vanished, before `high`."""
    first = read(prior, 0).curve
    if len(prior) == 1 and not has_bell(first):
        return rate_at_logit(math.log(wide.plus(first.alpha, -1.0).high / wide.plus(first.beta, -1.0).high))
    return rate_at_logit(find_root(_probe_turn, (prior, span, sign), low, high, peak(first).logit))


@kernel
def _edge(value: float) -> Rate:
    """A bound as a rate with a finite logit."""
    rate = rate_of(value)
    return rate if 0 < value < 1 else rate_at_logit(bounded_logit(rate))


@kernel
def _next_bound(prior: Prior, after: float) -> float:
    bound = 1.0
    for row in range(len(prior)):
        for value in (prior[row, LOWER], prior[row, UPPER]):
            if after < value < bound:
                bound = value
    return bound


@kernel
def _record(slopes: Slopes, row: int, prior: Prior, span: Span, left: Rate, right: Rate) -> None:
    if row == len(slopes):
        raise AccuracyError("The density turns too often.")
    logit = -math.inf
    for side in range(2):
        rate = right if side == RIGHT else left
        # Neighbouring rates can share a logit, and a slope needs two ends.
        logit = max(bounded_logit(rate), math.nextafter(logit, math.inf))
        end = End(
            logit, min(max(rate.value, span[0]), span[1]), log_density(prior, span, rate).height, span[side]
        )
        for column in range(len(end)):
            slopes[row, side, column] = end[column]


@entry
def find_slopes(prior: Prior) -> Slopes:
    """The slopes of a prior with no point masses, from left to right."""
    landmarks = _landmarks(prior)
    slopes = np.empty((16 * len(prior), 2, 4))
    count, span = 0, (0.0, 0.0)
    while span[1] < 1:
        span = (span[1], _next_bound(prior, span[1]))
        left, end = _edge(span[0]), _edge(span[1])
        here = log_density(prior, span, left)
        if here.height == -math.inf:
            continue
        logit, last = bounded_logit(left), bounded_logit(end)
        signed_at, sign = logit, 0.0
        while True:
            if abs(here.slope) > _LEVEL_SLOPE:
                if here.slope * sign < 0:
                    turn = _turning_point(prior, span, signed_at, logit, sign)
                    _record(slopes, count, prior, span, left, turn)
                    count, left = count + 1, turn
                signed_at, sign = logit, math.copysign(1.0, here.slope)
            if logit >= last:
                break
            stride = math.inf
            for row in range(len(landmarks)):
                stride = min(stride, _stride(logit, landmarks[row, 0], landmarks[row, 1]))
            logit = min(logit + stride, last)
            here = log_density(prior, span, end if logit == last else rate_at_logit(logit))
        _record(slopes, count, prior, span, left, end)
        count += 1
    return slopes[:count]
