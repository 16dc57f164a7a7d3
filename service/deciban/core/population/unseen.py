"""The successes among the items that were not drawn: they follow the posterior predictive."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.long_sum import knots_around, summing
from deciban.core.numerics.special import from_log_odds, log_add
from deciban.core.predictive import log_chance
from deciban.core.priors.component import Component, Prior, read
from deciban.core.priors.curve import POINT, Peak, peak

_TOLERANCE = 1e-9


class _Items(NamedTuple):
    part: Component
    size: float


@kernel
def _log_term(items: _Items, whole: float, offset: float) -> float:
    return log_chance(items.part, items.size, whole, offset)


_log_sum = summing(_log_term)


@entry
def landmarks(posterior: Prior, row: int, items: float) -> Table:
    """Where a component's probabilities bend: the counts at its bounds and its peak, and below them their widths."""
    part = read(posterior, row)
    marks = np.empty((2, 3))
    top, width = Peak(0.0, 0.0) if part.curve.family == POINT else peak(part.curve)
    for index, rate in enumerate((part.lower, part.upper, from_log_odds(top)[0])):
        inside = min(max(rate, part.lower), part.upper)
        variance = items * inside * (1 - inside)
        marks[0, index] = items * inside
        marks[1, index] = math.hypot(math.sqrt(variance), variance * width if index == 2 else 0.0)
    return marks


@entry
def log_mass(posterior: Prior, items: float, first: float, last: float) -> float:
    """The log probability of `first` to `last` successes, inclusive."""
    first, last, total = max(first, 0.0), min(last, items), -math.inf
    for row in range(len(posterior) if first <= last else 0):
        marks = landmarks(posterior, row, items)
        knots = knots_around(first, last, marks[0], marks[1])
        total = log_add(_log_sum(_Items(read(posterior, row), items), knots, _TOLERANCE), total)
    return total


@entry
def log_probability(posterior: Prior, items: float, count: float) -> float:
    total = -math.inf
    for row in range(len(posterior)):
        total = log_add(log_chance(read(posterior, row), items, count, 0.0), total)
    return total


@entry
def log_probabilities(posterior: Prior, items: float, counts: Column) -> Column:
    logs = np.empty(len(counts))
    for index in range(len(counts)):
        logs[index] = log_probability(posterior, items, counts[index])
    return logs


@entry
def last_above(posterior: Prior, items: float, high: float, low: float, log_height: float) -> float:
    """On a slope from the count `high`, which reaches the height, down to `low`: the last count that reaches it."""
    if log_probability(posterior, items, low) >= log_height:
        return low
    while abs(low - high) > 1:
        middle = np.floor(0.5 * (high + low))
        if log_probability(posterior, items, middle) >= log_height:
            high = middle
        else:
            low = middle
    return high
