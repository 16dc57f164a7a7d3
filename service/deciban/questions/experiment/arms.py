"""What one experiment and a batch share: the prior, the verdicts and the split's limit."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deciban.core.hierarchy.experiments import Analysis, analyse
from deciban.core.jit import Column
from deciban.core.priors import algebra
from deciban.core.priors.component import Prior
from deciban.errors import RefusalError
from deciban.questions.common import priors
from deciban.questions.compare import verdict
from deciban.questions.compare.schema import LimitVerdict
from deciban.questions.experiment.schema import ExperimentAssumptions
from deciban.schemas.answers import Caveat

type Indices = NDArray[np.int64]
type Flags = NDArray[np.bool_]

BROKEN_SPLIT_P_VALUE = 1e-3
# A smaller prior probability needs its own tail resolved, which `limit_verdict` does at more cost.
_SMALLEST_USUAL = 1e-3


class Arms(NamedTuple):
    """The arms of one experiment after another."""

    successes: Column
    trials: Column
    starts: Indices
    """Each experiment's first arm, and then the number of arms."""
    controls: Indices

    def each[Value: np.generic](
        self, values: np.ndarray[Any, np.dtype[Value]]
    ) -> np.ndarray[Any, np.dtype[Value]]:
        """An experiment's value for each of its arms."""
        return np.repeat(values, np.diff(self.starts))

    def are_comparable(self, is_trusted: Flags) -> Flags:
        """Whether each arm and its control have trials, in an experiment that is trusted."""
        return (self.trials > 0) & self.each(is_trusted & (self.trials[self.controls] > 0))


class Verdicts(NamedTuple):
    verdicts: list[LimitVerdict | None]
    withheld: dict[int, Caveat]
    """By arm, where the probability reaches the threshold but the data do not carry it."""


def prior_of(request: ExperimentAssumptions) -> Prior:
    prior = priors.resolve(request.prior)
    if algebra.update(prior, 1, 2)[1] == -math.inf:
        detail = "Arms cannot differ if the rate is exactly 0 or 1. Give a prior that allows other rates."
        raise RefusalError("impossible_data", detail, "/prior")
    return prior


def judge(
    request: ExperimentAssumptions,
    prior: Prior,
    arms: Arms,
    found: Analysis,
    is_trusted: Flags,
    scale: float,
    share_same: float = 0.0,
) -> Verdicts:
    """Each arm against its control, as in `/compare`. `is_trusted` is false for an experiment whose split is broken."""
    verdicts: list[LimitVerdict | None] = [None if request.threshold is None else "undecided"] * len(
        arms.trials
    )
    if request.threshold is None:
        return Verdicts(verdicts, {})
    for control in arms.controls.tolist():
        verdicts[control] = None
    above, below = found.probability_above.tolist(), found.probability_below.tolist()
    may_decide = arms.are_comparable(is_trusted)
    rows = [
        row
        for row in np.flatnonzero(may_decide).tolist()
        if verdict.reaches(above[row], below[row], request.threshold)
    ]
    if not rows:
        return Verdicts(verdicts, {})

    # The odds before an arm's data are those of an empty arm beside its control.
    controls, pairs = np.unique(arms.each(arms.controls)[rows], return_inverse=True)
    counts, starts = np.zeros((2, 2 * len(controls))), np.arange(0, 2 * len(controls) + 1, 2)
    counts[:, ::2] = arms.successes[controls], arms.trials[controls]
    limit, withheld = request.ratio_limit, {}
    before = analyse(prior, counts[0], counts[1], starts, starts[:-1], scale, ratio_limit=limit)
    for row, pair in zip(rows, pairs.tolist(), strict=True):
        sides = before.probability_above.item(2 * pair + 1), before.probability_below.item(2 * pair + 1)
        if sides[above[row] > below[row]] > _SMALLEST_USUAL:
            prior_above = share_same * (limit < 1) + (1 - share_same) * sides[0]
            prior_below = share_same * (limit > 1) + (1 - share_same) * sides[1]
            ruling = verdict.rule(above[row], below[row], prior_above, prior_below, request.threshold)
        else:
            control, treated = (
                (arms.successes.item(each), arms.trials.item(each)) for each in (controls[pair], row)
            )
            ruling = verdict.limit_verdict(
                prior, control, treated, scale, limit, above[row], below[row], request.threshold
            )
        verdicts[row] = ruling.verdict
        if ruling.caveats:
            withheld[row] = ruling.caveats[0]
    return Verdicts(verdicts, withheld)
