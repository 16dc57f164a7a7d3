"""What every layout does: offer roles, gather the rows into counts, and make the request."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import orjson
from pydantic import BaseModel
lazy import pyarrow as pa

from deciban.engine import Answering
from deciban.problems import ProblemError
from deciban.schemas.answers import Answer, Caveat
from deciban.schemas.base import Request
from deciban.schemas.batch import MAX_ROWS
from deciban.schemas.common import MAX_TRIALS
from deciban.tables.errors import bad_table
from deciban.tables.fields import is_model, kinds_of
from deciban.tables.figures import as_json, rows_in
from deciban.tables.roles import Columns, Kind, Role
lazy from deciban.tables import groups, writing
lazy from deciban.tables.sheet import Sheet

LABEL = Role("label", Kind.TEXT, "Each row's name.")
BY = Role(
    "by",
    Kind.TEXT,
    "Rows that agree in it, or in several named with commas, are counted together.",
    is_many=True,
)
OUTCOME = Role("outcome", Kind.TEXT, "For one row a trial: what happened.")
FREQUENCY = Role("counts", Kind.COUNT, "With a column of outcomes: how many trials each row stands for.")
SUCCESS = {"success": "The outcome that counts as a success. By default 1, true or yes."}

_KINDS = {int: Kind.COUNT, float: Kind.AMOUNT, str: Kind.TEXT}


@dataclass(frozen=True)
class Plan:
    """How the query applies to one table."""

    layout: Layout
    columns: Columns
    constants: dict[str, float]
    """Roles that have one number for all rows."""
    settings: dict[str, str]
    fields: dict[str, Any]
    """The request's other fields."""


class Layout(ABC):
    a_row_is: str
    settings: Mapping[str, str] = {}
    """Its parameters that are neither columns nor the request's fields, with their descriptions."""
    outcome_roles: ClassVar[tuple[str, ...]] = ("outcome",)
    """With these columns, a row is a trial."""
    most_rows = MAX_ROWS
    has_rows: ClassVar[bool] = True
    """Whether the answer has figures for each row, apart from those of the whole."""
    filled: tuple[str, ...]
    """The request's fields that the rows fill."""

    def __init__(self, answering: Answering, own: list[Role]) -> None:
        """`own` are the roles that the request has. To these come the other ways to give the same counts."""
        self.answering, self.request_type = answering, answering.form.request
        self.own = {role.name: role for role in own}
        others = [
            Role(
                name.replace("trials", "failures"),
                Kind.COUNT,
                f"The trials that failed, in place of `{name}`.",
            )
            for name in self.own
            if name.endswith("trials")
        ]
        if not any(role.is_many for role in own):
            others += [LABEL, BY]
        if "successes" in self.own:
            others += [OUTCOME, FREQUENCY]
            self.settings = {**SUCCESS, **self.settings}
        self.roles = self.own | {role.name: role for role in others if role.name not in self.own}

    @staticmethod
    @abstractmethod
    def suits(request: type[Request]) -> bool: ...

    def is_tally(self, columns: Mapping[str, Any]) -> bool:
        return bool(self.outcome_roles) and all(role in columns for role in self.outcome_roles)

    def is_grouped(self, columns: Columns) -> bool:
        return self.is_tally(columns) or "by" in columns

    def missing(self, filled: Mapping[str, Any]) -> list[Role]:
        """The required roles for which `filled` has neither a column nor another way."""
        has = {*filled, *(name.replace("failures", "trials") for name in filled)}
        if self.is_tally(filled):
            has |= {"successes", "trials", "counts"}
        if "by" in filled:
            has.add("label")
        return [role for role in self.own.values() if role.is_required and role.name not in has]

    def summed(self, filled: Mapping[str, Any]) -> list[str]:
        """The roles whose numbers add up over rows. A weight does not."""
        return [
            role.name
            for role in self.roles.values()
            if role.name in filled
            and (role.kind is Kind.COUNT or (role.kind is Kind.AMOUNT and role.is_required))
        ]

    def arrange(self, sheet: Sheet, plan: Plan, caveats: list[Caveat]) -> Sheet:
        """The rows as the request takes them, with a number or a text for each of its own roles."""
        sheet = with_trials(sheet, plan)
        self.check(sheet)
        if self.is_tally(plan.columns):
            sheet = self.score(sheet, plan, caveats)
        if self.is_grouped(plan.columns):
            sheet = self.group(sheet, caveats)
        return sheet

    def score(self, sheet: Sheet, plan: Plan, caveats: list[Caveat]) -> Sheet:
        """From outcomes, each with how often it occurs, to the layout's own counts."""
        counts = sheet.numbers["counts"]
        successes = counts * groups.successes_of(sheet, "outcome", plan.settings.get("success"), caveats)
        return replace(sheet, numbers=sheet.numbers | {"successes": successes, "trials": counts})

    def group(self, sheet: Sheet, caveats: list[Caveat]) -> Sheet:
        summed = [role for role in self.summed(sheet.numbers) if role in self.own]
        keys = [role for role in sheet.columns if role in {"by", "label", *self.own} and role not in summed]
        grouped = groups.sum_groups(sheet, keys, summed, caveats)
        if "by" in keys and "label" not in keys:
            return replace(grouped, columns=grouped.columns | {"label": grouped.columns["by"]})
        return grouped

    def check(self, sheet: Sheet) -> None:
        """Refuse the first cell that is no count, before any sum can hide it."""
        for name in (name for name in sheet.columns if name in sheet.numbers):
            values, is_count = sheet.numbers[name], self.roles[name].kind is Kind.COUNT
            sheet.refuse_first(np.isnan(values), [name], "Give a number here, or remove the row.")
            sheet.refuse_first(values < 0, [name], "It cannot be negative.")
            if is_count:
                sheet.refuse_first(values != np.floor(values), [name], "A count must be a whole number.")
                sheet.refuse_first(values > MAX_TRIALS, [name], "A count may be at most 10^15.")
        for name in (name for name in sheet.numbers if name.endswith("trials")):
            successes = name.replace("trials", "successes")
            detail = (
                "There are more successes than trials. Are the columns swapped? For failures, use `failures`."
            )
            sheet.refuse_first(sheet.numbers[successes] > sheet.numbers[name], [successes, name], detail)

    def request(self, sheet: Sheet, plan: Plan) -> Request:
        if len(sheet) > self.most_rows:
            raise bad_table(
                f"The table has {len(sheet):,} rows. Here a row is {self.a_row_is}, and there may be "
                f"{self.most_rows:,}. To count rows together, name a column with `by`."
            )
        return self.answering.read(orjson.dumps(plan.fields | self.body(sheet, plan)))

    @abstractmethod
    def body(self, sheet: Sheet, plan: Plan) -> dict[str, Any]:
        """The fields that the rows fill."""

    @abstractmethod
    def example(self, body: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Rows, by role, that would make this request."""

    def locate(self, problem: ProblemError, sheet: Sheet) -> ProblemError:
        """The same problem, naming a row and a cell in place of a request's field."""
        for error in problem.problem.errors[:1]:
            field, *steps = error.pointer.removeprefix("/").split("/")
            if field in self.filled and steps and steps[0].isdecimal() and int(steps[0]) < len(sheet):
                role = "_".join(steps[1:]) or field.removesuffix("s" * (field not in self.roles))
                roles = [role] if role in sheet.columns else self.summed(sheet.columns)
                return sheet.refusal(int(steps[0]), roles, error.detail)
        return problem

    def figures(self, sheet: Sheet, answer: Answer) -> pa.Table:
        """The answer's columns, with a row for each of the sheet's."""
        return writing.table_of(rows_in(as_json(answer)), sheet)


def roles_of(model: type[BaseModel], *, only_required: bool = False, prefix: str = "") -> Iterator[Role]:
    """A role for each number or text among a model's fields. `a.successes` becomes `a_successes`."""
    for name, field in model.model_fields.items():
        kind, *others = kinds_of(field.annotation)
        if others or (only_required and not field.is_required()):
            continue
        if kind in _KINDS:
            yield Role(prefix + name, _KINDS[kind], field.description or "", field.is_required())
        elif is_model(kind) and field.is_required():
            yield from roles_of(kind, only_required=True, prefix=f"{prefix}{name}_")


def records(sheet: Sheet, model: type[BaseModel], prefix: str = "") -> list[dict[str, Any]]:
    """Each row as an object of the model: the inverse of `roles_of`."""
    columns: dict[str, list[Any]] = {}
    for name, field in model.model_fields.items():
        kind, role = kinds_of(field.annotation)[0], prefix + name
        if role in sheet.numbers:
            columns[name] = sheet.numbers[role].tolist()
        elif role in sheet.columns:
            columns[name] = [text or None for text in sheet.texts(role).to_pylist()]
        elif is_model(kind) and field.is_required():
            columns[name] = records(sheet, kind, f"{role}_")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def required_fields(request: type[BaseModel]) -> dict[str, Any]:
    return {name: field.annotation for name, field in request.model_fields.items() if field.is_required()}


def with_trials(sheet: Sheet, plan: Plan) -> Sheet:
    """With the numbers that have no column: one for all rows, or trials as successes plus failures."""
    numbers = sheet.numbers | {role: np.full(len(sheet), value) for role, value in plan.constants.items()}
    for name in [name for name in numbers if name.endswith("failures")]:
        numbers[name.replace("failures", "trials")] = (
            numbers[name.replace("failures", "successes")] + numbers[name]
        )
    return replace(sheet, numbers=numbers)
