"""`/plan`: is another test worth it, and how many?"""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from deciban.questions.common.cost import setup_seconds
from deciban.questions.model_comparison.schema import FAIR_OR_BIASED, Hypotheses
from deciban.schemas.answers import CountedAnswer, Evidence, Output
from deciban.schemas.base import Request
from deciban.schemas.common import Count, Counts, EvidenceScale, field_error, whole_number
from deciban.schemas.priors import PriorSpec

MAX_ADDITIONAL_TRIALS = 1_000_000
MAX_CURVE_POINTS = 500
DEFAULT_POWER = 0.8
_PICTURED_POINTS = 151
_MOST_SECONDS = 1.5  # The planner counts its work, and stops there.


class PlanRequest(Counts, Request):
    """Two hypotheses, the counts so far, and either the trials to come or the chance of success wanted."""

    successes: Count = 0
    """The successes so far."""
    trials: Count = 0
    """The trials so far, up to 10^15."""
    hypotheses: Hypotheses = Field(default_factory=FAIR_OR_BIASED.copy, min_length=2, max_length=2)
    """The two rivals. By default `fair`, a rate of exactly 0.5, against `biased`, any rate."""
    target_bayes_factor: Annotated[float, Field(gt=1)] = 10.0
    """A hypothesis wins when the Bayes factor on all data, old and new, reaches this in its favour."""
    additional_trials: Annotated[int, *whole_number(0, MAX_ADDITIONAL_TRIALS)] | None = None
    """Asks for the chances after this many more trials. Leave it out to ask how many are needed."""
    power: Annotated[float, Field(ge=1e-6, le=0.999999)] | None = None
    """How often each hypothesis must win, if it is true. It is 0.8 unless `additional_trials` is given."""
    truth: PriorSpec | None = None
    """The rate to suppose in `forecast`, not updated by the counts so far. By default, the averaged posterior."""
    curve_points: Annotated[int, *whole_number(2, MAX_CURVE_POINTS)] | None = None
    """Asks for the chances at up to this many numbers of trials, evenly spread from 0 to twice the plan's."""
    evidence_scale: EvidenceScale = "lee_wagenmakers"

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        if self.additional_trials is not None and self.power is not None:
            raise field_error(
                "power", "Give `power` or `additional_trials`, not both: each decides the other."
            )
        if self.trials and "successes" not in self.model_fields_set:
            raise field_error("successes", "Say how many of the `trials` so far were `successes`.")
        return self

    def seconds(self) -> float:
        priors = [each.prior for each in self.hypotheses] + ([self.truth] if self.truth else [])
        work = 1.5e-4
        if self.additional_trials is None:
            # A search's cost is known only once it ends. It grows with the trials needed, and so with what is asked.
            demand = (1 - DEFAULT_POWER) / (1 - (self.power or DEFAULT_POWER)) * self.target_bayes_factor / 10
            work = 1e-3 * max(demand, 1)
        work += 1e-4 * (self.curve_points or 0)
        return min(work * sum([each.effort() for each in priors]), _MOST_SECONDS) + sum(
            map(setup_seconds, priors)
        )

    def for_picture(self) -> Self:
        return self.model_copy(update={"curve_points": self.curve_points or _PICTURED_POINTS})


@dataclass
class Prospects(Output):
    """What to expect if one hypothesis, updated by the counts so far, is true. Null if they rule it out."""

    name: str
    """Its name."""
    prior: PriorSpec
    """What it said about the rate."""
    prior_probability: float
    """Its probability before any data, from its weight."""
    posterior_probability: float
    """Its probability after the counts so far, which weighs it in the default `forecast`."""
    probability_right: float | None
    """The probability that it wins."""
    probability_misleading: float | None
    """The probability that the other wins."""
    probability_undecided: float | None
    """The probability that neither wins."""
    limiting_probability_right: float | None
    """What `probability_right` tends to as the trials grow without end."""


@dataclass
class Forecast(Output):
    """What to expect under `truth`, or else under the averaged posterior."""

    probability_wins: list[float]
    """The probability that the first hypothesis wins, and that the second does."""
    probability_undecided: float
    """The probability that neither wins."""


@dataclass
class ProspectsCurve(Output):
    """One hypothesis's chances, if it is true, at each number of trials. Null if it is ruled out."""

    name: str
    """Its name."""
    probability_right: list[float | None]
    """The probability that it wins."""
    probability_misleading: list[float | None]
    """The probability that the other wins."""
    probability_undecided: list[float | None]
    """The probability that neither wins."""


@dataclass
class PlanCurve(Output):
    """The chances against the number of additional trials."""

    additional_trials: list[int]
    """The numbers of trials, rising. They include `evaluated_trials`."""
    hypotheses: list[ProspectsCurve]
    """The hypotheses, in the order given."""


@dataclass
class PlanAnswer(CountedAnswer):
    """How likely more trials are to settle the question, and how many it takes."""

    additional_trials: int | None
    """As given, or the fewest that reach `power`; null if no number up to 10^6 does."""
    evaluated_trials: int
    """The additional trials that the probabilities are for: `additional_trials`, or 10^6 if that is null."""
    hypotheses: list[Prospects]
    """The hypotheses, in the order given."""
    forecast: Forecast
    """The chances without supposing either hypothesis."""
    evidence: Evidence
    """From the counts so far: the first hypothesis against the second."""
    curve: PlanCurve | None
    """The chances against the number of trials, if `curve_points` asks for them."""
    target_bayes_factor: float
    """The Bayes factor that wins."""
    power: float | None
    """The power asked for; null if `additional_trials` was given."""
    truth: PriorSpec | None
    """The rate supposed in `forecast`; null for the averaged posterior."""
    evidence_scale: EvidenceScale
