"""Which of several independent rates, each a ladder, is the highest or the lowest."""

import math

import numpy as np

from deciban.core.density import ladder, mixture, spline
from deciban.core.density.mixture import FIRST, ORIGIN, STOP, WEIGHT
from deciban.core.density.spline import OFFSET
from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.numerics.search import AccuracyError

_nodes, _weights = np.polynomial.legendre.leggauss(4)
_NODES, _WEIGHTS = (1 + _nodes) / 2, _weights / 2
_MAX_RULES = 100_000
_RATES_MATTER_WITHIN = 30.0  # Logits, below the highest rate.
_LOGIT_RANGE = 800.0

# The columns of the state of each ladder. SHIFT turns an offset from the shared origin into its own.
_SHIFT, _START, _END, _ROW, _HAZARD, _STATE_COLUMNS = range(6)


@kernel
def _next_cut(
    parts: Table, rungs: Table, state: Table, part: int, start: float, steps: float, cut_ends: bool
) -> float:
    """How far a rule from `start` may reach, for this ladder's sake."""
    lower, upper = state[part, _START], state[part, _END]
    if start >= upper:
        return math.inf
    if cut_ends and start < lower:
        return float(lower)
    first, last = int(parts[part, FIRST]), int(parts[part, STOP]) - 1
    row = spline.find(rungs, first, last, min(int(state[part, _ROW]), last - 1), start + state[part, _SHIFT])
    reach = max(start, lower) + steps * (rungs[row + 1, OFFSET] - rungs[row, OFFSET])
    return float(min(reach, upper) if cut_ends else reach)


@entry
def extreme(
    parts: Table, rungs: Table, is_lowest: bool, leader: int, cut_ends: bool, chances: Column
) -> float:
    """Fill in each ladder's chance of being the extreme one. Its weight is how many equal rates it stands for.

    Returns E[highest rate − the leader's], if `leader` is not −1. `cut_ends` is for densities that may end abruptly.
    """
    origin = min(max(parts[max(leader, 0), ORIGIN], -_LOGIT_RANGE), _LOGIT_RANGE)
    state, rivals, sign = np.empty((len(parts), _STATE_COLUMNS)), 0.0, -1.0 if is_lowest else 1.0
    contested = end = -sign * math.inf
    for part in range(len(parts)):
        state[part, _SHIFT], state[part, _ROW], chances[part] = (
            origin - parts[part, ORIGIN],
            parts[part, FIRST],
            0.0,
        )
        state[part, _START] = rungs[int(parts[part, FIRST]), OFFSET] - state[part, _SHIFT]
        state[part, _END] = rungs[int(parts[part, STOP]) - 1, OFFSET] - state[part, _SHIFT]
        contested = sign * max(sign * contested, sign * state[part, _START])
        end, rivals = sign * max(sign * end, sign * state[part, _END]), rivals + parts[part, WEIGHT]
    start, loss = contested if leader < 0 else state[leader, _START], 0.0
    steps = 2.5 / (1 + 0.3 * math.log(rivals))  # The extreme of many rates is narrower than each.
    rates_matter_from = min(origin + end, 0.0) - _RATES_MATTER_WITHIN - origin
    for _ in range(_MAX_RULES):
        if start >= end:
            return max(loss, 0.0)
        stop = end if start >= contested else min(contested, end)
        for part in range(len(parts)):
            if start >= contested or part == leader:
                stop = min(stop, _next_cut(parts, rungs, state, part, start, steps, cut_ends))
        if leader >= 0 and origin + start < _RATES_MATTER_WITHIN:
            stop = min(stop, max(start, rates_matter_from) + (1.0 if cut_ends else 2.0))
        stop = max(stop, start + 1e-15 * abs(start))
        for node in range(len(_NODES)):
            offset, weight = start + (stop - start) * _NODES[node], (stop - start) * _WEIGHTS[node]
            product, leader_tail = 1.0, 0.0
            for part in range(len(parts)):
                first, last, row = int(parts[part, FIRST]), int(parts[part, STOP]), int(state[part, _ROW])
                tail, density, row = ladder.look_up(
                    rungs, first, last, row, offset + state[part, _SHIFT], is_lowest
                )
                state[part, _ROW], state[part, _HAZARD] = row, max(density, 0.0) / (tail + 1e-200)
                product *= tail if parts[part, WEIGHT] == 1 else min(tail, 1.0) ** parts[part, WEIGHT]
                leader_tail = tail if part == leader else leader_tail
            for part in range(len(parts)):
                chances[part] += weight * product * state[part, _HAZARD]
            if leader >= 0:
                rate, complement = ladder.rates(origin + offset)
                loss += weight * (leader_tail - product) * rate * complement
        start = stop
    raise AccuracyError("The integral for the highest rate did not settle.")


@entry
def shortfall(leaders: Table, others: Table, rungs: Table) -> float:
    """E[max(other − leader, 0)], over pairs of ladders with the first's weights."""
    pair, chances, total = np.empty((2, mixture.COLUMNS)), np.empty(2), 0.0
    for part in range(len(leaders)):
        for column in range(mixture.COLUMNS):
            pair[0, column], pair[1, column] = leaders[part, column], others[part, column]
        pair[0, WEIGHT] = pair[1, WEIGHT] = 1.0
        total += leaders[part, WEIGHT] * extreme(pair, rungs, False, 0, True, chances)
    return total
