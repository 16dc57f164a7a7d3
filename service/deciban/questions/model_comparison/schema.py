"""`/model-comparison`: which hypothesis explains the counts?"""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from deciban.questions.common.cost import setup_seconds
from deciban.schemas.answers import CountedAnswer, Evidence, Interval, Output
from deciban.schemas.base import Input, Request
from deciban.schemas.batch import BatchAnswer, CountColumns, NumberColumn
from deciban.schemas.common import Counts, EvidenceScale, Level, Name, field_error
from deciban.schemas.priors import UNIFORM, PointPrior, PriorSpec

MAX_HYPOTHESES = 64
MAX_COMPONENTS_IN_ALL = 512
MAX_BATCH_WORK = 20_000_000
MAX_BATCH_CELLS = 4_000_000


class Hypothesis(Input):
    """A named belief about the rate."""

    name: Name
    """What to call it. Each name must be distinct."""
    prior: PriorSpec
    """What it says about the rate."""
    weight: Annotated[float, Field(gt=0)] = 1.0
    """How likely it was before the data. Weights are scaled to sum to 1."""


def _check_hypotheses(hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    names: set[str] = set()
    components = 0
    for index, hypothesis in enumerate(hypotheses):
        if hypothesis.name in names:
            raise field_error(f"{index}/name", "An earlier hypothesis has this name. Give each its own.")
        names.add(hypothesis.name)
        components += len(hypothesis.prior.components) if hypothesis.prior.type == "mixture" else 1
    if components > MAX_COMPONENTS_IN_ALL:
        raise ValueError(f"The hypotheses may have at most {MAX_COMPONENTS_IN_ALL} components in all.")
    return hypotheses


FAIR_OR_BIASED = [
    Hypothesis(name="fair", prior=PointPrior(type="point", value=0.5)),
    Hypothesis(name="biased", prior=UNIFORM),
]
Hypotheses = Annotated[list[Hypothesis], AfterValidator(_check_hypotheses)]


class HypothesisAssumptions(Input):
    hypotheses: Hypotheses = Field(
        default_factory=FAIR_OR_BIASED.copy, min_length=2, max_length=MAX_HYPOTHESES
    )
    """What to compare. By default `fair`, a rate of exactly 0.5, against `biased`, any rate."""
    level: Level = 0.95
    evidence_scale: EvidenceScale = "lee_wagenmakers"

    def effort(self) -> int:
        return sum([hypothesis.prior.effort() for hypothesis in self.hypotheses])

    def setup_seconds(self) -> float:
        if "hypotheses" not in self.model_fields_set:
            return 0.0
        return 2e-7 * len(self.hypotheses) ** 2 + sum(
            [8e-6 + setup_seconds(each.prior) for each in self.hypotheses]
        )


class ModelComparisonRequest(HypothesisAssumptions, Counts, Request):
    """Counts, and the hypotheses that compete to explain them."""

    include: Annotated[list[Literal["deviance", "sensitivity", "p_value"]], Field(max_length=16)] | None = (
        None
    )
    """Extra figures to report. `sensitivity` and `p_value` need a point as the first hypothesis."""

    @model_validator(mode="after")
    def _first_is_a_point(self) -> Self:
        if self.include and set(self.include) - {"deviance"} and self.hypotheses[0].prior.type != "point":
            raise field_error(
                "include", "`sensitivity` and `p_value` need a `point` prior as the first hypothesis."
            )
        return self

    def seconds(self) -> float:
        return (2e-5 + 4e-6 * self.effort()) * (15 if self.include else 1) + self.setup_seconds()


@dataclass
class HypothesisAnswer(Output):
    """How one hypothesis fared."""

    name: str
    """Its name."""
    prior: PriorSpec
    """What it said about the rate."""
    prior_probability: float
    """Its probability before the data."""
    posterior_probability: float
    """Its probability after the data."""
    log_posterior_probability: float | None
    """The log of that; null if the data rule it out."""
    log_marginal_likelihood: float | None
    """The log probability that it gave the counts, with the binomial coefficient; null if they rule it out."""
    mean: float | None
    """The mean rate, given this hypothesis; null for a mixture that the data rule out."""
    evidence: Evidence
    """It against all the others, weighted. `favors` is its name, or else the other's, or `others`."""


@dataclass
class Averaged(Output):
    """The rate over all hypotheses, each weighted by its posterior probability."""

    mean: float
    """The mean."""
    sd: float
    """The standard deviation."""
    equal_tailed_interval: Interval
    """The credible interval."""


@dataclass
class Deviance(Output):
    """−2 log likelihood under the averaged posterior: what JAGS estimates by sampling."""

    mean: float
    """The mean deviance."""
    sd: float
    """Its standard deviation."""
    equal_tailed_interval: Interval
    """Its credible interval."""
    pd: float
    """The effective number of parameters: half the variance."""
    dic: float
    """The deviance information criterion: `mean` + `pd`."""


@dataclass
class Alternative(Output):
    """A Beta alternative whose mean is the first hypothesis's rate."""

    concentration: float
    """How many trials the Beta is worth: small is wide, large is narrow."""
    log_bayes_factor: float
    """The log Bayes factor for it against the first hypothesis."""


@dataclass
class Sensitivity(Output):
    """How the evidence against the first hypothesis depends on the alternative."""

    alternatives: list[Alternative]
    """From wide to narrow. Empty if the first hypothesis is 0 or 1, on which no Beta is centred."""
    max_log_bayes_factor: float | None
    """The log Bayes factor that no alternative can beat; null if the data rule the first hypothesis out."""


@dataclass
class ModelComparisonAnswer(CountedAnswer):
    """How well each hypothesis explains the counts."""

    best: str | None
    """The name of the most probable hypothesis; null on a tie."""
    hypotheses: list[HypothesisAnswer]
    """The hypotheses, in the order given."""
    log_bayes_factors: list[list[float | None]]
    """Row against column. ±1e308 stands for infinity; null if the data rule both out."""
    averaged: Averaged
    """The rate over all hypotheses."""
    deviance: Deviance | None
    """The deviance, if included."""
    sensitivity: Sensitivity | None
    """The sensitivity to the alternative, if included."""
    p_value: float | None
    """The exact two-sided binomial test of the first hypothesis, as R's `binom.test`, if included."""
    log_p_value: float | None
    """The log of `p_value`; null for exactly 0, or if not included."""
    level: Level
    evidence_scale: EvidenceScale


class ModelComparisonBatchRequest(HypothesisAssumptions, CountColumns):
    """Many rows of counts, each scored under the same hypotheses."""

    def most_rows(self) -> int:
        return min(MAX_BATCH_WORK // self.effort(), MAX_BATCH_CELLS // len(self.hypotheses))

    def seconds(self) -> float:
        return 1e-4 + 1.5e-7 * self.rows() * self.effort() + self.setup_seconds()


@dataclass
class HypothesisColumns(Output):
    """How one hypothesis fared on each row."""

    name: str
    """Its name."""
    prior: PriorSpec
    """What it said about the rate."""
    prior_probability: float
    """Its probability before the data."""
    posterior_probability: NumberColumn
    """Its probability after each row."""
    log_bayes_factor: NumberColumn
    """It against all the others, weighted. ±1e308 stands for infinity."""


@dataclass
class ModelComparisonBatchAnswer(BatchAnswer):
    """Columns for each hypothesis, in the order of the rows."""

    hypotheses: list[HypothesisColumns]
    """The hypotheses, in the order given."""
