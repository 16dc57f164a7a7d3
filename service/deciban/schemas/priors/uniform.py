"""The uniform prior."""

from typing import Literal

from deciban.schemas.priors.family import BetaForm, Continuous


class UniformPrior(Continuous):
    """Every rate is equally likely: Beta(1, 1)."""

    type: Literal["uniform"]
    """The family."""

    examples = ({},)

    def form(self) -> BetaForm:
        return BetaForm(1.0, 1.0)

    def name(self) -> str:
        return "a uniform prior"
