"""What batches share. They work on a block of rows at a time, in simple loops that are vectorised."""

import numpy as np

from deciban.core.jit import Column, entry
from deciban.core.numerics import wide
from deciban.core.numerics.rate import rate_of
from deciban.core.numerics.special import log_beta
from deciban.core.numerics.wide import WideColumn
from deciban.core.priors.component import Component, is_whole_beta, log_area
from deciban.core.priors.curve import POINT, log_powers, tilted

BLOCK = 256
_MOST_SLOTS = 2**17
# Two irrational numbers, whose multiples' fractional parts are spread evenly.
_SUCCESS_TURN, _TRIAL_TURN = 0.7548776662466927, 0.5698402909980532

type Places = np.ndarray[tuple[int], np.dtype[np.int64]]


@entry
def fill_log_areas(areas: WideColumn, part: Component, successes: Column, trials: Column) -> None:
    """`log_area` after each row's counts. It means nothing where `trials` is NaN."""
    if is_whole_beta(part):
        for row in range(len(trials)):
            curve = tilted(part.curve, successes[row], trials[row] - successes[row])
            wide.put(areas, row, log_beta(curve.alpha, curve.beta))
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
