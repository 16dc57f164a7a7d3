"""Parquet, Arrow and dataframes. Each can stand for far more cells than its size suggests, so sizes come first."""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from deciban.tables.files.reading import MAX_UNPACKED_BYTES, MEBIBYTE, Reading, check_width
from deciban.tables.sheet import Sheet

_FRAME_STARTS = (0x184D2204, 0xFD2FB528)  # Of LZ4 and Zstandard.
_VIEWS = {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}
_PANDAS_INDEX = "__index_level_"
_ROWS_IN_A_PART, _CELLS_IN_A_PART = 2**17, 2**22
_CAUTIOUS_ROWS = _MOST_BATCHES = 1024
_MOST_GROUPS_LOOKED_UP = 20


def read_frame(table: pa.Table, reading: Reading) -> Iterator[Sheet]:
    return _read_tables([table], reading)


def read_parquet(file: IO[bytes], reading: Reading) -> Iterator[Sheet]:
    metadata = pq.read_metadata(file)
    check_width(metadata.num_columns)
    rows, packed = _rows_in_a_part(metadata.num_columns), []
    if reading.is_limited:
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
        widths = [max(metadata.schema.column(index).length, 0) for index in range(metadata.num_columns)]
        reading.check_cells(sum(chunk.num_values for chunk in chunks))
        reading.check_bytes(sum(chunk.total_uncompressed_size for chunk in chunks))
        reading.check_bytes(sum(widths) * metadata.num_rows)
        packed = _texts_to_leave_packed(file, metadata, chunks)
        # Texts stored by what they share with the one before can be measured only once they are read.
        if any("DELTA_BYTE_ARRAY" in chunk.encodings for chunk in chunks):
            rows = min(rows, _CAUTIOUS_ROWS)
    parquet = pq.ParquetFile(
        file, metadata=metadata, read_dictionary=packed, pre_buffer=False, buffer_size=MEBIBYTE
    )
    for part in _read_tables(map(pa.table, parquet.iter_batches(rows, use_threads=False)), reading):
        reading.show_progress(part.row_numbers[-1] / max(metadata.num_rows, 1))
        yield part


def _texts_to_leave_packed(file: IO[bytes], metadata: pq.FileMetaData, chunks: list[Any]) -> list[str]:
    """Columns in whose dictionary a long text may fill every row. Left as dictionaries, they can be measured first.

    That is ten times slower to read, so each dictionary's longest text is looked up: it comes with the first row.
    """
    names = list(
        {
            chunk.path_in_schema
            for chunk in chunks
            if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page
        }
    )
    if metadata.num_row_groups > _MOST_GROUPS_LOOKED_UP:
        return names
    parquet = pq.ParquetFile(
        file, metadata=metadata, read_dictionary=names, pre_buffer=False, buffer_size=MEBIBYTE
    )
    room, packed = MAX_UNPACKED_BYTES, []
    for name in sorted(names):
        longest = 0.0
        for group in range(metadata.num_row_groups):
            for first in itertools.islice(parquet.iter_batches(1, [group], [name], use_threads=False), 1):
                is_known = isinstance(first[0], pa.DictionaryArray) and len(first[0].dictionary)
                longest = max(
                    longest, pc.max(_value_sizes(first[0].dictionary)).as_py() if is_known else math.inf
                )
        if longest * metadata.num_rows > room:
            packed.append(name)
        else:
            room -= int(longest) * metadata.num_rows
    return packed


def read_arrow(file: IO[bytes], reading: Reading) -> Iterator[Sheet]:
    is_stream = file.read(6) != b"ARROW1"
    file.seek(0)
    source = file
    if reading.is_limited:
        body = file.read()
        reading.check_bytes(_stated_sizes(body))
        source = pa.BufferReader(body)
    options = pa.ipc.IpcReadOptions(use_threads=False)
    if is_stream:
        batches = iter(pa.ipc.open_stream(source, options=options))
    else:
        reader = pa.ipc.open_file(source, options=options)
        batches = map(reader.get_batch, range(reader.num_record_batches))
    return _read_tables(_gathered(batches), reading)


def _gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """A writer may have sent a few rows at a time."""
    gathered, rows = [], 0
    for batch in batches:
        gathered.append(batch)
        rows += batch.num_rows
        if rows >= _rows_in_a_part(batch.num_columns) or len(gathered) == _MOST_BATCHES:
            yield pa.Table.from_batches(gathered)
            gathered, rows = [], 0
    if gathered:
        yield pa.Table.from_batches(gathered)


def _stated_sizes(body: bytes) -> int:
    """Each compressed buffer of Arrow starts with its unpacked size, then a frame. pyarrow does not tell them."""
    words = np.frombuffer(body, "<i8", len(body) // 8)
    starts = words.view("<u4")[2::2]
    sizes = words[:-1][(starts == _FRAME_STARTS[0]) | (starts == _FRAME_STARTS[1])]
    return int(sizes[(sizes > 0) & (sizes < 2**40)].sum())


def _rows_in_a_part(columns: int) -> int:
    return min(_ROWS_IN_A_PART, _CELLS_IN_A_PART // max(columns, 1))


def _read_tables(tables: Iterable[pa.Table], reading: Reading) -> Iterator[Sheet]:
    rows = size = 0
    for table in tables:
        check_width(table.num_columns)
        reading.check_cells((rows + table.num_rows) * max(table.num_columns, 1))
        table.validate(full=reading.is_limited)
        if reading.is_limited:
            size += sum(_spelt_out_size(chunk) for column in table.columns for chunk in column.chunks)
            reading.check_bytes(size)
        kept = _with_row_names(table)
        step = _rows_in_a_part(table.num_columns)
        for start in range(0, kept.num_rows if kept.num_columns else 0, step):
            cells = pa.Table.from_arrays(
                [_plain(column) for column in kept.slice(start, step).columns], kept.column_names
            )
            if part := _without_nulls(
                Sheet(cells, np.arange(rows + start + 1, rows + start + 1 + len(cells)))
            ):
                yield part
        rows += table.num_rows


def _with_row_names(table: pa.Table) -> pa.Table:
    """An index of pandas that has no name holds labels, or else only the numbers of rows before a filter."""
    names = {
        place: "index" if field.name.startswith(_PANDAS_INDEX) else field.name
        for place, field in enumerate(table.schema)
        if not (field.name.startswith(_PANDAS_INDEX) and pa.types.is_integer(field.type))
    }
    return table.select(list(names)).rename_columns(list(names.values()))


def _spelt_out_size(cells: pa.Array) -> int:
    """Its bytes once every value that it stores only once is written in each of its rows."""
    if isinstance(cells, pa.DictionaryArray):
        return int(pc.sum(_value_sizes(cells.dictionary).take(cells.indices), min_count=0).as_py())
    if isinstance(cells, pa.RunEndEncodedArray):
        return int(len(cells) * (pc.max(_value_sizes(cells.values)).as_py() or 0))
    if isinstance(cells, pa.StructArray):
        return sum(map(_spelt_out_size, cells.flatten()))
    if cells.type in _VIEWS:
        return int(pc.sum(_value_sizes(cells), min_count=0).as_py())
    if hasattr(cells, "values"):
        return len(cells.values) + _spelt_out_size(cells.values)
    return int(cells.nbytes)


def _value_sizes(values: pa.Array) -> pa.Array:
    if values.type in _VIEWS:
        # A view has 16 bytes, and starts with its length.
        return pa.array(
            np.frombuffer(values.buffers()[1] or b"", "<i4", 4 * len(values), 16 * values.offset)[::4]
        )
    if (
        pa.types.is_primitive(values.type)
        or pa.types.is_decimal(values.type)
        or pa.types.is_null(values.type)
    ):
        return pa.repeat(8, len(values))
    return pc.binary_length(values)


def _plain(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """In the one form that every function of pyarrow takes."""
    if pa.types.is_dictionary(cells.type):
        values = _VIEWS.get(cells.type.value_type, cells.type.value_type)
        return cells.cast(pa.dictionary(cells.type.index_type, values)).cast(values)
    if pa.types.is_run_end_encoded(cells.type):
        return pc.run_end_decode(cells)
    return cells.cast(_VIEWS[cells.type]) if cells.type in _VIEWS else cells


def _without_nulls(sheet: Sheet) -> Sheet:
    """A dataframe made from a spreadsheet keeps its empty rows."""
    columns = sheet.cells.columns
    if not all(column.null_count for column in columns):
        return sheet
    return sheet[np.flatnonzero(functools.reduce(pc.or_, map(pc.is_valid, columns)).to_numpy())]
