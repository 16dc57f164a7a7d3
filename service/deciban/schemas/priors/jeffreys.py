"""The Jeffreys prior."""

from typing import Literal

from deciban.schemas.priors.family import BetaForm, Continuous


class JeffreysPrior(Continuous):
    """Beta(½, ½), which leans to rates near 0 and 1."""

    type: Literal["jeffreys"]
    """The family."""

    examples = ({},)

    def form(self) -> BetaForm:
        return BetaForm(0.5, 0.5)

    def name(self) -> str:
        return "the Jeffreys prior"
