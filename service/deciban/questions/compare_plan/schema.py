"""`/compare/plan`: how long must this A/B test run?"""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from deciban.questions.compare_sequential.schema import MAX_LOOKS, EffectScale, MonitorAssumptions
from deciban.schemas.answers import Answer
from deciban.schemas.base import Request
from deciban.schemas.common import field_error, whole_number

_RAREST = 1e-15


class ComparePlanRequest(MonitorAssumptions, Request):
    """The rates to tell apart, and how the test will be monitored."""

    baseline: Annotated[float, Field(ge=_RAREST, le=1 - _RAREST)]
    """The control's rate: 0.05 for 5%."""
    ratio: Annotated[float, Field(gt=0)]
    """b's rate over a's, if the change works: 1.1 for a lift of 10%."""
    power: Annotated[float, Field(ge=0.5, le=0.999)] = 0.8
    """The chance of a right verdict that you want, if that ratio is true."""
    significance_level: Annotated[float, Field(ge=1e-12, le=0.25)] = 0.05
    """α: the most that the chance of a false alarm may be."""
    looks: Annotated[int, *whole_number(1, MAX_LOOKS)] = 1
    """How many times you will look, at equal steps: 28 for daily over four weeks."""
    share_b: Annotated[float, Field(ge=1e-6, le=1 - 1e-6)] = 0.5
    """The share of the trials that b gets."""

    @model_validator(mode="after")
    def _gives_a_rate(self) -> Self:
        if not _RAREST <= self.baseline * self.ratio <= 1 - _RAREST:
            message = (
                f"`baseline` times `ratio` is b's rate, so it must be between 0 and 1, not "
                f"{self.baseline * self.ratio:.3g}. A lift of 10% is a `ratio` of 1.1."
            )
            raise field_error("ratio", message)
        return self

    def seconds(self) -> float:
        return 1e-4 + 1.2e-5 * math.pow(min(self.looks, 200), 1.25)


@dataclass
class ComparePlanAnswer(Answer):
    """How many trials the test needs. With an unequal split, a figure for each arm is the mean of the two."""

    trials_per_arm: int
    """The most that `/compare/sequential` needs in each arm to reach `power`."""
    expected_trials_per_arm: int
    """How many it uses in each arm on average, if the ratio is true and you stop at its verdict."""
    fixed_trials_per_arm: int
    """What the classical two-sided test needs in each arm, if you look only once, at the end."""
    trials_a: int
    """The most that the monitor needs in a."""
    trials_b: int
    """The most that the monitor needs in b."""
    odds_ratio: float
    """The odds ratio of the two rates, which is what the monitor tests."""
    method: Literal["large_sample"]
    """The figures come from a normal approximation."""
    baseline: float
    """The control's rate."""
    ratio: float
    """b's rate over a's."""
    power: float
    """The chance of a right verdict."""
    significance_level: float
    """α: the most that the chance of a false alarm may be."""
    looks: int
    """How many equal looks are planned."""
    share_b: float
    """The share of the trials that b gets."""
    logit_sd_scale: EffectScale
    odds_ratio_limit: float
    """The odds ratio to be tested."""
    expected_odds_ratio: float | None
    """The odds ratio that half of the monitor's effect prior expects."""
