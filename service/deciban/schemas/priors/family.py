"""What a family of priors must say about itself, and the forms in which the core can take it."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import Field, model_validator

from deciban.schemas.base import Input
from deciban.schemas.common import Fraction, Rate, check_order

MIN_SHAPE, MAX_SHAPE = 1e-6, 1e16

# The cost of a component, in units of one closed form. Limits on work are stated in these.
TRUNCATED_EFFORT = 4
QUADRATURE_EFFORT = 16
WIDE_SCALE = 1.0
_SMALL_SHAPE = 0.01

Shape = Annotated[float, Field(ge=MIN_SHAPE, le=MAX_SHAPE)]
LogitScale = Annotated[float, Field(ge=1e-6, le=1000)]


class BetaForm(NamedTuple):
    alpha: float
    beta: float


class QuantilesForm(NamedTuple):
    """The Beta that has these two quantiles."""

    low_probability: float
    low: float
    high_probability: float
    high: float


class BellForm(NamedTuple):
    """At s = (logit(rate) − logit(center)) / scale, the density of s is proportional to

        exp(−normal × s² / 2) × σ(s)^left × σ(−s)^right

    σ is the logistic function. No weight is negative, and either `normal` or both of the others are above 0.
    """

    center: float
    scale: float
    normal: float = 0.0
    left: float = 0.0
    right: float = 0.0


class Family(Input):
    """Any prior but a mixture."""

    # The fields of a few members. The tests hold each to the laws of probability.
    examples: ClassVar[tuple[dict[str, Any], ...]]

    @abstractmethod
    def phrase(self, write_rate: Callable[[float], str]) -> str:
        """How a summary names it, such as 'a uniform prior'."""

    def effort(self) -> int:
        return 1

    def has_long_tails(self) -> bool:
        """Whether its quantiles can lie many logits out, where they are slow to find."""
        return False


class Continuous(Family):
    """A family with a density, which may be truncated."""

    type: str
    lower: Rate = 0.0
    """Rates below this are ruled out. The other fields describe the prior before that cut."""
    upper: Rate = 1.0
    """Rates above this are ruled out."""

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        check_order(self.lower, self.upper)
        return self

    @abstractmethod
    def form(self) -> BetaForm | QuantilesForm | BellForm:
        """The distribution, before any truncation."""

    @abstractmethod
    def name(self) -> str:
        """The phrase, without the bounds."""

    def phrase(self, write_rate: Callable[[float], str]) -> str:
        is_whole = self.lower == 0 and self.upper == 1
        return self.name() if is_whole else f"{self.name()} on {self.lower} to {self.upper}"

    def effort(self) -> int:
        return 1 if self.lower == 0 and self.upper == 1 else TRUNCATED_EFFORT

    def has_long_tails(self) -> bool:
        form = self.form()
        return isinstance(form, BetaForm) and min(form) < _SMALL_SHAPE


class OnLogitScale(Continuous):
    """A family whose form is a `BellForm`."""

    center: Fraction = 0.5
    """The median rate."""
    scale: float

    def name(self) -> str:
        return (
            f"a {self.type.replace('_', '-')} prior with center {self.center:.12g} and scale {self.scale:g}"
        )

    def effort(self) -> int:
        return QUADRATURE_EFFORT

    def has_long_tails(self) -> bool:
        return self.scale > WIDE_SCALE
