"""Leaving out rows that sum other rows, which would count those twice. It is never done in silence."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from deciban.schemas.answers import Caveat
from deciban.tables.errors import quoted
from deciban.tables.sheet import Numbers, Sheet, is_text

_WORDS = (
    "(grand |sub[ -]?)?total(s|e|es|en|t)?|totaal|sum|summe|summa|suma|somme|soma|gesamt(summe|ergebnis)?|insgesamt|"
    "zwischensumme|overall|all|razem|celkem|yhteensä|toplam|итого|всего|合計|合计|总计|總計|総計|小計|小计|합계"
)
_IS_TOTAL = rf"^[^\pL\pN]*({_WORDS})[^\pL\pN]*$"
_MENTIONS_TOTAL = rf"^[^\pL\pN]*({_WORDS})([^\pL\pN]|$)|[^\pL\pN]({_WORDS})[^\pL\pN]*$"
_MOST_NAMED_ROWS = 10
_ROWS_COMPARED = 50


class Totals:
    """Sifts one table, and keeps the warnings."""

    def __init__(
        self, roles: Sequence[str], caveats: list[Caveat], *, is_cumulative: bool, is_separable: bool
    ) -> None:
        """`roles` are those whose columns a total sums."""
        self._roles, self._caveats = roles, caveats
        self._is_cumulative, self._is_separable = is_cumulative, is_separable

    def without_closing(self, parts: Iterable[Sheet]) -> Iterator[Sheet]:
        """The parts of a table, less a last row that sums the others."""
        rest = iter(parts)
        last, sums, rows = next(rest), np.zeros(1), 0
        for part in rest:
            sums, rows = sums + self._sums(last), rows + len(last)
            yield last
            last = part
        others = last[:-1]
        is_total = self._is_closing_total(
            last[-_ROWS_COMPARED:], sums + self._sums(others), rows + len(others)
        )
        if kept := (others if is_total else last):
            yield kept

    def without_any(self, sheet: Sheet) -> Sheet:
        """The table, less the rows named as totals that sum those above or below, and a last row that sums all."""
        totals = self._named_totals(sheet)
        is_closed = len(sheet) - 1 in totals[-1:]
        if totals:
            self._warn_left_out(sheet[np.array(totals)], "it sums other rows")
            sheet = sheet[np.delete(np.arange(len(sheet)), totals)]
        if not is_closed:
            (sheet,) = self.without_closing([sheet])
        if len(unmatched := np.flatnonzero(self._is_named(sheet, _IS_TOTAL)[:-1])):
            self._warn_kept(sheet[unmatched], "it is named as a total but does not sum the rows beside it")
        return sheet

    def _named_totals(self, sheet: Sheet) -> list[int]:
        counts, named = self._counts(sheet), np.flatnonzero(self._is_named(sheet, _MENTIONS_TOTAL)).tolist()
        running = np.vstack([np.zeros(counts.shape[1]), np.nancumsum(counts, axis=0)])
        totals: list[int] = []
        left_out, run_start, has_long_run = np.zeros(counts.shape[1]), 0, False
        for row, next_named in itertools.pairwise([*named, len(sheet)]):
            # All the rows above, those since the last total, those up to the next, and all below.
            starts, ends = (
                np.array([0, run_start, row + 1, row + 1]),
                np.array([row, row, next_named, len(sheet)]),
            )
            sums = running[ends] - running[starts]
            sums[0] -= left_out
            matches = _are_equal(sums, counts[row])
            if counts[row].any() and matches.any():
                totals.append(row)
                left_out, run_start = left_out + counts[row], row + 1
                has_long_run |= bool((ends - starts)[matches].max() > 1)
        # A test called "test_sum" may well have the same counts as its neighbour.
        return totals if has_long_run or self._is_named(sheet, _IS_TOTAL)[totals].any() else []

    def _is_closing_total(self, last_rows: Sheet, sums: Numbers, others: int) -> bool:
        row = last_rows[-1:]
        counts = self._counts(row)[0]
        if not others or not counts.any():
            return False
        if _are_equal(sums, counts):
            is_blank = others > 1 and bool(self._label_names(row)) and not self._labels(row)
            if not (is_blank or self._is_named(last_rows, _MENTIONS_TOTAL)[-1]):
                if others == 1 or self._is_cumulative:
                    return False
                # One column matches by chance too easily: 25, 25, 50. And two samples are often scored beside
                # their sum, which changes neither's answer.
                if len(counts) == 1 or (others == 2 and self._is_separable):
                    self._warn_kept(row, "it equals the sum of the others but is not named as a total")
                    return False
            self._warn_left_out(row, "it sums the others")
            return True
        if not self._is_named(last_rows, _IS_TOTAL)[-1]:
            return False
        if (counts < sums).any():
            self._warn_kept(row, "it is named as a total but is less than the sum of the others")
            return False
        self._warn_left_out(row, "it is named as a total, though the others do not add up to it")
        return True

    def _counts(self, sheet: Sheet) -> Numbers:
        return np.column_stack([sheet.numbers[role] for role in self._roles])

    def _sums(self, sheet: Sheet) -> Numbers:
        columns = [sheet.numbers[role] for role in self._roles]
        return np.hstack([np.sum(column, axis=0, where=np.isfinite(column)) for column in columns])

    def _label_names(self, sheet: Sheet) -> list[str]:
        numeric = {name for role in sheet.numbers for name in sheet.columns[role]}
        return [
            field.name for field in sheet.cells.schema if field.name not in numeric and is_text(field.type)
        ]

    def _labels(self, row: Sheet) -> list[str]:
        cells = (row.cells[name][0].as_py() for name in self._label_names(row))
        return [cell for cell in cells if cell and cell.strip()]

    def _is_named(self, sheet: Sheet, pattern: str) -> NDArray[np.bool_]:
        found = np.zeros(len(sheet), bool)
        for name in self._label_names(sheet):
            cells = sheet.cells[name]
            distinct = cells.unique()
            matches = distinct.filter(pc.match_substring_regex(distinct, pattern, ignore_case=True))
            is_named = pc.is_in(cells, matches).to_numpy()
            # A column such as "device", which says "All" in most rows, names no totals.
            if len(sheet) == 1 or is_named.mean() <= 2 / 3:
                found |= is_named
        return found

    def _warn_left_out(self, rows: Sheet, reason: str) -> None:
        detail = f"Left out {self._names(rows)}, because {reason}. If it is data, set `keep_totals`."
        self._caveats.append(Caveat("total_row", detail))

    def _warn_kept(self, rows: Sheet, reason: str) -> None:
        detail = f"Counted {self._names(rows)} as data: {reason}. If it is a total, remove it."
        self._caveats.append(Caveat("possible_total_row", detail))

    def _names(self, rows: Sheet) -> str:
        names = []
        for index in range(min(len(rows), _MOST_NAMED_ROWS)):
            labels = self._labels(rows[index : index + 1])
            names.append(f"row {rows.row_numbers[index]}" + (f" ({quoted(labels[0])})" if labels else ""))
        more = f" and {len(rows) - len(names):,} more" if len(rows) > len(names) else ""
        return ("each of " if len(rows) > 1 else "") + ", ".join(names) + more


def _are_equal(sums: Numbers, counts: Numbers) -> NDArray[np.bool_]:
    """Up to the rounding in a sum of amounts."""
    return np.asarray((np.abs(sums - counts) <= np.minimum(1e-9 * np.abs(counts), 0.25)).all(axis=-1))
