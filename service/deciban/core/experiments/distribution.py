"""The distribution function of an effect, as a polynomial on each stretch of its posterior."""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from deciban.core.experiments.posterior import END, MASSES, NODES, PEAK_POWER, START
from deciban.core.jit import Table, inlined, kernel
from deciban.core.jit.instructions import multiply_add
from deciban.core.numerics.search import Probe, find_root

# A row: a stretch's lowest and highest effect, the mass before it, and the mass up to a place in it from −1 to 1.
LOW, HIGH, BEFORE, _POWERS = 0, 1, 2, 3

_TO_LEGENDRE = np.ascontiguousarray(
    legendre.legvander(legendre.leggauss(NODES)[0], NODES - 1) * (np.arange(NODES) + 0.5)
)
_TO_INTEGRAL = np.array(
    [
        np.pad(legendre.leg2poly(legendre.legint(np.eye(order + 1)[order], lbnd=-1)), (0, NODES - 1 - order))
        for order in range(NODES)
    ]
)


class Point(NamedTuple):
    """A distribution at one point."""

    below: float
    density: float


@kernel
def tabulate(below: Table, share_below: float, above: Table, share_above: float) -> Table:
    """From the stretches on each side of 0, whose masses sum to 1. Swap the sides for minus the effect."""
    table, series, total = np.zeros((len(below) + len(above), _POWERS + NODES + 1)), np.empty(NODES), 0.0
    for index in range(len(table)):
        row, is_below = table[index], index < len(below)
        stretch = below[len(below) - 1 - index] if is_below else above[index - len(below)]
        row[LOW], row[HIGH] = (-stretch[END], -stretch[START]) if is_below else (stretch[START], stretch[END])
        series[:] = 0.0
        for node in range(NODES):
            mass = share_below * stretch[-1 - node] if is_below else share_above * stretch[MASSES + node]
            for order in range(NODES):
                series[order] += mass * _TO_LEGENDRE[node, order]
        for order in range(NODES):
            for power in range(NODES + 1):
                row[_POWERS + power] += series[order] * _TO_INTEGRAL[order, power]
        row[BEFORE], total = total, total + 2 * series[0]
    return table


@inlined
def _polynomial(table: Table, row: int, place: float) -> Point:
    value = slope = 0.0
    for power in range(NODES, -1, -1):
        slope = multiply_add(slope, place, value)
        value = multiply_add(value, place, table[row, _POWERS + power])
    return Point(table[row, BEFORE] + value, slope)


@inlined
def at(table: Table, row: int, effect: float) -> Point:
    """At an effect within this row's stretch."""
    low, high = table[row, LOW], table[row, HIGH]
    share, stretching = min(max((effect - low) / (high - low), 1e-300), 1.0), 1 / (high - low)
    if low == 0 or high == 0:
        near = share if low == 0 else min(max(effect / low, 1e-300), 1.0)
        root = near ** (1 / PEAK_POWER)
        share, stretching = root if low == 0 else 1 - root, stretching * root / (PEAK_POWER * near)
    point = _polynomial(table, row, 2 * share - 1)
    return Point(point.below, 2 * point.density * stretching)


@kernel
def _probe_quantile(place: float, table: Table, row: int, probability: float) -> Probe:
    point = _polynomial(table, row, place)
    step = (probability - point.below) / point.density
    return Probe(point.below > probability, step, abs(step) < 1e-11)


@kernel
def row_at(table: Table, probability: float) -> int:
    return max(int(np.searchsorted(table[:, BEFORE], probability)) - 1, 0)


@kernel
def quantile(table: Table, probability: float) -> float:
    row = row_at(table, probability)
    low, high = float(table[row, LOW]), float(table[row, HIGH])
    share = 0.5 * (find_root(_probe_quantile, (table, row, probability), -1.0, 1.0, 0.0) + 1)
    if high == 0:
        return low * math.pow(1 - share, PEAK_POWER)
    return high * math.pow(share, PEAK_POWER) if low == 0 else low + share * (high - low)
