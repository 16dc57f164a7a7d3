"""`/posterior`: what is the rate?"""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from deciban.questions.common.cost import parts, setup_seconds
from deciban.questions.common.learned_prior import BatchPrior
from deciban.questions.common.population import DrawnCounts
from deciban.schemas.answers import CountedAnswer, Interval, Output
from deciban.schemas.base import Request
from deciban.schemas.batch import MAX_ROWS, BatchAnswer, CountColumns, NumberColumn
from deciban.schemas.common import Level, Rate, check_length, field_error, whole_number
from deciban.schemas.priors import UNIFORM, PriorSpec

MAX_LIST_LENGTH = 1000
MAX_QUANTILE_WORK = 50_000
MAX_POPULATION_WORK = 2_000
MAX_MIXTURE_BATCH_WORK = 4_000_000
MAX_LEARNING_WORK = 3_000_000
MAX_LONG_TAILED_ROWS = 200_000


class PosteriorRequest(DrawnCounts, Request):
    """Counts, and what to report about their rate."""

    prior: PriorSpec = UNIFORM
    """What was believed about the rate before these counts."""
    level: Level = 0.95
    quantiles: Annotated[list[Rate], Field(max_length=MAX_LIST_LENGTH)] | None = None
    """Probabilities whose quantiles to report."""
    tails: Annotated[list[Rate], Field(max_length=MAX_LIST_LENGTH)] | None = None
    """Rates below and above which to report the probability."""
    future_trials: Annotated[int, *whole_number(0, 10_000)] | None = None
    """Predict the successes in this many more trials."""
    density_points: Annotated[int, *whole_number(2, 2000)] | None = None
    """Report the prior and posterior densities at this many rates."""
    support_factor: Annotated[float, Field(gt=0)] | None = None
    """Report the rates whose density the data multiplied by at least this."""

    @model_validator(mode="after")
    def _work_fits(self) -> Self:
        if self.population:
            self._check_population(self.population)
        elif self.quantiles:
            check_length("quantiles", len(self.quantiles), MAX_QUANTILE_WORK // self.prior.effort())
        return self

    def _check_population(self, population: int) -> None:
        for field in ("density_points", "support_factor"):
            if getattr(self, field):
                raise field_error(field, f"The rate of a `population` has no density. Leave out `{field}`.")
        if (self.future_trials or 0) > (unseen := population - self.trials):
            raise field_error("future_trials", f"Only {unseen:,} items of the `population` are left to draw.")
        for field in ("quantiles", "tails"):
            check_length(field, len(getattr(self, field) or ()), MAX_POPULATION_WORK // self.prior.effort())

    def seconds(self) -> float:
        quantiles, tails = len(self.quantiles or ()), len(self.tails or ())
        if self.population:
            work = 1e-3 * (2 + quantiles + tails)
        else:
            work = 4e-7 * (
                30 + 5 * quantiles + 3 * tails + (self.future_trials or 0) + (self.density_points or 0)
            )
        return 2e-5 + work * self.prior.effort() + setup_seconds(self.prior)


@dataclass
class Quantile(Output):
    """The smallest rate with at least this probability at or below it."""

    probability: float
    """The probability asked for."""
    value: float
    """The rate."""


@dataclass
class Tail(Output):
    """The posterior probability on either side of a rate. A point mass at the rate is on neither."""

    value: float
    """The rate asked for."""
    probability_below: float
    """The probability of a rate strictly below it."""
    probability_above: float
    """The probability of a rate strictly above it."""
    log_probability_below: float | None
    """The log of `probability_below`; null for exactly 0."""
    log_probability_above: float | None
    """The log of `probability_above`; null for exactly 0."""


@dataclass
class Predictive(Output):
    """The number of successes in `future_trials` more trials."""

    mean: float
    """The expected number."""
    sd: float
    """Its standard deviation."""
    probabilities: list[float]
    """The probability of 0, 1, … `future_trials` successes."""


@dataclass
class PointMass(Output):
    """A rate that holds probability by itself."""

    value: float
    """The rate."""
    prior: float
    """Its probability before the data."""
    posterior: float
    """Its probability after the data."""


@dataclass
class Density(Output):
    """The densities on a grid that resolves each peak. A density too large for a float is null."""

    rate: list[float]
    """The grid, rising. It has fewer points than asked for only if floats cannot tell them apart."""
    prior: list[float | None]
    """The prior density, without point masses."""
    posterior: list[float | None]
    """The posterior density, without point masses."""
    point_masses: list[PointMass]
    """The point masses."""


@dataclass
class PosteriorAnswer(CountedAnswer):
    """The rate, given the counts."""

    mean: float
    """The posterior mean."""
    median: float
    """The posterior median."""
    mode: float | None
    """The heaviest point mass if there is any, or else the densest rate; null if there is no single one."""
    sd: float
    """The posterior standard deviation."""
    equal_tailed_interval: Interval
    """The credible interval with equal mass left out on each side."""
    highest_density_region: list[Interval]
    """Point masses first, heaviest first, then the densest rates, until they hold `level`."""
    posterior: PriorSpec | None
    """The posterior, to use as the next request's `prior`; null for logit-scale priors."""
    log_marginal_likelihood: float
    """The log probability of the counts under the prior, with the binomial coefficient."""
    prior_effective_sample_size: float | None
    """How many trials the prior is worth, by its moments; null for a point."""
    quantiles: list[Quantile] | None
    """The quantiles asked for."""
    tails: list[Tail] | None
    """The tail probabilities asked for."""
    predictive: Predictive | None
    """The prediction, if `future_trials` was given."""
    support_interval: Interval | None
    """The span of the rates whose density rose by `support_factor`; null if none did, or if not asked for."""
    density: Density | None
    """The densities, if `density_points` was given."""
    prior: PriorSpec
    """The prior assumed."""
    level: Level
    support_factor: float | None
    """The factor asked for."""
    population: int | None
    """The number of items whose rate this is, if it was given. `posterior` is then of the process behind them."""


class PosteriorBatchRequest(CountColumns):
    """Many rows of counts under one prior."""

    prior: BatchPrior = UNIFORM
    """What was believed about each rate before these counts, or `learned`."""
    level: Level = 0.95

    def is_separable(self) -> bool:
        return self.prior.type != "learned"

    def most_rows(self) -> int:
        if self.prior.type == "learned":
            return MAX_ROWS
        if self.prior.type == "mixture":
            return MAX_MIXTURE_BATCH_WORK // self.prior.effort()
        return (
            MAX_LONG_TAILED_ROWS if self.prior.type != "point" and self.prior.has_long_tails() else MAX_ROWS
        )

    def seconds(self) -> float:
        if self.prior.type == "learned":
            return 0.05 + min(7e-5 * self.rows(), 15)
        each = sum(
            [
                (1e-6 + 7e-7 * part.effort()) * (3 if part.has_long_tails() else 1)
                for part in parts(self.prior)
            ]
        )
        # A mixture's quantiles take more steps.
        return (
            1e-4 + self.rows() * each * (2 if self.prior.type == "mixture" else 1) + setup_seconds(self.prior)
        )


@dataclass
class PosteriorBatchAnswer(BatchAnswer):
    """A column for each figure, in the order of the rows."""

    mean: NumberColumn
    """The posterior means."""
    median: NumberColumn
    """The posterior medians."""
    sd: NumberColumn
    """The posterior standard deviations."""
    lower: NumberColumn
    """The lower ends of the equal-tailed intervals."""
    upper: NumberColumn
    """The upper ends of the equal-tailed intervals."""
    prior: PriorSpec
    """The prior assumed, or the one learned, ready to send with another request."""
    level: Level
