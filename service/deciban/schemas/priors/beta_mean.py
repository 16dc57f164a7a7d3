"""The Beta family, by its mean."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from deciban.schemas.common import Fraction, field_error
from deciban.schemas.priors.family import MAX_SHAPE, MIN_SHAPE, BetaForm, Continuous


class BetaMeanPrior(Continuous):
    """Beta(mean × concentration, (1 − mean) × concentration)."""

    type: Literal["beta_mean"]
    """The family."""
    mean: Fraction
    """The mean rate."""
    concentration: Annotated[float, Field(gt=0)]
    """How many trials the prior is worth. For repeats whose errors have correlation ρ, it is 1/ρ − 1."""

    examples = ({"mean": 0.2, "concentration": 9},)

    def form(self) -> BetaForm:
        return BetaForm(self.mean * self.concentration, (1 - self.mean) * self.concentration)

    def name(self) -> str:
        return f"a Beta prior with mean {self.mean} and concentration {self.concentration:g}"

    @model_validator(mode="after")
    def _shapes_fit(self) -> Self:
        if not all(MIN_SHAPE * (1 - 1e-9) <= shape <= MAX_SHAPE for shape in self.form()):
            message = "mean × concentration and (1 − mean) × concentration must both be from 1e-6 to 1e16."
            raise field_error("concentration", message)
        return self
