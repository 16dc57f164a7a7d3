"""Hypotheses made ready for the core, and the words for them: what `/model-comparison` and `/plan` share."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from deciban.core import comparison
from deciban.core.priors.component import Prior
from deciban.core.priors.moments import effective_sample_size
from deciban.questions.common import caveats, priors, wording
from deciban.questions.model_comparison.schema import Hypothesis

CAUTIONS = caveats.CAUTIONS | {
    "prior_data_conflict": "none of them predicted these counts well",
    "prior_dominates": "a hypothesis's prior outweighs the data",
}


class Weight(NamedTuple):
    """How many trials a prior is worth, and whose it is."""

    size: float
    whose: str


class Rivals(NamedTuple):
    priors: list[Prior]
    contest: comparison.Contest
    heaviest: Weight
    """Of those that are not points. A point is a claim to test, and not an estimate for the data to move."""
    phrase: str
    """What a summary says is assumed."""

    @classmethod
    def of(cls, hypotheses: Sequence[Hypothesis]) -> Self:
        tables = priors.resolve_hypotheses(hypotheses)
        weights = [
            Weight(effective_sample_size(table), f"The prior of '{each.name}'")
            for each, table in zip(hypotheses, tables, strict=True)
            if each.prior.type != "point"
        ]
        contest = comparison.contest(tables, [each.weight for each in hypotheses])
        return cls(tables, contest, max(weights, default=Weight(0.0, "")), _one_of(hypotheses))


def _one_of(hypotheses: Sequence[Hypothesis]) -> str:
    if len(hypotheses) > 2:
        return f"that one of the {len(hypotheses)} hypotheses holds"
    first, second = hypotheses
    return f"either '{first.name}' ({wording.prior(first.prior)}) or '{second.name}' ({wording.prior(second.prior)})"
