"""What batches share: checking rows, and handing columns to the wire."""

import math
from collections.abc import Sequence
from typing import Any, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from deciban.core.jit import Column
from deciban.questions.common import caveats, wording
from deciban.questions.common.evidence import INFINITE_LOG
from deciban.schemas.answers import Caveat
from deciban.schemas.batch import CountColumns, NumberColumn, RowError, tally
from deciban.schemas.common import MAX_TRIALS

# In order of precedence.
COUNT_FAULTS = [
    ("missing", "A count is missing or is not a number."),
    ("negative", "A count is negative."),
    ("not_whole", "A count is not a whole number."),
    ("too_large", "A count is above 10^15."),
]
_FAULTS = [
    ("impossible_data", "The prior rules these counts out."),  # Of a sound row that has no answer.
    *COUNT_FAULTS,
    ("successes_exceed_trials", "There are more successes than trials."),
]


type Faults = NDArray[np.int8]


def count_faults(*columns: Column) -> Faults:
    """For each row of these columns of counts: 0 if it is sound, or else 1 + its place in `COUNT_FAULTS`."""
    faults = np.zeros(len(columns[0]), np.int8)
    is_sound = np.logical_and.reduce([np.floor(cells).clip(0, MAX_TRIALS) == cells for cells in columns])
    if len(bad := np.flatnonzero(~is_sound)):
        cells = np.array([column[bad] for column in columns])
        checks = [np.isnan(cells), cells < 0, np.floor(cells) != cells, cells > MAX_TRIALS]
        faults[bad] = np.select([check.any(axis=0) for check in checks], range(1, len(checks) + 1))
    return faults


def row_errors(answers: Column, faults: Faults, meanings: Sequence[tuple[str, str]]) -> list[RowError]:
    """An entry for each row whose answer is NaN. A fault is a place in `meanings`."""
    bad = np.flatnonzero(np.isnan(answers))
    found = zip(bad.tolist(), faults[bad].tolist(), strict=True)
    return [RowError(row, *meanings[fault]) for row, fault in found]


class Rows:
    """The count columns of a batch. `trials` is NaN in a bad row, which makes the core skip it."""

    def __init__(self, request: CountColumns) -> None:
        self.count = request.rows()
        self.successes: Column = np.array(request.successes)
        self.trials: Column = np.full(self.count, request.trials)
        self._faults = count_faults(self.successes, self.trials)
        self._faults[(self.successes > self.trials) & (self._faults == 0)] = len(_FAULTS) - 1
        self.trials[self._faults > 0] = np.nan

    def errors(self, answers: Column) -> list[RowError]:
        return row_errors(answers, self._faults, _FAULTS)


def about_weight(trials: Column, prior_size: float, whose: str = "The prior") -> list[Caveat]:
    """Warn if a prior's effective sample size outweighs the data of some rows."""
    if not np.any((trials > 0) & (trials < prior_size)):
        return []
    if prior_size == math.inf:
        return caveats.about_weight(1, prior_size, whose)
    # No count of those rows, which would be untrue of a batch that the client sent in parts.
    detail = f"{whose} is worth about {wording.amount(prior_size)} trials, and some rows have fewer."
    return [Caveat("prior_dominates", detail)]


class BatchHeading(TypedDict):
    summary: str
    warnings: list[Caveat]
    rows: int
    errors: list[RowError]
    assumptions: str


def heading(
    rows: int, errors: list[RowError], assumptions: str, warnings: Sequence[Caveat] = ()
) -> BatchHeading:
    """The fields that every batch answer starts with. `assumptions` is one or two whole sentences."""
    summary, bad_rows = tally(rows, errors, assumptions)
    return BatchHeading(
        summary=summary, warnings=[*bad_rows, *warnings], rows=rows, errors=errors, assumptions=assumptions
    )


def each_alone(assumption: str, warnings: Sequence[Caveat] = ()) -> str:
    clauses = {"prior_dominates": "in some rows the prior outweighs the data"}
    return caveats.with_caution(f"Each row was judged alone, assuming {assumption}", warnings, clauses) + "."


def column(values: Any) -> NumberColumn:
    """An array stays one until it is written as a JSON list, with null for NaN and for the log of 0."""
    return cast(NumberColumn, values)


def factor_column(log_factors: Any) -> NumberColumn:
    return column(np.clip(log_factors, -INFINITE_LOG, INFINITE_LOG, out=log_factors))
