"""The logit-normal family."""

from typing import Literal

from deciban.schemas.priors.family import BellForm, LogitScale, OnLogitScale


class LogitNormalPrior(OnLogitScale):
    """logit(rate) follows a normal distribution."""

    type: Literal["logit_normal"]
    """The family."""
    scale: LogitScale
    """The standard deviation on the logit."""

    examples = (
        {"center": 0.7, "scale": 0.8},
        {"center": 0.4, "scale": 2, "lower": 0.5},
    )

    def form(self) -> BellForm:
        return BellForm(self.center, self.scale, normal=1.0)
