"""`/compare/paired`: which of two systems does better on the same items?"""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from deciban.questions.compare.schema import TwoRatesAnswer, TwoRatesRequest
from deciban.schemas.answers import Evidence
from deciban.schemas.common import MAX_TRIALS, Count, field_error


class PairedRequest(TwoRatesRequest):
    """Two systems run on the same items, counted by which of them succeeded."""

    both: Count
    """The items on which both succeeded."""
    only_a: Count
    """The items on which only a succeeded."""
    only_b: Count
    """The items on which only b succeeded."""
    neither: Count
    """The items on which both failed."""
    pseudocount: Annotated[float, Field(ge=0.01, le=1e6)] = 1.0
    """The prior: how many imagined items each of the four outcomes starts with."""

    @model_validator(mode="after")
    def _items_fit(self) -> Self:
        if self.both + self.only_a + self.only_b + self.neither > MAX_TRIALS:
            raise field_error("neither", "The four counts must sum to at most 10^15.")
        return self

    def seconds(self) -> float:
        is_usual = 0.5 <= self.level <= 0.999 and self.pseudocount >= 0.5
        return 2e-4 if is_usual and self.only_a + self.only_b <= 10**12 else 8e-3


@dataclass
class PairedAnswer(TwoRatesAnswer):
    """Which of two systems does better on the same items, under a Dirichlet prior on the four outcomes."""

    evidence: Evidence
    """`different` against `same`, under which the two win their disagreements equally often."""
    both: int
    """The items on which both succeeded."""
    only_a: int
    """The items on which only a succeeded."""
    only_b: int
    """The items on which only b succeeded."""
    neither: int
    """The items on which both failed."""
    pseudocount: float
    """The imagined items that each of the four outcomes started with."""
