"""`/experiment`: which arm is best, and by how much?"""

import math
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from deciban.questions.compare.schema import Difference, LimitVerdict, Ratio, RatioLimit
from deciban.questions.compare_sequential.schema import EffectScale
from deciban.questions.multinomial.schema import MAX_WEIGHT, MIN_WEIGHT, MultinomialAnswer
from deciban.schemas.answers import Answer, Evidence, Interval, Output
from deciban.schemas.base import Input, Request
from deciban.schemas.common import MAX_TRIALS, Counts, EvidenceScale, Level, Name, Threshold, field_error
from deciban.schemas.priors import UNIFORM, PriorSpec

MIN_ARMS, MAX_ARMS = 2, 100
DEFAULT_SCALE = 0.5
SPARSE_COST = 8
_MOST_SECONDS = 15.0


class ExperimentAssumptions(Input):
    control: Name | None = None
    """The label of the arm that the others are compared with. By default it is the first."""
    prior: PriorSpec = UNIFORM
    """The prior of the arms' typical rate."""
    ratio_limit: RatioLimit = 1.0
    threshold: Threshold = None
    level: Level = 0.95

    def seconds_an_arm(self, scale: float) -> float:
        """By the hierarchy's full integral, if it has a few successes and failures. Otherwise its tail is long."""
        fits = len(self.prior.components) if self.prior.type == "mixture" else 1
        return (
            4e-4 * fits * math.pow(max(scale, 1.0), 0.4) * math.pow(max(0.01 / (1 - self.level), 1.0), 0.21)
        )


class ExperimentArm(Counts):
    """The counts of one arm."""

    label: Name
    """Its name."""
    weight: Annotated[float, Field(ge=MIN_WEIGHT, le=MAX_WEIGHT)] | None = None
    """Its intended share of the trials, in any unit: 1 for each if equal. Give it for all arms to check the split."""


class ExperimentRequest(ExperimentAssumptions, Request):
    """The arms of one experiment."""

    arms: Annotated[list[ExperimentArm], Field(min_length=MIN_ARMS, max_length=MAX_ARMS)]
    """The arms, the control among them."""
    logit_sd_scale: EffectScale = DEFAULT_SCALE
    evidence_scale: EvidenceScale = "lee_wagenmakers"

    def control_index(self) -> int:
        return [arm.label for arm in self.arms].index(self.control) if self.control else 0

    @model_validator(mode="after")
    def _arms_fit(self) -> Self:
        labels = [arm.label for arm in self.arms]
        for index, arm in enumerate(self.arms):
            if labels.index(arm.label) < index:
                raise field_error(
                    f"arms/{index}/label",
                    "An earlier arm has this label. Give each its own, or add their counts up.",
                )
            if (arm.weight is None) != (self.arms[0].weight is None):
                raise field_error(f"arms/{index}/weight", "Give every arm a `weight`, or none.")
        if self.control and self.control not in labels:
            raise field_error("control", "`control` must be the `label` of one of the arms.")
        if sum([arm.trials for arm in self.arms]) > MAX_TRIALS:
            raise field_error("arms", "The arms' trials must sum to at most 10^15.")
        if self.seconds() > _MOST_SECONDS:
            raise field_error(
                "level", "So many arms cost too much at this `level`, scale and prior. Lower the level."
            )
        return self

    def seconds(self) -> float:
        sparse = sum([arm.successes in (0, arm.trials) for arm in self.arms])
        seconds = self.seconds_an_arm(self.logit_sd_scale) * (1 + len(self.arms) + SPARSE_COST * sparse)
        return seconds + (0 if self.prior == UNIFORM and self.level >= 0.5 else 5e-3)


@dataclass
class ExperimentArmAnswer(Output):
    """One arm, given all the others. Its figures against the control are null for the control."""

    label: str
    """Its name."""
    successes: int
    """Its successes."""
    trials: int
    """Its trials."""
    mean: float
    """The posterior mean of its rate, which is drawn towards the other arms'."""
    equal_tailed_interval: Interval
    """The credible interval of its rate."""
    probability_highest: float
    """The posterior probability that its rate is the highest."""
    probability_lowest: float
    """The posterior probability that its rate is the lowest."""
    expected_loss: float
    """How much rate choosing it gives up on average, against the highest."""
    ratio: Ratio | None
    """Its rate over the control's; null too if the control's rate may be 0."""
    difference: Difference | None
    """Its rate minus the control's."""
    probability_above_limit: float | None
    """The posterior probability that the ratio exceeds `ratio_limit`."""
    verdict: LimitVerdict | None
    """The side of `ratio_limit` that the ratio is on; null without a `threshold`."""


@dataclass
class ExperimentAnswer(Answer):
    """Which arm has the highest rate, and each one's lift."""

    evidence: Evidence | None
    """`different` against `same`: whether the arms differ at all. Null unless two arms have trials."""
    arms: list[ExperimentArmAnswer]
    """The arms, in the order given."""
    split: MultinomialAnswer | None
    """The check of the trials against the weights, if given. An anytime p-value under 0.001 withholds every verdict."""
    control: str
    """The label of the arm that the others are compared with."""
    prior: PriorSpec
    """The prior assumed for the arms' typical rate."""
    logit_sd_scale: EffectScale
    ratio_limit: RatioLimit
    threshold: Threshold
    level: Level
    evidence_scale: EvidenceScale
