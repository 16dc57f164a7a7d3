"""`/sequential`: may I stop now, having looked many times?"""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from deciban.questions.common.cost import setup_seconds
from deciban.questions.common.default_prior import centred_on
from deciban.schemas.answers import CountedAnswer, Interval, Output
from deciban.schemas.base import Request
from deciban.schemas.common import MAX_TRIALS, Counts, Fraction, Rate, check_length, field_error
from deciban.schemas.priors import PriorSpec

MAX_LOOKS = 100_000
MAX_WORK = 25_600_000

Counting = Literal["cumulative", "incremental"]


class Look(Counts):
    """The counts at one look."""


class SequentialRequest(Request):
    """The counts at each look, and the rate to test."""

    looks: Annotated[list[Look], Field(min_length=1, max_length=MAX_LOOKS)]
    """The looks, in the order they were taken."""
    counting: Counting
    """`cumulative` if each look holds the totals so far, `incremental` if it holds only the new data."""
    null_value: Rate = 0.5
    """The rate to test."""
    prior: PriorSpec | None = None
    """The alternative: by default a wide prior centred on `null_value`. Any will do, if chosen before these data."""
    significance_level: Fraction = 0.05
    """α: the most that the chance of ever rejecting a true null may be."""

    def alternative(self) -> PriorSpec:
        return self.prior or centred_on(self.null_value)

    def totals(self) -> tuple[list[int], list[int]]:
        """The cumulative successes and trials at each look."""
        successes, trials = [look.successes for look in self.looks], [look.trials for look in self.looks]
        if self.counting == "cumulative":
            return successes, trials
        return list(accumulate(successes)), list(accumulate(trials))

    @model_validator(mode="after")
    def _looks_fit(self) -> Self:
        check_length("looks", len(self.looks), MAX_WORK // self.alternative().effort())
        if self.counting == "incremental":
            if sum([look.trials for look in self.looks]) > MAX_TRIALS:
                raise field_error("looks", "The looks' trials must sum to at most 10^15.")
            return self
        for index, (earlier, later) in enumerate(pairwise(self.looks), start=1):
            if not 0 <= later.successes - earlier.successes <= later.trials - earlier.trials:
                message = (
                    f"Cumulative successes and failures cannot go down, but look {index + 1} has {later.successes} of "
                    f"{later.trials} after {earlier.successes} of {earlier.trials}. If each look holds only new "
                    "data, set `counting` to `incremental`."
                )
                raise field_error(f"looks/{index}", message)
        return self

    def seconds(self) -> float:
        prior = self.alternative()
        return 2e-5 + len(self.looks) * (2e-6 + 2e-7 * prior.effort()) + setup_seconds(prior)


@dataclass
class LookAnswer(Output):
    """What may be said at one look."""

    successes: int
    """The successes so far."""
    trials: int
    """The trials so far."""
    log_e_value: float | None
    """The log Bayes factor of `prior` against the null: 1e308 if the null is ruled out, null if `prior` is."""
    anytime_p_value: float
    """The least value so far of min(1, 1 / e). It is valid however the looks are timed."""
    confidence_interval: Interval
    """The rates whose e-value at this look is under 1 / α. A later look may readmit a rejected null."""


@dataclass
class SequentialAnswer(CountedAnswer):
    """Whether and when the null was rejected."""

    rejected_at: int | None
    """The first look, counted from 0, with an e-value of at least 1 / α; null if there is none."""
    looks: list[LookAnswer]
    """The looks, in order."""
    counting: Counting
    """How the request's looks were read. Those of the answer are always cumulative."""
    null_value: float
    """The rate tested."""
    prior: PriorSpec
    """The alternative assumed."""
    significance_level: float
    """α."""
