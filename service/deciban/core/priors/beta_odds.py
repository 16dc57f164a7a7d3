"""The odds of outside an interval against inside it, for a whole Beta on many rows at once.

This is the commonest case of `tails.split`, laid out as loops without branches, so that they are vectorised. It
gives NaN for a row that needs more care.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, Table, entry, inlined, kernel
from deciban.core.numerics import elementary, wide
from deciban.core.numerics.rate import Rate
from deciban.core.priors import fraction
from deciban.core.priors.component import Component
from deciban.core.priors.curve import Curve, log_powers, power_slope, tilted
from deciban.core.priors.fraction import Convergent, Problem
from deciban.core.priors.rows import BLOCK, fill_log_areas, tabulate_log_gammas
from deciban.core.priors.tails import LARGEST_SHARE

# Few enough that no convergent overflows between two rescalings.
_TERMS_A_ROUND = 6
# Lines that are a power of 2 apart would compete for the same few places in the cache.
_STRIDE = BLOCK + 8
# Working values lie in lines of one array, so that the compiler can see that two lines never overlap.
_ROW, _PROBLEM, _CONVERGENT, _WORK_LINES = 0, 1, 6, 12
# And these are the lines of a tail.
_LOG_HEIGHT, _SLOPE, _AREA_OVER_HEIGHT, _TAIL_LINES = range(4)


class OuterShare(NamedTuple):
    """The tail from a rate away from the peak."""

    log_height: float  # In units of the whole area.
    slope: float
    area_over_height: float


@inlined
def _store(work: Column, line: int, place: int, values: tuple[float, ...]) -> None:
    for index in range(len(values)):
        work[np.uint64((line + index) * _STRIDE + place)] = values[index]


@inlined
def _cell(work: Column, line: int, place: int) -> float:
    return float(work[np.uint64(line * _STRIDE + place)])


@inlined
def _problem(work: Column, place: int) -> Problem:
    return Problem(
        _cell(work, _PROBLEM, place),
        _cell(work, _PROBLEM + 1, place),
        _cell(work, _PROBLEM + 2, place),
        _cell(work, _PROBLEM + 3, place),
        _cell(work, _PROBLEM + 4, place),
    )


@inlined
def _convergent(work: Column, place: int) -> Convergent:
    return Convergent(
        _cell(work, _CONVERGENT, place),
        _cell(work, _CONVERGENT + 1, place),
        _cell(work, _CONVERGENT + 2, place),
        _cell(work, _CONVERGENT + 3, place),
        _cell(work, _CONVERGENT + 4, place),
        _cell(work, _CONVERGENT + 5, place),
    )


@inlined
def _enter(work: Column, place: int, row: float, problem: Problem, state: Convergent) -> None:
    _store(work, _ROW, place, (row,))
    _store(work, _PROBLEM, place, problem)
    _store(work, _CONVERGENT, place, state)


@kernel
def _run_fractions(work: Column, count: int, tail: Column) -> None:
    """All advance by a round of terms. Those that have converged then leave, and the rest close ranks."""
    term = 1.0
    while count > 0 and term < fraction.MAX_TERMS:
        for place in range(min(count, BLOCK)):
            problem, state = _problem(work, place), _convergent(work, place)
            for step in range(_TERMS_A_ROUND):
                state = fraction.advance(problem, state, term + step)
            _store(work, _CONVERGENT, place, fraction.rescaled(state))
        term, kept = term + _TERMS_A_ROUND, 0
        for place in range(count):
            row, problem, state = _cell(work, _ROW, place), _problem(work, place), _convergent(work, place)
            is_done = fraction.has_converged(state)
            _store(tail, _AREA_OVER_HEIGHT, int(row), (state.top if is_done else math.nan,))
            _enter(work, kept, row, problem, state)
            kept += not (is_done | math.isnan(state.top))
        count = kept


@kernel
def _fill_tail(
    tail: Column, prior: Curve, successes: Column, trials: Column, areas: Table, rate: Rate, work: Column
) -> None:
    """An `OuterShare` for each row."""
    rows = min(len(trials), BLOCK)
    if rate.value == 0 or rate.complement == 0:
        for row in range(rows):
            _store(tail, _LOG_HEIGHT, row, share_at_end(rate))
        return
    for row in range(rows):
        curve = tilted(prior, successes[row], trials[row] - successes[row])
        height, slope = (
            wide.difference(log_powers(curve, rate), wide.get(areas, row)),
            power_slope(curve, rate),
        )
        _store(tail, _LOG_HEIGHT, row, (height, slope))
    for row in range(rows):
        curve = tilted(prior, successes[row], trials[row] - successes[row])
        problem = fraction.outer_problem(curve, rate, _cell(tail, _SLOPE, row))
        _enter(work, row, float(row), problem, fraction.begin(problem))
    _run_fractions(work, rows, tail)


@inlined
def _tail(tail: Column, row: int) -> OuterShare:
    return OuterShare(
        _cell(tail, _LOG_HEIGHT, row), _cell(tail, _SLOPE, row), _cell(tail, _AREA_OVER_HEIGHT, row)
    )


@inlined
def share_at_end(rate: Rate) -> OuterShare:
    """Nothing lies beyond a rate of 0 or 1."""
    return OuterShare(-math.inf, rate.complement - rate.value, 1.0)


@inlined
def log_odds_outside(lower: OuterShare, upper: OuterShare) -> float:
    """The two tails make up the outside if they face away from each other. If not, their difference is the inside."""
    is_apart = (lower.slope >= 0) != (upper.slope >= 0)
    first, second = lower.area_over_height, upper.area_over_height
    larger, smaller = (first, second) if lower.log_height > upper.log_height else (second, first)
    smaller *= elementary.exp(-abs(lower.log_height - upper.log_height)).value
    log_share = max(lower.log_height, upper.log_height) + elementary.log(
        larger + smaller if is_apart else larger - smaller
    )
    share = elementary.exp(log_share).value
    log_odds = log_share - elementary.log1p(-share).value
    is_accurate = (share <= LARGEST_SHARE) & (smaller <= (math.inf if is_apart else LARGEST_SHARE) * larger)
    return (log_odds if is_apart else -log_odds) if is_accurate else math.nan


@entry
def beta_log_odds(part: Component, successes: Column, trials: Column, lower: Rate, upper: Rate) -> Column:
    log_odds, areas, work = np.empty(len(trials)), np.empty((2, BLOCK)), np.empty(_WORK_LINES * _STRIDE)
    lower_tail, upper_tail = np.empty(_TAIL_LINES * _STRIDE), np.empty(_TAIL_LINES * _STRIDE)
    table = tabulate_log_gammas(part, trials)
    for start in range(0, len(trials), BLOCK):
        stop = start + BLOCK
        block_successes, block_trials, block_odds = (
            successes[start:stop],
            trials[start:stop],
            log_odds[start:stop],
        )
        fill_log_areas(areas, part, table, block_successes, block_trials)
        _fill_tail(lower_tail, part.curve, block_successes, block_trials, areas, lower, work)
        _fill_tail(upper_tail, part.curve, block_successes, block_trials, areas, upper, work)
        for row in range(len(block_odds)):
            block_odds[row] = log_odds_outside(_tail(lower_tail, row), _tail(upper_tail, row))
    return log_odds
