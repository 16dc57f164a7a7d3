"""The request field for trials drawn without replacement from a known number of items."""

from typing import Annotated, Self

from pydantic import model_validator

from deciban.schemas.common import MAX_TRIALS, Counts, field_error, whole_number


class DrawnCounts(Counts):
    population: Annotated[int, *whole_number(1, MAX_TRIALS)] | None = None
    """The trials were drawn at random, without replacement, from this many items. The rate is that of them all."""

    @model_validator(mode="after")
    def _trials_fit(self) -> Self:
        if self.population is not None and self.population < self.trials:
            message = f"`population` ({self.population}) cannot be under `trials` ({self.trials}), which it includes."
            raise field_error("population", message)
        return self
