"""The one grammar of priors, told apart by `type`. A family is a file in this folder, and a member of `SinglePrior`."""

import pkgutil
from collections.abc import Callable
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from deciban.schemas.base import Input
from deciban.schemas.common import field_error
from deciban.schemas.priors.beta import BetaPrior as BetaPrior
from deciban.schemas.priors.beta_mean import BetaMeanPrior as BetaMeanPrior
from deciban.schemas.priors.beta_quantiles import (
    BetaQuantilesPrior as BetaQuantilesPrior,
    StatedQuantile as StatedQuantile,
)
from deciban.schemas.priors.family import QUADRATURE_EFFORT as QUADRATURE_EFFORT, Shape as Shape
from deciban.schemas.priors.jeffreys import JeffreysPrior as JeffreysPrior
from deciban.schemas.priors.logistic import LogisticPrior as LogisticPrior
from deciban.schemas.priors.logit_normal import LogitNormalPrior as LogitNormalPrior
from deciban.schemas.priors.point import PointPrior as PointPrior
from deciban.schemas.priors.uniform import UniformPrior as UniformPrior

MAX_COMPONENTS = 64

SinglePrior = (
    UniformPrior
    | JeffreysPrior
    | BetaPrior
    | BetaMeanPrior
    | BetaQuantilesPrior
    | PointPrior
    | LogisticPrior
    | LogitNormalPrior
)


def _check_every_file_is_registered() -> None:
    registered = {family.__module__.rpartition(".")[2] for family in get_args(SinglePrior)}
    if missing := {module.name for module in pkgutil.iter_modules(__path__)} - registered - {"family"}:
        raise TypeError(f"Add the family in {min(missing)}.py to `SinglePrior` in {__file__}.")


_check_every_file_is_registered()


class MixtureComponent(Input):
    """One part of a mixture."""

    weight: Annotated[float, Field(ge=0)]
    """Its share. Weights are scaled to sum to 1, and apply after any truncation."""
    prior: Annotated[SinglePrior, Field(discriminator="type")]
    """Any prior but a mixture."""
    log_weight: Annotated[float, Field(ge=-1e30, le=0)] | None = None
    """The log of a weight too small for a float, as a `posterior` may have. It counts only if `weight` is 0."""


class MixturePrior(Input):
    """A weighted blend of priors."""

    type: Literal["mixture"]
    """The family."""
    components: Annotated[list[MixtureComponent], Field(min_length=1, max_length=MAX_COMPONENTS)]
    """The parts. To truncate a mixture, truncate them."""

    @model_validator(mode="after")
    def _has_weight(self) -> Self:
        if not any(component.weight for component in self.components):
            raise field_error("components", "Give at least one component a weight above 0.")
        return self

    def phrase(self, write_rate: Callable[[float], str]) -> str:
        return f"a {len(self.components)}-part mixture prior"

    def effort(self) -> int:
        return sum(component.prior.effort() for component in self.components)


PriorSpec = Annotated[SinglePrior | MixturePrior, Field(discriminator="type")]

UNIFORM = UniformPrior(type="uniform")
