"""`/bias-probability`: is the rate outside the fair interval?"""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import model_validator

from deciban.questions.common.cost import parts, setup_seconds
from deciban.questions.common.default_prior import centred_on, middle_of
from deciban.questions.common.learned_prior import BatchPrior
from deciban.questions.common.population import DrawnCounts
from deciban.schemas.answers import CountedAnswer, Evidence, Verdict
from deciban.schemas.base import Input, Request
from deciban.schemas.batch import MAX_ROWS, BatchAnswer, CountColumns, NumberColumn, PerRow
from deciban.schemas.common import (
    DEFAULT_FAIR_INTERVAL,
    EvidenceScale,
    FairInterval,
    Fraction,
    Threshold,
    field_error,
)
from deciban.schemas.priors import UNIFORM, PriorSpec

MAX_BATCH_WORK = 16_000_000
MAX_LEARNING_WORK = 6_000_000


class FairnessOptions(Input):
    fair_interval: FairInterval = DEFAULT_FAIR_INTERVAL
    """The rates that count as fair."""
    threshold: Threshold = None
    evidence_scale: EvidenceScale = "lee_wagenmakers"

    def default_prior(self) -> PriorSpec:
        fair = self.fair_interval
        return UNIFORM if fair is DEFAULT_FAIR_INTERVAL else centred_on(middle_of(fair))

    def has_off_centre_limit(self) -> bool:
        """Whether the question is one-sided, and its default prior is not the uniform one."""
        fair = self.fair_interval
        return (fair.lower == 0) != (fair.upper == 1) and middle_of(fair) != 0.5


class FairnessAssumptions(FairnessOptions):
    prior: PriorSpec | None = None
    """What was believed about the rate before these counts. By default, a wide prior centred on `fair_interval`."""

    def bias_prior(self) -> PriorSpec:
        return self.prior or self.default_prior()

    def needs_classical_check(self) -> bool:
        return self.prior is None and self.has_off_centre_limit()


class StatedOdds(FairnessOptions):
    prior_probability_biased: Fraction | None = None
    """Rescales the prior's mass outside the fair interval to this: 0.5 for even odds."""


class BiasProbabilityRequest(StatedOdds, FairnessAssumptions, DrawnCounts, Request):
    """Counts, and what counts as fair."""

    def seconds(self) -> float:
        prior = self.bias_prior()
        if self.population:
            return sum([3e-4 * part.effort() ** 0.5 for part in parts(prior)]) + setup_seconds(prior)
        return 2e-5 + 2e-6 * prior.effort() + setup_seconds(prior)


@dataclass
class BiasProbabilityAnswer(CountedAnswer):
    """How likely the rate is to be biased, beside what the data alone say."""

    probability_biased: float
    """The posterior probability of a rate outside the fair interval."""
    prior_probability_biased: float
    """That probability before the data."""
    evidence: Evidence | None
    """`biased` against `fair`; null if the prior rules one out."""
    verdict: Verdict | None
    """The side whose probability reaches `threshold` and that the data favour enough; null without one."""
    probability_fair: float
    """The posterior probability of a rate in the fair interval."""
    probability_below: float
    """The posterior probability of a rate below the fair interval."""
    probability_above: float
    """The posterior probability of a rate above the fair interval."""
    log_probability_biased: float | None
    """The log of `probability_biased`; null for exactly 0."""
    log_probability_fair: float | None
    """The log of `probability_fair`; null for exactly 0."""
    prior: PriorSpec
    """The prior assumed."""
    fair_interval: FairInterval
    """The rates that counted as fair."""
    population: int | None
    """The number of items whose rate was judged, if it was given."""
    threshold: Threshold
    evidence_scale: EvidenceScale


class BiasProbabilityBatchRequest(StatedOdds, CountColumns):
    """Many rows of counts under one prior and one fair interval."""

    prior: BatchPrior | None = None
    """What was believed about each rate, or `learned`. By default, a wide prior centred on `fair_interval`."""
    false_discovery_rate: Fraction | None = None
    """Marks the biased rows, with at most this share of them expected to be fair: 0.05 for 5%. It learns the prior."""

    @model_validator(mode="after")
    def _learning_fits(self) -> Self:
        if self.false_discovery_rate and self.prior and self.prior.type != "learned":
            raise field_error(
                "prior", "`false_discovery_rate` learns the prior from the rows. Leave `prior` out."
            )
        if self.prior_probability_biased and not self.is_separable():
            message = "A learned prior finds the share of biased rows itself. Leave this field out."
            raise field_error("prior_probability_biased", message)
        return self

    def fixed_prior(self) -> PriorSpec | None:
        """None if it is to be learned."""
        if self.prior is None:
            return None if self.false_discovery_rate else self.default_prior()
        return None if self.prior.type == "learned" else self.prior

    def is_separable(self) -> bool:
        return self.fixed_prior() is not None

    def most_rows(self) -> int:
        return min(MAX_BATCH_WORK // prior.effort(), MAX_ROWS) if (prior := self.fixed_prior()) else MAX_ROWS

    def seconds(self) -> float:
        if prior := self.fixed_prior():
            return 1e-4 + 3e-7 * self.rows() * prior.effort() + setup_seconds(prior)
        return 0.05 + min(3e-5 * self.rows(), 15)


@dataclass
class BiasProbabilityBatchAnswer(BatchAnswer):
    """A column for each figure, in the order of the rows."""

    probability_biased: NumberColumn
    """The posterior probabilities of a rate outside the fair interval."""
    log_probability_biased: NumberColumn
    """Their logs; null for exactly 0."""
    log_probability_fair: NumberColumn
    """The logs of the probabilities of a fair rate; null for exactly 0."""
    log_bayes_factor: NumberColumn
    """`biased` against `fair`. ±1e308 stands for infinity; null if the prior rules one side out."""
    verdict: Annotated[list[Verdict | None], PerRow] | None
    """The verdicts; null without a threshold."""
    q_value: NumberColumn | None
    """The least `false_discovery_rate` at which the row is a discovery; null without that field."""
    discovery: Annotated[list[bool | None], PerRow] | None
    """Whether the row is found to be biased at `false_discovery_rate`; null without it."""
    prior_probability_biased: float
    """The probability of a biased rate before the data."""
    prior: PriorSpec
    """The prior assumed, or the one learned, ready to send with another request."""
    fair_interval: FairInterval
    """The rates that counted as fair."""
    threshold: Threshold
    false_discovery_rate: float | None
    """The rate asked for."""
