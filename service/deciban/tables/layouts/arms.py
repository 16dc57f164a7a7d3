"""Layouts for questions that compare two things, a and b."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
lazy import pyarrow as pa

from deciban.engine import Answering
from deciban.schemas.answers import Answer, Caveat
from deciban.schemas.base import Request
from deciban.tables.errors import bad_query, bad_table, listed, quoted
from deciban.tables.fields import is_model
from deciban.tables.figures import as_json
from deciban.tables.layouts.layout import (
    FREQUENCY,
    LABEL,
    SUCCESS,
    Layout,
    Plan,
    records,
    required_fields,
    roles_of,
)
from deciban.tables.layouts.lists import Items, list_of_counts
from deciban.tables.roles import Kind, Role, fold
lazy from deciban.tables import groups, writing
lazy from deciban.tables.sheet import Sheet

_ARMS = {
    "a": "The label of the control, or of the system in use. By default the first.",
    "b": "The label of the one to compare with it. By default the other.",
}
_CELLS = {"both": (1, 1), "only_a": (1, 0), "only_b": (0, 1), "neither": (0, 0)}


def _has_arms(model: Any) -> bool:
    return all(is_model(required_fields(model).get(arm)) for arm in _ARMS)


def _choose_arms(labels: list[str], plan: Plan, caveats: list[Caveat]) -> list[int]:
    """The places of a and b among the labels. Where the file's order decides, a warning says which is which."""
    folded = [fold(label) for label in labels]
    stated = {arm: plan.settings[arm] for arm in _ARMS if arm in plan.settings}
    if not stated and sorted(folded) == ["a", "b"]:
        stated = {"a": "a", "b": "b"}
    places = {}
    for arm, label in stated.items():
        if folded.count(fold(label)) != 1:
            raise bad_query(
                f"`{arm}` must be the label of one row, and {quoted(label)} is not. The table has {listed(labels)}."
            )
        places[arm] = folded.index(fold(label))
    if len(set(places.values())) < len(places):
        raise bad_query("`a` and `b` are the same.")
    others = [place for place in range(len(labels)) if place not in places.values()]
    if len(places) < 2 and len(labels) != 2:
        raise bad_table(
            f"This question compares two, and the table has {len(labels):,}: {listed(labels, 10)}. Choose two by their "
            "`label` with `a` and `b`, count rows together with `by`, or ask /experiment/table, which takes more."
        )
    a, b = (places[arm] if arm in places else others.pop(0) for arm in _ARMS)
    if not stated and plan.layout.is_grouped(plan.columns):
        detail = (
            f"a is {quoted(labels[a])} and b is {quoted(labels[b])}, as they first occur. To choose, set `a`."
        )
        caveats.append(Caveat("arms_by_order", detail))
    return [a, b]


class TwoArms(Layout):
    a_row_is = "one of the two"
    filled = ("a", "b")
    has_rows = False
    settings: Mapping[str, str] = _ARMS

    def __init__(self, answering: Answering) -> None:
        self._arm = required_fields(answering.form.request)["a"]
        super().__init__(answering, list(roles_of(self._arm)))

    @staticmethod
    def suits(request: type[Request]) -> bool:
        return _has_arms(request)

    def arrange(self, sheet: Sheet, plan: Plan, caveats: list[Caveat]) -> Sheet:
        sheet = super().arrange(sheet, plan, caveats)
        if "label" in sheet.columns:
            labels = sheet.texts("label").to_pylist()
        elif plan.settings.keys() & _ARMS:
            raise bad_query("`a` and `b` choose rows by their label. Name its column with `label` or `by`.")
        else:
            labels = [f"row {number}" for number in sheet.row_numbers.tolist()]
        return sheet[np.array(_choose_arms(labels, plan, caveats))]

    def body(self, sheet: Sheet, plan: Plan) -> dict[str, Any]:
        return dict(zip(_ARMS, records(sheet, self._arm), strict=True))

    def example(self, body: Mapping[str, Any]) -> list[dict[str, Any]]:
        return [{"label": arm} | body[arm] for arm in _ARMS]

    def figures(self, sheet: Sheet, answer: Answer) -> pa.Table:
        """Each arm's own figures, then those of the comparison."""
        whole = as_json(answer)
        arms = [{"arm": arm} | whole.pop(arm) for arm in _ARMS]
        return writing.table_of([arm | whole for arm in arms], sheet)


class LooksAtArms(Items):
    """Looks of two arms in the long form, which has a row for each look and arm."""

    settings: Mapping[str, str] = _ARMS

    def __init__(self, answering: Answering) -> None:
        found = list_of_counts(answering.form.request)
        assert found
        self._counts = list(roles_of(required_fields(found[1])["a"], only_required=True))
        look = Role(
            "look",
            Kind.TEXT,
            "The look that the row is in, such as its day. Looks follow the file's order.",
            True,
        )
        super().__init__(
            answering, [*self._counts, look, replace(LABEL, description="Its arm.", is_required=True)]
        )
        self.a_row_is = "one arm at one look"

    @staticmethod
    def suits(request: type[Request]) -> bool:
        found = list_of_counts(request)
        return found is not None and _has_arms(found[1])

    def is_grouped(self, columns: Mapping[str, Any]) -> bool:
        return True

    def arrange(self, sheet: Sheet, plan: Plan, caveats: list[Caveat]) -> Sheet:
        sheet = super().arrange(sheet, plan, caveats)
        looks, arms = (groups.group_indices([sheet.texts(role)], len(sheet)) for role in ("look", "label"))
        chosen = _choose_arms(sheet[groups.first_rows(arms)].texts("label").to_pylist(), plan, caveats)
        numbers = {
            f"{arm}_{role.name}": np.bincount(looks, sheet.numbers[role.name] * (arms == place))
            for arm, place in zip(_ARMS, chosen, strict=True)
            for role in self._counts
        }
        return groups.with_counts(sheet[groups.first_rows(looks)], ["look"], numbers)

    def example(self, body: Mapping[str, Any]) -> list[dict[str, Any]]:
        looks = enumerate(body[self.field], start=1)
        return [{"look": f"day {day}", "label": arm} | look[arm] for day, look in looks for arm in _ARMS]


class PairedItems(Layout):
    a_row_is = "an item, with an outcome for each system"
    filled = tuple(_CELLS)
    has_rows = False
    outcome_roles: ClassVar[tuple[str, ...]] = ("a", "b")
    settings: Mapping[str, str] = SUCCESS

    def __init__(self, answering: Answering) -> None:
        own = [Role(arm, Kind.TEXT, f"Each item's outcome for system {arm}.", True) for arm in _ARMS]
        super().__init__(answering, own)
        self.roles = self.own | {FREQUENCY.name: FREQUENCY}

    @staticmethod
    def suits(request: type[Request]) -> bool:
        return _CELLS.keys() <= required_fields(request).keys()

    def arrange(self, sheet: Sheet, plan: Plan, caveats: list[Caveat]) -> Sheet:
        self.check(sheet)
        a, b = (groups.successes_of(sheet, arm, plan.settings.get("success"), caveats) for arm in _ARMS)
        counts = sheet.numbers["counts"]
        cells = {
            name: counts[(a == of_a) & (b == of_b)].sum(keepdims=True)
            for name, (of_a, of_b) in _CELLS.items()
        }
        return groups.with_counts(sheet[:1], [], cells)

    def body(self, sheet: Sheet, plan: Plan) -> dict[str, Any]:
        return {name: sheet.numbers[name].item() for name in _CELLS}

    def example(self, body: Mapping[str, Any]) -> list[dict[str, Any]]:
        return [{"a": a, "b": b, "counts": body[name]} for name, (a, b) in _CELLS.items()]

    def figures(self, sheet: Sheet, answer: Answer) -> pa.Table:
        return writing.table_of([as_json(answer)], sheet)
