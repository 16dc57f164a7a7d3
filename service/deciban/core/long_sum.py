"""The sum of a smooth positive sequence of up to 10^15 terms, from a few hundred of them.

The range is cut into panels, and the most promising is taken first. A short one is added up. A long one takes Gauss's
rule for sums if the rule's nodes also predict its two ends, and is halved otherwise.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.numerics.gauss_sum import gauss_node
from deciban.core.numerics.search import AccuracyError
from deciban.core.numerics.special import log_add

_NODES = 16
_SHORT = 64  # Gauss's rule needs more terms than this.
_MAX_PANELS = 4000
_STEEP = 45.0  # No polynomial follows a fall of this many e-folds.
_ROUNDING = 1e-12
_SPREAD = np.array([-12.0, -6.0, 0.0, 6.0, 12.0])


class _Panel(NamedTuple):
    """Neighbours share an end, and each counts half of it."""

    first: float
    last: float
    log_first: float
    log_last: float
    log_bound: float
    may_hide_peak: bool
    """An end is higher than the known terms on both its sides, so the bound may not hold."""


@entry
def knots_around(first: float, last: float, centres: Column, widths: Column) -> Column:
    """Rising whole numbers from `first` to `last` that frame each of some bumps."""
    knots = np.empty(2 + len(centres) * len(_SPREAD))
    knots[0], count = first, 1
    while knots[count - 1] < last:  # A selection sort compiles in a fraction of the time of NumPy's.
        knots[count] = last
        for bump in range(len(centres)):
            for score in _SPREAD:
                knot = np.rint(centres[bump] + widths[bump] * score)
                knots[count] = knot if knots[count - 1] < knot < knots[count] else knots[count]
        count += 1
    return knots[:count]


@kernel
def _panel(first: float, last: float, log_first: float, log_last: float, may_hide_peak: bool) -> _Panel:
    bound = max(log_first, log_last) + math.log(last - first)
    return _Panel(first, last, log_first, log_last, bound, may_hide_peak and bound > -math.inf)


@kernel
def _first_panels(knots: Column, logs: Column) -> list[_Panel]:
    panels = [_panel(0.0, 1.0, 0.0, 0.0, False) for _ in range(0)]
    for index in range(1, len(knots)):
        left, right = logs[index - 1], logs[index]
        outer = logs[max(index - 2, 0)] if left >= right else logs[min(index + 1, len(knots) - 1)]
        panels.append(_panel(knots[index - 1], knots[index], left, right, max(left, right) >= outer))
    return panels


@kernel
def _take_best(panels: list[_Panel]) -> _Panel:
    best = 0
    for index in range(1, len(panels)):
        if panels[index].log_bound > panels[best].log_bound:
            best = index
    panels[best], panels[-1] = panels[-1], panels[best]
    return panels.pop()


@kernel
def _halve(panel: _Panel, middle: float, log_middle: float, panels: list[_Panel]) -> None:
    for first, last, log_first, log_last, log_far in (
        (panel.first, middle, panel.log_first, log_middle, panel.log_last),
        (middle, panel.last, log_middle, panel.log_last, panel.log_first),
    ):
        may_hide_peak = panel.may_hide_peak and max(log_first, log_last) >= log_far
        panels.append(_panel(first, last, log_first, log_last, may_hide_peak))


@entry
def _fill_rule(rule: Table, length: float) -> int:
    """A row for each inner node: its offset, its weight, and its shares in predicting the first and last terms."""
    if length <= _SHORT:
        for node in range(int(length) - 2):
            rule[node, 0], rule[node, 1] = node + 1, 1.0
        return int(length) - 2
    for node in range(_NODES // 2):
        offset, weight, near, far = gauss_node(node, _NODES, length)
        mirror = _NODES - 1 - node
        rule[node, 0], rule[node, 1], rule[node, 2], rule[node, 3] = offset, weight, near, far
        rule[mirror, 0], rule[mirror, 1], rule[mirror, 2], rule[mirror, 3] = (
            length - 1 - offset,
            weight,
            far,
            near,
        )
    return _NODES


@entry
def _added(total: float, panel: _Panel, rule: Table, logs: Column, tolerance: float) -> float:
    """The log total with this panel, whose terms at the rule's nodes are `logs`. NaN if the rule is in doubt."""
    length, top = panel.last - panel.first + 1, max(panel.log_first, panel.log_last)
    for log in logs:
        top = max(top, log)
    if top == -math.inf:
        return total
    miss_first, miss_last = math.exp(panel.log_first - top), math.exp(panel.log_last - top)
    area = (0.5 if length <= _SHORT else -0.5) * (miss_first + miss_last)
    for node in range(len(logs)):
        term = math.exp(logs[node] - top)
        area += term * rule[node, 1]
        miss_first, miss_last = miss_first - term * rule[node, 2], miss_last - term * rule[node, 3]
    grown, noise = log_add(total, top + math.log(area)), _ROUNDING * abs(top)
    if length <= _SHORT:
        return grown
    doubt = (abs(miss_first) + abs(miss_last)) * length * math.exp(top - grown)
    is_steep = top - max(panel.log_first, panel.log_last) > _STEEP + noise
    return grown if doubt <= tolerance + noise and not is_steep else math.nan


def summing[Context](
    log_term: Callable[[Context, float, float], float],
) -> Callable[[Context, Column, float], float]:
    """The kernel `log_sum(context, knots, tolerance)` for one kind of term.

    `log_term(context, whole, offset)` is the log term at whole + offset, a sum that a float could not hold. The range
    runs from the first of the `knots` to the last, inclusive, and needs a knot on a slope of each peak. The result
    is about a thousand times more accurate than `tolerance`.
    """

    @kernel
    def log_sum(context: Context, knots: Column, tolerance: float) -> float:
        logs, rule = np.empty(max(_SHORT, len(knots))), np.zeros((_SHORT, 4))
        for index in range(len(knots)):
            logs[index] = log_term(context, knots[index], 0.0)
        panels, total = _first_panels(knots, logs), log_add(logs[0], logs[len(knots) - 1]) - math.log(2)
        for _ in range(_MAX_PANELS):
            if not panels:
                return total
            panel = _take_best(panels)
            if panel.log_bound <= total + math.log(1e-4 * tolerance) and not panel.may_hide_peak:
                continue
            length = panel.last - panel.first + 1
            if length <= _SHORT or abs(panel.log_first - panel.log_last) < _STEEP:
                count = _fill_rule(rule, length)
                for node in range(count):
                    logs[node] = log_term(context, panel.first, rule[node, 0])
                grown = _added(total, panel, rule, logs[:count], tolerance)
                if not math.isnan(grown):
                    total = grown
                    continue
            middle = panel.first + np.floor(0.5 * length)
            _halve(panel, middle, log_term(context, middle, 0.0), panels)
        raise AccuracyError("A sum over counts did not converge.")

    return log_sum
