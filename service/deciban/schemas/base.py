"""What every request shares: strict reading, and an estimate of its cost."""

from abc import abstractmethod
from typing import Self

from pydantic import BaseModel, ConfigDict


class Input(BaseModel):
    """A request, or a part of one."""

    model_config = ConfigDict(
        strict=True, extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


class Request(Input):
    """The body of a question."""

    @abstractmethod
    def seconds(self) -> float:
        """An estimate of the answer's CPU time, which decides its lane. `benchmarks.limits` holds it to account."""

    def for_picture(self) -> Self:
        """This request, asking also for whatever its picture needs."""
        return self
