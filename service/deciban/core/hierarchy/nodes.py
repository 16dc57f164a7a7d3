"""A few values of the typical logit for each slice, at which to compare the samples.

Given the typical logit and the spread, the samples are independent. How they compare changes slowly with the
typical logit, so a short Gauss rule that is made for the slice's own density is enough.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.density import spline, tracing
from deciban.core.density.mixture import FIRST, MEAN, MEAN_RATE, ORIGIN, SD, STOP, WEIGHT
from deciban.core.density.spline import MASS, NODES, OFFSET
from deciban.core.hierarchy import sample
from deciban.core.hierarchy.spread import Fit
from deciban.core.hierarchy.typical import LIFT, SPREAD
from deciban.core.jit import Table, entry, kernel
from deciban.core.numerics.rate import LOGIT_LIMIT
from deciban.core.numerics.search import MAX_STEPS

# The columns of a node.
NODE_LOGIT, NODE_SPREAD, NODE_WEIGHT, _COLUMNS = range(4)

_MOST_NODES = 12
_GAIN_IN_A_STRETCH = 3.9  # In logs, how much each node shrinks the error of a rule over a short stretch.
_MOST_IN_A_STRETCH = 6
_DEEPEST = 14.0  # A far tail needs only relative accuracy, from the stretches that hold it.
_TOLERANCE = 1.5e-4  # What a slice may add to the error of an interval's tail, relative to it.
_FEW_NODES = 40
_POINT, _MASS, _EARLIER, _CURRENT = range(4)


class Nodes(NamedTuple):
    table: Table
    tied: (
        float  # The probability that the samples share one rate: with no spread, or a rate of exactly 0 or 1.
    )
    tail_mass: float  # Beyond each end of an interval.
    tolerance: float  # The error that one node may add to a probability.
    log_rate: float  # About the log of the samples' mean rate.


@kernel
def _orthogonal(recurrence: Table, degree: int, point: float) -> tuple[float, float, float]:
    """A monic orthogonal polynomial, its slope, and the Christoffel sum of the lower ones."""
    earlier, value, earlier_slope, slope, norm, total = 0.0, 1.0, 0.0, 0.0, 1.0, 0.0
    for order in range(degree):
        shifted, ratio = point - recurrence[order, 0], recurrence[order, 1]
        norm *= ratio
        total += value * value / norm
        earlier_slope, slope = slope, value + shifted * slope - ratio * earlier_slope
        earlier, value = value, shifted * value - ratio * earlier
    return value, slope, total


@kernel
def _gauss_rule(knots: Table, first: int, last: int, size: int, nodes: Table, count: int) -> None:
    """Write the offsets and masses of the rule for the spline between two knots, by Stieltjes's procedure."""
    points, recurrence = np.empty(((last - first) * len(NODES), 4)), np.empty((size, 2))
    start, length = knots[first, OFFSET], knots[last, OFFSET] - knots[first, OFFSET]
    for index in range(len(points)):
        row, node = first + index // len(NODES), index % len(NODES)
        width = knots[row + 1, OFFSET] - knots[row, OFFSET]
        points[index, _POINT] = (knots[row, OFFSET] - start + width * NODES[node]) / length
        points[index, _MASS] = spline.node_mass(knots, row, 0.0, width, node)
        points[index, _EARLIER], points[index, _CURRENT] = 0.0, 1.0
    earlier_norm = 1.0
    for order in range(size):
        norm = moment = 0.0
        for index in range(len(points)):
            square = points[index, _MASS] * points[index, _CURRENT] ** 2
            norm, moment = norm + square, moment + square * points[index, _POINT]
        center, ratio, earlier_norm = moment / norm, norm / earlier_norm, norm
        recurrence[order, 0], recurrence[order, 1] = center, ratio
        for index in range(len(points)):
            following = (points[index, _POINT] - center) * points[index, _CURRENT] - ratio * points[
                index, _EARLIER
            ]
            points[index, _EARLIER], points[index, _CURRENT] = points[index, _CURRENT], following
    for found in range(size):  # From the right, Newton's method falls steadily onto the largest root left.
        root = 1.0
        for _ in range(MAX_STEPS):
            value, slope, _ = _orthogonal(recurrence, size, root)
            for other in range(found):
                slope -= value / (root - points[other, _POINT])
            step = value / slope
            root -= step
            if step <= 1e-10:
                break
        points[found, _POINT], nodes[count + found, NODE_LOGIT] = root, start + length * root
        nodes[count + found, NODE_WEIGHT] = 1 / _orthogonal(recurrence, size, root)[2]


@kernel
def _gain(samples: Table, logit: float, spread: float, sd: float) -> float:
    """By how much each node divides the error. The samples follow the typical logit at different rates."""
    least, most = 1.0, 0.0
    for row in range(len(samples)):
        following = (sample.conditional_mode(sample.read(samples, row), logit, spread).sd / spread) ** 2
        least, most = min(least, following), max(most, following)
    sharpness = sd * sd * ((most - least) ** 2 / (spread * spread * (most + least)) + 2 * most * most + 0.3)
    return sharpness / (2 + sharpness)


@kernel
def _is_short(knots: Table, first: int, last: int) -> bool:
    width = knots[last, OFFSET] - knots[first, OFFSET]
    return bool(
        width < 2 and tracing.cell_size(width, spline.read(knots, first), spline.read(knots, last)) < 0.8
    )


@kernel
def _write_slice(
    samples: Table, fit: Fit, index: int, tolerance: float, log_rate: float, nodes: Table, count: int
) -> int:
    """Write the offsets and masses of one slice's nodes. `tolerance` is relative to its own weight."""
    slices, knots = fit.slices, fit.knots
    first, last = int(slices[index, FIRST]), int(slices[index, STOP]) - 1
    origin, spread, sd = slices[index, ORIGIN], slices[index, SPREAD], slices[index, SD]
    gain = _gain(samples, origin + slices[index, MEAN], spread, sd)
    depth = tracing.boost(
        origin + slices[index, MEAN] + slices[index, LIFT] + 0.5 * sd**2, log_rate
    ) - math.log(tolerance)
    if depth < -2:
        return count
    size = math.ceil(min((1 - depth) / math.log(min(gain, 0.9)), 99.0)) if sd > 0 else 1
    if size <= 1:
        nodes[count, NODE_LOGIT], nodes[count, NODE_WEIGHT] = slices[index, MEAN], 1.0
        return count + 1
    if size <= min(_MOST_NODES, 4 * (last - first)) and depth < _DEEPEST:
        _gauss_rule(knots, first, last, size, nodes, count)
        return count + size
    while first < last:  # A rule for each stretch of the slice.
        stop, mass = first + 1, knots[first, MASS]
        while stop < last and _is_short(knots, first, stop + 1):
            stop, mass = stop + 1, mass + knots[stop, MASS]
        top, width = origin + knots[stop, OFFSET], knots[stop, OFFSET] - knots[first, OFFSET]
        depth = tracing.boost(top + slices[index, LIFT], log_rate) + math.log(mass / tolerance + 1e-300) + 2
        # Where the rate is not negligible, a difference of rates changes within about a logit.
        gain = _GAIN_IN_A_STRETCH / (1 + 0.25 * width * (top > log_rate - 1))
        size = math.ceil(min(min(depth, _DEEPEST) / gain, _MOST_IN_A_STRETCH))
        if size > 0:
            _gauss_rule(knots, first, stop, size, nodes, count)
            count += size
        first = stop
    return count


@entry
def place(samples: Table, fit: Fit, tail_mass: float) -> Nodes:
    """The nodes of all slices in which the samples differ, fine enough for intervals with these tails."""
    slices, nodes, count = fit.slices, np.empty((200, _COLUMNS)), 0
    tolerance, tied, apart, rate, placed = _TOLERANCE * min(tail_mass, 0.025), 0.0, 0.0, 1e-300, 0.0
    for index in range(len(slices)):
        rate += slices[index, WEIGHT] * slices[index, MEAN_RATE]
    for index in range(len(slices)):
        origin, spread, weight, start = (
            slices[index, ORIGIN],
            slices[index, SPREAD],
            slices[index, WEIGHT],
            count,
        )
        if spread == 0 or abs(origin) == LOGIT_LIMIT:
            tied += weight
            continue
        nodes = spline.with_room(
            nodes, count + _MOST_NODES + _MOST_IN_A_STRETCH * int(slices[index, STOP] - slices[index, FIRST])
        )
        count, apart = (
            _write_slice(samples, fit, index, tolerance / weight, math.log(rate), nodes, count),
            apart + weight,
        )
        for row in range(start, count):
            nodes[row, NODE_LOGIT], nodes[row, NODE_SPREAD] = origin + nodes[row, NODE_LOGIT], spread
            nodes[row, NODE_WEIGHT] *= weight
            placed += nodes[row, NODE_WEIGHT]
    for row in range(count):  # For what was too light to place.
        nodes[row, NODE_WEIGHT] *= apart / (placed * (tied + apart))
    tolerance *= min(_FEW_NODES / count, 1.0)
    return Nodes(nodes[:count], tied / (tied + apart) if count else 1.0, tail_mass, tolerance, math.log(rate))
