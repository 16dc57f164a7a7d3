"""Numbers as people and spreadsheets write them. 1.200 is read only where the table shows which it means."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deciban.tables.roles import Kind, Role
from deciban.tables.sheet import Numbers, Sheet

type Decimal = Literal["point", "comma"]

_MARKS: dict[Decimal, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
"""The decimal mark, and the mark between thousands."""
_IN_THOUSANDS = r"^[+-]?[1-9]\d{0,2}( \d{3})+([.,]\d+)?$"


class _Readings(NamedTuple):
    """A column under each decimal mark, with NaN where a cell is no number under it."""

    point: Numbers
    comma: Numbers

    def is_ambiguous(self) -> np.ndarray:
        return np.asarray(np.abs(self.point - self.comma) > 0)

    def proven_marks(self, kind: Kind) -> set[Decimal]:
        """1.250.400 and 12,0 can be read only one way. A faulty count, such as 1,5, proves nothing."""
        marks: set[Decimal] = set()
        for mark, this, other in zip(_MARKS, self, reversed(self), strict=True):
            only = this[np.isfinite(this) & np.isnan(other)]
            if len(only) and (kind is Kind.AMOUNT or (only == np.floor(only)).any()):
                marks.add(mark)
        return marks


class NumberReader:
    """Reads the parts of one table in turn, and remembers what they showed of its decimal mark."""

    def __init__(self, roles: list[Role], stated: Decimal | None, usual: Decimal | None) -> None:
        """`usual` is the mark that goes with the file's delimiter, if one does."""
        self._roles = [role for role in roles if role.kind is not Kind.TEXT]
        self._stated, self._usual = stated, usual
        self._proven: set[Decimal] = set()

    def read(self, sheet: Sheet) -> Sheet:
        roles = [role for role in self._roles if role.name in sheet.columns]
        readings = {
            role: [_readings(sheet, role, name) for name in sheet.columns[role.name]] for role in roles
        }
        for role in roles:
            for column in readings[role]:
                if column.point is not column.comma:
                    self._proven |= column.proven_marks(role.kind)
        numbers = {}
        for role in roles:
            columns = [self._choose(sheet, role, column) for column in readings[role]]
            numbers[role.name] = columns[0] if len(columns) == 1 else np.column_stack(columns)
        return replace(sheet, numbers=numbers)

    def _choose(self, sheet: Sheet, role: Role, column: _Readings) -> Numbers:
        if column.point is column.comma:
            return column.point
        is_ambiguous = column.is_ambiguous()
        mark = self._stated or self._shown_mark(role, column, is_ambiguous)
        if mark is None:
            detail = (
                "The mark in this number may separate thousands or decimals. Set `decimal` to `comma` if the "
                "file writes a thousand as 1.000, or to `point` if it writes it as 1,000."
            )
            sheet.refuse_first(is_ambiguous, [role.name], detail)
        first, second = reversed(column) if mark == "comma" else column
        return first if self._stated else np.where(np.isnan(first), second, first)

    def _shown_mark(self, role: Role, column: _Readings, is_ambiguous: np.ndarray) -> Decimal | None:
        if self._proven:
            return next(iter(self._proven)) if len(self._proven) == 1 else None
        if role.kind is Kind.AMOUNT:
            return self._usual
        # A count is whole, so the file's usual mark between thousands is taken as that. But a column of
        # nothing but 8.000 and 10.000 may have been written with three decimals.
        mark = self._usual or "point"
        usual, other = reversed(column) if mark == "comma" else column
        if not (usual > other)[is_ambiguous].all():
            return None
        is_padded = (
            mark == "comma" and (np.isnan(other) | ((other == np.floor(other)) & (is_ambiguous))).all()
        )
        return None if is_padded else mark


def _readings(sheet: Sheet, role: Role, name: str) -> _Readings:
    """A column that can be read in only one way has the same array twice."""
    cells, types = sheet.cells[name], pa.types
    if types.is_nested(cells.type):
        raise sheet.refusal(0, [role.name], "This cell holds several values. Give each its own row.")
    is_number = types.is_integer(cells.type) or types.is_floating(cells.type) or types.is_boolean(cells.type)
    if not is_number:
        cells = cells.cast(pa.string())
    if is_number or pc.all(pc.ascii_is_decimal(cells)).as_py():
        values = cells.cast(pa.float64(), safe=False).to_numpy()
        return _Readings(values, values)

    encoded = cells.fill_null("").combine_chunks().dictionary_encode()
    text, places = (
        pc.utf8_trim_whitespace(pc.utf8_normalize(encoded.dictionary, "NFKC")),
        encoded.indices.to_numpy(),
    )
    # Where one cell is a list such as "68 63 49", "120 135" may be a list too.
    is_list = hold_several(text).to_numpy(zero_copy_only=False)[places]
    sheet.refuse_first(is_list, [role.name], "This cell holds several numbers. Give each its own row.")
    unit = np.ones(1)
    if role.kind is Kind.AMOUNT:
        unit = np.where(pc.ends_with(text, "%").to_numpy(zero_copy_only=False), 100.0, 1.0)
        text = pc.utf8_rtrim(text, "% ")
    return _Readings(*((_parse(text, *marks) / unit)[places] for marks in _MARKS.values()))


def hold_several(text: pa.Array) -> pa.Array:
    """Which cells are numbers with spaces between them that cannot be the spaces between thousands."""
    return pc.and_not(
        pc.match_substring_regex(text, r"^\d+( +\d+)+$"), pc.match_substring_regex(text, _IN_THOUSANDS)
    )


def _parse(text: pa.Array, decimal: str, thousands: str) -> Numbers:
    between = f"[{thousands} '’]"
    # 12,34,567 is the Indian way.
    whole = rf"\d+|[1-9]\d{{0,2}}({between}\d{{3}})+|[1-9]\d?([{thousands}]\d\d)+[{thousands}]\d{{3}}"
    pattern = rf"^[+-]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+|\d+([{decimal}]\d+)?[eE][+-]?\d{{1,3}})$"
    numbers = pc.if_else(pc.match_substring_regex(text, pattern), text, None)
    plain = pc.replace_substring(pc.replace_substring_regex(numbers, between, ""), decimal, ".")
    values: Numbers = plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isinf(values), np.nan, values)
