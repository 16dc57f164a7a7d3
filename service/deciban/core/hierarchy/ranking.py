"""Compare the samples' rates: at each node they are independent ladders."""

import math

import numpy as np

from deciban.core.density import ladder, mixture, spline, tracing
from deciban.core.density.ladder import IS_EVEN
from deciban.core.density.mixture import FIRST, MEAN, ORIGIN, SD, STOP, WEIGHT
from deciban.core.density.spline import Height
from deciban.core.hierarchy import sample
from deciban.core.hierarchy.nodes import NODE_LOGIT, NODE_SPREAD, NODE_WEIGHT, Nodes
from deciban.core.hierarchy.sample import REPEATS, Sample
from deciban.core.hierarchy.spread import TooMuchWorkError
from deciban.core.jit import Table, entry, kernel
from deciban.core.two_rates import contrasts, extremes
from deciban.core.two_rates.contrasts import Pairs

_TOLERANCE = 1e-4  # Relative to an interval's tail.
_MAX_RUNGS = 1000
_MAX_STORED_RUNGS = 1_000_000
_MAX_LADDERS = 2_000_000
_LADDERS_PER_CONTRAST = 5  # In cost.
# A wider density needs rungs that spread out where the likelihood is flat.
_EVEN_SPREAD, _EVEN_SD = 2.5, 0.8
_STEP_IN_SDS, _STEP_IN_LOGITS = 0.85, 0.6


@kernel
def _step(sd: float, depth: float, in_logits: float) -> float:
    return min(12 / depth, 1.0) / math.sqrt(1 / (_STEP_IN_SDS * sd) ** 2 + 1 / in_logits**2)


@entry
def _write_ladder(own: Sample, nodes: Nodes, node: int, parts: Table, part: int, rungs: Table) -> int:
    """The ladder of a sample's logit at a node, from the part's first row on. Returns the row after it."""
    logit, spread, first = (
        nodes.table[node, NODE_LOGIT],
        nodes.table[node, NODE_SPREAD],
        int(parts[part, FIRST]),
    )
    mode, pull, stop = sample.conditional_mode(own, logit, spread), 1 / spread**2, first
    depth = math.log(nodes.table[node, NODE_WEIGHT] / nodes.tolerance)
    is_even, step = (
        spread < _EVEN_SPREAD or mode.sd < _EVEN_SD,
        _step(mode.sd, max(depth, 1.0), _STEP_IN_LOGITS),
    )
    top = 0.0 if is_even else sample.log_likelihood(own, logit + mode.shift)
    for direction in (-1.0, 1.0):
        offset, growth, room, stride_growth = 0.0, 0.0, 1.0, math.expm1(mode.side * direction * step)
        while room > 0:
            if stop - first == _MAX_RUNGS:
                raise TooMuchWorkError("The samples' rates are too uncertain to compare.")
            if stop > first and is_even:
                offset, growth = offset + direction * step, growth + stride_growth * (1 + growth)
            elif stop > first:
                flat = max(abs(logit + mode.shift + offset) - math.log(own.trials + 1) - 2, 0.0)
                offset += direction * _step(mode.sd, max(depth, 1.0), _STEP_IN_LOGITS + 0.2 * flat)
            shift = mode.shift + offset
            if is_even:
                log, rise = sample.near_mode(own, mode, spread, mode.side * offset, growth)
                smaller, larger = max(mode.rate + rise, 0.0), (1 - mode.rate) / (1 + mode.rate * growth)
                rate, complement = (smaller, larger) if mode.side > 0 else (larger, smaller)
            else:
                log = sample.log_likelihood(own, logit + shift) - top
                log -= offset * (mode.shift + 0.5 * offset) * pull
                rate, complement = ladder.rates(logit + shift)
            slope = own.successes * complement - own.failures * rate - shift * pull
            height = Height(log, slope, own.trials * rate * complement + pull)
            ladder.write(rungs, stop, shift, height, rate, complement)
            room = log + max(depth + tracing.boost(logit + shift, nodes.log_rate), tracing.SHALLOWEST)
            stop += 1
        if direction < 0:
            spline.reverse(rungs, first, stop, ladder.COMPLEMENT + 1)
    ladder.seal(rungs, first, stop)
    parts[part, STOP], parts[part, ORIGIN], parts[part, IS_EVEN] = stop, logit, is_even
    parts[part, MEAN], parts[part, SD] = mode.shift, mode.sd
    return stop


@entry
def ranks(samples: Table, nodes: Nodes, leader: int) -> tuple[Table, float]:
    """A row of the samples' chances of being highest and one of lowest; and E[highest rate − the leader's]."""
    if len(samples) * len(nodes.table) > _MAX_LADDERS:
        raise TooMuchWorkError("Ranking these samples would take too long.")
    parts, rungs = np.empty((len(samples), mixture.COLUMNS)), np.empty((2 * _MAX_RUNGS, ladder.COLUMNS))
    results, loss, count = np.empty((2, len(samples))), 0.0, 0.0
    state = np.empty((len(samples), extremes.STATE_COLUMNS))
    for row in range(len(samples)):
        parts[row, WEIGHT], count = samples[row, REPEATS], count + samples[row, REPEATS]
    for row in range(len(samples)):
        results[0, row] = results[1, row] = nodes.tied / count
    for node in range(len(nodes.table)):
        stop, weight = 0, nodes.table[node, NODE_WEIGHT]
        for row in range(len(samples)):
            if stop + _MAX_RUNGS > len(rungs):
                rungs = spline.with_room(rungs, stop + _MAX_RUNGS)
            parts[row, FIRST] = stop
            stop = _write_ladder(sample.read(samples, row), nodes, node, parts, row, rungs)
        for side in range(2):
            loss += weight * extremes.extreme(parts, rungs, side == 1, -1 if side else leader, False, state)
            total = 0.0
            for row in range(len(samples)):
                total += samples[row, REPEATS] * state[row, extremes.CHANCE]
            for row in range(len(samples)):
                results[side, row] = min(
                    results[side, row] + weight * state[row, extremes.CHANCE] / total, 1.0
                )
    return results, loss


@entry
def _ladders(own: Sample, nodes: Nodes, rungs: Table, stop: int) -> tuple[Table, Table, int]:
    """A sample's ladder at every node, from row `stop` on: the parts, the rungs, and the row after them."""
    parts = np.empty((len(nodes.table), mixture.COLUMNS))
    for node in range(len(parts)):
        if stop > _MAX_STORED_RUNGS:
            raise TooMuchWorkError("Comparing these samples would take too long.")
        if stop + _MAX_RUNGS > len(rungs):
            rungs = spline.with_room(rungs, stop + _MAX_RUNGS)
        parts[node, FIRST], parts[node, WEIGHT] = stop, nodes.table[node, NODE_WEIGHT]
        stop = _write_ladder(own, nodes, node, parts, node, rungs)
    return parts, rungs, stop


@entry
def pairs(samples: Table, a: int, b: int, nodes: Nodes) -> Pairs:
    rungs = np.empty((30 * len(nodes.table) + _MAX_RUNGS, ladder.COLUMNS))
    xs, rungs, stop = _ladders(sample.read(samples, a), nodes, rungs, 0)
    ys, rungs, stop = _ladders(sample.read(samples, b), nodes, rungs, stop)
    return Pairs(xs, ys, ys, xs, rungs, False, nodes.tied, nodes.tail_mass, _TOLERANCE)


@entry
def against(samples: Table, control: int, nodes: Nodes, log_limit: float) -> Table:
    """The figures of `contrasts.compare` for each row. The control's own row needs them only if it is repeated."""
    if _LADDERS_PER_CONTRAST * len(samples) * len(nodes.table) > _MAX_LADDERS:
        raise TooMuchWorkError("Comparing these samples would take too long.")
    figures = np.empty((len(samples), contrasts.FIGURES))
    xs, rungs, stop = _ladders(sample.read(samples, control), nodes, np.empty((0, ladder.COLUMNS)), 0)
    for row in range(len(samples)):
        if row != control or samples[row, REPEATS] > 1:
            ys, rungs, _ = _ladders(sample.read(samples, row), nodes, rungs, stop)
            both = Pairs(xs, ys, ys, xs, rungs, False, nodes.tied, nodes.tail_mass, _TOLERANCE)
            found = contrasts.compare(both, log_limit, False)
            for column in range(contrasts.FIGURES):
                figures[row, column] = found[column]
    return figures
