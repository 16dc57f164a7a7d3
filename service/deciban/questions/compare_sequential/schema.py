"""`/compare/sequential`: may I stop this A/B test now?"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from deciban.questions.sequential.schema import Counting
from deciban.schemas.answers import Answer, Output
from deciban.schemas.base import Input, Request
from deciban.schemas.common import MAX_TRIALS, Counts, Fraction, field_error

MAX_LOOKS = 10_000

OddsRatio = Annotated[float, Field(ge=1e-6, le=1e6)]
EffectScale = Annotated[
    float,
    Field(
        ge=1e-6,
        le=100,
        description="How large a difference to expect: the typical log odds ratio is about half of this.",
    ),
]


class MonitorAssumptions(Input):
    """Choose these before the test starts."""

    significance_level: Fraction = 0.05
    """α: the most that the chance of ever giving a verdict may be, if the odds ratio is at the limit."""
    logit_sd_scale: EffectScale = 0.5
    odds_ratio_limit: OddsRatio = 1.0
    """The odds ratio of b over a to test: 1 for any difference, 0.95 for "no more than 5% worse"."""
    expected_odds_ratio: OddsRatio | None = None
    """The odds ratio that you expect: 1.1 for about 10% more. It finds an effect of that size sooner."""

    def expected_effect(self) -> float:
        """The log of the expected odds ratio over the limit; 0 if none is expected."""
        return math.log(self.expected_odds_ratio / self.odds_ratio_limit) if self.expected_odds_ratio else 0.0

    @model_validator(mode="after")
    def _expects_a_difference(self) -> Self:
        if self.expected_odds_ratio and abs(self.expected_effect()) < 1e-9:
            message = (
                "`expected_odds_ratio` must differ from `odds_ratio_limit`. Leave it out to expect nothing."
            )
            raise field_error("expected_odds_ratio", message)
        return self


class ArmCounts(Counts):
    """The counts of one arm."""


class TwoArmLook(Input):
    """The counts at one look."""

    a: ArmCounts
    """The control."""
    b: ArmCounts
    """The variant."""


class MonitorRequest(MonitorAssumptions, Request):
    """Both arms' counts at each look."""

    looks: Annotated[list[TwoArmLook], Field(min_length=1, max_length=MAX_LOOKS)]
    """The looks, in the order they were taken."""
    counting: Counting
    """`cumulative` if each look holds the totals so far, `incremental` if it holds only the new data."""

    @cached_property
    def new_counts(self) -> NDArray[np.float64]:
        """A row for each look: b's new successes and failures, then a's."""
        cells = [
            count
            for look in self.looks
            for arm in (look.b, look.a)
            for count in (arm.successes, arm.trials - arm.successes)
        ]
        counts = np.array(cells, float).reshape(-1, 4)
        if self.counting == "cumulative":
            counts[1:] -= counts[:-1]
        return counts

    @model_validator(mode="after")
    def _looks_fit(self) -> Self:
        counts = self.new_counts
        if counts.min() < 0:
            index, column = np.argwhere(counts < 0)[0].tolist()
            name = "ba"[column // 2]
            earlier, later = (getattr(look, name) for look in self.looks[index - 1 : index + 1])
            message = (
                f"Cumulative successes and failures cannot go down, but {name} has {later.successes} of "
                f"{later.trials} after {earlier.successes} of {earlier.trials}. If each look holds only new data, "
                "set `counting` to `incremental`. Count a late success in the look that holds its trial."
            )
            raise field_error(f"looks/{index}/{name}", message)
        if counts.sum() > MAX_TRIALS and max(counts[:, :2].sum(), counts[:, 2:].sum()) > MAX_TRIALS:
            raise field_error("looks", "Each arm's trials must sum to at most 10^15.")
        return self

    def seconds(self) -> float:
        # The integral reaches further while an arm has had no successes or no failures, or if the arms are far apart.
        b, b_failures, a, a_failures = self.new_counts.sum(0).tolist()
        odds_ratio = (b + 1) * (a_failures + 1) / (a + 1) / (b_failures + 1) / self.odds_ratio_limit
        is_open = 0 in self.new_counts[0].tolist()
        return 5e-5 + len(self.looks) * (2e-4 if not 0.4 < odds_ratio < 2.5 else 8e-5 if is_open else 1.2e-5)


@dataclass
class Totals(Output):
    """One arm's counts so far."""

    successes: int
    """Its successes."""
    trials: int
    """Its trials."""


@dataclass
class OddsRatioInterval(Output):
    """An interval of odds ratios, ends included."""

    lower: float
    """The lower end."""
    upper: float | None
    """The upper end; null if there is none yet."""


@dataclass
class MonitorLook(Output):
    """What may be said at one look."""

    a: Totals
    """The control's counts so far."""
    b: Totals
    """The variant's counts so far."""
    log_e_value: float
    """The log Bayes factor of the effect prior against the limit."""
    anytime_p_value: float
    """The least value so far of min(1, 1 / e). It is valid however the looks are timed."""
    odds_ratio: float | None
    """The odds ratio of b over a that fits best; null if infinite or unknown. Stopping early exaggerates it."""
    odds_ratio_interval: OddsRatioInterval
    """The odds ratios that this look would not reject. All looks' intervals hold at once with chance 1 − α."""


@dataclass
class MonitorAnswer(Answer):
    """Whether and when the test was decided."""

    verdict: Literal["above", "below", "undecided"]
    """Which side of the limit b's odds over a's were shown to be on. `undecided` does not show that they are at it."""
    decided_at: int | None
    """The first look, counted from 0, with an e-value of at least 1 / α; null if there is none."""
    anytime_p_value: float
    """The last look's. It is valid however the looks are timed."""
    odds_ratio_interval: OddsRatioInterval
    """The last look's: the odds ratios of b over a that it would not reject."""
    looks: list[MonitorLook]
    """The looks, in order."""
    counting: Counting
    """How the request's looks were read. Those of the answer are always cumulative."""
    significance_level: float
    """α: the most that the chance of a false alarm may be."""
    logit_sd_scale: EffectScale
    odds_ratio_limit: float
    """The odds ratio tested."""
    expected_odds_ratio: float | None
    """The odds ratio that half of the effect prior expects."""
