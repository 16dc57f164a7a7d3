"""The sum of a smooth positive sequence of up to 10^15 terms, from a few hundred of them.

The range is cut into panels, and the most promising is taken first. A short one is added up. A long one takes Gauss's
rule for sums if the rule's nodes also predict its two ends, and is halved otherwise.
"""

import math
from collections.abc import Callable

import numpy as np

from deciban.core.jit import Column, Table, kernel
from deciban.core.numerics.gauss_sum import gauss_node
from deciban.core.numerics.search import AccuracyError
from deciban.core.numerics.special import log_add

_NODES = 16
_SHORT = 64  # Gauss's rule needs more terms than this.
_MAX_PANELS = 4000
_STEEP = 45.0  # No polynomial follows a fall of this many e-folds.
_ROUNDING = 1e-14
_FIRST, _LAST, _LOG_FIRST, _LOG_LAST, _LOG_BOUND = range(5)
_SPREAD = np.array([-12.0, -6.0, 0.0, 6.0, 12.0])


@kernel
def knots_around(first: float, last: float, centres: Column, widths: Column) -> Column:
    """Whole numbers from `first` to `last` that frame each of some bumps."""
    knots = np.full(2 + len(centres) * len(_SPREAD), last)
    knots[0] = first
    for index in range(1, len(knots) - 1):
        bump, place = divmod(index - 1, len(_SPREAD))
        knot = min(max(np.rint(centres[bump] + widths[bump] * _SPREAD[place]), first), last)
        while knot < knots[index - 1]:  # An insertion sort compiles in a fraction of the time of NumPy's.
            knots[index], index = knots[index - 1], index - 1
        knots[index] = knot
    return knots


@kernel
def _panel(first: float, last: float, log_first: float, log_last: float) -> tuple[float, ...]:
    return first, last, log_first, log_last, max(log_first, log_last) + math.log(last - first)


@kernel
def _take_best(panels: list[tuple[float, ...]]) -> tuple[float, ...]:
    best = 0
    for index in range(1, len(panels)):
        if panels[index][_LOG_BOUND] > panels[best][_LOG_BOUND]:
            best = index
    panels[best], panels[-1] = panels[-1], panels[best]
    return panels.pop()


def summing[Context](
    log_term: Callable[[Context, float, float], float],
) -> Callable[[Context, Column, float], float]:
    """The kernel `log_sum(context, knots, tolerance)` for one kind of term.

    `log_term(context, whole, offset)` is the log term at whole + offset, a sum that a float could not hold. The range
    runs from the first of the rising `knots` to the last, inclusive, and needs a knot near each peak but the highest.
    The result is about a thousand times more accurate than `tolerance`.
    """

    @kernel
    def log_sum(context: Context, knots: Column, tolerance: float) -> float:
        logs = np.empty(max(_SHORT, len(knots)))
        rule = np.empty((_NODES, 4))
        panels = [_panel(0.0, 1.0, 0.0, 0.0) for _ in range(0)]
        for index in range(len(knots)):
            is_new = index == 0 or knots[index] > knots[index - 1]
            logs[index] = log_term(context, knots[index], 0.0) if is_new else logs[index - 1]
            if is_new and index > 0:
                panels.append(_panel(knots[index - 1], knots[index], logs[index - 1], logs[index]))
        # Neighbouring panels share an end, and each counts half of it.
        total = log_add(logs[0], logs[len(knots) - 1]) - math.log(2)

        for _ in range(_MAX_PANELS):
            if not panels:
                return total
            first, last, log_first, log_last, log_bound = _take_best(panels)
            if log_bound <= total + math.log(1e-4 * tolerance):
                return total
            length, top = last - first + 1, max(log_first, log_last)
            is_short = length <= _SHORT
            if is_short or abs(log_first - log_last) < _STEEP:
                count = int(length) - 2 if is_short else _NODES
                if not is_short:
                    _fill_rule(rule, length)
                for node in range(count):
                    logs[node] = log_term(context, first, node + 1.0 if is_short else rule[node, 0])
                    top = max(top, logs[node])
                miss_first, miss_last = math.exp(log_first - top), math.exp(log_last - top)
                area = (0.5 if is_short else -0.5) * (miss_first + miss_last)
                for node in range(count):
                    term = math.exp(logs[node] - top)
                    area += term if is_short else term * rule[node, 1]
                    miss_first -= 0.0 if is_short else term * rule[node, 2]
                    miss_last -= 0.0 if is_short else term * rule[node, 3]
                grown = log_add(total, top + math.log(area))
                doubt = (abs(miss_first) + abs(miss_last)) * length * math.exp(top - grown)
                if is_short or doubt <= tolerance + 100 * _ROUNDING * abs(top):
                    total = grown
                    continue
            middle = first + np.floor(0.5 * length)
            log_middle = log_term(context, middle, 0.0)
            panels.append(_panel(first, middle, log_first, log_middle))
            panels.append(_panel(middle, last, log_middle, log_last))
        raise AccuracyError("A sum over counts did not converge.")

    return log_sum


@kernel
def _fill_rule(rule: Table, length: float) -> None:
    """A row for each node: its offset, its weight, and its shares in predicting the first and last terms."""
    for node in range(_NODES // 2):
        offset, weight, near, far = gauss_node(node, _NODES, length)
        rule[node, 0], rule[node, 1], rule[node, 2], rule[node, 3] = offset, weight, near, far
        mirror = _NODES - 1 - node
        rule[mirror, 0], rule[mirror, 1], rule[mirror, 2], rule[mirror, 3] = (
            length - 1 - offset,
            weight,
            far,
            near,
        )
