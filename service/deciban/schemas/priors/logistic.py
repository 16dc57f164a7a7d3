"""The logistic family."""

from typing import Literal

from deciban.schemas.priors.family import BellForm, LogitScale, OnLogitScale


class LogisticPrior(OnLogitScale):
    """logit(rate) follows a logistic distribution, as in R's `proportionBF`."""

    type: Literal["logistic"]
    """The family."""
    scale: LogitScale = 0.5
    """The scale on the logit: `rscale` in R."""

    examples = (
        {},
        {"center": 0.2, "scale": 1.5, "lower": 0.1, "upper": 0.7},
    )

    def form(self) -> BellForm:
        return BellForm(self.center, self.scale, left=1.0, right=1.0)
