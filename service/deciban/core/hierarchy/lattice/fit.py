"""The posterior masses on the lattices, and each rate's figures.

In a slice, a sample's marginal likelihood is its likelihood spread by σ. Its own posterior is its likelihood times
the slice's, with that marginal divided out and spread by σ again.
"""

import math

import numpy as np

from deciban.core.density import spline, steps
from deciban.core.hierarchy import sample
from deciban.core.hierarchy.lattice import layout
from deciban.core.hierarchy.lattice.layout import (
    BAND,
    CELL,
    CENTER,
    DEPTH,
    EXTRA_WINDOWS,
    HIGH,
    LOG_RULE,
    LOW,
    NEXT,
    ODD,
    SHARE,
    SPREAD,
    STEP,
    TYPICAL,
    TYPICAL_STEP,
    Windows,
)
from deciban.core.hierarchy.sample import REPEATS, Sample
from deciban.core.jit import Column, Table, entry, inlined, kernel
from deciban.core.jit.sums import loose_add
from deciban.core.numerics import elementary, search
from deciban.core.numerics.search import Probe
from deciban.core.numerics.special import rough_normal_score

type Indices = np.ndarray[tuple[int, int], np.dtype[np.int64]]

# The rows of the cells.
LIKELIHOOD, MASS, TOTAL, RATE, _CELL_ROWS = range(5)
# The rows of a table of rates.
_LOG_RATE, _LOG_COMPLEMENT, RATE_ROW, RATE_ROWS = range(4)

_MISJUDGED = 2.5  # How far, in logs, Laplace's method may have put a share or a window's end too low.


@inlined
def tabulate_rates(logs: Table, start: float, step: float, count: int) -> None:
    """A table of rates at even steps of the logit."""
    for index in range(count):
        logit = start + step * index
        odds = elementary.exp(-abs(logit)).value
        excess = elementary.log1p(odds).value
        logs[_LOG_RATE, index] = (logit if logit < 0 else 0.0) - excess
        logs[_LOG_COMPLEMENT, index] = (0.0 if logit < 0 else -logit) - excess
        logs[RATE_ROW, index] = (odds if logit < 0 else 1.0) / (1 + odds)


@inlined
def log_powers(own: Sample, logs: Table, index: int) -> float:
    return float(own.successes * logs[_LOG_RATE, index] + own.failures * logs[_LOG_COMPLEMENT, index])


@kernel
def log_peak(own: Sample) -> float:
    """The best log likelihood that any rate gives."""
    rarer = min(own.successes, own.failures)
    return own.trials * math.log1p(-own.rarer_rate) + (rarer * own.rarer_logit if rarer > 0 else 0.0)


@kernel
def _tabulate_likelihood(own: Sample, logs: Table, start: int, cells: Table, cell: int, count: int) -> None:
    peak, start, cell = log_peak(own), max(start, 0), max(cell, 0)  # So the compiler needs no wrap-around.
    for index in range(count):
        cells[LIKELIHOOD, cell + index] = elementary.exp(log_powers(own, logs, start + index) - peak).value
    for index in range(count):
        cells[RATE, cell + index] = logs[RATE_ROW, start + index]


@entry
def _bell(step: float, band: int, phases: int) -> Column:
    """The standard normal's masses at even steps, `band` to each side. Each further phase moves its peak a little."""
    masses, scale, length = np.empty(phases * (2 * band + 1)), step / math.sqrt(math.tau), 2 * band + 1
    for phase in range(phases):
        for index in range(length):
            score = step * (index - band - phase / phases)
            masses[phase * length + index] = scale * elementary.exp(-0.5 * score * score).value
    return masses


@entry
def spreading_in(slices: Table, windows: Windows, index: int) -> tuple[Column, Indices]:
    """The normal curves of a σ; and for each typical logit, its index on the lattice and its curve's start."""
    ratio, band = slices[index, TYPICAL_STEP] / slices[index, STEP], int(slices[index, BAND])
    stride, phases = max(round(ratio), 1), max(round(1 / ratio), 1)
    low, high, _ = windows[index, TYPICAL - EXTRA_WINDOWS]
    nodes = np.empty((high - low, 2), np.int64)
    for node in range(low, high):
        nodes[node - low, 0], nodes[node - low, 1] = node * stride // phases, node % phases * (2 * band + 1)
    return _bell(slices[index, STEP] / slices[index, SPREAD], band, phases), nodes


@inlined
def overlap(windows: Windows, index: int, row: int, middle: int, band: int) -> tuple[int, int, int]:
    """Where a window meets the band around an index: the first cell, the first place in the band, and how many."""
    low = max(windows[index, row, LOW], middle - band)
    count = min(windows[index, row, HIGH], middle + band + 1) - low
    return (
        max(windows[index, row, CELL] + low - windows[index, row, LOW], 0),
        max(low - middle + band, 0),
        count,
    )


@inlined
def _gather(cells: Table, spreading: Column, cell: int, place: int, count: int) -> float:
    total = 1e-300
    for index in range(count):
        total = loose_add(total, cells[LIKELIHOOD, cell + index] * spreading[place + index])
    return total


@inlined
def _scatter(cells: Table, spreading: Column, cell: int, place: int, count: int, mass: float) -> None:
    for index in range(count):
        cells[MASS, cell + index] += mass * spreading[place + index]


@entry
def _sum_slice(
    samples: Table, prior: Sample, slices: Table, windows: Windows, index: int, cells: Table
) -> float:
    """Fill the slice's cells with masses that sum to 1 in each window. Returns its log likelihood."""
    size, center, band = len(samples), slices[index, CENTER], int(slices[index, BAND])
    step, typical_step = slices[index, STEP], slices[index, TYPICAL_STEP]
    first, typical = windows[index, size + TYPICAL, LOW], max(windows[index, size + TYPICAL, CELL], 0)
    nodes, low, high = windows[index, size + TYPICAL, HIGH] - first, 0, 0
    for row in range(size):
        low = min(low, windows[index, row, LOW]) if row else windows[index, row, LOW]
        high = max(high, windows[index, row, HIGH]) if row else windows[index, row, HIGH]
    logs, marginals = np.empty((RATE_ROWS, max(high - low, nodes))), np.empty((size, nodes))
    tabulate_rates(logs, center + first * typical_step, typical_step, nodes)
    _tabulate_likelihood(prior, logs, 0, cells, typical, nodes)
    tabulate_rates(logs, center + low * step, step, high - low)
    (spreading, around), log = spreading_in(slices, windows, index), math.log(typical_step)
    for row in range(size):
        start, stop, cell = windows[index, row, LOW], windows[index, row, HIGH], windows[index, row, CELL]
        _tabulate_likelihood(sample.read(samples, row), logs, start - low, cells, cell, stop - start)
        for node in range(nodes):
            cell, place, count = overlap(windows, index, row, around[node, 0], band)
            marginals[row, node] = _gather(cells, spreading, cell, max(place + around[node, 1], 0), count)
        scale, repeats = 1 / marginals[row, -first], samples[row, REPEATS]
        log -= repeats * math.log(scale)
        for node in range(nodes):
            ratio = marginals[row, node] * scale
            cells[LIKELIHOOD, typical + node] *= ratio if repeats == 1 else ratio**repeats
    area = 0.0
    for node in range(nodes):
        area += cells[LIKELIHOOD, typical + node]
    for node in range(nodes):
        cells[MASS, typical + node] = cells[LIKELIHOOD, typical + node] / area
    for row in range(size):
        for node in range(nodes):
            cell, place, count = overlap(windows, index, row, around[node, 0], band)
            mass = cells[MASS, typical + node] / marginals[row, node]
            _scatter(cells, spreading, cell, max(place + around[node, 1], 0), count, mass)
    for cell in range(max(windows[index, 0, CELL], 0), typical):
        cells[MASS, cell] *= cells[LIKELIHOOD, cell]
    band = first - windows[index, size + NEXT, LOW]
    spreading = _bell(typical_step / slices[index, SPREAD], band, 1)
    for node in range(nodes):
        cell, place, count = overlap(windows, index, size + NEXT, first + node, band)
        _scatter(cells, spreading, cell, place, count, cells[MASS, typical + node])
    ends = cells[MASS, typical] + cells[MASS, typical + nodes - 1]
    return log + math.log(area) if ends < math.exp(_MISJUDGED - 2 - slices[index, DEPTH]) else math.nan


@entry
def fit(
    samples: Table, alpha: float, beta: float, scale: float, tail_depth: float
) -> tuple[Table, Windows, Table, float, float]:
    """The slices, windows and cells; the log likelihood, which is NaN if the lattice declines; and the mean of σ."""
    prior = sample.of_counts(alpha, beta)  # On the logit scale, a Beta is a likelihood.
    slices, windows = layout.lay_out(samples, prior, scale, tail_depth)
    if len(slices) == 0:
        return slices, windows, slices, math.nan, math.nan
    end = windows[-1, -1, CELL] + windows[-1, -1, HIGH] - windows[-1, -1, LOW]
    cells, logs = np.zeros((_CELL_ROWS, end + steps.MARGIN)), np.empty(len(slices))
    top, area, mean_spread = -math.inf, 0.0, 0.0
    for index in range(len(slices)):
        logs[index] = slices[index, LOG_RULE] + _sum_slice(samples, prior, slices, windows, index, cells)
        top = max(top, logs[index])
    for log in logs:
        area += math.exp(log - top)
    total = top + math.log(area)
    for index in range(len(slices)):
        if not logs[index] - total < slices[index, SHARE] + _MISJUDGED:
            return slices, windows, cells, math.nan, math.nan
        slices[index, SHARE], share = logs[index] - total, math.exp(logs[index] - total)
        mean_spread += share * slices[index, ODD] * slices[index, SPREAD]
        stop = windows[index + 1, 0, CELL] if index + 1 < len(slices) else end
        for cell in range(max(windows[index, 0, CELL], 0), stop):
            cells[MASS, cell] *= share
    steps.fill_totals(cells[MASS], cells[TOTAL])
    log_beta = math.lgamma(alpha) + math.lgamma(beta) - math.lgamma(alpha + beta)
    return slices, windows, cells, total + log_peak(prior) - log_beta, mean_spread


@inlined
def _lattice(slices: Table, windows: Windows, index: int, row: int) -> tuple[int, int, float, float]:
    """A window's first cell and the one after its last, its first logit, and its step."""
    is_own, low = row < windows.shape[1] - EXTRA_WINDOWS, windows[index, row, LOW]
    step, first = slices[index, STEP if is_own else TYPICAL_STEP], windows[index, row, CELL]
    return first, first + windows[index, row, HIGH] - low, slices[index, CENTER] + low * step, step


type _Rate = tuple[Table, Windows, Column, Column, int]  # Slices, windows, masses, totals and a window's row.


@kernel
def _below(rate: _Rate, logit: float) -> tuple[float, float]:
    """The mass below a logit, and the density there."""
    (slices, windows, masses, totals, row), below, density = rate, 0.0, 0.0
    for index in range(len(slices)):
        first, stop, start, step = _lattice(slices, windows, index, row)
        total, mass = steps.between(masses, totals, first, stop, (logit - start) / step)
        below, density = below + total, density + mass / step
    return below, density


@kernel
def _probe_quantile(logit: float, rate: _Rate, mass: float, side: float) -> Probe:
    below, density = _below(rate, logit)
    beyond = below if side < 0 else 1 - below
    excess = math.log(max(beyond, 1e-300) / mass)
    return Probe(side * excess < 0, side * excess * beyond / density, abs(excess) < 3e-4)


@entry
def figures(
    slices: Table, windows: Windows, cells: Table, rows: int, tail_mass: float, lower: float, upper: float
) -> Table:
    """For the first windows: the mean rate, its interval, and the probability outside two logits, unless they are NaN.

    The typical rate has its median in place of that, and the next sample has only its interval.
    """
    found, size = np.zeros((rows, 4)), windows.shape[1] - EXTRA_WINDOWS
    score = rough_normal_score(1 - tail_mass, tail_mass)
    for row in range(len(found)):
        origin, mean_rate, mean, square = slices[0, CENTER], 0.0, 0.0, 0.0
        for index in range(len(slices)):
            first, stop, start, step = _lattice(slices, windows, index, row)
            for cell in range(max(first, 0), stop):
                mass, offset = cells[MASS, cell], start - origin + step * (cell - first)
                mean_rate = loose_add(mean_rate, mass * cells[RATE, cell])
                mean, square = loose_add(mean, mass * offset), loose_add(square, mass * offset * offset)
        rate, sd = (slices, windows, cells[MASS], cells[TOTAL], row), math.sqrt(square - mean * mean)
        found[row, 0] = mean_rate
        for column, mass, side in ((1, tail_mass, -1.0), (2, tail_mass, 1.0), (3, 0.5, -1.0)):
            if column < 3 or row == size + TYPICAL:
                guess = origin + mean + side * score * sd * (column < 3)
                logit = search.find_root(_probe_quantile, (rate, mass, side), -300.0, 300.0, guess)
                found[row, column] = spline.expit(logit)
        if row < size and not math.isnan(lower):
            found[row, 3] = min(max(1 + _below(rate, lower)[0] - _below(rate, upper)[0], 0.0), 1.0)
    return found


@entry
def ends(slices: Table, windows: Windows, cells: Table, mass: float) -> Table:
    """For each sample, the lowest and the highest logit that has more than this mass beyond it in some slice."""
    found = np.empty((windows.shape[1] - EXTRA_WINDOWS, 2))
    for row in range(len(found)):
        lowest, highest = math.inf, -math.inf
        for index in range(len(slices)):
            first, stop, start, step = _lattice(slices, windows, index, row)
            for cell in range(first, stop):
                if (
                    min(cells[TOTAL, cell] - cells[TOTAL, first], cells[TOTAL, stop - 1] - cells[TOTAL, cell])
                    > mass
                ):
                    logit = start + step * (cell - first)
                    lowest, highest = min(lowest, logit - step), max(highest, logit + step)
        found[row, 0], found[row, 1] = lowest, highest
    return found
