"""Compare the samples' rates: at each node they are independent ladders."""

import math

import numpy as np

from deciban.core.density import ladder, mixture, spline
from deciban.core.density.ladder import IS_EVEN
from deciban.core.density.mixture import FIRST, MEAN, ORIGIN, SD, STOP, WEIGHT
from deciban.core.density.spline import Height
from deciban.core.hierarchy import sample
from deciban.core.hierarchy.nodes import NODE_LOGIT, NODE_SPREAD, NODE_WEIGHT
from deciban.core.hierarchy.sample import REPEATS, Sample
from deciban.core.hierarchy.spread import TooMuchWorkError
from deciban.core.jit import Table, entry, kernel
from deciban.core.two_rates import contrasts, extremes
from deciban.core.two_rates.contrasts import Pairs

_USUAL_TOLERANCE = 2e-6
_RELATIVE_TOLERANCE = 1e-4
_MAX_RUNGS = 600
_MAX_STORED_RUNGS = 1_000_000
_MAX_LADDERS = 1_000_000
_LADDERS_PER_CONTRAST = 5  # In cost.
_EVEN_UP_TO = 2.5  # A wider density needs rungs that spread out where the likelihood is flat.
_STEP_IN_SDS, _STEP_IN_LOGITS = 0.85, 0.6


@entry
def tolerance_for(tail_mass: float) -> float:
    """The error that one slice or node may add to a probability."""
    return _USUAL_TOLERANCE * min(40 * tail_mass, 1.0)


@entry
def _conditional(
    own: Sample, nodes: Table, node: int, tolerance: float, parts: Table, part: int, rungs: Table
) -> int:
    """Write the ladder of a sample's logit at a node, from the part's first row on. Returns the row after it."""
    logit, spread, first = nodes[node, NODE_LOGIT], nodes[node, NODE_SPREAD], int(parts[part, FIRST])
    mode, pull, stop = sample.conditional_mode(own, logit, spread), 1 / spread**2, first
    depth = max(math.log(nodes[node, NODE_WEIGHT] / tolerance), 4.0)
    fineness, is_even = min(13 / depth, 1.0), spread < _EVEN_UP_TO or mode.sd < 0.8
    step = fineness / math.hypot(1 / (_STEP_IN_SDS * mode.sd), 1 / _STEP_IN_LOGITS)
    top = 0.0 if is_even else sample.log_likelihood(own, logit + mode.shift)
    for direction in (-1.0, 1.0):
        offset, growth, log, stride_growth = 0.0, 0.0, 0.0, math.expm1(mode.side * direction * step)
        while log > -depth:
            if stop - first == _MAX_RUNGS:
                raise TooMuchWorkError("The samples' rates are too uncertain to compare.")
            if stop > first and is_even:
                offset, growth = offset + direction * step, growth + stride_growth * (1 + growth)
            elif stop > first:
                flat = max(abs(logit + mode.shift + offset) - math.log(own.trials + 1) - 2, 0.0)
                offset += (
                    direction
                    * fineness
                    / math.hypot(1 / (_STEP_IN_SDS * mode.sd), 1 / (_STEP_IN_LOGITS + 0.2 * flat))
                )
            shift = mode.shift + offset
            if is_even:
                log, rise = sample.near_mode(own, mode, spread, mode.side * offset, growth)
                smaller, larger = max(mode.rate + rise, 0.0), (1 - mode.rate) / (1 + mode.rate * growth)
                rate, complement = (smaller, larger) if mode.side > 0 else (larger, smaller)
            else:
                log = (
                    sample.log_likelihood(own, logit + shift)
                    - top
                    - offset * (mode.shift + 0.5 * offset) * pull
                )
                rate, complement = ladder.rates(logit + shift)
            slope = own.successes * complement - own.failures * rate - shift * pull
            ladder.write(
                rungs,
                stop,
                shift,
                Height(log, slope, own.trials * rate * complement + pull),
                rate,
                complement,
            )
            stop += 1
        if direction < 0:
            spline.reverse(rungs, first, stop, ladder.COMPLEMENT + 1)
    ladder.seal(rungs, first, stop)
    parts[part, STOP], parts[part, ORIGIN], parts[part, IS_EVEN] = stop, logit, is_even
    parts[part, MEAN], parts[part, SD] = mode.shift, mode.sd
    return stop


@entry
def ranks(samples: Table, nodes: Table, leader: int, tied: float) -> tuple[Table, float]:
    """A row of the samples' chances of being highest and one of lowest; and E[highest rate − the leader's]."""
    if len(samples) * len(nodes) > _MAX_LADDERS:
        raise TooMuchWorkError("Ranking these samples would take too long.")
    parts, rungs = np.empty((len(samples), mixture.COLUMNS)), np.empty((2 * _MAX_RUNGS, ladder.COLUMNS))
    results, chances, loss = np.zeros((2, len(samples))), np.empty(len(samples)), 0.0
    for node in range(len(nodes)):
        stop, weight = 0, nodes[node, NODE_WEIGHT]
        for row in range(len(samples)):
            rungs, parts[row, FIRST] = spline.with_room(rungs, stop + _MAX_RUNGS), stop
            stop = _conditional(sample.read(samples, row), nodes, node, _USUAL_TOLERANCE, parts, row, rungs)
            parts[row, WEIGHT] = samples[row, REPEATS]
        for side in range(2):
            loss += weight * extremes.extreme(parts, rungs, side == 1, -1 if side else leader, False, chances)
            total = 0.0
            for row in range(len(samples)):
                total += samples[row, REPEATS] * chances[row]
            for row in range(len(samples)):
                results[side, row] += weight * chances[row] / total
    count, reached = 0.0, 0.0
    for row in range(len(samples)):
        count, reached = count + samples[row, REPEATS], reached + samples[row, REPEATS] * results[0, row]
    for row in range(len(samples)):
        for side in range(2):  # Scaled up for the nodes that were too light to place.
            results[side, row] = min(
                results[side, row] * (1 - tied) / max(reached, 1e-300) + tied / count, 1.0
            )
    return results, loss


@kernel
def _ladders(
    own: Sample, nodes: Table, tolerance: float, rungs: Table, stop: int
) -> tuple[Table, Table, int]:
    """A sample's ladder at every node, from row `stop` on: the parts, the rungs, and the row after them."""
    parts = np.empty((len(nodes), mixture.COLUMNS))
    for node in range(len(nodes)):
        if stop > _MAX_STORED_RUNGS:
            raise TooMuchWorkError("Comparing these samples would take too long.")
        rungs, parts[node, FIRST] = spline.with_room(rungs, stop + _MAX_RUNGS), stop
        stop = _conditional(own, nodes, node, tolerance, parts, node, rungs)
        parts[node, WEIGHT] = nodes[node, NODE_WEIGHT]
    return parts, rungs, stop


@entry
def pairs(samples: Table, a: int, b: int, nodes: Table, tied: float, tail_mass: float) -> Pairs:
    tolerance = tolerance_for(tail_mass)
    rungs = np.empty((30 * len(nodes) + _MAX_RUNGS, ladder.COLUMNS))
    xs, rungs, stop = _ladders(sample.read(samples, a), nodes, tolerance, rungs, 0)
    ys, rungs, stop = _ladders(sample.read(samples, b), nodes, tolerance, rungs, stop)
    return Pairs(xs, ys, ys, xs, rungs, False, tied, tail_mass, _RELATIVE_TOLERANCE)


@entry
def against(
    samples: Table,
    control: int,
    nodes: Table,
    tied: float,
    tail_mass: float,
    log_limit: float,
) -> Table:
    """The figures of `contrasts.compare` for each row. The control's own row needs them only if it is repeated."""
    if _LADDERS_PER_CONTRAST * len(samples) * len(nodes) > _MAX_LADDERS:
        raise TooMuchWorkError("Comparing these samples would take too long.")
    figures = np.empty((len(samples), contrasts.FIGURES))
    for row in range(len(samples)):
        if row != control or samples[row, REPEATS] > 1:
            found = contrasts.compare(pairs(samples, control, row, nodes, tied, tail_mass), log_limit, False)
            for column in range(contrasts.FIGURES):
                figures[row, column] = found[column]
    return figures
