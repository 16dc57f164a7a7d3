"""The Beta family, by two quantiles."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from deciban.schemas.base import Input
from deciban.schemas.common import Fraction, field_error
from deciban.schemas.priors.family import Continuous, QuantilesForm


class StatedQuantile(Input):
    """A belief: the rate is below `value` with this `probability`."""

    probability: Fraction
    """The probability that the rate is below `value`."""
    value: Fraction
    """A rate."""


class BetaQuantilesPrior(Continuous):
    """The Beta that has two given quantiles."""

    type: Literal["beta_quantiles"]
    """The family."""
    quantiles: Annotated[list[StatedQuantile], Field(min_length=2, max_length=2)]
    """Two quantiles, in either order."""

    examples = ({"quantiles": [{"probability": 0.1, "value": 0.2}, {"probability": 0.9, "value": 0.6}]},)

    def form(self) -> QuantilesForm:
        low, high = sorted(self.quantiles, key=lambda quantile: quantile.value)
        return QuantilesForm(low.probability, low.value, high.probability, high.value)

    def name(self) -> str:
        return "a Beta prior fitted to two quantiles"

    @model_validator(mode="after")
    def _quantiles_rise(self) -> Self:
        form = self.form()
        if not (form.low < form.high and form.low_probability < form.high_probability):
            raise field_error(
                "quantiles", "The larger `value` must have the larger `probability`, and neither repeat."
            )
        return self
