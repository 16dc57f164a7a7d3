"""Choosing the layout that a table's columns fit, and sorting the query into columns, settings and fields."""

import re
from collections.abc import Mapping, Sequence

from deciban.problems import ProblemError
from deciban.tables.errors import bad_query, bad_table, listed, quoted
from deciban.tables.fields import read_fields
from deciban.tables.layouts.batch import Batch
from deciban.tables.layouts.layout import Layout, Plan
from deciban.tables.layouts.lists import OneRow
from deciban.tables.roles import Columns, Kind, Role, find_columns, fold, split_names

_NUMBER = re.compile(r"\d+(\.\d+)?(e\d+)?", re.ASCII)
_NUMBERS = re.compile(r"\[?[\d.eE+\-, ]+\]?", re.ASCII)
_RIVALS = [("outcome", "successes"), ("outcome", "trials"), ("outcome", "failures"), ("expected", "weight")]


def wanted_names(layouts: Sequence[Layout], given: Mapping[str, str]) -> set[str]:
    """Every name by which the header may be known."""
    roles = {name for layout in layouts for name in layout.roles}
    stated = [text for name, text in given.items() if name in roles]
    return set(map(fold, [*roles, *stated, *(name for text in stated for name in split_names(text))]))


def plan_for(layouts: Sequence[Layout], given: Mapping[str, str], names: Sequence[str]) -> Plan:
    """The first layout that takes the whole query and finds its columns. If none does, the nearest says why."""
    attempts = [_Attempt(layout, given, names) for layout in layouts]
    nearest = min(attempts, key=_Attempt.distance)
    if problem := nearest.problem():
        raise problem
    layout = nearest.layout
    fields = read_fields(layout.request_type, nearest.fields)
    return Plan(layout, nearest.columns, nearest.constants, nearest.settings, fields)


class _Attempt:
    def __init__(self, layout: Layout, given: Mapping[str, str], names: Sequence[str]) -> None:
        self.layout, self._given, self._names = layout, given, names
        self.columns: Columns = {}
        self.constants: dict[str, float] = {}
        self.settings: dict[str, str] = {}
        self.fields: dict[str, str] = {}
        self._not_taken: list[str] = []
        self._not_found: list[str] = []
        for name, text in given.items():
            self._sort(name, text)
        for role in layout.roles.values():
            self._find_unmentioned(role)
        self.columns = {name: self.columns[name] for name in layout.roles if name in self.columns}
        self._missing = layout.missing(self.columns | self.constants)
        counts = layout.own.get("counts")
        if counts and counts.is_many and len(self.columns.get("counts", ())) < 2:
            self._not_taken.append("counts")

    def _sort(self, name: str, text: str) -> None:
        layout = self.layout
        is_field = name in layout.request_type.model_fields
        if role := layout.roles.get(name):
            if found := find_columns(role, text, self._names):
                self.columns[name] = found
            elif name.endswith(("trials", "exposure")) and _NUMBER.fullmatch(text):
                self.constants[name] = float(text)
            elif is_field and role.kind is Kind.AMOUNT and _NUMBERS.fullmatch(text):
                self.fields[name] = text
            else:
                self._not_found.append(name)
        elif name in layout.settings:
            self.settings[name] = text
        elif is_field and name not in layout.filled:
            self.fields[name] = text
        else:
            self._not_taken.append(name)

    def _find_unmentioned(self, role: Role) -> None:
        """A column with a role's own name fills it, unless it is in use or the role is needless."""
        filled = {*self._given, *self.columns}
        if role.name in filled or self._is_needless(role.name, filled):
            return
        taken = {column for columns in self.columns.values() for column in columns}
        found = find_columns(role, role.name, self._names)
        if found and found[0] not in taken:
            self.columns[role.name] = found

    def _is_needless(self, name: str, filled: set[str]) -> bool:
        layout = self.layout
        is_own, is_tally = name in layout.own, layout.is_tally(dict.fromkeys(filled))
        match name:
            case "by":
                return True
            case "label":
                # It would part the trials into groups that nobody asked for.
                return "by" in filled or (is_tally and not is_own and isinstance(layout, Batch | OneRow))
            case "outcome":
                return not is_own and not filled.isdisjoint({"successes", "counts"} & layout.own.keys())
            case "counts":
                return not is_own and not is_tally
            case "successes" | "trials" | "failures" if is_tally:
                return True
        return not filled.isdisjoint({name.replace("trials", "failures"), name.replace("failures", "trials")})

    def distance(self) -> tuple[int, ...]:
        """From a fit. Among fits it is 0, so that the first layout wins. Among misfits, a batch comes last."""
        faults = (len(self._not_taken), len(self._not_found), len(self._missing))
        if not any(faults):
            return (0,)
        return (1, *faults[:2], -len(self.columns), isinstance(self.layout, Batch))

    def problem(self) -> ProblemError | None:
        found = f"The table has {listed(self._names)}."
        if self._not_found:
            name = self._not_found[0]
            return bad_table(
                f"No column is named {quoted(self._given[name])}, which `{name}` asks for. {found}"
            )
        if self._missing:
            *others, last = (f"`{role.name}`" for role in self._missing)
            roles = f"columns are {', '.join(others)} and {last}" if others else f"column is {last}"
            hint = ""
            if "outcome" in self.layout.roles and any(role.kind is Kind.COUNT for role in self._missing):
                hint = " If each row is one trial, name the `outcome` column instead."
            return bad_table(f"Say which {roles}. {found}{hint}")
        if self._not_taken:
            return bad_query(
                f"`{self._not_taken[0]}` does not apply here, where a row is {self.layout.a_row_is}."
            )
        return self._conflict()

    def _conflict(self) -> ProblemError | None:
        filled, is_tally = {*self.columns, *self.constants}, self.layout.is_tally(self.columns)
        pairs = [(name, name.replace("failures", "trials")) for name in filled if name.endswith("failures")]
        for first, second in [*pairs, *_RIVALS]:
            if first in filled and second in filled:
                return bad_query(f"Give `{first}` or `{second}`, not both.")
        if not is_tally and (
            "success" in self.settings or ("counts" in filled and "counts" not in self.layout.own)
        ):
            return bad_query(
                "`success` and `counts` go with `outcome`, for a table that has one row a trial."
            )
        return None
