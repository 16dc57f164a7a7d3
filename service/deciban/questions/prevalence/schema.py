"""`/prevalence`: what is the true rate, seen through an imperfect test or judge?"""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, model_validator

from deciban.schemas.answers import CountedAnswer, Evidence, Interval, Verdict
from deciban.schemas.base import Request
from deciban.schemas.common import (
    Count,
    Counts,
    EvidenceScale,
    FairInterval,
    Fraction,
    Level,
    Rate,
    Threshold,
    field_error,
)
from deciban.schemas.priors import UNIFORM, BetaPrior, MixturePrior, PointPrior, PriorSpec

MAX_PAIRS = 16
MAX_WORK = 800  # Of the accuracies' effort times the square of the digits in `trials`.
_LONG_TAILED_EFFORT = 16


class ValidationCounts(Counts):
    """How a test did on items whose truth was known. Its accuracy has a uniform prior before them."""

    successes: Count
    """How many it got right."""
    trials: Count
    """How many it was tried on."""


def _form(accuracy: Any) -> str | None:
    if isinstance(accuracy, dict):
        return "as_prior" if "type" in accuracy else "ValidationCounts"
    if isinstance(accuracy, int | float):
        return "as_number"
    if isinstance(accuracy, Counts):
        return "ValidationCounts"
    return "as_prior" if hasattr(accuracy, "type") else None


AccuracySpec = Annotated[
    Annotated[Rate, Tag("as_number")]
    | Annotated[ValidationCounts, Tag("ValidationCounts")]
    | Annotated[PriorSpec, Tag("as_prior")],
    Discriminator(
        _form,
        custom_error_type="not_an_accuracy",
        custom_error_message="Input should be a number from 0 to 1, `successes` and `trials`, or a prior",
    ),
]


def _parts(accuracy: AccuracySpec) -> list[Any]:
    return [each.prior for each in accuracy.components] if isinstance(accuracy, MixturePrior) else [accuracy]


def _effort(part: Any) -> int:
    if isinstance(part, int | float | Counts | PointPrior):
        return 1
    return _LONG_TAILED_EFFORT if part.has_long_tails() else min(int(part.effort()), 3)


def _doubt(accuracy: AccuracySpec) -> float:
    """About twice its sd at most, or infinite if it is not a number or a one-peaked Beta, whose sums are quick."""
    if isinstance(accuracy, float):
        return 0.0
    if isinstance(accuracy, Counts):
        return 1 / math.sqrt(accuracy.trials + 1)
    if isinstance(accuracy, BetaPrior) and (accuracy.lower, accuracy.upper) == (0, 1):
        return (
            1 / math.sqrt(accuracy.alpha + accuracy.beta)
            if min(accuracy.alpha, accuracy.beta) >= 1
            else math.inf
        )
    return math.inf


class PrevalenceRequest(Counts, Request):
    """A test's positives, and what is known of its accuracy."""

    successes: Count
    """How many items the test called positive."""
    trials: Count
    """How many items were tested."""
    sensitivity: AccuracySpec
    """How often it calls a true case positive: a known number, a validation study's counts, or a prior."""
    specificity: AccuracySpec
    """How often it calls any other item negative, in the same three forms."""
    prior: PriorSpec | None = None
    """What was believed about the true rate. By default uniform, but centred on `fair_interval` for bias figures."""
    level: Level = 0.95
    fair_interval: FairInterval | None = None
    """The true rates that count as fair. Without it there are no bias figures."""
    prior_probability_biased: Fraction | None = None
    """Rescales the prior's mass outside the fair interval to this, for the bias figures: 0.5 for even odds."""
    threshold: Threshold = None
    evidence_scale: EvidenceScale = "lee_wagenmakers"

    @model_validator(mode="after")
    def _is_answerable(self) -> Self:
        for field in ("threshold", "prior_probability_biased"):
            if getattr(self, field) and not self.fair_interval:
                raise field_error(field, f"`{field}` needs a `fair_interval` to judge the true rate against.")
        if isinstance(self.sensitivity, float | Counts) and isinstance(self.specificity, float | Counts):
            return self
        if len(self._pairs()) > MAX_PAIRS:
            message = (
                f"The components of `sensitivity` times those of `specificity` may be at most {MAX_PAIRS}."
            )
            raise field_error("sensitivity" if len(_parts(self.sensitivity)) > 1 else "specificity", message)
        digits = math.isqrt(MAX_WORK // sum(self._pairs()))
        if self.trials > 10**digits:
            message = (
                f"With these priors for `sensitivity` and `specificity`, `trials` may be at most {10**digits:,}. "
                "Give validation counts or Beta priors in their place."
            )
            raise field_error("trials", message)
        return self

    def _pairs(self) -> list[int]:
        """The effort of summing each component of one accuracy against each of the other."""
        return [
            _effort(one) + _effort(other)
            for one in _parts(self.sensitivity)
            for other in _parts(self.specificity)
        ]

    def estimate_prior(self) -> PriorSpec:
        return self.prior or UNIFORM

    def seconds(self) -> float:
        passes = (3 if self.fair_interval else 1) * (2 * len(_parts(self.prior)) if self.prior else 1)
        doubt = max(_doubt(self.sensitivity), _doubt(self.specificity))
        if doubt > 1:
            return (0.002 * sum(self._pairs()) + 2e-4 * passes) * math.log10(self.trials + 10) ** 2
        # The sums grow with the items that a study leaves in doubt, until they are long enough to be sampled.
        each = min(3e-4 + 4e-7 * self.trials * doubt, 0.03) + 0.02 * (self.trials > 2**20)
        return each * passes


@dataclass
class PrevalenceAnswer(CountedAnswer):
    """The true rate. The bias figures are null without a `fair_interval`."""

    mean: Annotated[float, Field(title="True rate")]
    """The posterior mean of the true rate."""
    median: float
    """Its posterior median."""
    sd: float
    """Its posterior standard deviation."""
    equal_tailed_interval: Interval
    """The credible interval with equal mass left out on each side."""
    highest_density_region: list[Interval]
    """Point masses first, heaviest first, then the densest rates, until they hold `level`."""
    uncorrected_rate: float | None
    """The share of the items that tested positive; null if there are none."""
    log_marginal_likelihood: float
    """The log probability of the counts under the prior and the test's accuracy."""
    probability_biased: float | None
    """The posterior probability of a true rate outside the fair interval."""
    prior_probability_biased: float | None
    """That probability before the data."""
    evidence: Evidence | None
    """`biased` against `fair`; also null if the prior rules one out."""
    verdict: Verdict | None
    """The side whose probability reaches `threshold` and that the data favour enough; null without one."""
    probability_fair: float | None
    """The posterior probability of a true rate in the fair interval."""
    probability_below: float | None
    """The posterior probability of a true rate below the fair interval."""
    probability_above: float | None
    """The posterior probability of a true rate above the fair interval."""
    log_probability_biased: float | None
    """The log of `probability_biased`; also null for exactly 0."""
    log_probability_fair: float | None
    """The log of `probability_fair`; also null for exactly 0."""
    sensitivity: AccuracySpec
    """The sensitivity assumed."""
    specificity: AccuracySpec
    """The specificity assumed."""
    prior: PriorSpec
    """The prior behind the estimates."""
    bias_prior: PriorSpec | None
    """The prior behind the bias figures."""
    fair_interval: FairInterval | None
    """The true rates that counted as fair."""
    level: Level
    threshold: Threshold
    evidence_scale: EvidenceScale
