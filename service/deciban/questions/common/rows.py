"""What batches share: checking rows, and handing columns to the wire."""

from collections.abc import Sequence
from typing import Any, TypedDict, cast

import numpy as np

from deciban.core.jit import Column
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
    ("", ""),  # Fault 0 is none.
    *COUNT_FAULTS,
    ("successes_exceed_trials", "There are more successes than trials."),
    ("impossible_data", "The prior rules these counts out."),
]


class Rows:
    """The count columns of a batch. `trials` is NaN in a bad row, which makes the core skip it."""

    def __init__(self, request: CountColumns) -> None:
        self.count = request.rows()
        self.successes: Column = np.array(request.successes)
        self.trials: Column = np.full(self.count, request.trials)
        successes, trials = self.successes, self.trials
        checks = [
            np.isnan(successes) | np.isnan(trials),
            (successes < 0) | (trials < 0),
            (np.floor(successes) != successes) | (np.floor(trials) != trials),
            trials > MAX_TRIALS,
            successes > trials,
        ]
        self._faults = np.zeros(self.count, np.int8)
        for fault, is_faulty in reversed(list(enumerate(checks, start=1))):
            self._faults[is_faulty] = fault
        trials[self._faults > 0] = np.nan

    def errors(self, answers: Column) -> list[RowError]:
        """An entry for each row whose answer is NaN. If its counts were sound, the prior ruled them out."""
        bad = np.flatnonzero(np.isnan(answers))
        faults = self._faults[bad].tolist()
        return [RowError(row, *_FAULTS[fault or -1]) for row, fault in zip(bad.tolist(), faults, strict=True)]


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


def each_alone(assumption: str) -> str:
    return f"Each is scored by itself, assuming {assumption}."


def column(values: Any) -> NumberColumn:
    """An array stays one until it is written as a JSON list, with null for NaN and for the log of 0."""
    return cast(NumberColumn, values)


def factor_column(log_factors: Any) -> NumberColumn:
    return column(np.clip(log_factors, -INFINITE_LOG, INFINITE_LOG, out=log_factors))
