"""`/compare`: which of two rates is higher?"""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from deciban.schemas.answers import Answer, Evidence, Interval, Output
from deciban.schemas.base import Request
from deciban.schemas.common import MAX_TRIALS, Counts, EvidenceScale, Level, field_error
from deciban.schemas.priors import UNIFORM, PriorSpec

RatioLimit = Annotated[
    float,
    Field(
        ge=1e-15,
        le=1e15,
        description="The ratio of rates to judge against: 0.98 for a guardrail, 0.8 for the four-fifths rule.",
    ),
]
LimitVerdict = Literal["above", "below", "undecided"]


class Arm(Counts):
    """The counts of one of the two rates."""

    prior: PriorSpec | None = None
    """A prior for this rate alone, in place of the shared one. With it, `evidence` is null."""


class CompareRequest(Request):
    """Two independent samples."""

    a: Arm
    """The first sample: the control, or the system in use."""
    b: Arm
    """The second sample."""
    prior: PriorSpec = UNIFORM
    """The prior of each rate that has none of its own."""
    level: Level = 0.95
    evidence_scale: EvidenceScale = "lee_wagenmakers"

    @model_validator(mode="after")
    def _trials_fit(self) -> Self:
        if self.a.trials + self.b.trials > MAX_TRIALS:
            raise field_error("b", "The trials of `a` and `b` must sum to at most 10^15.")
        return self

    def seconds(self) -> float:
        return 3e-3


@dataclass
class Difference(Output):
    """The posterior of b's rate minus a's."""

    mean: float
    """The posterior mean."""
    equal_tailed_interval: Interval
    """The credible interval."""


@dataclass
class Ratio(Output):
    """The posterior of a ratio, b over a."""

    median: float
    """The posterior median: 1.2 is a lift of 20%."""
    equal_tailed_interval: Interval
    """The credible interval."""


@dataclass
class ExpectedLoss(Output):
    """How much rate each choice gives up on average, counting 0 where it is the better one."""

    a: float
    """The loss from choosing a."""
    b: float
    """The loss from choosing b."""


@dataclass
class ArmAnswer(Output):
    """One of the two rates, on its own."""

    successes: int
    """Its successes."""
    trials: int
    """Its trials."""
    prior: PriorSpec
    """The prior assumed for it."""
    mean: float
    """Its posterior mean."""
    equal_tailed_interval: Interval
    """Its credible interval."""


@dataclass
class TwoRatesAnswer(Answer):
    probability_b_greater: Annotated[
        float, Field(description="The posterior probability that b's rate is strictly higher.")
    ]
    probability_a_greater: Annotated[
        float, Field(description="The posterior probability that a's rate is strictly higher.")
    ]
    difference: Annotated[Difference, Field(description="b's rate minus a's.")]
    expected_loss: Annotated[ExpectedLoss, Field(description="The cost of choosing each.")]
    a: Annotated[ArmAnswer, Field(description="The first rate.")]
    b: Annotated[ArmAnswer, Field(description="The second rate.")]
    level: Level
    evidence_scale: EvidenceScale


@dataclass
class CompareAnswer(TwoRatesAnswer):
    """Which of two independent rates is higher."""

    evidence: Evidence | None
    """`different` against `same`, as in `/pool`; null if an arm has its own prior or no trials, or neither fits."""
    prior: PriorSpec
    """The prior assumed for each rate that has none of its own."""
    logit_sd_scale: float
    """How much `evidence` expects different rates to differ: the scale of the spread of their logits."""
