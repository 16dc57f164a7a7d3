"""Every figure of an experiment, from its nodes. Where the series do not suit it, some figure is NaN."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.experiments.quick import arm, mixture, ranks, slices
from deciban.core.experiments.quick.arm import LOG_RATE, LOGIT, RATE, VARIABLES
from deciban.core.experiments.quick.mixture import CUMULANTS, PART_COLUMNS
from deciban.core.experiments.quick.slices import LOG_WEIGHT, NODES, Nodes, Shapes
from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.numerics.special import from_log_odds

# The columns of the figures, in the order of `Analysis`.
(
    LOG_FACTOR, SAME, _MEAN, _LOWER, _UPPER, _HIGHEST, _LOWEST, _LOSS, RATIO_MEDIAN, _RATIO_LOWER, _RATIO_UPPER,
    _DIFFERENCE, _DIFFERENCE_LOWER, _DIFFERENCE_UPPER, _ABOVE, _BELOW, _GREATER, _LESS, FIGURES,
) = range(19)  # fmt: skip

_LIGHT_END = 3e-6  # The most weight that the next slice at either end may have, by extrapolation.
# The trapezoid rule has resolved the spread if the log weight bends by less than this from slice to slice.
_SHARPEST_BEND = 1.4
_SMOOTH_APART, _LARGEST_STEPS = 10.0, 1e-5


class Settings(NamedTuple):
    prior: Shapes
    scale: float
    level: float
    ratio_limit: float
    share_same: float


class _Room(NamedTuple):
    cumulants: Table
    weights: Column
    parts: Table


@kernel
def _is_resolved(nodes: Nodes, log_total: float) -> bool:
    """The rough slices chose the range and the step, and the true ones must bear them out."""
    logs = np.array(
        [
            slices.log_mass(nodes.table, first, first + NODES)
            for first in range(NODES, len(nodes.table), NODES)
        ]
    )
    if not slices.bend_at_peak(logs) < _SHARPEST_BEND:
        return False
    return bool(max(2 * logs[0] - logs[1], 2 * logs[-1] - logs[-2]) - log_total < math.log(_LIGHT_END))


@kernel
def _has_steps(cumulants: Table, weights: Column) -> bool:
    """Whether a slice's nodes lie too far apart, for their widths, to stand for a smooth distribution."""
    error = 0.0
    for first in range(0, len(weights), NODES):
        middle = first + NODES // 2
        apart = (cumulants[middle + 1, 0] - cumulants[middle - 1, 0]) ** 2 / cumulants[middle, 1]
        error += weights[middle] * (apart / (apart + _SMOOTH_APART)) ** NODES
    return not error < _LARGEST_STEPS


@kernel
def _parts(nodes: Nodes, weights: Column, row: int, control: int, variable: int, room: _Room) -> Table:
    """The mixture of one arm's variable, less the control's unless that is −1."""
    arms, first = len(nodes.cumulants) // (len(weights) * VARIABLES), 0 if control < 0 else NODES
    for node in range(first, len(weights)):
        own, other = (
            (node * arms + row) * VARIABLES + variable,
            (node * arms + control) * VARIABLES + variable,
        )
        for order in range(CUMULANTS):
            room.cumulants[node - first, order] = nodes.cumulants[own, order]
            if control >= 0:
                room.cumulants[node - first, order] += nodes.cumulants[other, order] * (
                    1 if order % 2 else -1
                )
    # A difference of rates changes its scale with the typical logit, so its nodes stay apart.
    if variable == RATE:
        if _has_steps(room.cumulants, weights[first:]):
            return room.parts[:0]
        return mixture.expand(room.cumulants, weights[first:], room.parts)
    count = mixture.merge(room.cumulants, weights[first:], NODES, room.weights)
    return mixture.expand(room.cumulants, room.weights[:count], room.parts)


@kernel
def _contrast_quantile(parts: Table, probability: float, less: float, same: float) -> float:
    """The arms are equal with probability `same`."""
    if less - 1e-6 <= probability <= less + same + 1e-6:
        return 0.0
    return mixture.quantile(parts, probability if probability < less else probability - same)


@kernel
def _contrast(
    nodes: Nodes, weights: Column, row: int, control: int, settings: Settings, room: _Room, out: Column
) -> None:
    same, tail, log_limit = out[SAME], (1 - settings.level) / 2, math.log(settings.ratio_limit)
    less = min(mixture.at(_parts(nodes, weights, row, control, LOGIT, room), 0.0).below, 1 - same)
    parts = _parts(nodes, weights, row, control, LOG_RATE, room)
    below = min(mixture.at(parts, log_limit).below, 1 - same) if log_limit else less
    out[_GREATER], out[_LESS] = 1 - same - less, less
    out[_ABOVE], out[_BELOW] = 1 - same - below + same * (log_limit < 0), below + same * (log_limit > 0)
    for figure, probability in ((RATIO_MEDIAN, 0.5), (_RATIO_LOWER, tail), (_RATIO_UPPER, 1 - tail)):
        out[figure] = math.exp(_contrast_quantile(parts, probability, less, same))
    parts = _parts(nodes, weights, row, control, RATE, room)
    for figure, probability in ((_DIFFERENCE_LOWER, tail), (_DIFFERENCE_UPPER, 1 - tail)):
        out[figure] = _contrast_quantile(parts, probability, less, same)


@kernel
def _experiment(arms: Table, control: int, settings: Settings, out: Table) -> None:
    """`out` has a row for each arm."""
    nodes, tail = slices.place(arms, settings.prior, settings.scale), (1 - settings.level) / 2
    count = len(nodes.table)
    log_same, log_different = (
        slices.log_mass(nodes.table, 0, NODES),
        slices.log_mass(nodes.table, NODES, count),
    )
    if not _is_resolved(nodes, log_different):
        return
    log_odds = math.log(settings.share_same / (1 - settings.share_same)) + log_same - log_different
    same, different, _, _ = from_log_odds(log_odds)
    weights = np.empty(count)
    for node in range(count):
        share, log_total = (same, log_same) if node < NODES else (different, log_different)
        weights[node] = share * math.exp(nodes.table[node, LOG_WEIGHT] - log_total)

    room = _Room(np.empty((count, CUMULANTS)), np.empty(count), np.empty((count, PART_COLUMNS)))
    for row in range(len(arms)):
        mean = 0.0
        for node in range(count):
            mean += weights[node] * nodes.cumulants[(node * len(arms) + row) * VARIABLES + RATE, 0]
        out[row, LOG_FACTOR], out[row, SAME], out[row, _MEAN] = log_different - log_same, same, mean
        parts = _parts(nodes, weights, row, -1, LOGIT, room)
        for figure, probability in ((_LOWER, tail), (_UPPER, 1 - tail)):
            out[row, figure] = 1 / (1 + math.exp(-mixture.quantile(parts, probability)))
        if row != control:
            _contrast(nodes, weights, row, control, settings, room, out[row])

    chances, leader = np.full((2, len(arms)), same / len(arms)), int(out[:, _MEAN].argmax())
    loss = ranks.rank(arms, nodes, weights, leader, chances)
    highest, lowest = chances[ranks.HIGHEST].sum(), chances[ranks.LOWEST].sum()
    for row in range(len(arms)):
        out[row, _HIGHEST], out[row, _LOWEST] = (
            chances[ranks.HIGHEST, row] / highest,
            chances[ranks.LOWEST, row] / lowest,
        )
        out[row, _LOSS] = out[leader, _MEAN] - out[row, _MEAN] + (0.0 if loss < 0 else loss)
        if row != control:
            out[row, _DIFFERENCE] = out[row, _MEAN] - out[control, _MEAN]


@entry
def figures(successes: Column, trials: Column, starts: Column, controls: Column, settings: Settings) -> Table:
    """A row for each arm, and a column for each figure."""
    out = np.full((len(trials), FIGURES), np.nan)
    for index in range(len(controls)):
        first, stop = int(starts[index]), int(starts[index + 1])
        arms = arm.tabulate(successes[first:stop], trials[first:stop])
        _experiment(arms, int(controls[index]) - first, settings, out[first:stop])
    return out
