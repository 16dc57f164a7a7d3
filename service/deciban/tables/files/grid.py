"""From the rows of a text file or a worksheet, with their titles, notes and gaps, to columns of cells."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deciban.problems import ProblemError
from deciban.schemas.answers import Caveat
from deciban.tables.errors import bad_table, quoted
from deciban.tables.files.reading import CELLS_IN_A_PART, Reading, check_width
from deciban.tables.roles import fold
from deciban.tables.sheet import Sheet

ROWS_SEARCHED = 100
"""The header is among this many first rows."""

# Markdown, and the shells of databases, draw lines in a table. One dash alone may be a test's outcome.
_RULE = re.compile(r"```\w*|(?=.*(---|===))[-+=: ]+")

type Row = list[str]


class Header(NamedTuple):
    """The greatest of these is the likeliest header."""

    names_found: int
    words: int
    rows_from_top: int
    """Negative, so that the first row wins a tie."""


def find_header(rows: Iterable[Row], reading: Reading) -> Header:
    """The first row that has the most of the wanted names. Those above it are titles."""
    best = Header(0, 0, 0)
    for index, row in enumerate(itertools.islice(rows, ROWS_SEARCHED)):
        names = {fold(cell) for cell in row[:1000]}
        words = sum(name[:1].isalpha() for name in names)
        best = max(best, Header(len(names.intersection(reading.wanted)), words, -index))
    return best


def read_grid(rows: Iterator[Row], header: Header, reading: Reading, *, is_aligned: bool) -> Iterator[Sheet]:
    """In a worksheet a cell stays in its column (`is_aligned`). In text, one delimiter more or less moves it."""
    number = 1 - header.rows_from_top
    top = next(itertools.islice(rows, number - 1, None), [])
    names = [name.strip() or f"column {place}" for place, name in enumerate(trimmed(top), start=1)]
    if not names:
        raise bad_table("The table is empty.")
    check_width(len(names))
    if _RULE.fullmatch("".join(under := next(rows, []))):
        under = []
    rows, fitter = itertools.chain([under], rows), _Fitter(len(top), len(names), is_aligned)
    cells_read = 0
    while True:
        cells: list[str] = []
        first, usual = number + 1, fitter.usual_length
        for number, row in enumerate(itertools.islice(rows, max(1, CELLS_IN_A_PART // len(top))), first):
            if len(row) != usual:
                row, usual = fitter.fit(row, number), fitter.usual_length
            cells += row
        if not cells:
            break
        cells_read += len(cells)
        reading.check_cells(cells_read)
        columns = [pa.array(cells[place :: len(names)], pa.string()) for place in range(len(names))]
        if part := _without_blanks(Sheet(pa.Table.from_arrays(columns, names), np.arange(first, number + 1))):
            yield part
    reading.caveats += fitter.caveats()


def trimmed(row: Sequence[str]) -> Row:
    """Without the blank cells at its end."""
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return list(row[:end])


class _Fitter:
    """Gives each row as many cells as there are names, where that cannot move a cell to another column."""

    def __init__(self, header_length: int, width: int, is_aligned: bool) -> None:
        self._header_length, self._width, self._is_aligned = header_length, width, is_aligned
        self._length: int | None = None
        self._note: tuple[int, str] | None = None
        self.usual_length = -1
        """A row of this length needs no fitting."""

    def fit(self, row: Row, number: int) -> Row:
        filled = trimmed(row)
        if not filled or (len(row) == 1 and _RULE.fullmatch(row[0])):
            return [""] * self._width
        if len(filled) == 1 and len(row) < self._width and any(map(str.isalpha, filled[0])):
            self._note, self.usual_length = self._note or (number, filled[0]), -1
            return [""] * self._width
        if self._note:
            raise self._misfit(self._note[0], [self._note[1]])
        if not self._is_aligned:
            if self._length is None and (
                len(row) == self._header_length or len(filled) <= self._width <= len(row)
            ):
                self._length = len(row)
            if len(row) != self._length or len(filled) > self._header_length:
                raise self._misfit(number, row)
        if len(row) == self._width:
            self.usual_length = self._width
        return row[: self._width] + [""] * (self._width - len(row))

    def caveats(self) -> list[Caveat]:
        if not self._note:
            return []
        number, note = self._note
        return [
            Caveat("closing_note", f"Left out the note under the table, from row {number}: {quoted(note)}.")
        ]

    def _misfit(self, number: int, row: Row) -> ProblemError:
        cells = f"{len(row):,} cell{'s' * (len(row) != 1)}"
        has_row_name = self._length is None and len(row) == self._width + 1
        return bad_table(
            f"Row {number} has {cells} where {self._length or self._width:,} are expected: "
            f"{quoted(' | '.join(row[:30]))}. "
            "Give every row a cell for each column, and put quotes around a cell that holds the delimiter."
            + " If each row starts with its name, as from R's write.table, add a heading for it."
            * has_row_name
        )


def _without_blanks(sheet: Sheet) -> Sheet:
    is_blank = np.ones(len(sheet), bool)
    for column in sheet.cells.columns:
        is_blank &= pc.equal(pc.utf8_trim_whitespace(column), "").to_numpy()
        if not is_blank.any():
            return sheet
    return sheet[np.flatnonzero(~is_blank)]
