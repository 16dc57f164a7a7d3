"""`/pool`: what do several samples say together?"""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from deciban.questions.bias_probability.schema import FairnessAssumptions
from deciban.questions.common.cost import parts, setup_seconds
from deciban.schemas.answers import CountedAnswer, Evidence, Interval, Output, Verdict
from deciban.schemas.base import Request
from deciban.schemas.common import (
    DEFAULT_FAIR_INTERVAL,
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
from deciban.schemas.priors import QUADRATURE_EFFORT, UNIFORM, MixturePrior, PriorSpec

MAX_SAMPLES = 10_000
MAX_WORK = 2_000_000
_LATTICE_TRIALS, _ORDINARY_TRIALS = 10**5, 10**7
_MIXTURE_SECONDS = 0.03


class Sample(Counts):
    """The counts of one sample."""

    label: Label | None = None
    """A name to carry into the answer."""


class PoolRequest(FairnessAssumptions, Request):
    """Several samples, and how to combine them."""

    prior: PriorSpec | None = None
    """What was believed about the rate. By default uniform, and centred on `fair_interval` for the figures on bias."""
    samples: Annotated[list[Sample], Field(min_length=1, max_length=MAX_SAMPLES)]
    """The samples, in the order they were taken."""
    model: Literal["auto", "common", "hierarchical"] = "auto"
    """`auto` gives the overall rate, which grows less certain as the samples disagree. `common` sums repeats of one
    source. `hierarchical` gives the median sample's rate."""
    logit_sd_scale: Annotated[float, Field(ge=1e-6, le=100)] = 1.0
    """The scale of the half-normal prior on how much the samples' logits vary: from 1e-6 to 100."""
    level: Level = 0.95
    include: Annotated[list[Literal["next_sample_prior"]], Field(max_length=16)] | None = None
    """Extra figures to report. `next_sample_prior` turns these samples into a `prior` for the next one."""
    robust_weight: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """The share of `next_sample_prior` that is uniform, in case the next sample is unlike these: 0.2 for 20%."""

    @model_validator(mode="after")
    def _fields_fit(self) -> Self:
        if sum([sample.trials for sample in self.samples]) > MAX_TRIALS:
            raise field_error("samples", "The samples' trials must sum to at most 10^15.")
        if self.prior:
            check_length("samples", len(self.samples), MAX_WORK // self.prior.effort())
        if self.robust_weight and not self.include:
            raise field_error(
                "include", "`robust_weight` is for the next sample's prior. Add `next_sample_prior` here."
            )
        if self.include and not self.uses_hierarchy():
            message = "`next_sample_prior` needs `model: hierarchical`, or `auto` with two or more non-empty samples."
            raise field_error("model", message)
        return self

    def estimate_prior(self) -> PriorSpec:
        return self.prior or UNIFORM

    def bias_prior(self) -> PriorSpec:
        return self.prior or (UNIFORM if self.model == "hierarchical" else self.default_prior())

    def needs_classical_check(self) -> bool:
        return self.model != "hierarchical" and super().needs_classical_check()

    def asks_about_bias(self) -> bool:
        return self.threshold is not None or self.fair_interval is not DEFAULT_FAIR_INTERVAL

    def can_differ(self) -> bool:
        return sum([sample.trials > 0 for sample in self.samples]) >= 2

    def uses_hierarchy(self) -> bool:
        return self.model == "hierarchical" or (self.model == "auto" and self.can_differ())

    def seconds(self) -> float:
        samples, prior = len(self.samples), self.bias_prior()
        seconds = 3e-5 + (samples + 3) * (1.5e-6 + 7e-7 * prior.effort()) + setup_seconds(prior)
        return seconds + self._hierarchy_seconds() if self.uses_hierarchy() else seconds

    def _hierarchy_seconds(self) -> float:
        samples, scale = len(self.samples), max(self.logit_sd_scale, 1)
        most_trials = max([sample.trials for sample in self.samples])
        is_default = self.prior is None and scale == 1
        if is_default and self.model == "auto" and self.level <= 0.99 and most_trials <= _LATTICE_TRIALS:
            return 1e-4 * (samples + 3) + (_MIXTURE_SECONDS if self.include else 0)
        # The hierarchy is fitted once for each component, and a logit-scale one costs about twice a Beta.
        fits = sum([1 + part.effort() / QUADRATURE_EFFORT for part in parts(self.estimate_prior())])
        seconds = 2e-4 * (samples + 5) * fits * math.sqrt(scale) + (_MIXTURE_SECONDS if self.include else 0)
        successes = sum([sample.successes for sample in self.samples])
        if not is_default and successes in (0, sum([sample.trials for sample in self.samples])):
            seconds += min((8e-3 if self.prior else 1e-3) * samples * scale, 10)  # The tails are very long.
        # Far tails, and a huge sample beside small ones, need finer rules.
        return seconds * (6 if self.level > 0.9999 or most_trials > _ORDINARY_TRIALS else 1)


@dataclass
class RateEstimate(Output):
    """A rate, with its uncertainty."""

    mean: float
    """The posterior mean."""
    median: float
    """The posterior median."""
    equal_tailed_interval: Interval
    """The credible interval."""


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
class NextSamplePrior(Output):
    """What these samples say of a new one's rate, in a form that any question takes as its `prior`."""

    prior: MixturePrior
    """A mixture of Betas. The last is uniform if `robust_weight` is above 0."""
    effective_sample_size: float | None
    """How many trials it is worth, by its moments."""
    largest_error: float
    """How far its distribution function is from the hierarchy's at most, before the uniform part is added."""
    robust_weight: float
    """The weight of the uniform part."""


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
    """The mean of its rate, given all the samples."""
    shrunken_interval: Interval
    """The credible interval of its rate, given all the samples."""
    shrunken_probability_biased: float
    """The probability that its rate is outside the fair interval, given all the samples."""
    probability_highest: float | None
    """The probability that its rate is the highest; null without the hierarchy, or past 1,000 samples."""
    probability_lowest: float | None
    """The probability that its rate is the lowest; null as `probability_highest` is."""


@dataclass
class PoolAnswer(CountedAnswer):
    """What the samples say together: of their overall rate, or under `model: hierarchical` of the median sample's."""

    model: Literal["common", "hierarchical"]
    """`common` if the figures for the rate come from the summed counts as they are, and otherwise `hierarchical`."""
    mean: float
    """The posterior mean of the rate."""
    median: float
    """Its posterior median."""
    equal_tailed_interval: Interval
    """Its credible interval."""
    probability_biased: float
    """The posterior probability that it is outside the fair interval."""
    prior_probability_biased: float
    """That probability before the data."""
    evidence: Evidence | None
    """`biased` against `fair`; null if the prior rules one out."""
    verdict: Verdict | None
    """Null without `threshold`. If the samples differ, `fair` also needs a fair `next_sample_interval`."""
    design_effect: float | None
    """What the sums are divided by, to allow for variation between samples; null for `model: hierarchical`."""
    effective_successes: float | None
    """What the successes are worth: their sum over `design_effect`."""
    effective_trials: float | None
    """What the trials are worth: their sum over `design_effect`."""
    summed: Summed
    """The answer for the summed counts as they are, whichever model was used."""
    heterogeneity: Evidence | None
    """`different` rates against the `same`; null for `model: common` or under two non-empty samples."""
    typical_rate: RateEstimate | None
    """The median sample's rate, which meta-analyses report; null without the hierarchy."""
    logit_sd: float | None
    """The posterior mean of the spread of the samples' logits; null without the hierarchy."""
    next_sample_interval: Interval | None
    """The credible interval for the rate of a new sample; null without the hierarchy."""
    next_sample_prior: NextSamplePrior | None
    """The prior for a new sample, if included."""
    samples: list[SampleAnswer]
    """The samples, in order."""
    prior: PriorSpec
    """The prior of the estimates and of the hierarchy."""
    bias_prior: PriorSpec
    """The prior of the probabilities of bias, but for `shrunken_probability_biased`, which is the hierarchy's."""
    fair_interval: FairInterval
    """The rates that counted as fair."""
    logit_sd_scale: float
    """The scale assumed for the spread."""
    threshold: Threshold
    level: Level
    evidence_scale: EvidenceScale
