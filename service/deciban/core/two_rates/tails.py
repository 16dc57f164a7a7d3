"""The probability that a contrast of two independent rates x and y, each a ladder, exceeds a gap.

It is ∫ density(x) P(y > threshold(x)) dx. Two tables of parts give the pairs, row by row, with the first's weights.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.density import ladder, spline
from deciban.core.density.ladder import COMPLEMENT, DENSITY, IS_EVEN, RATE
from deciban.core.density.mixture import FIRST, ORIGIN, SD, STOP, WEIGHT
from deciban.core.density.spline import OFFSET
from deciban.core.jit import Table, entry, inlined, kernel
from deciban.core.numerics.search import AccuracyError

# The contrasts: y − x, and the logs of their ratio and odds ratio. On paired items, x is the share on which two
# systems disagree and y is the second's share of those: the last two are the systems' difference and log ratio.
DIFFERENCE, LOG_RATIO, LOG_ODDS_RATIO, PAIRED_DIFFERENCE, PAIRED_LOG_RATIO = range(5)

# Lobatto's rule of four points, and its Kronrod extension (Gander and Gautschi 2000, BIT 40). They include the
# ends, so a step in the integrand cannot hide between the nodes.
_NODES = (1 + np.array([-1, -math.sqrt(2 / 3), -math.sqrt(0.2), 0, math.sqrt(0.2), math.sqrt(2 / 3), 1])) / 2
_WEIGHTS = np.array([77, 432, 625, 672, 625, 432, 77]) / 2940
_ERROR_WEIGHTS = _WEIGHTS - np.array([1, 0, 5, 0, 5, 0, 1]) / 12
_RUNGS_PER_RULE = 3
_MAX_RULES = 20_000
_FEW_PAIRS = 80  # The errors of more pairs would add up.
_NOISE = 1e-8  # Relative to the integral.
_SMALL = 1e-5
_RARE = -40.0  # Below this logit, a rate is its odds.


class _Ladder(NamedTuple):
    first: int
    stop: int
    origin: float


class Event(NamedTuple):
    kind: int
    gap: float
    growth: float  # e^gap − 1
    factor: float  # e^gap
    is_upper: bool  # Whether the inner rate must be above its threshold.


@inlined
def event_at(kind: int, gap: float, is_upper: bool) -> Event:
    return Event(kind, gap, math.expm1(gap), math.exp(gap), is_upper)


@inlined
def _read(parts: Table, part: int) -> _Ladder:
    return _Ladder(int(parts[part, FIRST]), int(parts[part, STOP]), parts[part, ORIGIN])


@inlined
def threshold(
    event: Event, origin: float, offset: float, rate: float, complement: float, inner_origin: float
) -> tuple[float, float]:
    """The inner rate's offset at which the contrast equals the gap, and its derivative in the gap."""
    kind, gap, growth, factor, _ = event
    if kind == LOG_ODDS_RATIO or (kind == LOG_RATIO and origin + offset + max(gap, 0.0) < _RARE):
        return (origin - inner_origin) + offset + gap, 1.0
    if kind == DIFFERENCE:
        up, down, gain = rate + gap, complement - gap, 1.0
    elif kind == LOG_RATIO:
        up, down, gain = rate * factor, complement - growth * rate, rate * factor
    elif kind == PAIRED_DIFFERENCE:
        up, down, gain = rate + gap, rate - gap, 2 * rate
    else:
        up, down, gain = rate + growth, rate - growth * complement, factor * rate * (1 + complement)
    if up <= 0 or down <= 0:
        return math.copysign(math.inf, gap), 0.0
    inverse, unit = 1 / down, rate if kind == DIFFERENCE else 1.0
    if (
        kind < PAIRED_DIFFERENCE and abs(growth) < _SMALL * down * unit
    ):  # Keep the digits of a narrow density.
        change = (gap if kind == DIFFERENCE else growth) * inverse / unit
        return (origin - inner_origin) + offset + change * (1 - 0.5 * change), gain * inverse / up
    return math.log(up * inverse) - inner_origin, gain * inverse / up


@kernel
def _on_rungs(rungs: Table, outer: _Ladder, inner: _Ladder, event: Event) -> tuple[float, float, float]:
    """The trapezoid rule on a ladder with even rungs or one alone: the mass, its slope, and about its error."""
    lowest, highest = rungs[inner.first, OFFSET], rungs[inner.stop - 1, OFFSET]
    smooth_over = 4 if event.kind < PAIRED_DIFFERENCE else 16  # In rungs, which are closer for paired items.
    scale = (inner.stop - inner.first - 1) / (smooth_over * (highest - lowest))
    row, last_place, last_tail = inner.first, math.nan, math.nan
    total = mass = slope = error = 0.0
    for rung in range(outer.first, outer.stop):
        height = rungs[rung, DENSITY] if outer.stop > outer.first + 1 else 1.0
        offset, rate, complement = rungs[rung, OFFSET], rungs[rung, RATE], rungs[rung, COMPLEMENT]
        place, gain = threshold(event, outer.origin, offset, rate, complement, inner.origin)
        tail, density, row = ladder.look_up(rungs, inner.first, inner.stop, row, place, event.is_upper)
        total, mass, slope = total + height, mass + height * tail, slope + height * density * gain
        place = min(max(place, lowest), highest)
        if rung > outer.first:  # The rule fails as one step passes over several of the inner ladder's rungs.
            heavier = max(height, rungs[rung - 1, DENSITY])
            error += heavier * abs(tail - last_tail) * min(((place - last_place) * scale) ** 8, 0.3)
        last_place, last_tail = place, tail
    return mass / total, slope / total, error / total


@kernel
def _adaptive(
    rungs: Table, outer: _Ladder, inner: _Ladder, event: Event, tolerance: float
) -> tuple[float, float]:
    """The mass and its slope, by rules that halve until they agree with their extensions."""
    start, end = rungs[outer.first, OFFSET], rungs[outer.stop - 1, OFFSET]
    outer_row, inner_row, longest, mass, slope = outer.first, inner.first, math.inf, 0.0, 0.0
    for _ in range(_MAX_RULES):
        outer_row = spline.find(rungs, outer.first, outer.stop, outer_row, start)
        stop = min(rungs[min(outer_row + _RUNGS_PER_RULE, outer.stop - 1), OFFSET], start + longest)
        width, area, change, error = stop - start, 0.0, 0.0, 0.0
        first_place = first_tail = place = tail = height = 0.0
        for node in range(len(_NODES)):
            offset = start + width * _NODES[node]
            height, outer_row = ladder.density_at(rungs, outer.first, outer.stop, outer_row, offset)
            rate, complement = ladder.rates(outer.origin + offset)
            place, gain = threshold(event, outer.origin, offset, rate, complement, inner.origin)
            tail, density, inner_row = ladder.look_up(
                rungs, inner.first, inner.stop, inner_row, place, event.is_upper
            )
            area += _WEIGHTS[node] * height * tail
            change += _WEIGHTS[node] * height * density * gain
            error += _ERROR_WEIGHTS[node] * height * tail
            if node == 0:
                first_place, first_tail = place, tail
        if math.isinf(place) != math.isinf(
            first_place
        ):  # The two rules can agree by chance across this kink.
            error = abs(error) + 0.01 * height * abs(tail - first_tail)
        if (
            abs(error) * width > 3 * tolerance + _NOISE * (mass + area * width)
            and start < start + 0.5 * width < stop
        ):
            longest = 0.5 * width
            continue
        mass, slope, start, longest = mass + area * width, slope + change * width, stop, 2 * longest
        if start >= end:
            return mass, slope
    raise AccuracyError("The integral over two rates did not settle.")


@inlined
def _share(parts: Table, part: int, rungs: Table, kind: int) -> float:
    """About how much a ladder adds to the sd of a contrast. A point mass comes before any other."""
    middle = int(parts[part, FIRST] + parts[part, STOP]) // 2
    slope = rungs[middle, COMPLEMENT] * (rungs[middle, RATE] if kind == DIFFERENCE else 1.0)
    return float(parts[part, SD] * (1.0 if kind == LOG_ODDS_RATIO else max(slope, 1e-200)))


@entry
def tail(xs: Table, ys: Table, rungs: Table, kind: int, gap: float, tolerance: float) -> tuple[float, float]:
    """P(contrast > gap), and minus its derivative apart from jumps. The error is a few times `tolerance`."""
    kind = LOG_ODDS_RATIO if gap == 0 and kind < PAIRED_DIFFERENCE else kind
    forward, backward = event_at(kind, gap, True), event_at(kind, -gap, False)
    mass, slope, tolerance = 0.0, 0.0, tolerance * min(_FEW_PAIRS / len(xs), 1.0)
    for part in range(len(xs)):
        outer, inner, event, weight = _read(xs, part), _read(ys, part), forward, xs[part, WEIGHT]
        if weight < 0.01 * tolerance:
            continue
        if kind < PAIRED_DIFFERENCE and _share(ys, part, rungs, kind) < _share(xs, part, rungs, kind):
            outer, inner, event = inner, outer, backward  # The integrand is smoother over the narrower rate.
        area, change, error = 0.0, 0.0, math.inf
        if outer.stop == outer.first + 1 or (xs[part, IS_EVEN] and ys[part, IS_EVEN]):
            area, change, error = _on_rungs(rungs, outer, inner, event)
        if not error * weight <= tolerance:
            area, change = _adaptive(rungs, outer, inner, event, tolerance / weight)
        mass, slope = mass + weight * area, slope + weight * change
    return mass, slope
