"""The integral over the typical logit at each spread (a slice), and the spreads at which to take it."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.experiments.quick import arm
from deciban.core.experiments.quick.arm import OBSERVED_LOGIT, ROOTS, SUCCESSES, TRIALS, VARIABLES, WEIGHTS
from deciban.core.experiments.quick.mixture import CUMULANTS
from deciban.core.jit import Column, Table, entry, inlined, kernel

NODES = len(ROOTS)
# The columns of a node.
TYPICAL, SPREAD, LOG_WEIGHT = range(3)

# A spread this much of an arm's standard error stands for none.
_NO_SPREAD = 1e-6
_FIRST_PLACE, _LONGEST_STEP = -2.5, 0.33
_LEVEL_FROM, _WIDEST = 2.5, 30.0  # Times the scale.
_DEPTH = 15.0
_MAX_STEPS = 30
_LOG_WEIGHTS = np.log(WEIGHTS) + 0.5 * ROOTS**2


class Shapes(NamedTuple):
    """The typical rate's Beta prior."""

    alpha: float
    beta: float


class Rough(NamedTuple):
    """A slice if each arm's likelihood were normal and the prior flat."""

    typical: float
    log_likelihood: float


class _Grid(NamedTuple):
    spreads: Column
    log_priors: Column
    roughs: Column
    """The log of each slice's rough mass."""


class Nodes(NamedTuple):
    """`NODES` rows for each slice. The first slice has no spread, and no weight from the spread's prior."""

    table: Table
    cumulants: Table
    """For each node, arm and variable in turn."""


@inlined
def variance_of(arms: Table, row: int) -> float:
    return float(1 / arms[row, SUCCESSES] + 1 / (arms[row, TRIALS] - arms[row, SUCCESSES]))


@inlined
def rough_shift(arms: Table, row: int, typical: float, spread: float) -> float:
    return float(arms[row, OBSERVED_LOGIT] - typical) * spread**2 / (spread**2 + variance_of(arms, row))


@kernel
def _rough(arms: Table, spread: float) -> Rough:
    total = first = second = logs = 0.0
    for row in range(len(arms)):
        weight, gap = (
            1 / (variance_of(arms, row) + spread**2),
            arms[row, OBSERVED_LOGIT] - arms[0, OBSERVED_LOGIT],
        )
        total, first, second = total + weight, first + weight * gap, second + weight * gap * gap
        logs += math.log(weight)
    return Rough(
        arms[0, OBSERVED_LOGIT] + first / total, 0.5 * (logs - math.log(total) - second + first**2 / total)
    )


@kernel
def _integrate(arms: Table, prior: Shapes, spread: float, nodes: Nodes, first: int, room: Table) -> None:
    """Write one slice's nodes from row `first`: a Gauss rule, bent to the third and fourth derivatives at the mode."""
    typical, shifts, following = _rough(arms, spread).typical, room[-1], room[-2]
    for row in range(len(arms)):
        shifts[row] = rough_shift(arms, row, typical, spread)
    sd = third = fourth = math.nan
    for _ in range(_MAX_STEPS):
        rate = 1 / (1 + math.exp(-typical))
        slope = prior.alpha - (prior.alpha + prior.beta) * rate
        curvature = (prior.alpha + prior.beta) * rate * (1 - rate)
        third, fourth = -curvature * (1 - 2 * rate), -curvature * (1 - 6 * rate * (1 - rate))
        for row in range(len(arms)):
            mode = arm.mode_of(arms, row, typical, spread, shifts[row])
            share, product = (mode.sd / spread) ** 2, mode.rate * mode.complement
            information, tilt = arms[row, TRIALS] * product, mode.complement - mode.rate
            shifts[row], following[row] = mode.shift, share
            slope, curvature = slope + mode.shift / spread**2, curvature + information * share
            third -= information * tilt * share**3
            fourth += information * share**4 * (3 * information * (tilt * mode.sd) ** 2 - 1 + 6 * product)
        step = min(max(slope / curvature, -1.0), 1.0)
        typical += step
        for row in range(len(arms)):
            shifts[row] += (following[row] - 1) * step
        if step * step * curvature < 1e-2:
            sd = 1 / math.sqrt(curvature)
            break
    bend = min(max(third * sd**3 / 6, -0.12), 0.12)
    stretch = min(max(fourth * sd**4 / 24 + 2.5 * bend * bend, 0.0), 0.1)
    for node in range(NODES):
        root = ROOTS[node]
        offset = sd * root * (1 + root * (bend + root * stretch))
        logit, area, log = typical + offset, sd * (1 + root * (2 * bend + 3 * root * stretch)), 0.0
        for row in range(len(arms)):
            mode = arm.mode_of(arms, row, logit, spread, shifts[row] + (following[row] - 1) * offset)
            curve = arm.curve_of(arms[row, TRIALS], mode)
            log, area = log + mode.log_height, area * curve.area * mode.sd / spread
            if area < 1e-200:
                log, area = log + math.log(area), 1.0
            if len(nodes.cumulants):
                arm.describe(
                    curve, logit, room, nodes.cumulants, ((first + node) * len(arms) + row) * VARIABLES
                )
        log += _log_prior(prior, logit)
        nodes.table[first + node, TYPICAL], nodes.table[first + node, SPREAD] = logit, spread
        nodes.table[first + node, LOG_WEIGHT] = log + math.log(area) + _LOG_WEIGHTS[node]


@kernel
def _room(arms: Table) -> Table:
    return np.empty((VARIABLES + 3, max(len(arms), NODES)))


@kernel
def _least_error(arms: Table) -> float:
    least = math.inf
    for row in range(len(arms)):
        least = min(least, variance_of(arms, row))
    return math.sqrt(least)


@inlined
def log_mass(table: Table, first: int, stop: int) -> float:
    peak, total = table[first:stop, LOG_WEIGHT].max(), 0.0
    for node in range(first, stop):
        total += math.exp(table[node, LOG_WEIGHT] - peak)
    return float(peak + math.log(total))


@kernel
def _grid(arms: Table, scale: float, knee: float, step: float) -> _Grid:
    """The trapezoid rule over u. Steps shrink fast below the knee, keep their ratio above it, and then level off."""
    level = _LEVEL_FROM * scale
    count = int((_WIDEST / _LEVEL_FROM + math.log(level / knee) - _FIRST_PLACE) / step) + 1
    grid = _Grid(np.empty(count), np.empty(count), np.empty(count))
    for index in range(count):
        squeeze = math.exp(-_FIRST_PLACE - step * index)
        growth = knee / level * math.exp(-squeeze) / squeeze
        grid.spreads[index] = spread = level * math.log1p(growth)
        width = step * _LEVEL_FROM * growth / (1 + growth) * (1 + squeeze) * math.sqrt(2 / math.pi)
        grid.log_priors[index] = math.log(width) - 0.5 * (spread / scale) ** 2
        grid.roughs[index] = grid.log_priors[index] + _rough(arms, spread).log_likelihood
    return grid


@inlined
def bend_at_peak(logs: Column) -> float:
    """Minus the second difference at the highest value; NaN if that is at an end."""
    peak = logs.argmax()
    return float(2 * logs[peak] - logs[peak - 1] - logs[peak + 1]) if 0 < peak < len(logs) - 1 else math.nan


@inlined
def _log_prior(prior: Shapes, logit: float) -> float:
    return prior.alpha * logit - (prior.alpha + prior.beta) * math.log(1 + math.exp(logit))


@entry
def place(arms: Table, prior: Shapes, scale: float) -> Nodes:
    """Slices wherever the rough ones have mass."""
    knee, step = 0.7 * min(_least_error(arms), scale), min(_LONGEST_STEP, 0.8 / math.sqrt(len(arms)))
    spreads, log_priors, roughs = _grid(arms, scale, knee, step)
    if bend_at_peak(roughs) > 1:
        spreads, log_priors, roughs = _grid(
            arms, scale, knee, step / math.sqrt(min(bend_at_peak(roughs), 100))
        )
    kept = np.flatnonzero(roughs > roughs.max() - _DEPTH)
    # A wide spread lets the typical logit reach the prior's peak, which gains at most this.
    gain = _log_prior(prior, math.log(prior.alpha / prior.beta)) - _log_prior(
        prior, _rough(arms, knee).typical
    )
    kept[-1] = np.flatnonzero(roughs > roughs.max() - _DEPTH - max(gain, 0.0))[-1]
    rows, room = NODES * (2 + kept[-1] - kept[0]), _room(arms)
    nodes = Nodes(np.empty((rows, 3)), np.empty((rows * len(arms) * VARIABLES, CUMULANTS)))
    _integrate(arms, prior, _NO_SPREAD * knee, nodes, 0, room)
    for first in range(NODES, rows, NODES):
        index = kept[0] + first // NODES - 1
        _integrate(arms, prior, spreads[index], nodes, first, room)
        for node in range(first, first + NODES):
            nodes.table[node, LOG_WEIGHT] += log_priors[index]
    return nodes


@entry
def log_factors(successes: Column, trials: Column, starts: Column, prior: Shapes, spreads: Column) -> Table:
    """For each experiment, the log Bayes factor of each spread against none."""
    logs, nodes = np.empty((len(starts) - 1, len(spreads))), Nodes(np.empty((NODES, 3)), np.empty((0, 0)))
    for row in range(len(logs)):
        first, stop = int(starts[row]), int(starts[row + 1])
        arms = arm.tabulate(successes[first:stop], trials[first:stop])
        room = _room(arms)
        _integrate(arms, prior, _NO_SPREAD * _least_error(arms), nodes, 0, room)
        same = log_mass(nodes.table, 0, NODES)
        for index in range(len(spreads)):
            _integrate(arms, prior, spreads[index], nodes, 0, room)
            logs[row, index] = log_mass(nodes.table, 0, NODES) - same
    return logs
