"""What batches share. They work on a block of rows at a time, in simple loops that are vectorised."""

import math

import numpy as np

from deciban.core.jit import Column, entry, inlined, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.rate import rate_of
from deciban.core.numerics.special import log_gamma
from deciban.core.numerics.wide import Wide, WideColumn
from deciban.core.priors.component import Component, is_whole_beta, log_area
from deciban.core.priors.curve import POINT, log_powers, tilted

BLOCK = 256
_LARGE = 8.0
_ROWS_A_TABLE_ENTRY = 4
_MOST_SLOTS = 2**17
# Two irrational numbers, whose multiples' fractional parts are spread evenly.
_SUCCESS_TURN, _TRIAL_TURN = 0.7548776662466927, 0.5698402909980532

type Places = np.ndarray[tuple[int], np.dtype[np.int64]]
# For a whole Beta's alpha, its beta and their sum, and each count from 0: the wide log Γ of the shape plus the count.
type LogGammas = np.ndarray[tuple[int, int, int], np.dtype[np.float64]]


@inlined
def _shapes(part: Component) -> tuple[Wide, Wide, Wide]:
    return part.curve.alpha, part.curve.beta, wide.add(part.curve.alpha, part.curve.beta)


@entry
def fill_log_gammas(logs: WideColumn, shape: Wide, counts: Column) -> None:
    """log Γ(shape + count)."""
    small = 0
    for row in range(len(counts)):
        small += 1 if shape.high + counts[row] < 2 * _LARGE else 0
    if small:
        for row in range(len(counts)):
            wide.put(logs, row, log_gamma(wide.plus(shape, counts[row])))
    else:  # The idle bound lets the compiler drop the detour for small values, which every row would take.
        for row in range(len(counts)):
            high, low = wide.plus(shape, counts[row])
            wide.put(logs, row, log_gamma(Wide(_LARGE if high < _LARGE else high, low)))


@entry
def tabulate_log_gammas(part: Component, trials: Column) -> LogGammas:
    """Many small counts must repeat, so each one's terms are found once."""
    most, largest, left_out = len(trials) // _ROWS_A_TABLE_ENTRY, 0.0, 0
    for size in trials:
        largest, left_out = size if largest < size < most else largest, left_out + (1 if size >= most else 0)
    # One row that is left out keeps its whole block from using the table.
    length = int(largest) + 1 if left_out * BLOCK < len(trials) and is_whole_beta(part) else 0
    table, counts, logs = np.empty((3, length, 2)), np.empty(length), np.empty((2, length))
    for count in range(length):
        counts[count] = count
    for term in range(3):
        fill_log_gammas(logs, _shapes(part)[term], counts)
        for count in range(length):
            table[term, count, 0], table[term, count, 1] = wide.get(logs, count)
    return table


@inlined
def _term(table: LogGammas, term: int, count: float) -> Wide:
    return Wide(table[term, np.uint32(count), 0], table[term, np.uint32(count), 1])


@inlined
def _look_up_log_betas(areas: WideColumn, table: LogGammas, successes: Column, trials: Column) -> bool:
    """Returns whether the table has all the rows."""
    for row in range(len(trials)):
        count, size = successes[row], trials[row]
        if size < table.shape[1] and count == np.floor(count) and size == np.floor(size):
            both = wide.add(_term(table, 0, count), _term(table, 1, size - count))
            wide.put(areas, row, wide.subtract(both, _term(table, 2, size)))
        elif size >= 0:
            return False
        else:
            wide.put(areas, row, wide.of(math.nan))
    return True


@kernel
def _fill_log_betas(areas: WideColumn, part: Component, successes: Column, trials: Column) -> None:
    (alpha, beta, total), rows = _shapes(part), len(trials)
    logs, failures = np.empty((2, rows)), np.empty(rows)
    for row in range(rows):
        failures[row] = trials[row] - successes[row]
    fill_log_gammas(areas, alpha, successes)
    fill_log_gammas(logs, beta, failures)
    for row in range(rows):
        wide.put(areas, row, wide.add(wide.get(areas, row), wide.get(logs, row)))
    fill_log_gammas(logs, total, trials)
    for row in range(rows):
        wide.put(areas, row, wide.subtract(wide.get(areas, row), wide.get(logs, row)))


@entry
def fill_log_areas(
    areas: WideColumn, part: Component, table: LogGammas, successes: Column, trials: Column
) -> None:
    """`log_area` after each row's counts. It means nothing where `trials` is NaN."""
    if is_whole_beta(part):
        if not _look_up_log_betas(areas, table, successes, trials):
            _fill_log_betas(areas, part, successes, trials)
    elif part.curve.family == POINT:
        rate = rate_of(part.lower)
        for row in range(len(trials)):
            wide.put(
                areas, row, log_powers(tilted(part.curve, successes[row], trials[row] - successes[row]), rate)
            )
    else:
        for row in range(len(trials)):
            curve = tilted(part.curve, successes[row], trials[row] - successes[row])
            wide.put(
                areas, row, log_area(curve, part.lower, part.upper) if trials[row] >= 0 else wide.LOG_ZERO
            )


@entry
def first_occurrences(successes: Column, trials: Column) -> Places:
    """For each row, an earlier row with the same counts, or else itself. Real tables repeat their counts.

    A few repeats are missed, since each slot of the hash table holds only its latest row.
    """
    firsts, slots = np.empty(len(trials), np.int64), np.zeros(min(4 * len(trials), _MOST_SLOTS), np.int64)
    for row in range(len(trials)):
        turns = successes[row] * _SUCCESS_TURN + trials[row] * _TRIAL_TURN
        slot = int((turns - np.floor(turns)) * len(slots)) if 0 <= turns < 2.0**52 else 0
        if successes[slots[slot]] != successes[row] or trials[slots[slot]] != trials[row]:
            slots[slot] = row
        firsts[row] = slots[slot]
    return firsts
