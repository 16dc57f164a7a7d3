"""`/<question>/table`."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from deciban.engine import (
    DRAWING_SECONDS,
    IMAGE_TYPES,
    JSON,
    Answering,
    Content,
    Operation,
    Plotting,
    to_json,
)
from deciban.questions.question import Group
from deciban.reports.operation import HTML, Reporting
from deciban.schemas.answers import Answer
from deciban.schemas.batch import BatchAnswer
from deciban.tables import describing
from deciban.tables.layouts import layouts_of
from deciban.tables.layouts.batch import Batch
from deciban.tables.layouts.layout import Layout
from deciban.tables.query import PAGE_FORMATS, Query, read_query, split_query
from deciban.tables.sending import Source, to_query
lazy from deciban.tables import steps, writing

MEDIA_TYPES = {
    "json": JSON,
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "arrow": "application/vnd.apache.arrow.file",
    **IMAGE_TYPES,
    "html": HTML,
}

_LEAST_SECONDS, _MOST_SECONDS = 0.02, 15.0
_SECONDS_A_BYTE = {True: 4e-7, False: 5e-5}
"""In a batch, and where a row is part of one question."""
_WORKBOOK_SECONDS_A_BYTE = 2e-6
_PACKED_SECONDS = 0.2
_PACKED_STARTS = (b"PAR1", b"PK", b"ARROW1", b"\xff\xff\xff\xff", b"\x1f\x8b")


class Upload(NamedTuple):
    body: bytes
    query: Query


class Tabling(Operation[Upload]):
    """A question asked of a file."""

    media_types = tuple(MEDIA_TYPES.values())

    def __init__(self, layouts: list[Layout], plot: Plotting) -> None:
        summary = f"From a file: {plot.question.single.summary}"
        super().__init__(plot.question, "table", Group.TABLES, summary, describing.description(layouts))
        self.layouts, self._plot = layouts, plot

    @functools.cached_property
    def parameters(self) -> dict[str, str]:
        """The description of each parameter of the query."""
        return describing.parameters(self.layouts)

    @functools.cached_property
    def query(self) -> type[BaseModel]:  # type: ignore[override]
        return describing.query_model(self.name, self.parameters)

    def openapi(self) -> dict[str, Any]:
        return describing.openapi(self.layouts)

    def parse(self, body: bytes, query: bytes) -> Upload:
        """The file is not opened yet, since a small one may unpack to a large table."""
        return Upload(body, read_query(split_query(query), self.parameters))

    def seconds(self, task: Upload) -> float:
        seconds = _LEAST_SECONDS + len(task.body) * _SECONDS_A_BYTE[isinstance(self.layouts[0], Batch)]
        seconds += _PACKED_SECONDS * task.body.startswith(_PACKED_STARTS)
        seconds += _WORKBOOK_SECONDS_A_BYTE * len(task.body) * task.body.startswith(b"PK")
        return min(seconds + DRAWING_SECONDS * (task.query.options.format in PAGE_FORMATS), _MOST_SECONDS)

    def respond(self, task: Upload) -> Content:
        result = self._result(task.body, task.query, is_limited=True)
        media_type = MEDIA_TYPES[task.query.options.format]
        charset = "; charset=utf-8" if media_type.startswith("text/") else ""
        return media_type + charset, to_json(result) if isinstance(result, Answer) else result

    def ask(self, source: Source, query: Mapping[str, Any]) -> Answer | bytes:
        """In process: the answer itself if `format` is json, and otherwise bytes."""
        result = self._result(source, read_query(to_query(query), self.parameters), is_limited=False)
        return result if isinstance(result, Answer) else bytes(result)

    def page(self, asked: steps.Asked, format: str) -> bytes:
        """The picture or the report."""
        if format == "html":
            return Reporting(self._plot).write(asked.request, asked.caveats)
        pictured = steps.Asked(asked.layout, asked.sheet, asked.request.for_picture(), asked.caveats)
        return self._plot.draw(pictured.request, pictured.answer(), "png" if format == "png" else "svg")

    def _result(self, source: Source, query: Query, *, is_limited: bool) -> Answer | bytes | memoryview:
        (asked,) = steps.read_requests(self.layouts, source, query, is_limited=is_limited)
        format = query.options.format
        if format in PAGE_FORMATS:
            return self.page(asked, format)
        answer = asked.answer()
        if isinstance(answer, BatchAnswer) and answer.errors:
            steps.refuse_if_unanswered(answer.rows, len(answer.errors), [answer.errors[0].detail])
        if format == "json":
            return answer
        table = asked.beside(answer, format)
        if format == "csv":
            if is_limited:
                writing.check_csv_size(table)
            # It has no other place to say that a row was left out.
            table = writing.with_warnings(table, asked.caveats)
        return writing.to_bytes(table, format, answer)


def table_operations(single: Answering, batch: Answering | None, plot: Plotting) -> list[Operation[Any]]:
    layouts = layouts_of(batch, single)
    return [Tabling(layouts, plot)] if layouts else []
