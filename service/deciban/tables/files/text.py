"""CSV and other delimited text, and cells pasted from a spreadsheet."""

import contextlib
import csv
import io
import itertools
from collections.abc import Iterator
from typing import IO

import chardet

from deciban.tables.errors import bad_table
from deciban.tables.files.grid import Header, Row, find_header, read_grid
from deciban.tables.files.reading import MEBIBYTE, Reading
from deciban.tables.numbers import Decimal
from deciban.tables.sheet import Sheet

_DELIMITERS = ",\t;|"
_USUAL_DECIMALS: dict[str, Decimal] = {",": "point", ";": "comma"}
# A table has too few words to tell one code page from another: Western names pass for Polish or Arabic.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]
_SAMPLE_BYTES = 8 * MEBIBYTE
_LONGEST_LINE = MEBIBYTE
_ONE_LINE = "A table has a header and a line for each row. `curl -d @file` strips line ends: use `--data-binary @file`."


def read_text(file: IO[bytes], reading: Reading) -> Iterator[Sheet]:
    encoding = reading.options.encoding or _encoding_of(file)
    text = io.TextIOWrapper(file, encoding, newline="")  # It closes the file when it is dropped.
    blocks = _blocks_of_lines(text, reading)
    try:
        head = next(blocks, [""])
        head[0] = head[0].removeprefix("\ufeff")
        if (
            sum(not line.isspace() for line in head[:1000]) == 1
            and head[0]
            and not head[0].endswith(("\n", "\r"))
        ):
            raise bad_table(f"The table is one line long. {_ONE_LINE}")
        # Spaces separate the cells only where nothing else can, since titles have them too.
        delimiters = [mark for mark in _DELIMITERS if any(mark in line for line in head[:1000])] or [",", " "]
        headers = {mark: _header_under(mark, head, reading) for mark in delimiters}
        delimiter = max(headers, key=headers.__getitem__)
        reading.usual_decimal = _USUAL_DECIMALS.get(delimiter)
        lines = itertools.chain(head, itertools.chain.from_iterable(blocks))
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        yield from read_grid(rows, headers[delimiter], reading, is_aligned=False)
    except csv.Error as error:
        raise bad_table(
            f"The text cannot be read at line {rows.line_num}: {error}. Look there, and above, for a quotation "
            'mark that opens a cell and does not close it. Inside quotes, write " as "".'
        ) from None
    except UnicodeError:
        raise bad_table(f"The text is not all {encoding}. Save it as UTF-8, or set `encoding`.") from None


def _encoding_of(file: IO[bytes]) -> str:
    found = chardet.detect(file.read(_SAMPLE_BYTES), max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
    file.seek(0)
    if found["encoding"] is None:
        raise bad_table("This is not text, .xlsx, Parquet or Arrow. If it is text, set `encoding`.")
    return found["encoding"]


def _blocks_of_lines(text: IO[str], reading: Reading) -> Iterator[list[str]]:
    size = 0
    while block := text.read(_LONGEST_LINE):
        rest = text.readline(_LONGEST_LINE)
        if len(rest) == _LONGEST_LINE:
            raise bad_table(f"A line has over a million characters. {_ONE_LINE}")
        size += len(block) + len(rest)
        reading.check_bytes(size)
        yield io.StringIO(block + rest, newline="").readlines()


def _header_under(delimiter: str, lines: list[str], reading: Reading) -> Header:
    def rows() -> Iterator[Row]:
        # Under a wrong delimiter, a cell may pass the reader's limit on length.
        with contextlib.suppress(csv.Error):
            yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True)

    return find_header(rows(), reading)
