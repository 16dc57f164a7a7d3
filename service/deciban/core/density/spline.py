"""A log density as a quintic spline through knots that carry its height, slope and curvature.

A table holds many splines, each in a range of rows. Positions are offsets from a logit called the origin, which
keeps the digits of a narrow density. One Gauss–Legendre rule integrates the cell between two knots.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Table, entry, inlined, kernel

# The columns of a knot. The last four describe the cell to its right: the mass, and the powers 3 to 5.
OFFSET, LOG, SLOPE, CURVATURE, MASS, _CUBIC, _QUARTIC, _QUINTIC, COLUMNS = range(9)

_nodes, _weights = np.polynomial.legendre.leggauss(8)
NODES, WEIGHTS = (1 + _nodes) / 2, _weights / 2  # From 0 to 1.


class Height(NamedTuple):
    """A log density, its slope, and minus its second derivative."""

    log: float
    slope: float
    curvature: float


class Moments(NamedTuple):
    log_area: float
    mean_rate: float
    mean: float  # Of the offset.
    sd: float


@inlined
def expit(logit: float) -> float:
    odds = math.exp(-abs(logit))
    return (odds if logit < 0 else 1.0) / (1 + odds)


@kernel
def with_room(table: Table, rows: int) -> Table:
    """The table, or a longer copy, with at least this many rows."""
    if rows <= len(table):
        return table
    longer = np.empty((rows + len(table), table.shape[1]))
    for row in range(len(table)):
        for column in range(table.shape[1]):
            longer[row, column] = table[row, column]
    return longer


@kernel
def reverse(table: Table, first: int, stop: int, columns: int) -> None:
    """Reverse the order of a range of rows, in their leading columns."""
    for row in range(first, (first + stop) // 2):
        other = first + stop - 1 - row
        for column in range(columns):
            table[row, column], table[other, column] = table[other, column], table[row, column]


@inlined
def read(knots: Table, row: int) -> Height:
    return Height(knots[row, LOG], knots[row, SLOPE], knots[row, CURVATURE])


@inlined
def write(knots: Table, row: int, offset: float, height: Height) -> None:
    knots[row, OFFSET] = offset
    knots[row, LOG], knots[row, SLOPE], knots[row, CURVATURE] = height


@inlined
def find(table: Table, first: int, stop: int, row: int, offset: float) -> int:
    """The last row at or below an offset, or else the first. The search starts from `row`."""
    while row + 1 < stop and table[row + 1, OFFSET] <= offset:
        row += 1
    while row > first and table[row, OFFSET] > offset:
        row -= 1
    return row


@inlined
def height_at(knots: Table, row: int, distance: float) -> Height:
    """The spline at a distance from a knot. Beyond either end it goes on as a parabola."""
    log, slope, curvature = read(knots, row)
    reach = max(distance, 0.0)
    third, fourth = knots[row, _CUBIC] * reach, knots[row, _QUARTIC] * reach * reach
    fifth = knots[row, _QUINTIC] * reach * reach * reach
    return Height(
        log + distance * (slope + distance * (third + fourth + fifth - 0.5 * curvature)),
        slope + distance * (3 * third + 4 * fourth + 5 * fifth - curvature),
        curvature - (6 * third + 12 * fourth + 20 * fifth),
    )


@inlined
def higher_powers(width: float, left: Height, right: Height) -> tuple[float, float, float]:
    """The coefficients of t³, t⁴ and t⁵ in the quintic that joins two heights at t = 0 and t = 1."""
    log = right.log - left.log - width * (left.slope - 0.5 * width * left.curvature)
    slope = width * (right.slope - left.slope + width * left.curvature)
    bend = width * width * (left.curvature - right.curvature)
    return 10 * log - 4 * slope + 0.5 * bend, 7 * slope - 15 * log - bend, 6 * log - 3 * slope + 0.5 * bend


@kernel
def join(knots: Table, first: int, stop: int) -> None:
    """Fill in each cell's polynomial."""
    for row in range(first, stop - 1):
        width = knots[row + 1, OFFSET] - knots[row, OFFSET]
        third, fourth, fifth = higher_powers(width, read(knots, row), read(knots, row + 1))
        inverse = 1 / width
        cube = inverse * inverse * inverse
        knots[row, _CUBIC], knots[row, _QUARTIC] = third * cube, fourth * cube * inverse
        knots[row, _QUINTIC] = fifth * cube * inverse * inverse
    for column in range(MASS, COLUMNS):
        knots[stop - 1, column] = 0.0


@inlined
def node_mass(knots: Table, row: int, start: float, width: float, node: int) -> float:
    """One term of the rule over a stretch of a cell, which starts at a distance from its knot."""
    return float(WEIGHTS[node] * width * math.exp(height_at(knots, row, start + width * NODES[node]).log))


@entry
def normalise(knots: Table, first: int, stop: int, origin: float) -> Moments:
    """Join the knots into a density of mass 1. A single knot is a point mass."""
    top = first
    for row in range(first, stop):
        top = row if knots[row, LOG] > knots[top, LOG] else top
    peak, center = knots[top, LOG], knots[top, OFFSET]
    for row in range(first, stop):
        knots[row, LOG] -= peak
    join(knots, first, stop)
    if stop == first + 1:
        return Moments(peak, expit(origin + center), center, 0.0)
    area = rate = drift = square = 0.0
    for row in range(first, stop - 1):
        width, knots[row, MASS] = knots[row + 1, OFFSET] - knots[row, OFFSET], 0.0
        for node in range(len(NODES)):
            mass, offset = node_mass(knots, row, 0.0, width, node), knots[row, OFFSET] + width * NODES[node]
            knots[row, MASS] += mass
            rate += mass * expit(origin + offset)
            drift += mass * (offset - center)
            square += mass * (offset - center) ** 2
        area += knots[row, MASS]
    log_area, drift = math.log(area), drift / area
    for row in range(first, stop):
        knots[row, LOG] -= log_area
        knots[row, MASS] /= area
    return Moments(
        peak + log_area, rate / area, center + drift, math.sqrt(max(square / area - drift**2, 0.0))
    )
