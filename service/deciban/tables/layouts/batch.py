"""A row of the table is a row of the question's batch."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import orjson
lazy import pyarrow as pa

from deciban.engine import Answering
from deciban.schemas.answers import Answer, Caveat
from deciban.schemas.base import Request
from deciban.schemas.batch import BatchAnswer, BatchRequest
from deciban.tables.errors import too_large
from deciban.tables.fields import item_kind
from deciban.tables.layouts.layout import Layout, Plan, with_trials
from deciban.tables.roles import Kind, Role
lazy from deciban.tables.sheet import Sheet

_COUNTS = ("successes", "trials", "counts")
_MOST_ERRORS_PLACED = 10_000


class Batch(Layout):
    a_row_is = "one set of counts, which gets its own answer"

    def __init__(self, answering: Answering) -> None:
        request = cast(type[BatchRequest], answering.form.request)
        self.filled = request.columns
        # Where the question itself takes a list of counts, a row of its batch spans several columns.
        single = answering.question.single.request.model_fields
        roles = []
        for name in request.columns:
            field = request.model_fields[name]
            is_text = item_kind(field.annotation) is str
            is_many = name in single and item_kind(single[name].annotation) is not None
            kind = Kind.TEXT if is_text else Kind.COUNT if name in _COUNTS else Kind.AMOUNT
            roles.append(Role(name, kind, field.description or "", field.is_required(), is_many))
        super().__init__(answering, roles)

    @staticmethod
    def suits(request: type[Request]) -> bool:
        return issubclass(request, BatchRequest)

    def arrange(self, sheet: Sheet, plan: Plan, caveats: list[Caveat]) -> Sheet:
        """A batch checks its rows itself, and answers all but the bad ones."""
        if self.is_grouped(plan.columns):
            return super().arrange(sheet, plan, caveats)
        # A weight that cannot be read would pass for one that was left out.
        for name in sheet.numbers:
            if self.roles[name].kind is Kind.AMOUNT and len(sheet.columns[name]) == 1:
                is_unread = np.isnan(sheet.numbers[name]) & ~sheet.is_blank(name)
                sheet.refuse_first(is_unread, [name], "Give a number here, or nothing.")
        return with_trials(sheet, plan)

    def request(self, sheet: Sheet, plan: Plan) -> BatchRequest:
        if len(sheet) > (most := self.assumptions(plan).most_rows()):
            raise too_many_rows(most)
        body = orjson.dumps(plan.fields | self.body(sheet, plan))
        columns = {name: values for name, values in sheet.numbers.items() if name in self.own}
        return cast(BatchRequest, self.answering.read(body, columns))

    def assumptions(self, plan: Plan) -> BatchRequest:
        """The request with no rows."""
        empty: dict[str, list[Any]] = {name: [] for name, role in self.own.items() if role.is_required}
        return cast(BatchRequest, self.answering.read(orjson.dumps(plan.fields | empty)))

    def body(self, sheet: Sheet, plan: Plan) -> dict[str, Any]:
        """The numbers go around the JSON."""
        return {
            name: [] if name in sheet.numbers else sheet.texts(name).to_pylist()
            for name in self.own
            if name in sheet.numbers or name in sheet.columns
        }

    def name_errors(self, sheet: Sheet, answer: BatchAnswer) -> None:
        """Start the first errors with their place and their cells in the file."""
        if errors := answer.errors[:_MOST_ERRORS_PLACED]:
            places = sheet.places([error.row for error in errors], list(sheet.numbers))
            for error, place in zip(errors, places, strict=True):
                error.detail = f"{place}: {error.detail}"

    def example(self, body: Mapping[str, Any]) -> list[dict[str, Any]]:
        rows = range(min(len(body[self.filled[0]]), 2))
        given = {name: body[name] for name in self.filled if name in body}
        return [
            {name: cells[row] if isinstance(cells, list) else cells for name, cells in given.items()}
            for row in rows
        ]

    def figures(self, sheet: Sheet, answer: Answer) -> pa.Table:
        figures = cast(BatchAnswer, answer).to_arrow()
        # Verdicts have no type in a part whose rows are all bad.
        kinds = {
            field.name: pa.string() if pa.types.is_null(field.type) else field.type
            for field in figures.schema
        }
        return pa.table(
            {name: figures[name].cast(kind) for name, kind in kinds.items() if name not in self.own}
        )


def too_many_rows(most: int) -> Exception:
    return too_large(
        f"The table has over {most:,} rows, the most for one answer under these assumptions. Split it. If each row "
        "is scored alone, `deciban ask` with `--output` as CSV, Parquet or Arrow takes any number."
    )
