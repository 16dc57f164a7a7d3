"""Comparing hypotheses. Together they are one mixture, and each owns a run of its rows."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, Table, entry, inlined
from deciban.core.numerics import wide
from deciban.core.numerics.special import from_log_odds, log_choose
from deciban.core.numerics.wide import Wide
from deciban.core.priors import build
from deciban.core.priors.algebra import update
from deciban.core.priors.component import Prior, is_whole_beta, log_scale, read
from deciban.core.priors.moments import moments
from deciban.core.priors.rows import BLOCK, LogGammas, fill_log_areas, tabulate_log_gammas

# A `WideColumn` for each hypothesis.
type WideColumns = np.ndarray[tuple[int, int, int], np.dtype[np.float64]]


class Contest(NamedTuple):
    prior: Prior
    bounds: Column  # Hypothesis i owns the rows from bounds[i] up to bounds[i + 1].


class Standing(NamedTuple):
    """One hypothesis after the data."""

    prior_probability: float
    probability: float
    log_probability: float
    log_marginal: float
    log_factor: float  # Against all the others.
    mean_rate: float


class Comparison(NamedTuple):
    posterior: Prior  # Averaged over the hypotheses.
    log_marginal: float
    standings: Table  # Each row is a `Standing`.
    log_factors: Table  # Of the row's hypothesis against the column's: NaN if both are ruled out.


class ComparisonColumns(NamedTuple):
    """A column for each hypothesis. A row is NaN where its counts are, or where every hypothesis rules them out."""

    probabilities: Table
    log_factors: Table


class _Scores(NamedTuple):
    log_weights: WideColumns  # Of each hypothesis together with one sequence that has the row's counts.
    log_odds: WideColumns  # Against all the others.


class _Tabulated(NamedTuple):
    """The log Γ terms of the last Beta, which is mostly the only one."""

    component: int
    table: LogGammas
    empty: LogGammas


def contest(priors: Sequence[Prior], weights: Sequence[float]) -> Contest:
    return Contest(build.mixture(priors, weights), np.array([*accumulate(map(len, priors), initial=0.0)]))


@inlined
def _untabulated() -> _Tabulated:
    empty = np.empty((3, 0, 2))
    return _Tabulated(0, empty, empty)


@entry
def _score(prior: Prior, bounds: Column, tabulated: _Tabulated, successes: Column, trials: Column) -> _Scores:
    count, rows = len(bounds) - 1, len(trials)
    weights, odds, spare = np.empty((count, 2, rows)), np.empty((count, 2, rows)), np.empty((2, rows))
    for index in range(count):
        own, first = weights[index], int(bounds[index])
        for component in range(first, int(bounds[index + 1])):
            part = read(prior, component)
            table = tabulated.table if component == tabulated.component else tabulated.empty
            fill_log_areas(spare, part, table, successes, trials)
            for row in range(rows):
                weight = wide.add(log_scale(part), wide.get(spare, row))
                wide.put(own, row, weight if component == first else wide.log_add(weight, wide.get(own, row)))
    # The others of a hypothesis are those before it, summed on the way up, and those after it, on the way down.
    for row in range(rows):
        earlier = later = wide.LOG_ZERO
        for index in range(count):
            odds[index, 0, row], odds[index, 1, row] = earlier
            if index < count - 1:
                earlier = wide.log_add(_cell(weights, index, row), earlier)
        for index in range(count - 1, -1, -1):
            weight, others = _cell(weights, index, row), wide.log_add(_cell(odds, index, row), later)
            odds[index, 0, row], odds[index, 1, row] = wide.subtract(weight, others)
            if index > 0:
                later = wide.log_add(weight, later)
    return _Scores(weights, odds)


@inlined
def _cell(columns: WideColumns, index: int, row: int) -> Wide:
    return Wide(columns[np.uint64(index), 0, np.uint64(row)], columns[np.uint64(index), 1, np.uint64(row)])


@inlined
def _change(columns: WideColumns, index: int) -> Wide:
    return wide.subtract(_cell(columns, index, 1), _cell(columns, index, 0))


@entry
def compare(prior: Prior, bounds: Column, successes: float, trials: float) -> Comparison:
    count, (posterior, log_marginal) = len(bounds) - 1, update(prior, successes, trials)
    counts = np.empty((2, 2))  # A row before the data, and one after.
    counts[0, 0], counts[0, 1], counts[1, 0], counts[1, 1] = 0.0, successes, 0.0, trials
    weights, odds = _score(prior, bounds, _untabulated(), counts[0], counts[1])
    standings, factors, orders = np.empty((count, 6)), np.empty((count, count)), log_choose(successes, trials)
    for index in range(count):
        gain, after = _change(weights, index), from_log_odds(_cell(odds, index, 1).high)
        standing = Standing(
            prior_probability=from_log_odds(_cell(odds, index, 0).high).probability,
            probability=after.probability,
            log_probability=after.log,
            log_marginal=min(wide.add(gain, orders).high, 0.0),
            log_factor=_change(odds, index).high,
            mean_rate=moments(posterior[int(bounds[index]) : int(bounds[index + 1])]).mean,
        )
        for column, value in enumerate(standing):
            standings[index, column] = value
        for other in range(count):
            factors[index, other] = 0.0 if other == index else wide.difference(gain, _change(weights, other))
    return Comparison(posterior, log_marginal, standings, factors)


@entry
def compare_rows(prior: Prior, bounds: Column, successes: Column, trials: Column) -> ComparisonColumns:
    count, no_data = len(bounds) - 1, np.zeros(1)
    last_beta = 0
    for component in range(len(prior)):
        last_beta = component if is_whole_beta(read(prior, component)) else last_beta
    table = tabulate_log_gammas(read(prior, last_beta), trials)
    tabulated = _Tabulated(last_beta, table, np.empty((3, 0, 2)))
    before = _score(prior, bounds, tabulated, no_data, no_data).log_odds
    probabilities, factors = np.empty((count, len(trials))), np.empty((count, len(trials)))
    for start in range(0, len(trials), BLOCK):
        stop = start + BLOCK
        block = trials[start:stop]
        after = _score(prior, bounds, tabulated, successes[start:stop], block).log_odds
        for index in range(count):
            odds, prior_odds = after[index], _cell(before, index, 0)
            block_probabilities, block_factors = probabilities[index, start:stop], factors[index, start:stop]
            for row in range(len(block)):
                log_odds = wide.get(odds, row) if block[row] >= 0 else wide.of(math.nan)
                block_probabilities[row] = from_log_odds(log_odds.high).probability
                block_factors[row] = wide.subtract(log_odds, prior_odds).high
    return ComparisonColumns(probabilities, factors)
