"""`/compare`: which of two rates is higher?"""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from deciban.schemas.answers import Answer, Evidence, Interval, Output
from deciban.schemas.base import Request
from deciban.schemas.common import MAX_TRIALS, Counts, EvidenceScale, Level, Threshold, field_error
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
    """A prior for this rate alone, in place of the shared one. With it, the two rates are independent."""


class TwoRatesRequest(Request):
    ratio_limit: RatioLimit = 1.0
    threshold: Threshold = None
    level: Level = 0.95
    evidence_scale: EvidenceScale = "lee_wagenmakers"


class CompareRequest(TwoRatesRequest):
    """Two independent samples."""

    a: Arm
    """The first sample: the control, or the system in use."""
    b: Arm
    """The second sample."""
    prior: PriorSpec = UNIFORM
    """The prior of the two samples' typical rate. If one has a prior of its own, it is the other's instead."""
    logit_sd_scale: Annotated[float, Field(ge=1e-6, le=100)] = 0.5
    """How far apart the rates may be: the scale of the half-normal prior on the spread of their logits."""

    @model_validator(mode="after")
    def _trials_fit(self) -> Self:
        if self.a.trials + self.b.trials > MAX_TRIALS:
            raise field_error("b", "The trials of `a` and `b` must sum to at most 10^15.")
        return self

    def seconds(self) -> float:
        parts = [(arm.prior or self.prior).effort() for arm in (self.a, self.b)]
        is_usual = 0.5 <= self.level <= 0.99
        if self.has_own_priors():
            return (4e-4 if is_usual else 4e-3) + 2e-5 * parts[0] * parts[1]
        # Without successes or failures, a rate's posterior has a long tail.
        fewest = min(min(successes, trials - successes) for successes, trials in self.counts())
        is_usual &= fewest >= 2 and self.logit_sd_scale <= 1 and parts[0] == 1
        if not is_usual:
            return 5e-3 * parts[0] * math.sqrt(1 + self.logit_sd_scale)
        # The lattice serves the uniform prior and moderate counts. A verdict takes a second fit.
        is_quick = self.prior == UNIFORM and max(self.a.trials, self.b.trials) <= 10**6
        return 6e-4 if is_quick and self.threshold is None else 2.5e-3

    def has_own_priors(self) -> bool:
        return self.a.prior is not None or self.b.prior is not None

    def counts(self) -> tuple[tuple[int, int], tuple[int, int]]:
        return (self.a.successes, self.a.trials), (self.b.successes, self.b.trials)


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
    """One of the two rates."""

    successes: int
    """Its successes."""
    trials: int
    """Its trials."""
    prior: PriorSpec
    """The prior assumed for it or, under the hierarchy, for the typical rate."""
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
    ratio: Annotated[
        Ratio | None,
        Field(description="b's rate over a's; null if its interval reaches 0 or has no upper end."),
    ]
    probability_above_limit: Annotated[
        float, Field(description="The posterior probability that the ratio is strictly above `ratio_limit`.")
    ]
    probability_below_limit: Annotated[
        float, Field(description="The posterior probability that the ratio is strictly below `ratio_limit`.")
    ]
    verdict: Annotated[
        LimitVerdict | None, Field(description="The ratio against `ratio_limit`; null without `threshold`.")
    ]
    difference: Annotated[Difference, Field(description="b's rate minus a's.")]
    expected_loss: Annotated[ExpectedLoss, Field(description="The cost of choosing each.")]
    a: Annotated[ArmAnswer, Field(description="The first rate.")]
    b: Annotated[ArmAnswer, Field(description="The second rate.")]
    ratio_limit: RatioLimit
    threshold: Threshold
    level: Level
    evidence_scale: EvidenceScale


@dataclass
class CompareAnswer(TwoRatesAnswer):
    """Which of two rates is higher, and by how much."""

    model: Literal["hierarchical", "independent"]
    """`hierarchical`: the rates are drawn around one typical rate. `independent`: an arm has its own prior."""
    odds_ratio: Ratio | None
    """b's odds over a's; null if its interval reaches 0 or has no upper end."""
    evidence: Evidence | None
    """`different` against `same`, as in `/pool`; null if an arm has its own prior or no trials."""
    prior: PriorSpec
    """The prior assumed for the typical rate or, if the rates are independent, for one with none of its own."""
    logit_sd_scale: float
    """The scale assumed for the spread of the two logits. Independent rates do not use it."""
