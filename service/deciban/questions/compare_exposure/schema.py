"""`/compare/exposure`: which of two rates of events is higher?"""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from deciban.questions.compare.schema import Difference, ExpectedLoss, LimitVerdict, Ratio, RatioLimit
from deciban.questions.compare_sequential.schema import EffectScale
from deciban.schemas.answers import Answer, Evidence, Interval, Output
from deciban.schemas.base import Input, Request
from deciban.schemas.common import MAX_TRIALS, Count, EvidenceScale, Level, Threshold, field_error

_MOST_UNEQUAL = 1e15
_HIGHEST_LEVEL = 1 - 1e-9


class Exposed(Input):
    """The events of one group, and how much chance they had to occur."""

    events: Count
    """How many events there were."""
    exposure: Annotated[float, Field(ge=1e-30, le=1e30)]
    """The hours, miles or patient-years that were watched, in the same unit for both groups."""


class ExposureRequest(Request):
    """Two groups' events and exposures."""

    a: Exposed
    """The first group: the control, or the time before."""
    b: Exposed
    """The second group."""
    logit_sd_scale: EffectScale = 0.5
    ratio_limit: RatioLimit = 1.0
    threshold: Threshold = None
    level: Annotated[Level, Field(le=_HIGHEST_LEVEL)] = 0.95
    evidence_scale: EvidenceScale = "lee_wagenmakers"

    @model_validator(mode="after")
    def _groups_fit(self) -> Self:
        if self.a.events + self.b.events > MAX_TRIALS:
            raise field_error("b/events", "The events of `a` and `b` must sum to at most 10^15.")
        if not 1 / _MOST_UNEQUAL <= self.b.exposure / self.a.exposure <= _MOST_UNEQUAL:
            raise field_error(
                "b/exposure", "One exposure is over 10^15 times the other. Give both in one unit."
            )
        return self

    def seconds(self) -> float:
        return 4e-4 if min(self.a.events, self.b.events) >= 5 and self.level <= 0.999 else 3e-3


@dataclass
class EventRate(Output):
    """One group's events for each unit of exposure."""

    events: int
    """Its events."""
    exposure: float
    """Its exposure."""
    mean: float
    """The posterior mean of its rate."""
    equal_tailed_interval: Interval
    """The credible interval of its rate."""


@dataclass
class ExposureAnswer(Answer):
    """Which of two rates of events is higher."""

    probability_b_greater: float
    """The posterior probability that b's rate is the higher."""
    probability_a_greater: float
    """The posterior probability that a's rate is the higher."""
    ratio: Ratio
    """b's rate over a's."""
    probability_above_limit: float
    """The posterior probability that the ratio exceeds `ratio_limit`."""
    verdict: LimitVerdict | None
    """The side of `ratio_limit` that the ratio is on; null without a `threshold`."""
    evidence: Evidence
    """`different` against `same`."""
    difference: Difference
    """b's rate minus a's."""
    expected_loss: ExpectedLoss
    """The cost of choosing each, if events are wanted. If they are not, each figure is the other's cost."""
    a: EventRate
    """The first rate."""
    b: EventRate
    """The second rate."""
    logit_sd_scale: EffectScale
    ratio_limit: RatioLimit
    threshold: Threshold
    level: Level
    evidence_scale: EvidenceScale
