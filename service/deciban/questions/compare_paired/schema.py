"""`/compare/paired`: which of two systems does better on the same items?"""

from dataclasses import dataclass
from typing import Self

from pydantic import model_validator

from deciban.questions.compare.schema import TwoRatesAnswer
from deciban.schemas.answers import Evidence
from deciban.schemas.base import Request
from deciban.schemas.common import MAX_TRIALS, Count, EvidenceScale, Level, field_error


class PairedRequest(Request):
    """Two systems run on the same items, counted by which of them succeeded."""

    both: Count
    """The items on which both succeeded."""
    only_a: Count
    """The items on which only a succeeded."""
    only_b: Count
    """The items on which only b succeeded."""
    neither: Count
    """The items on which both failed."""
    level: Level = 0.95
    evidence_scale: EvidenceScale = "lee_wagenmakers"

    @model_validator(mode="after")
    def _items_fit(self) -> Self:
        if self.both + self.only_a + self.only_b + self.neither > MAX_TRIALS:
            raise field_error("neither", "The four counts must sum to at most 10^15.")
        return self

    def seconds(self) -> float:
        return 5e-4 if self.level <= 0.999 else 5e-3


@dataclass
class PairedAnswer(TwoRatesAnswer):
    """Which of two systems does better on the same items, under Dirichlet(1, 1, 1, 1)."""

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
