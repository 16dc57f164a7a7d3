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
    "A verdict needs a probability that reaches the threshold, and data that favour that side by at least "
    "2 to 1 (more at thresholds above 8 in 9). So a prior never decides alone."
)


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
    model: Sequence[str]
    """Paragraphs."""
    assumptions: Sequence[str]
    references: Sequence[str]
    variations: Sequence[Variation]
    conclusion: Mapping[str, str]
    """The figures to compare under those priors: a heading, and a path such as `looks/-1/anytime_p_value`."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Plain names for this question's fields, by path without indices: `samples/shrunken_mean`."""
    omitted: Collection[str] = ()
    """Fields of no use to this page's reader, by name."""
