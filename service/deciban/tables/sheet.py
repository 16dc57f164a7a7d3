"""Rows of a table, with what is needed to name any cell in an error."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from deciban.problems import ProblemError
from deciban.tables.errors import bad_table, quoted
from deciban.tables.roles import Columns

type Numbers = NDArray[np.float64]

_MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "\\n"]


@dataclass(frozen=True)
class Sheet:
    cells: pa.Table
    row_numbers: NDArray[np.int64]
    """As a spreadsheet shows them. Parquet, Arrow and dataframes count their first row of data as 1."""
    columns: Columns = field(default_factory=dict)
    numbers: dict[str, Numbers] = field(default_factory=dict)
    """By role, with NaN for a cell that is no number. A role with several columns has two dimensions."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        """The rows in a slice, or at these indices."""
        return replace(
            self,
            cells=self.cells[rows] if isinstance(rows, slice) else self.cells.take(rows),
            row_numbers=self.row_numbers[rows],
            numbers={role: values[rows] for role, values in self.numbers.items()},
        )

    def with_column(self, name: str, cells: pa.Array | pa.ChunkedArray) -> Self:
        return replace(self, cells=self.cells.set_column(self.cells.column_names.index(name), name, cells))

    def texts(self, role: str) -> pa.ChunkedArray:
        """A role's cells as text, with commas between those of several columns."""
        parts = [as_text(self.cells[name]) for name in self.columns[role]]
        return parts[0] if len(parts) == 1 else pc.binary_join_element_wise(*parts, ", ")

    def is_blank(self, role: str) -> NDArray[np.bool_]:
        return are_missing(self.texts(role))

    def places(self, rows: Sequence[int], roles: Sequence[str]) -> list[str]:
        """For each row: "Row 7, where 'deaths' is 'n/a'"."""
        names = dict.fromkeys(name for role in roles for name in self.columns.get(role, ()))
        chosen = self[np.array(rows, np.int64)]
        cells = [
            [f"{quoted(name)} is {_shown(cell)}" for cell in chosen.cells[name].to_pylist()] for name in names
        ]
        return [
            f"Row {number}, where {' and '.join(row)}" if row else f"Row {number}"
            for number, *row in zip(chosen.row_numbers.tolist(), *cells, strict=True)
        ]

    def refusal(self, row: int, roles: Sequence[str], detail: str) -> ProblemError:
        return bad_table(f"{self.places([row], roles)[0]}: {detail}")

    def refuse_first(self, is_faulty: Any, roles: Sequence[str], detail: str) -> None:
        if len(faulty := np.nonzero(is_faulty)[0]):
            raise self.refusal(int(faulty[0]), roles, detail)


def join(sheets: Sequence[Sheet]) -> Sheet:
    first = sheets[0]
    if len(sheets) == 1:
        return first
    return replace(
        first,
        cells=pa.concat_tables(sheet.cells for sheet in sheets),
        row_numbers=np.concatenate([sheet.row_numbers for sheet in sheets]),
        numbers={role: np.concatenate([sheet.numbers[role] for sheet in sheets]) for role in first.numbers},
    )


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without outer spaces, with accents in one form, and empty for null."""
    text = pc.utf8_trim_whitespace(cells.cast(pa.string())).fill_null("")
    return text if pc.all(pc.string_is_ascii(text)).as_py() else pc.utf8_normalize(text, "NFC")


def are_missing(texts: pa.ChunkedArray) -> NDArray[np.bool_]:
    """Where a cell is empty, or says that it is missing."""
    plain = pc.ascii_lower(pc.ascii_trim_whitespace(texts)).fill_null("")
    return np.asarray(pc.is_in(plain, pa.array(_MISSING)).to_numpy())


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _shown(cell: object) -> str:
    return "empty" if cell is None or cell == "" else quoted(cell)
