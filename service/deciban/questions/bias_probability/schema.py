"""`/bias-probability`: is the rate outside the fair interval?"""

from dataclasses import dataclass
from typing import Annotated

from deciban.questions.common.default_prior import centred_on, middle_of
from deciban.questions.common.population import DrawnCounts
from deciban.schemas.answers import CountedAnswer, Evidence, Verdict
from deciban.schemas.base import Input, Request
from deciban.schemas.batch import BatchAnswer, CountColumns, NumberColumn, PerRow
from deciban.schemas.common import (
    DEFAULT_FAIR_INTERVAL,
    EvidenceScale,
    FairInterval,
    Fraction,
    Threshold,
)
from deciban.schemas.priors import PriorSpec

MAX_BATCH_WORK = 16_000_000


class FairnessAssumptions(Input):
    prior: PriorSpec | None = None
    """What was believed about the rate before these counts. By default, a wide prior centred on `fair_interval`."""
    fair_interval: FairInterval = DEFAULT_FAIR_INTERVAL
    """The rates that count as fair."""
    threshold: Threshold = None
    evidence_scale: EvidenceScale = "lee_wagenmakers"

    def bias_prior(self) -> PriorSpec:
        return self.prior or centred_on(middle_of(self.fair_interval))

    def needs_classical_check(self) -> bool:
        """Whether a verdict would rest on the default prior at a one-sided limit, where it is not the uniform one."""
        fair = self.fair_interval
        return self.prior is None and (fair.lower == 0) != (fair.upper == 1) and middle_of(fair) != 0.5


class BiasAssumptions(FairnessAssumptions):
    prior_probability_biased: Fraction | None = None
    """Rescales the prior's mass outside the fair interval to this: 0.5 for even odds."""


class BiasProbabilityRequest(BiasAssumptions, DrawnCounts, Request):
    """Counts, and what counts as fair."""

    def seconds(self) -> float:
        effort = self.bias_prior().effort()
        return 1e-3 * (1 + effort) if self.population else 2e-6 * (10 + effort)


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


class BiasProbabilityBatchRequest(BiasAssumptions, CountColumns):
    """Many rows of counts under one prior and one fair interval."""

    def most_rows(self) -> int:
        return MAX_BATCH_WORK // self.bias_prior().effort()

    def seconds(self) -> float:
        return 1e-6 * self.rows() * self.bias_prior().effort()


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
    prior_probability_biased: float
    """The probability of a biased rate before the data."""
    prior: PriorSpec
    """The prior assumed."""
    fair_interval: FairInterval
    """The rates that counted as fair."""
    threshold: Threshold
