"""`/pool`: what do several samples say together?"""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from deciban.questions.bias_probability.schema import FairnessAssumptions
from deciban.schemas.answers import CountedAnswer, Evidence, Interval, Output, Verdict
from deciban.schemas.base import Request
from deciban.schemas.common import (
    MAX_TRIALS,
    Counts,
    EvidenceScale,
    FairInterval,
    Label,
    Level,
    Threshold,
    check_length,
    field_error,
)
from deciban.schemas.priors import PriorSpec

MAX_SAMPLES = 10_000
MAX_WORK = 2_000_000


class Sample(Counts):
    """The counts of one sample."""

    label: Label | None = None
    """A name to carry into the answer."""


class PoolRequest(FairnessAssumptions, Request):
    """Several samples, and how to combine them."""

    samples: Annotated[list[Sample], Field(min_length=1, max_length=MAX_SAMPLES)]
    """The samples, in the order they were taken."""
    model: Literal["auto", "common", "hierarchical"] = "auto"
    """`common`: one rate. `hierarchical`: a rate each. `auto`: the latter at a Bayes factor of 3 or more."""
    logit_sd_scale: Annotated[float, Field(ge=1e-6, le=100)] = 1.0
    """The scale of the half-normal prior on how much the samples' logits vary: from 1e-6 to 100."""
    level: Level = 0.95

    @model_validator(mode="after")
    def _samples_fit(self) -> Self:
        if sum([sample.trials for sample in self.samples]) > MAX_TRIALS:
            raise field_error("samples", "The samples' trials must sum to at most 10^15.")
        check_length("samples", len(self.samples), MAX_WORK // self.prior.effort())
        return self

    def seconds(self) -> float:
        samples, effort = len(self.samples), self.prior.effort()
        return 3e-6 * (samples + 5) * effort + (0 if self.model == "common" else 4e-4 * (samples + 5))


@dataclass
class Summed(Output):
    """The answer for the summed counts, as if all samples shared one rate."""

    probability_biased: float
    """The posterior probability of a rate outside the fair interval."""
    evidence: Evidence | None
    """`biased` against `fair`; null if the prior rules one out."""
    mean: float
    """The posterior mean."""
    equal_tailed_interval: Interval
    """The credible interval."""


@dataclass
class SampleAnswer(Output):
    """One sample, alone and among the others."""

    label: str | None
    """Its name."""
    successes: int
    """Its successes."""
    trials: int
    """Its trials."""
    probability_biased: float
    """The probability of a biased rate from this sample alone."""
    cumulative_probability_biased: float
    """The same from the summed counts up to and including this sample."""
    leave_one_out_probability_biased: float
    """The same from the summed counts of all other samples."""
    shrunken_mean: float
    """The mean of its rate under the model used."""
    shrunken_interval: Interval
    """The credible interval of its rate under the model used."""


@dataclass
class PoolAnswer(CountedAnswer):
    """What the samples say together: of their common rate, or else of their typical rate."""

    model: Literal["common", "hierarchical"]
    """The model used."""
    probability_biased: float
    """The posterior probability of a rate outside the fair interval."""
    prior_probability_biased: float
    """That probability before the data."""
    evidence: Evidence | None
    """`biased` against `fair`; null if the prior rules one out."""
    verdict: Verdict | None
    """Null without `threshold`. Under `hierarchical`, `fair` also needs a fair `next_sample_interval`."""
    mean: float
    """The posterior mean."""
    median: float
    """The posterior median."""
    equal_tailed_interval: Interval
    """The credible interval."""
    heterogeneity: Evidence | None
    """`different` rates against the `same`; null for `model: common` or under two non-empty samples."""
    summed: Summed
    """The answer for the summed counts, whichever model was used."""
    logit_sd: float | None
    """The posterior mean of the spread of the samples' logits; null under `common`."""
    next_sample_interval: Interval | None
    """The credible interval for the rate of a new sample; null under `common`."""
    samples: list[SampleAnswer]
    """The samples, in order."""
    prior: PriorSpec
    """The prior assumed."""
    fair_interval: FairInterval
    """The rates that counted as fair."""
    logit_sd_scale: float
    """The scale assumed for the spread."""
    threshold: Threshold
    level: Level
    evidence_scale: EvidenceScale
