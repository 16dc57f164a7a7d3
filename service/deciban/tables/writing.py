"""The answer's columns beside the user's own, as CSV, Parquet or Arrow."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.csv as arrow_csv
lazy import pyarrow.parquet as pq

from deciban.schemas.answers import Answer, Caveat
from deciban.tables.errors import bad_table, too_large
from deciban.tables.figures import columns_of
from deciban.tables.roles import Kind, Role, fold
from deciban.tables.sheet import Sheet, is_text

MAX_CSV_FLOATS = 12_000_000
_ROWS_IN_A_PAGE = 2**17  # Floats then fill the mebibyte that Parquet's pages usually have.
# A spreadsheet runs a cell that starts so as a formula, unless it is only a number.
_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_NUMBER = r"^[+\-]\d+([.,]\d+)?([eE][+\-]?\d+)?%?$"


def table_of(objects: Sequence[Mapping[str, Any]], sheet: Sheet) -> pa.Table:
    """A column for each figure of these objects, less those that only repeat the sheet's."""
    columns = columns_of(objects)
    return pa.table({name: values for name, values in columns.items() if _is_news(name, values, sheet)})


def _is_news(name: str, values: list[Any], sheet: Sheet) -> bool:
    role = "counts" if name == "count" else name
    return values != sheet.numbers[role].tolist() if role in sheet.numbers else role not in sheet.columns


def side_by_side(sheet: Sheet, numeric: Sequence[Role], figures: pa.Table, format: str) -> pa.Table:
    """Numbers that came as text leave as numbers, so that 1.200 cannot be misread by the next program."""
    names, columns = sheet.cells.column_names, sheet.cells.columns
    for role in numeric:
        values = sheet.numbers[role.name].reshape(len(sheet), -1)
        for name, numbers in zip(sheet.columns.get(role.name, ()), values.T, strict=False):
            place = names.index(name)
            if is_text(columns[place].type):
                typed = _typed(numbers, role.kind)
                if format == "csv" and typed.null_count:  # It has room for the cells that are no numbers.
                    typed = pc.coalesce(typed.cast(columns[place].type), columns[place])
                columns[place] = typed
    taken: set[str] = set()
    unique = [_unused(name, taken, "{}_again") for name in names]
    unique += [_unused(name, taken, "answer_{}") for name in figures.column_names]
    return pa.Table.from_arrays([*columns, *figures.columns], unique)


def with_warnings(table: pa.Table, caveats: Sequence[Caveat]) -> pa.Table:
    """With a last column that has them in its first row, if there are any."""
    if not caveats:
        return table
    cells = [pa.array([" ".join(caveat.detail for caveat in caveats)]), pa.nulls(len(table) - 1, pa.string())]
    return table.append_column(
        _unused("warnings", set(map(fold, table.column_names)), "answer_{}"), pa.chunked_array(cells)
    )


def check_csv_size(table: pa.Table) -> None:
    """A float takes nearly three times the room as text."""
    if len(table) * sum(pa.types.is_floating(kind) for kind in table.schema.types) > MAX_CSV_FLOATS:
        raise too_large(
            f"As CSV the answer would have over {MAX_CSV_FLOATS:,} decimal numbers. Ask for Parquet or Arrow, "
            "send fewer columns, or run `deciban ask` on the file."
        )


def _typed(numbers: np.ndarray, kind: Kind) -> pa.Array:
    if kind is Kind.AMOUNT:
        return pa.array(numbers, from_pandas=True)
    is_count = (numbers == np.floor(numbers)) & (np.abs(numbers) < 2**63)
    return pa.array(np.where(is_count, numbers, 0).astype(np.int64), mask=~is_count)


def _unused(name: str, taken: set[str], pattern: str) -> str:
    while fold(name) in taken:
        name = pattern.format(name)
    taken.add(fold(name))
    return name


@contextlib.contextmanager
def writer_to(sink: IO[bytes], format: str) -> Iterator[Callable[[pa.Table], None]]:
    """Gives a function that writes each part of a table in turn. The first part's types hold for all."""
    with contextlib.ExitStack() as stack:
        writer = schema = None

        def write(table: pa.Table) -> None:
            nonlocal writer, schema
            is_first = schema is None
            schema = table.schema if is_first else schema
            try:
                if format == "csv":
                    arrow_csv.write_csv(
                        _for_csv(table), sink, arrow_csv.WriteOptions(include_header=is_first)
                    )
                else:
                    writer = writer or stack.enter_context(_open(sink, format, schema))
                    writer.write(table if table.schema == schema else table.cast(schema))
            except pa.ArrowException as error:
                raise bad_table(
                    f"A column cannot be written as {format}: {str(error)[:200]}. Leave it out."
                ) from None

        yield write


def to_bytes(table: pa.Table, format: str, answer: Answer) -> memoryview:
    """Parquet and Arrow also keep the answer's words, as JSON under the metadata key `deciban`."""
    words = {"summary": answer.summary, "warnings": answer.warnings, "version": answer.version}
    sink = pa.BufferOutputStream()  # Its memory is reused, where new bytes would cost a fault for every page.
    with writer_to(sink, format) as write:
        write(table.replace_schema_metadata({"deciban": orjson.dumps(words)}))
    return memoryview(sink.getvalue())


def _open(sink: Any, format: str, schema: pa.Schema) -> Any:
    if format == "arrow":
        return pa.ipc.new_file(sink, schema)
    # Computed floats neither repeat nor compress, and whole numbers pack smaller and sooner as differences.
    whole = [field.name for field in schema if pa.types.is_integer(field.type)]
    others = [field.name for field in schema if not (field.name in whole or pa.types.is_floating(field.type))]
    return pq.ParquetWriter(
        sink,
        schema,
        column_encoding=dict.fromkeys(whole, "DELTA_BINARY_PACKED"),
        use_dictionary=others,
        compression=dict.fromkeys(others, "snappy"),
        write_statistics=False,
        write_batch_size=_ROWS_IN_A_PAGE,
        max_rows_per_page=_ROWS_IN_A_PAGE,
    )


def _for_csv(table: pa.Table) -> pa.Table:
    names = _inert(pa.array(table.column_names, pa.string())).to_pylist()
    columns = []
    for cells in table.columns:
        kind = cells.type
        if pa.types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType):
            cells = pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()], pa.string())
        columns.append(_inert(cells) if is_text(cells.type) else cells)
    return pa.Table.from_arrays(columns, names)


def _inert(texts: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running the text."""
    is_formula = pc.match_substring_regex(texts, _FORMULA)
    if not pc.any(is_formula).as_py():
        return texts
    is_formula = pc.and_not(is_formula, pc.match_substring_regex(texts, _NUMBER))
    return pc.if_else(is_formula, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)
