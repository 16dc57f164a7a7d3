"""The Beta family, by its shapes."""

from typing import Literal

from deciban.schemas.priors.family import BetaForm, Continuous, Shape


class BetaPrior(Continuous):
    """A Beta, by its shapes."""

    type: Literal["beta"]
    """The family."""
    alpha: Shape
    """The first shape: it acts as that many earlier successes."""
    beta: Shape
    """The second shape: it acts as that many earlier failures."""

    examples = (
        {"alpha": 3.5, "beta": 12},
        {"alpha": 2, "beta": 5, "lower": 0.3, "upper": 0.9},
    )

    def form(self) -> BetaForm:
        return BetaForm(self.alpha, self.beta)

    def name(self) -> str:
        return f"a Beta({self.alpha:g}, {self.beta:g}) prior"
