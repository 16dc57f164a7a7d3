"""`/multinomial`: is the die fair? Did the traffic split as configured?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from deciban.questions.multinomial.columns import Ragged, RaggedCells
from deciban.schemas.answers import Answer, Evidence, Interval, Output
from deciban.schemas.base import Input, Request
from deciban.schemas.batch import BatchAnswer, BatchRequest, NumberColumn
from deciban.schemas.common import MAX_TRIALS, Count, EvidenceScale, Label, Level, field_error
from deciban.schemas.priors import Shape

MIN_CATEGORIES, MAX_CATEGORIES = 2, 10_000
MAX_BATCH_CELLS = 6_000_000
MIN_WEIGHT, MAX_WEIGHT = 1e-100, 1e100

_PER_CATEGORY = Field(min_length=MIN_CATEGORIES, max_length=MAX_CATEGORIES)


def _check_weights(weights: list[float]) -> list[float]:
    if min(filter(None, weights), default=0) < MIN_WEIGHT:
        raise ValueError("Give at least one weight above 0, and none between 0 and 1e-100.")
    return weights


Weights = Annotated[
    list[Annotated[float, Field(ge=0, le=MAX_WEIGHT)]], _PER_CATEGORY, AfterValidator(_check_weights)
]


def _form(expected: object) -> str:
    """Chosen by its shape, so that an error speaks of one form only."""
    is_per_row = isinstance(expected, list) and (
        not expected or any(isinstance(row, list) for row in expected)
    )
    return "Per row" if is_per_row else "Shared"


BatchWeights = Annotated[
    Annotated[Weights, Field(title="Shared"), Tag("Shared")]
    | Annotated[RaggedCells, Field(title="Per row"), Tag("Per row")],
    Discriminator(_form),
]


class ShareAssumptions(Input):
    concentration: Shape | None = None
    """Makes the alternative one Dirichlet with this total, centred on `expected`."""
    dirichlet: Annotated[list[Shape], _PER_CATEGORY] | None = None
    """Makes the alternative the Dirichlet with these shapes."""
    level: Level = 0.95
    evidence_scale: EvidenceScale = "lee_wagenmakers"

    @model_validator(mode="after")
    def _has_one_alternative(self) -> Self:
        if self.dirichlet and self.concentration:
            raise field_error("dirichlet", "Give `dirichlet` or `concentration`, not both.")
        return self

    def _check_lengths(self, categories: int, **lists: list[float] | list[str] | None) -> None:
        for field, values in lists.items():
            if values is not None and len(values) != categories:
                message = f"Give `{field}` one entry for each category: {categories:,}, not {len(values):,}."
                raise field_error(field, message)


class MultinomialRequest(ShareAssumptions, Request):
    """Counts in several categories, and the shares that were expected."""

    counts: Annotated[list[Count], _PER_CATEGORY]
    """How many observations fell in each category. They may sum to 10^15."""
    expected: Weights | None = None
    """A weight for each category, in any unit: [2, 1, 1] or [50, 25, 25]. By default they are equal."""
    labels: Annotated[list[Label], _PER_CATEGORY] | None = None
    """A name for each category, to carry into the answer."""

    @model_validator(mode="after")
    def _categories_match(self) -> Self:
        self._check_lengths(
            len(self.counts), expected=self.expected, dirichlet=self.dirichlet, labels=self.labels
        )
        if sum(self.counts) > MAX_TRIALS:
            raise field_error("counts", "The counts must sum to at most 10^15.")
        return self

    def seconds(self) -> float:
        return 2e-5 + 6e-6 * len(self.counts)


@dataclass
class Category(Output):
    """One category's share, under the caller's Dirichlet, or else as one rate: its count against the rest."""

    label: str | None
    """Its name."""
    count: int
    """Its count."""
    expected_share: float
    """The share that was expected."""
    mean: float
    """The posterior mean of its share."""
    equal_tailed_interval: Interval
    """The credible interval of its share."""


@dataclass
class MultinomialAnswer(Answer):
    """Whether the counts fit the expected shares."""

    evidence: Evidence
    """`different` against `as_expected`."""
    anytime_p_value: float
    """min(1, 1 / Bayes factor). It stays valid however often one looks."""
    categories: list[Category]
    """The categories, in the order given."""
    trials: int
    """The sum of the counts."""
    concentrations: list[float] | None
    """The alternative: an equal mixture of Dirichlets with these totals, centred on the expected shares."""
    dirichlet: list[float] | None
    """Or the alternative's shapes, if they were given."""
    level: Level
    evidence_scale: EvidenceScale


class MultinomialBatchRequest(ShareAssumptions, BatchRequest):
    """Many rows of counts, each scored under the same assumptions."""

    columns: ClassVar[tuple[str, ...]] = ("counts", "expected")
    count_lists: ClassVar[Mapping[str, int]] = {"counts": 2, "expected": 2}

    counts: RaggedCells
    """A list for each row, up to 6,000,000 counts in all. Lengths may differ, unless all rows share their weights."""
    expected: BatchWeights | None = None
    """A weight for each category, in any unit, or such a list for each row. By default they are equal."""

    @model_validator(mode="after")
    def _cells_fit(self) -> Self:
        if isinstance(self.expected, Ragged):
            if len(self.expected) != self.rows():
                message = (
                    f"Give `expected` as many rows as `counts`: {self.rows():,}, not {len(self.expected):,}."
                )
                raise field_error("expected", message)
        elif self.expected:
            self._check_lengths(len(self.expected), dirichlet=self.dirichlet)
        if len(self.counts.cells) > MAX_BATCH_CELLS:
            raise field_error(
                "counts", f"The rows may hold at most {MAX_BATCH_CELLS:,} counts in all. Split them."
            )
        return self

    def seconds(self) -> float:
        return 2e-4 + (1.5e-6 if isinstance(self.expected, Ragged) else 2e-7) * len(self.counts.cells)


@dataclass
class MultinomialBatchAnswer(BatchAnswer):
    """Columns in the order of the rows."""

    log_bayes_factor: NumberColumn
    """`different` against `as_expected`. 1e308 stands for infinity."""
    anytime_p_value: NumberColumn
    """min(1, 1 / Bayes factor)."""
    expected: list[float] | None
    """The weights that all rows shared; null for equal ones, or if each row had its own."""
    concentration: float | None
    """The alternative's concentration, if it was given."""
    dirichlet: list[float] | None
    """The alternative's shapes, if they were given."""
