"""What a question's `report.py` says of one answer. The rest of a report comes from the schemas."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

INDEPENDENT_TRIALS = "The trials are independent, and each has the same chance of success."
INDEPENDENT_SAMPLES = (
    "The samples are independent. So are the trials within each, which share one chance of success."
)
REPRESENTATIVE = "The trials represent the cases of interest, and none was kept or dropped for its outcome."
ONE_LOOK = "The number of trials did not depend on how the results looked along the way."
VERDICT_RULE = (
    "A verdict needs a probability that reaches the threshold. So that a prior never decides alone, the data must "
    "also favour that side by at least 2 to 1, and by more at a high threshold."
)


class Words(NamedTuple):
    """What to call a field."""

    name: str
    note: str = ""


class Variation(NamedTuple):
    """The request under another reasonable prior."""

    name: str
    changes: Mapping[str, Any]
    """Fields that replace the request's, as JSON. None removes one."""


@dataclass(frozen=True, kw_only=True)
class Account:
    """In its own sentences, backticks mark a field's name. Keep users' text out of them."""

    data: Sequence[str]
    """The request's fields that hold observations. The others are settings."""
    rearranged: dict[str, Any] | None = None
    """Those fields as lists of records, if the request holds them in lists that run side by side."""
    model: Sequence[str]
    """Paragraphs."""
    assumptions: Sequence[str]
    references: Sequence[str]
    variations: Sequence[Variation]
    conclusion: Mapping[str, str]
    """The figures to compare under those priors: a heading, and a path such as `looks/-1/anytime_p_value`."""
    words: Mapping[str, str | Words] = field(default_factory=dict)
    """Plain names for this question's fields, by path without indices: `samples/shrunken_mean`."""
    omitted: Collection[str] = ()
    """Fields of no use to this page's reader, by name or path."""
    has_shares: bool = True
    """Whether its rates are shares of a whole, and so read as percentages."""


def about_drawing(population: int | None) -> str:
    """The assumption of a question that takes a `population`."""
    if population is None:
        return INDEPENDENT_TRIALS
    return "Each item was as likely as any other to be drawn, and none was drawn twice."


def about_population(population: int | None) -> list[str]:
    """The paragraph for trials that were drawn from a finite set."""
    if population is None:
        return []
    return [
        f"The trials were drawn at random, without replacement, from {population:,} items, and the figures are for "
        "the rate among all of those. The items that were seen count as they are, and the rest are predicted."
    ]
