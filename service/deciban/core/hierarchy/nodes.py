"""A few values of the typical logit for each slice, at which to compare the samples.

Given the typical logit and the spread, the samples are independent. How they compare changes slowly with the
typical logit, so a short Gauss rule that is made for the slice's own density is enough.
"""

import math

import numpy as np

from deciban.core.density import spline
from deciban.core.density.mixture import FIRST, MEAN, ORIGIN, SD, STOP, WEIGHT
from deciban.core.density.spline import MASS, NODES, OFFSET
from deciban.core.hierarchy import sample
from deciban.core.hierarchy.spread import Fit
from deciban.core.hierarchy.typical import SPREAD
from deciban.core.jit import Table, entry, kernel
from deciban.core.numerics.rate import LOGIT_LIMIT

# The columns of a node.
NODE_LOGIT, NODE_SPREAD, NODE_WEIGHT, _COLUMNS = range(4)

_MOST_NODES = 12
_GAIN_IN_A_CELL = 0.02  # Each node divides a rule's error by about this, between two knots.
_POINT, _MASS, _EARLIER, _CURRENT = range(4)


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
        root, step = 1.0, 1.0
        while step > 1e-10:
            value, slope, _ = _orthogonal(recurrence, size, root)
            for other in range(found):
                slope -= value / (root - points[other, _POINT])
            step = value / slope
            root -= step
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
def _is_tied(slices: Table, index: int) -> bool:
    return bool(slices[index, SPREAD] == 0 or abs(slices[index, ORIGIN]) == LOGIT_LIMIT)


@entry
def tied(slices: Table) -> float:
    """The probability that the samples share one rate: with no spread, or a typical rate of exactly 0 or 1."""
    shared = total = 0.0
    for index in range(len(slices)):
        shared += slices[index, WEIGHT] * _is_tied(slices, index)
        total += slices[index, WEIGHT]
    return shared / total


@entry
def place(samples: Table, fit: Fit, tolerance: float) -> Table:
    """The nodes of all slices in which the samples differ. Each slice may add an error of `tolerance`."""
    slices, knots, nodes, count = fit.slices, fit.knots, np.empty((200, _COLUMNS)), 0
    for index in range(len(slices)):
        origin, spread, weight = slices[index, ORIGIN], slices[index, SPREAD], slices[index, WEIGHT]
        if _is_tied(slices, index) or weight < 0.1 * tolerance:
            continue
        first, last, start = int(slices[index, FIRST]), int(slices[index, STOP]) - 1, count
        gain = _gain(samples, origin + slices[index, MEAN], spread, slices[index, SD])
        size = math.ceil(min(math.log(min(3 * tolerance / weight, 1.0)) / math.log(min(gain, 0.9)), 99.0))
        nodes = spline.with_room(nodes, count + _MOST_NODES + len(NODES) * (last - first))
        if size <= 1:
            nodes[count, NODE_LOGIT], nodes[count, NODE_WEIGHT] = slices[index, MEAN], 1.0
            count += 1
        elif size <= min(_MOST_NODES, 4 * (last - first)):
            _gauss_rule(knots, first, last, size, nodes, count)
            count += size
        else:
            for row in range(first, last):
                size = math.ceil(
                    math.log(0.1 * tolerance / (weight * knots[row, MASS] + 1e-300))
                    / math.log(_GAIN_IN_A_CELL)
                )
                if size > 0:
                    _gauss_rule(knots, row, row + 1, min(size, 6), nodes, count)
                    count += min(size, 6)
        for row in range(start, count):
            nodes[row, NODE_LOGIT] += origin
            nodes[row, NODE_SPREAD] = spread
            nodes[row, NODE_WEIGHT] *= weight
    return nodes[:count]
