"""The rows of a batch, checked and sorted into experiments."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from deciban.core.experiments.arms import Arms, Flags, Indices
from deciban.core.jit import Column
from deciban.errors import RefusalError
from deciban.questions.common.rows import Rows
from deciban.questions.experiment.schema import MAX_ARMS, MIN_ARMS
from deciban.questions.experiment.schema_batch import MAX_EXPERIMENTS, ExperimentBatchRequest, Key
from deciban.questions.multinomial.schema import MAX_WEIGHT, MIN_WEIGHT
from deciban.schemas.batch import RowError
from deciban.schemas.common import MAX_TRIALS

# In order of precedence. Each fails a whole experiment, since an arm is judged beside all the others.
_FAULTS = [
    (
        "no_experiment",
        "The row's `experiment` is missing, or is not a number or a name of up to 200 characters.",
    ),
    ("bad_arm", "Another row of this experiment has bad counts."),
    ("too_few_arms", "An experiment needs at least two rows."),
    (
        "too_many_arms",
        "An experiment may have at most 100 rows. With one row a day, add each arm's rows up first.",
    ),
    ("repeated_label", "Two rows of this experiment have the same label. Add each arm's rows up first."),
    ("no_control", "No row of this experiment has the label that `control` names."),
    ("bad_weight", "Give every row of this experiment a weight from 1e-100 to 1e100, or none."),
    ("too_large", "This experiment's trials sum to more than 10^15."),
]


def _numbered(keys: list[Key]) -> Indices:
    """Each key's place in the order of first appearance, from 1. A missing one is 0."""
    places: dict[Key, int] = {None: 0}
    return np.array([places.setdefault(key, len(places)) for key in keys], np.int64)


class Groups:
    """`order` lists the rows of the sound experiments, one experiment after another."""

    def __init__(self, request: ExperimentBatchRequest) -> None:
        rows, owners = Rows(request), _numbered(request.experiment)
        sizes = np.bincount(owners, minlength=1)
        if len(sizes) - 1 > MAX_EXPERIMENTS:
            detail = (
                f"A batch may hold at most {MAX_EXPERIMENTS:,} experiments, not {len(sizes) - 1:,}. Split it."
            )
            raise RefusalError("too_many_experiments", detail, "/experiment")

        def total(values: NDArray[np.float64 | np.bool_]) -> Column:
            return np.bincount(owners, values, len(sizes))

        is_bad = np.isnan(rows.trials)
        trials = total(np.where(is_bad, 0.0, rows.trials))
        weights = np.full(rows.count, np.nan) if request.weight is None else request.weight
        is_control = (
            np.array([label == request.control for label in request.label or ()], bool)
            if request.control
            else None
        )
        checks = [
            np.arange(len(sizes)) == 0,
            total(is_bad) > 0,
            sizes < MIN_ARMS,
            sizes > MAX_ARMS,
            total(_is_repeat(owners, request.label)) > 0,
            np.zeros(len(sizes), bool) if is_control is None else total(is_control) == 0,
            (total(np.isnan(weights)) < sizes)
            & (total((weights >= MIN_WEIGHT) & (weights <= MAX_WEIGHT)) < sizes),
            trials > MAX_TRIALS,
        ]
        faults = np.select(checks, range(len(checks)), -1)
        own = {error.row: error for error in rows.errors(rows.trials)}
        failed = np.flatnonzero(faults[owners] >= 0)
        self.errors = [
            own.get(row) or RowError(row, *_FAULTS[fault])
            for row, fault in zip(failed.tolist(), faults[owners[failed]].tolist(), strict=True)
        ]

        sound = np.flatnonzero(faults[owners] < 0)
        self.rows = rows.count
        self.order = sound[np.argsort(owners[sound], kind="stable")]
        starts = np.concatenate([[0], sizes[faults < 0].cumsum()])
        controls = starts[:-1] if is_control is None else np.flatnonzero(is_control[self.order])
        self.arms = Arms(rows.successes[self.order], rows.trials[self.order], starts, controls)
        self.weights = weights[self.order]

    def by_row(self, values: NDArray[Any], missing: object = np.nan) -> NDArray[Any]:
        """A value for each arm, put back in the order of the request."""
        column = np.full(self.rows, missing)
        column[self.order] = values
        return column


def _is_repeat(owners: Indices, labels: list[Key] | None) -> Flags:
    is_repeat = np.zeros(len(owners), bool)
    if labels:
        numbers = _numbered(labels)
        is_repeat[numbers > 0] = True
        is_repeat[np.unique(owners * (len(labels) + 1) + numbers, return_index=True)[1]] = False
    return is_repeat
