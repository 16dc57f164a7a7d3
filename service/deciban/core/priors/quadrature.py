"""Gauss–Legendre quadrature of a curve between two rates.

Panels march outward from the highest point, on the logit scale. Nodes are offsets from that point, not rates: at
10^15 trials the peak is only 10^8 floats wide, and rounding a node to a rate would cost eight digits.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, entry, inlined, kernel
from deciban.core.numerics import elementary, wide
from deciban.core.numerics.rate import Rate, clip, is_below, logit_of, rate_at_logit
from deciban.core.numerics.search import AccuracyError
from deciban.core.numerics.special import from_log_odds
from deciban.core.numerics.wide import Wide
from deciban.core.priors import bell, powers
from deciban.core.priors.curve import Curve, derivatives, has_bell, log_height, peak_logit, score_at
from deciban.core.priors.powers import Pivot

ORDER = 24
NODES, WEIGHTS = map(np.ascontiguousarray, np.polynomial.legendre.leggauss(ORDER))
_MAX_PANELS = 100
# A log-concave curve has under e^-depth of its mass beyond the point where it has fallen by that depth.
NEGLIGIBLE_DEPTH = 32.0
# One panel can follow a curve down a whole flank. It aims a little past that, and may overshoot this far.
_AIMED_DEPTH, _PANEL_FALL = 35.0, 46.0
# The logistic function has poles π off the real axis, which bounds a panel near them.
PANEL_NEAR_POLE = 5.0


class Anchored(NamedTuple):
    """A curve seen from one rate."""

    curve: Curve
    rate: Rate
    logit: Wide
    slope: float
    curvature: float
    data_pivot: Pivot
    bell_pivot: Pivot


class Nodes(NamedTuple):
    anchor: Rate
    offsets: Column  # Logits, from the anchor's.
    masses: Column  # In units of the anchor's height.


@entry
def anchored(curve: Curve, rate: Rate) -> Anchored:
    logit, found = logit_of(rate), derivatives(curve, rate)
    data_pivot = bell_pivot = powers.pivot(
        rate.value, rate.complement, rate.log.high, rate.log_complement.high
    )
    if bell.has_logistic_part(curve.bell):
        bell_pivot = powers.pivot(*from_log_odds(score_at(curve, logit).high))
    return Anchored(curve, rate, logit, found.slope.high, found.curvature, data_pivot, bell_pivot)


@inlined
def _data_fall(anchor: Anchored, offset: float) -> float:
    return (anchor.curve.alpha.high + anchor.curve.beta.high) * powers.bend(anchor.data_pivot, offset)


@inlined
def _bell_fall(anchor: Anchored, offset: float) -> float:
    return bell.bend(anchor.curve.bell, anchor.bell_pivot, offset * anchor.curve.inverse_scale.high)


@kernel
def rise(anchor: Anchored, offset: float) -> float:
    """The change in the log curve from the anchor to a logit `offset` away, free of cancellation."""
    return anchor.slope * offset - _data_fall(anchor, offset) - _bell_fall(anchor, offset)


@inlined
def _room(place: float, direction: float, half_range: float) -> float:
    """The widest panel, given that the curve bends within `half_range` of 0. Leaving that range is the safer way."""
    return PANEL_NEAR_POLE + (3.0 if place * direction > 0 else 0.5) * max(abs(place) - half_range, 0.0)


@inlined
def reach_of_fall(slope: float, curvature: float, fall: float) -> float:
    """How far downhill a parabola has fallen by that much."""
    return 2 * fall / (abs(slope) + math.sqrt(slope * slope + 2 * fall * curvature))


@inlined
def deepest_end(depth: float) -> float:
    """For a panel that starts at this depth. Deeper panels matter less, and may fall further."""
    return _PANEL_FALL + 4 * max(depth, 0.0)


@kernel
def _march(anchor: Anchored, reach: float, edges: Column, count: int) -> int:
    """Append the panels from the anchor towards the offset `reach`, as pairs. Returns the new length."""
    curve, start, depth = anchor.curve, 0.0, 0.0
    data_range = math.log(1 + curve.alpha.high + curve.beta.high)
    width, may_stretch = reach_of_fall(anchor.slope, anchor.curvature, _AIMED_DEPTH), True
    while start != reach and depth < NEGLIGIBLE_DEPTH:
        if count == len(edges):
            raise AccuracyError("The quadrature ran out of panels.")
        logit = anchor.logit.high + start
        widest = min(_room(logit, reach, data_range), abs(reach - start))
        if has_bell(curve):
            stretch = curve.inverse_scale.high
            widest = min(widest, _room((logit - curve.center.high) * stretch, reach, 0.0) / stretch)
        width = min(width, widest)
        stop = reach if width == abs(reach - start) else start + math.copysign(width, reach)
        next_depth = -rise(anchor, stop)
        shortfall = (_AIMED_DEPTH - depth) / (next_depth - depth)
        if next_depth > deepest_end(depth):
            width, may_stretch = width * min(max(shortfall**0.3, 0.5), 0.9), False
        elif may_stretch and next_depth < NEGLIGIBLE_DEPTH and width < widest and shortfall > 1:
            width, may_stretch = width * shortfall, False
        else:
            edges[count], edges[count + 1] = start, stop
            count += 2
            start, depth, width, may_stretch = stop, next_depth, 4 * width, True
    return count


@entry
def nodes_from(anchor: Anchored, lower: Rate, upper: Rate) -> Nodes:
    """The anchor is the curve's highest point between the two rates."""
    edges, count = np.empty(2 * _MAX_PANELS), 0
    for end in (lower, upper):
        count = _march(anchor, wide.difference(logit_of(end), anchor.logit), edges, count)
    offsets, masses = np.empty(count // 2 * ORDER), np.empty(count // 2 * ORDER)
    for panel in range(count // 2):
        start, half_width = edges[2 * panel], 0.5 * (edges[2 * panel + 1] - edges[2 * panel])
        for node in range(ORDER):
            offsets[np.uint64(panel * ORDER + node)] = start + half_width * (1 + NODES[node])
    # This is `rise` in three short loops, whose turns the CPU overlaps far better than those of one long loop.
    for index in range(len(offsets)):
        masses[index] = anchor.slope * offsets[index] - _data_fall(anchor, offsets[index])
    if has_bell(anchor.curve):
        for index in range(len(offsets)):
            masses[index] -= _bell_fall(anchor, offsets[index])
    for panel in range(count // 2):
        half_width = 0.5 * abs(edges[2 * panel + 1] - edges[2 * panel])
        for node in range(ORDER):
            place = np.uint64(panel * ORDER + node)
            masses[place] = half_width * WEIGHTS[node] * elementary.exp(masses[place]).value
    return Nodes(anchor.rate, offsets, masses)


@kernel
def _highest_rate(curve: Curve, lower: Rate, upper: Rate) -> Rate:
    if lower.log.high > -math.inf and derivatives(curve, lower).slope.high <= 0:
        return lower
    if upper.log_complement.high > -math.inf and derivatives(curve, upper).slope.high >= 0:
        return upper
    return clip(rate_at_logit(peak_logit(curve)), lower, upper)


@entry
def nodes(curve: Curve, lower: Rate, upper: Rate) -> Nodes:
    return nodes_from(anchored(curve, _highest_rate(curve, lower, upper)), lower, upper)


@inlined
def total_of(masses: Column, count: int) -> float:
    """Of the first so many, a multiple of 4."""
    first = second = third = fourth = 0.0  # Separate sums need not wait for each other.
    for index in range(0, count, 4):
        first, second = first + masses[index], second + masses[index + 1]
        third, fourth = third + masses[index + 2], fourth + masses[index + 3]
    return (first + second) + (third + fourth)


@entry
def outer_area(curve: Curve, start: Rate, rate: Rate, end: Rate) -> tuple[bool, float]:
    """Whether the curve falls from `rate` towards `start`, and its area on the falling side over its height."""
    anchor = anchored(curve, rate)
    masses = nodes_from(anchor, rate, start if anchor.slope >= 0 else end).masses
    return anchor.slope >= 0, total_of(masses, len(masses))


@entry
def log_area(curve: Curve, lower: Rate, upper: Rate) -> Wide:
    if not is_below(lower, upper):
        return wide.LOG_ZERO
    found = nodes(curve, lower, upper)
    return wide.plus(log_height(curve, found.anchor), math.log(total_of(found.masses, len(found.masses))))


@kernel
def mean_and_sd(values: Column, masses: Column) -> tuple[float, float]:
    """The moments of a function given at the nodes."""
    total, mean, variance = total_of(masses, len(masses)), 0.0, 0.0
    for index in range(len(values)):
        mean += masses[index] * values[index]
    mean /= total
    for index in range(len(values)):
        variance += masses[index] * (values[index] - mean) ** 2
    return mean, math.sqrt(variance / total)
