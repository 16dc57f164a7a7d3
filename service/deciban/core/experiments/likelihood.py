"""The log likelihood of an effect over many looks, at a cost that does not grow with the looks.

The effect is the log odds ratio less that of the limit. Each look's score is a sum of logistic curves, so it has
no singularity within π of the real line, however large the look. The summed score is therefore one polynomial of
fixed degree on each panel of fixed width. A panel takes in the looks only when something reads it.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.experiments.hypergeometric import Cells, score
from deciban.core.jit import Column, Table, inlined, kernel
from deciban.core.jit.instructions import multiply_add

PANEL_WIDTH = 2.0
# Past this effect no accepted table's score changes, so the outermost panels are straight lines.
LAST_EDGE = 127.0
TERMS = 19

_SIDE_PANELS = 64
# A panel's row: the score's coefficients about its middle, the score at its nodes, and how many looks are in it.
_VALUES, _LOOKS_TAKEN = TERMS, 2 * TERMS

_INTEGRATING = 1 / np.arange(1.0, TERMS + 1)
_ANGLES = np.pi * (np.arange(TERMS) + 0.5) / TERMS
_NODE_ODDS = np.exp(np.where(np.arange(TERMS) == TERMS // 2, 0.0, np.cos(_ANGLES)))
# Two steps, since their product would amplify rounding a million times.
_TO_CHEBYSHEV = np.cos(np.outer(_ANGLES, np.arange(TERMS))) * np.where(np.arange(TERMS), 2, 1) / TERMS
_TO_POWERS = np.array(
    [
        np.pad(np.polynomial.chebyshev.cheb2poly(np.eye(order + 1)[order]), (0, TERMS - 1 - order))
        for order in range(TERMS)
    ]
)


class Likelihood(NamedTuple):
    """The first `seen` rows of `looks`, each of which holds a table's `Cells`."""

    looks: Table
    seen: int
    limit: float
    panels: Table


class Slope(NamedTuple):
    """A log likelihood's slope, and its curvature with the sign turned."""

    score: float
    information: float


@kernel
def new_panels() -> Table:
    return np.zeros((2 * _SIDE_PANELS + 1, _LOOKS_TAKEN + 1))


@inlined
def _place(effect: float) -> int:
    """The panel that holds this effect, counted from the middle one."""
    return math.floor(min(max(effect / PANEL_WIDTH, -_SIDE_PANELS), _SIDE_PANELS) + 0.5)


@inlined
def _highest_power(offset: float) -> int:
    """That matters this far from a panel's middle, since each term is at most offset / π of the last."""
    return int(min(8 + 25 * abs(offset), TERMS - 1))


@inlined
def next_edge(distance: float) -> float:
    """The first edge of a panel beyond this distance from 0."""
    return math.inf if distance >= LAST_EDGE else PANEL_WIDTH * (_place(distance) + 0.5)


@kernel
def _take_in_looks(likelihood: Likelihood, place: int) -> None:
    looks, panel = likelihood.looks, likelihood.panels[place + _SIDE_PANELS]
    odds = likelihood.limit * math.exp(PANEL_WIDTH * place)
    for look in range(int(panel[_LOOKS_TAKEN]), likelihood.seen):
        cells = Cells(looks[look, 0], looks[look, 1], looks[look, 2], looks[look, 3])
        if min(cells.b_successes, cells.a_failures) + min(cells.b_failures, cells.a_successes) > 0:
            for node in range(TERMS):
                panel[_VALUES + node] += score(cells, odds * _NODE_ODDS[node])
    panel[_LOOKS_TAKEN] = likelihood.seen
    middle = panel[_VALUES + TERMS // 2]
    panel[:TERMS] = 0.0
    if abs(place) < _SIDE_PANELS:
        for node in range(TERMS):
            for order in range(TERMS):
                panel[order] += (panel[_VALUES + node] - middle) * _TO_CHEBYSHEV[node, order]
        for order in range(1, TERMS):
            coefficient, panel[order] = panel[order], 0.0
            for power in range(order, 0, -2):
                panel[power] += coefficient * _TO_POWERS[order, power]
    panel[0] = middle


@inlined
def _row(likelihood: Likelihood, place: int) -> int:
    if likelihood.panels[place + _SIDE_PANELS, _LOOKS_TAKEN] < likelihood.seen:
        _take_in_looks(likelihood, place)
    return place + _SIDE_PANELS


@inlined
def slope_at(likelihood: Likelihood, effect: float) -> Slope:
    place = _place(effect)
    row, offset = _row(likelihood, place), effect - PANEL_WIDTH * place
    value = change = 0.0
    for power in range(_highest_power(offset), -1, -1):
        change = multiply_add(change, offset, value)
        value = multiply_add(value, offset, likelihood.panels[row, power])
    return Slope(value, max(-change, 0.0))


@inlined
def rise(likelihood: Likelihood, start: float, end: float) -> float:
    """The log likelihood at `end` less that at `start`, as divided differences so that nothing cancels."""
    if start == end:
        return 0.0
    low, high, total = min(start, end), max(start, end), 0.0
    first, last = _place(low), _place(high)
    for place in range(first, last + 1):
        row, middle = _row(likelihood, place), PANEL_WIDTH * place
        left = low - middle if place == first else -0.5 * PANEL_WIDTH
        right = high - middle if place == last else 0.5 * PANEL_WIDTH
        value = quotient = 0.0
        for power in range(_highest_power(max(-left, right)), -1, -1):
            value = multiply_add(value, left, likelihood.panels[row, power] * _INTEGRATING[power])
            quotient = multiply_add(quotient, right, value)
        total += (right - left) * quotient
    return total if end >= start else -total


@inlined
def rises(likelihood: Likelihood, start: float, steps: Column, out: Column) -> None:
    """`rise` from `start` by each of several steps that end in one panel."""
    place = _place(start + steps[len(steps) // 2])
    row, left = _row(likelihood, place), start - PANEL_WIDTH * place
    value = 0.0
    out[:] = 0.0
    for power in range(_highest_power(max(abs(left), abs(left + steps[-1]))), -1, -1):
        value = multiply_add(value, left, likelihood.panels[row, power] * _INTEGRATING[power])
        for index in range(len(steps)):
            out[index] = multiply_add(out[index], left + steps[index], value)
    for index in range(len(steps)):
        out[index] *= steps[index]
