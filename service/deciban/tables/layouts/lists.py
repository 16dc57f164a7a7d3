"""Layouts in which the whole table makes one request: a row is a sample, a look, an arm or a category."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from pydantic import BaseModel
lazy import pyarrow as pa

from deciban.engine import Answering
from deciban.problems import ProblemError
from deciban.schemas.answers import Answer, Caveat
from deciban.schemas.base import Request
from deciban.schemas.batch import BatchRequest
from deciban.tables.errors import bad_query, listed
from deciban.tables.fields import is_model, item_kind
from deciban.tables.figures import as_json
from deciban.tables.layouts.layout import LABEL, Layout, Plan, records, required_fields, roles_of
from deciban.tables.roles import Kind, Role, fold, split_names
lazy from deciban.tables import groups, writing
lazy from deciban.tables.sheet import Sheet

_MOST_REPEATS = 100_000


def list_of_counts(request: type[Request]) -> tuple[str, type[BaseModel]] | None:
    """The required field that is a list of objects with counts, and their model."""
    for name, annotation in required_fields(request).items():
        if is_model(item := item_kind(annotation)) and any(
            role.kind is Kind.COUNT for role in roles_of(item)
        ):
            return name, item
    return None


def _most_items(request: type[Request], name: str) -> int:
    limits = (getattr(limit, "max_length", None) for limit in request.model_fields[name].metadata)
    return next(filter(None, limits), Layout.most_rows)


class Items(Layout):
    def __init__(self, answering: Answering, own: list[Role] | None = None) -> None:
        found = list_of_counts(answering.form.request)
        assert found
        self.field, self.item = found
        self.filled, self.a_row_is = (self.field,), f"one of the {self.field}"
        self.most_rows = _most_items(answering.form.request, self.field)
        super().__init__(answering, own or list(roles_of(self.item)))

    @staticmethod
    def suits(request: type[Request]) -> bool:
        return list_of_counts(request) is not None

    def body(self, sheet: Sheet, plan: Plan) -> dict[str, Any]:
        body: dict[str, Any] = {self.field: records(sheet, self.item)}
        if "counting" in self.request_type.model_fields and self.is_tally(plan.columns):
            if plan.fields.get("counting", "incremental") != "incremental":
                raise bad_query(
                    "With one row a trial, each look holds only its own rows. Leave `counting` out."
                )
            body["counting"] = "incremental"
        return body

    def example(self, body: Mapping[str, Any]) -> list[dict[str, Any]]:
        return list(body[self.field])


class Categories(Layout):
    a_row_is = "a category"
    filled = ("counts", "labels", "expected")

    def __init__(self, answering: Answering) -> None:
        own = [
            Role(
                "counts",
                Kind.COUNT,
                "Each category's count. Name several columns to score each row alone.",
                True,
            ),
            LABEL,
            Role("expected", Kind.AMOUNT, "Each category's expected share, in any unit. Or the list itself."),
            Role("weight", Kind.AMOUNT, "Another name for `expected`."),
        ]
        super().__init__(answering, own)
        self.roles["outcome"] = Role("outcome", Kind.TEXT, "For one row a trial: its category.")
        self.most_rows = _most_items(self.request_type, "counts")

    @staticmethod
    def suits(request: type[Request]) -> bool:
        return item_kind(required_fields(request).get("counts")) is int and not issubclass(
            request, BatchRequest
        )

    def score(self, sheet: Sheet, plan: Plan, caveats: list[Caveat]) -> Sheet:
        if "by" in sheet.columns:
            raise bad_query(
                "With `outcome`, each outcome is a category, so there is nothing for `by` to group."
            )
        columns = {role: names for role, names in sheet.columns.items() if role != "outcome"}
        (name,) = sheet.columns["outcome"]
        sheet = sheet.with_column(name, groups.outcomes_of(sheet, "outcome"))
        return replace(sheet, columns=columns | {"label": [name]})

    def arrange(self, sheet: Sheet, plan: Plan, caveats: list[Caveat]) -> Sheet:
        sheet = super().arrange(sheet, plan, caveats)
        if not self.is_grouped(plan.columns):
            return sheet
        # The order in which outcomes first occur is chance, and a list of `expected` needs one that is known.
        labels = sheet.texts("label").to_pylist()
        order = sorted(
            range(len(labels)),
            key=lambda row: (len(labels[row]) * labels[row].isdecimal(), fold(labels[row])),
        )
        detail = f"The categories are those that occur, in this order: {listed([labels[row] for row in order], 12)}."
        if self.is_tally(plan.columns) or "expected" in plan.fields:
            caveats.append(Caveat("categories_found", f"{detail} One that never occurs is not tested."))
        return sheet[np.array(order)]

    def body(self, sheet: Sheet, plan: Plan) -> dict[str, Any]:
        body: dict[str, Any] = {"counts": sheet.numbers["counts"].tolist()}
        if "label" in sheet.columns:
            body["labels"] = sheet.texts("label").to_pylist()
        for role in ("weight", "expected"):
            if role in sheet.numbers and "expected" not in plan.fields:
                body["expected"] = sheet.numbers[role].tolist()
        return body

    def example(self, body: Mapping[str, Any]) -> list[dict[str, Any]]:
        given = {name.replace("labels", "label"): body[name] for name in self.filled if name in body}
        return [dict(zip(given, row, strict=True)) for row in zip(*given.values(), strict=True)]


class OneRow(Layout):
    """The request's own counts."""

    a_row_is = "counts to be summed, or with `outcome` one trial"
    most_rows = 1
    has_rows = False

    def __init__(self, answering: Answering) -> None:
        own = _own_counts(answering.form.request)
        self.filled = tuple(role.name for role in own)
        super().__init__(answering, own)

    @staticmethod
    def suits(request: type[Request]) -> bool:
        return bool(_own_counts(request))

    def arrange(self, sheet: Sheet, plan: Plan, caveats: list[Caveat]) -> Sheet:
        if "by" in plan.columns:
            raise bad_query("This question gives one answer for the whole table, so it takes no `by`.")
        sheet = super().arrange(sheet, plan, caveats)
        if len(sheet) == 1:
            return sheet
        detail = f"The table's {len(sheet):,} rows are summed, as if they were samples of the same thing."
        caveats.append(Caveat("rows_summed", detail))
        return groups.with_counts(
            sheet[:1], [], {name: sheet.numbers[name].sum(keepdims=True) for name in self.own}
        )

    def body(self, sheet: Sheet, plan: Plan) -> dict[str, Any]:
        return {name: sheet.numbers[name].item() for name in self.own}

    def example(self, body: Mapping[str, Any]) -> list[dict[str, Any]]:
        return [dict(body)]

    def figures(self, sheet: Sheet, answer: Answer) -> pa.Table:
        return writing.table_of([as_json(answer)], sheet)


def _own_counts(request: type[Request]) -> list[Role]:
    fields = request.model_fields
    return [
        role
        for role in roles_of(request, only_required=True)
        if role.kind is Kind.COUNT and role.name in fields
    ]


class TestOutcomes(Layout):
    """A validation study: how often each outcome of a test came up when the claim was true, and when it was false."""

    a_row_is = "an outcome of a test"
    filled = ("tests",)
    outcome_roles: ClassVar[tuple[str, ...]] = ()
    settings: Mapping[str, str] = {
        "seen": "In place of `observed`, for one test: this case's outcomes, with commas between them."
    }

    def __init__(self, answering: Answering) -> None:
        own = [
            Role("test", Kind.TEXT, "The test's name, if there are several."),
            Role("outcome", Kind.TEXT, "The outcome's name.", True),
            Role("if_true", Kind.COUNT, "How often the study saw it when the claim was true.", True),
            Role("if_false", Kind.COUNT, "How often the study saw it when the claim was false.", True),
            Role("observed", Kind.COUNT, "How many times this case gave it."),
        ]
        super().__init__(answering, own)
        self.roles, self.most_rows = self.own, 10_000

    @staticmethod
    def suits(request: type[Request]) -> bool:
        item = item_kind(required_fields(request).get("tests"))
        return is_model(item) and "if_true" in item.model_fields

    def summed(self, filled: Mapping[str, Any]) -> list[str]:
        return ["if_true", "if_false"]

    def arrange(self, sheet: Sheet, plan: Plan, caveats: list[Caveat]) -> Sheet:
        """A test's rows come together, as they do in the answer."""
        if ("observed" in sheet.numbers) == ("seen" in plan.settings):
            raise bad_query(
                "Give this case's outcomes either as a column of counts, `observed`, or by name in `seen`."
            )
        if "observed" in sheet.numbers:
            times = np.where(sheet.is_blank("observed"), 0.0, sheet.numbers["observed"])
            sheet = replace(sheet, numbers=sheet.numbers | {"observed": times})
            sheet.refuse_first(times.cumsum() > _MOST_REPEATS, ["observed"], "This is too many repeats.")
        self.check(sheet)
        return sheet[np.argsort(self._tests(sheet), kind="stable")]

    def body(self, sheet: Sheet, plan: Plan) -> dict[str, Any]:
        indices, tests = self._tests(sheet), []
        if "seen" in plan.settings and indices.any():
            raise bad_query(
                "With several tests, give this case's outcomes as a column of counts, `observed`."
            )
        for rows in np.split(np.arange(len(sheet)), groups.first_rows(indices)[1:]):
            part = sheet[rows]
            outcomes = part.texts("outcome").to_pylist()
            if "seen" in plan.settings:
                spellings = {fold(outcome): outcome for outcome in outcomes}
                observed = [spellings.get(fold(name), name) for name in split_names(plan.settings["seen"])]
            else:
                observed = np.repeat(
                    np.array(outcomes, object), part.numbers["observed"].astype(int)
                ).tolist()
            test = {name: part.numbers[name].tolist() for name in ("if_true", "if_false")}
            name = {"name": part.texts("test")[0].as_py()} if "test" in part.columns else {}
            tests.append(name | test | {"outcomes": outcomes, "observed": observed})
        return {"tests": tests}

    def example(self, body: Mapping[str, Any]) -> list[dict[str, Any]]:
        return [
            {
                "test": test.get("name", f"test {number}"),
                "outcome": outcome,
                "if_true": if_true,
                "if_false": if_false,
            }
            | {"observed": test["observed"].count(outcome)}
            for number, test in enumerate(body["tests"], start=1)
            for outcome, if_true, if_false in zip(
                test["outcomes"], test["if_true"], test["if_false"], strict=True
            )
        ]

    def locate(self, problem: ProblemError, sheet: Sheet) -> ProblemError:
        """The request counts tests, not rows."""
        return problem

    def figures(self, sheet: Sheet, answer: Answer) -> pa.Table:
        tests = as_json(answer)["tests"]
        return writing.table_of([outcome for test in tests for outcome in test["outcomes"]], sheet)

    def _tests(self, sheet: Sheet) -> Any:
        return groups.group_indices([sheet.texts("test")] if "test" in sheet.columns else [], len(sheet))
