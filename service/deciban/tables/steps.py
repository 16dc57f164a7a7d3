"""From a file or a dataframe to its question's answer."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

import pyarrow as pa

from deciban.problems import ProblemError
from deciban.schemas.answers import Answer, Caveat
from deciban.schemas.base import Request
from deciban.schemas.batch import MAX_ROWS, BatchAnswer
from deciban.tables import groups, writing
from deciban.tables.errors import bad_query, bad_table
from deciban.tables.files import parts_of
from deciban.tables.files.reading import Reading
from deciban.tables.layouts.batch import Batch, too_many_rows
from deciban.tables.layouts.layout import Layout, Plan
from deciban.tables.layouts.lists import OneRow
from deciban.tables.numbers import NumberReader
from deciban.tables.planning import plan_for, wanted_names
from deciban.tables.query import PAGE_FORMATS, Query
from deciban.tables.sending import Source
from deciban.tables.sheet import Sheet, join
from deciban.tables.spreading import spread_lists
from deciban.tables.totals import Totals

_ROWS_IN_A_PART = 100_000


@dataclass(frozen=True)
class Asked:
    """A request, with the rows that it was made from."""

    layout: Layout
    sheet: Sheet
    request: Request
    caveats: list[Caveat]
    """What there is to say about reading the table."""

    def answer(self) -> Answer:
        try:
            answer = self.layout.answering.answer(self.request)
        except ProblemError as problem:
            raise self.layout.locate(problem, self.sheet) from None
        if isinstance(answer, BatchAnswer):
            cast(Batch, self.layout).name_errors(self.sheet, answer)
        answer.warnings = [*self.caveats, *answer.warnings]
        return answer

    def beside(self, answer: Answer, format: str, *, is_brief: bool = False) -> pa.Table:
        """The table's columns, then the answer's. A brief one has only the label and the columns in use."""
        sheet, figures = self.sheet, self.layout.figures(self.sheet, answer)
        if is_brief:
            used = {name for names in sheet.columns.values() for name in names}
            names = sheet.cells.column_names
            kept = [
                place
                for place, name in enumerate(names)
                if name in used or (place == 0 and "label" not in sheet.columns)
            ]
            sheet = replace(sheet, cells=sheet.cells.select(kept))
        numeric = [role for name, role in self.layout.roles.items() if name in sheet.numbers]
        return writing.side_by_side(sheet, numeric, figures, format)


def refuse_if_unanswered(rows: int, bad_rows: int, errors: Sequence[str]) -> None:
    """A batch in which every row is bad has the wrong columns."""
    if 0 < rows == bad_rows:
        raise bad_table(f"No row can be answered. {errors[0]}")


def read_requests(
    layouts: Sequence[Layout],
    source: Source,
    query: Query,
    *,
    is_limited: bool = False,
    in_parts: bool = False,
    show_progress: Callable[[float], None] = lambda _share: None,
) -> Iterator[Asked]:
    """One request. With `in_parts`, a batch whose rows are each scored alone comes as many, of any number of rows."""
    reading = Reading(query.options, wanted_names(layouts, query.given), is_limited, show_progress)
    try:
        with parts_of(source, reading) as parts:
            first = next(parts, None)
            if first is None:
                raise bad_table("The table has no rows under its header.")
            plan = plan_for(layouts, query.given, first.cells.column_names)
            placed = (replace(part, columns=plan.columns) for part in itertools.chain([first], parts))
            del first
            for sheet in _sheets(placed, plan, reading, in_parts):
                yield _ask(layouts, plan.layout.arrange(sheet, plan, reading.caveats), plan, reading)
    except pa.ArrowException as error:
        raise bad_table(f"A column has a type that cannot be used: {str(error)[:200]}.") from None


def _sheets(parts: Iterable[Sheet], plan: Plan, reading: Reading, in_parts: bool) -> Iterator[Sheet]:
    """The rows with their numbers read, and without totals."""
    layout, options = plan.layout, reading.options
    numbers = NumberReader(list(layout.roles.values()), options.decimal, reading.usual_decimal)
    if layout.is_tally(plan.columns) and "counts" not in plan.columns:
        tally = groups.count_trials(parts)
        yield replace(tally, numbers=numbers.read(tally).numbers | tally.numbers)
        return

    batch = None
    if isinstance(layout, Batch) and not layout.is_grouped(plan.columns):
        batch = layout.assumptions(plan)
    is_separable = batch is not None and batch.is_separable()
    is_cumulative = plan.fields.get("counting") == "cumulative"
    totals = Totals(
        layout.summed(plan.columns), reading.caveats, is_cumulative=is_cumulative, is_separable=is_separable
    )
    if batch is not None and is_separable and in_parts:
        size = min(batch.most_rows(), _ROWS_IN_A_PART)
        read = (numbers.read(part) for part in parts)
        for part in read if options.keep_totals else totals.without_closing(read):
            yield from (part[start : start + size] for start in range(0, len(part), size))
        return

    sheet = _gather(parts)
    if "experiment" in plan.columns:
        sheet = spread_lists(sheet, layout.summed(plan.columns), reading)
    sheet = numbers.read(sheet)
    if options.keep_totals:
        yield sheet
    elif is_separable:
        # Here a subtotal changes no other row's answer.
        yield from totals.without_closing([sheet])
    else:
        yield totals.without_any(sheet)


def _gather(parts: Iterable[Sheet]) -> Sheet:
    gathered, rows = [], 0
    for part in parts:
        gathered.append(part)
        rows += len(part)
        if rows > MAX_ROWS + 1:  # The last may be a total.
            raise too_many_rows(MAX_ROWS)
    return join(gathered)


def _ask(layouts: Sequence[Layout], sheet: Sheet, plan: Plan, reading: Reading) -> Asked:
    layout = plan.layout
    is_one_count = layout.is_tally(plan.columns) and sheet.columns.keys() == {"successes", "trials"}
    if isinstance(layout, Batch) and (is_one_count or reading.options.format in PAGE_FORMATS):
        layout = _single_for(layouts, layout, sheet)
        layout.check(sheet)
    try:
        return Asked(layout, sheet, layout.request(sheet, plan), reading.caveats)
    except ProblemError as problem:
        raise layout.locate(problem, sheet) from None


def _single_for(layouts: Sequence[Layout], batch: Batch, sheet: Sheet) -> Layout:
    """A batch has no picture and no report, but a table that holds only one of its questions has."""
    single = next(layout for layout in layouts if layout is not batch)
    if isinstance(single, OneRow):
        if len(sheet) == 1:
            return single
        advice = "To show all the rows in one, ask /pool/table."
    else:
        dividers = [role for role in batch.own if role not in single.roles]
        if dividers and all(len(sheet.texts(role).unique()) == 1 for role in dividers):
            return single
        advice = f"Send one `{dividers[0]}`." if dividers else "Send one set of counts, with a row for each."
    raise bad_query(
        f"A picture or a report is of one question, and this table holds several. {advice} "
        "For the figures of them all, set `format` to json, csv, parquet or arrow."
    )
