"""The one prior that only a batch can have."""

from typing import Annotated, Literal

from pydantic import Field

from deciban.schemas.base import Input
from deciban.schemas.priors import MixturePrior, SinglePrior


class LearnedPrior(Input):
    """Fitted to all the rows, so that each borrows from the others. The answer's `prior` is the result."""

    type: Literal["learned"]
    """The family."""


BatchPrior = Annotated[SinglePrior | MixturePrior | LearnedPrior, Field(discriminator="type")]
