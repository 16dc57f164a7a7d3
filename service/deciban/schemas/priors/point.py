"""A rate known exactly."""

from collections.abc import Callable
from typing import Literal

from deciban.schemas.common import Rate
from deciban.schemas.priors.family import Family


class PointPrior(Family):
    """All mass on one rate."""

    type: Literal["point"]
    """The family."""
    value: Rate
    """The rate. It may be 0 or 1."""

    examples = ({"value": 0.3},)

    def phrase(self, write_rate: Callable[[float], str]) -> str:
        return f"a rate of exactly {write_rate(self.value)}"
