"""The ways that a table's rows can make a request. They follow from the request's fields, never from its name."""

from typing import Any

from deciban.engine import Answering
from deciban.tables.layouts.arms import LooksAtArms, PairedItems, TwoArms
from deciban.tables.layouts.batch import Batch
from deciban.tables.layouts.layout import Layout
from deciban.tables.layouts.lists import Categories, Items, OneRow, TestOutcomes

_KINDS: tuple[Any, ...] = (
    Batch,
    LooksAtArms,
    Items,
    TestOutcomes,
    Categories,
    TwoArms,
    PairedItems,
    OneRow,
)


def layouts_of(*forms: Answering | None) -> list[Layout]:
    """In order of preference. A question that takes no rows has none."""
    return [kind(form) for kind in _KINDS for form in filter(None, forms) if kind.suits(form.form.request)]
