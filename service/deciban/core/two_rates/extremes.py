"""Which of several independent rates, each a ladder, is the highest or the lowest."""

import math

import numpy as np

from deciban.core.density import ladder, mixture, spline
from deciban.core.density.ladder import IS_EVEN
from deciban.core.density.mixture import FIRST, ORIGIN, STOP, WEIGHT
from deciban.core.density.spline import OFFSET
from deciban.core.jit import Table, entry, inlined, kernel
from deciban.core.numerics.rate import LOGIT_LIMIT
from deciban.core.numerics.search import AccuracyError

_nodes, _weights = np.polynomial.legendre.leggauss(4)
_NODES, _WEIGHTS = (1 + _nodes) / 2, _weights / 2
_MAX_RULES = 100_000
_RATES_MATTER_WITHIN = 30.0  # Logits, below the highest rate.
# In steps between rungs.
_MOST_EVEN_STEPS, _MIDPOINT_STEP, _RULE_STEP = 30.0, 1.1, 2.5

# The columns of the state of each ladder. SHIFT turns an offset from the shared origin into its own.
CHANCE, _SHIFT, _START, _END, _ROW, _HAZARD, STATE_COLUMNS = range(7)


@kernel
def _next_cut(
    parts: Table, rungs: Table, state: Table, part: int, start: float, steps: float, cut_ends: bool
) -> float:
    """How far a rule from `start` may reach, for this ladder's sake."""
    lower, upper = state[part, _START], state[part, _END]
    if start >= upper:
        return math.inf
    first, last = int(parts[part, FIRST]), int(parts[part, STOP]) - 1
    row = spline.find(rungs, first, last, min(int(state[part, _ROW]), last - 1), start + state[part, _SHIFT])
    length = steps * (rungs[row + 1, OFFSET] - rungs[row, OFFSET])
    if start < lower - (
        0.0 if cut_ends else 0.5 * length
    ):  # A long rule would miss the ladder's first rungs.
        return float(lower)
    reach = max(start, lower) + length
    return float(min(reach, upper) if cut_ends else reach)


@inlined
def _add_node(
    parts: Table, rungs: Table, state: Table, is_lowest: bool, leader: int, offset: float, weight: float
) -> float:
    """Add a node's term to each chance. Returns the probability that a rival is above it and the leader is not."""
    product, leader_tail = 1.0, 0.0
    for part in range(len(parts)):
        first, stop, row = int(parts[part, FIRST]), int(parts[part, STOP]), int(state[part, _ROW])
        tail, density, row = ladder.look_up(rungs, first, stop, row, offset + state[part, _SHIFT], is_lowest)
        state[part, _ROW], state[part, _HAZARD] = row, max(density, 0.0) / (tail + 1e-200)
        product *= tail if parts[part, WEIGHT] == 1 else min(tail, 1.0) ** parts[part, WEIGHT]
        leader_tail = tail if part == leader else leader_tail
    for part in range(len(parts)):
        state[part, CHANCE] += weight * product * state[part, _HAZARD]
    return leader_tail - product


@entry
def extreme(parts: Table, rungs: Table, is_lowest: bool, leader: int, cut_ends: bool, state: Table) -> float:
    """Find each ladder's CHANCE of being the extreme one. Its weight is how many equal rates it stands for.

    Returns E[highest rate − the leader's], if `leader` is not −1. `cut_ends` is for densities that may end abruptly.
    """
    origin, rivals, finest, sign = parts[max(leader, 0), ORIGIN], 0.0, math.inf, -1.0 if is_lowest else 1.0
    origin = origin if abs(origin) < LOGIT_LIMIT else 0.0
    contested = end = -sign * math.inf
    for part in range(len(parts)):
        first, last, shift = int(parts[part, FIRST]), int(parts[part, STOP]) - 1, origin - parts[part, ORIGIN]
        lower, upper = rungs[first, OFFSET] - shift, rungs[last, OFFSET] - shift
        state[part, _SHIFT], state[part, _ROW], state[part, CHANCE] = shift, first, 0.0
        state[part, _START], state[part, _END] = lower, upper
        contested, end = sign * max(sign * contested, sign * lower), sign * max(sign * end, sign * upper)
        finest = min(finest, (upper - lower) / (last - first)) if parts[part, IS_EVEN] else 0.0
        rivals += parts[part, WEIGHT]
    start, loss = contested if leader < 0 else state[leader, _START], 0.0
    fineness = 1 / (1 + 0.4 * math.log(rivals))  # The extreme of many rates is narrower than each.
    is_even = end - start < _MOST_EVEN_STEPS * finest  # Then the midpoint rule is the cheaper.
    rates_matter_from = min(origin + end, 0.0) - _RATES_MATTER_WITHIN - origin
    for _ in range(_MAX_RULES):
        if start >= end:
            return max(loss, 0.0)
        if is_even:
            stop = start + _MIDPOINT_STEP * fineness * finest
        else:
            stop = end if start >= contested else min(contested, end)
            for part in range(len(parts)):
                if start >= contested or part == leader:
                    stop = min(
                        stop, _next_cut(parts, rungs, state, part, start, _RULE_STEP * fineness, cut_ends)
                    )
            if leader >= 0 and origin + start < _RATES_MATTER_WITHIN:
                stop = min(stop, max(start, rates_matter_from) + 1.0)
            stop = max(stop, start + 1e-15 * abs(start))
        for node in range(1 if is_even else len(_NODES)):
            offset = start + (stop - start) * (0.5 if is_even else _NODES[node])
            weight = (stop - start) * (1.0 if is_even else _WEIGHTS[node])
            overtaken = _add_node(parts, rungs, state, is_lowest, leader, offset, weight)
            if leader >= 0:
                rate, complement = ladder.rates(origin + offset)
                loss += weight * overtaken * rate * complement
        start = stop
    raise AccuracyError("The integral for the highest rate did not settle.")


@entry
def shortfall(leaders: Table, others: Table, rungs: Table) -> float:
    """E[max(other − leader, 0)], over pairs of ladders with the first's weights."""
    pair, state, total = np.empty((2, mixture.COLUMNS)), np.empty((2, STATE_COLUMNS)), 0.0
    for part in range(len(leaders)):
        for column in range(mixture.COLUMNS):
            pair[0, column], pair[1, column] = leaders[part, column], others[part, column]
        pair[0, WEIGHT] = pair[1, WEIGHT] = 1.0
        total += leaders[part, WEIGHT] * extreme(pair, rungs, False, 0, True, state)
    return total
