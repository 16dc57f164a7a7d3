"""Leaving out rows that sum other rows, which would count those twice. It is never done in silence."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from deciban.schemas.answers import Caveat
from deciban.tables.errors import bad_table, quoted
from deciban.tables.sheet import Numbers, Sheet, are_missing, is_text

_WORDS = (
    "(grand |sub[ -]?)?total(s|e|es|en|t)?|totaal|sum|summe|summa|suma|somme|soma|gesamt(summe|ergebnis)?|insgesamt|"
    "zwischensumme|overall|all|razem|celkem|yhteensä|toplam|итого|всего|合計|合计|总计|總計|総計|小計|小计|합계"
)
# "Total", "Total: Search" and "Total (all sites)" are totals. "Total hip" and "North total" may be.
_IS_TOTAL = rf"^[^\pL\pN]*({_WORDS})[^\pL\pN]*$|^total ?[:(]"
_MENTIONS_TOTAL = rf"^[^\pL\pN]*({_WORDS})([^\pL\pN]|$)|[^\pL\pN]({_WORDS})[^\pL\pN]*$"
_IS_AVERAGE = r"^\s*(average|avg|mean|mittelwert|durchschnitt|moyenne|promedio)[^\pL\pN]*$"
_LEVELS_OF_SUBTOTALS = (1, 2, 3)
_SMALL_SUM = 30  # Up to this, rows often add up to another by chance.
_MOST_NAMED_ROWS = 10
_ROWS_COMPARED = 50
_ONLY_EQUAL = "it equals the sum of the others but is not named as a total"
_ONLY_NAMED = "it is named as a total, though the others do not add up to it"
_IF_DATA = "If it is data, set `keep_totals`."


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
        """The table, less its totals wherever they are. One that cannot be told from data is refused."""
        counts, totals = self._counts(sheet), self._marked_totals(sheet)
        sheet = self._without_average(self._without(sheet, totals, "it sums other rows"))
        if not _are_equal(self._sums(sheet), counts[totals]).any():
            sheet = self._without_named(sheet, counts[totals])
        if _are_equal(
            self._sums(sheet), counts[totals]
        ).any():  # A grand total vouches for every row that is left.
            return sheet
        (sheet,) = self.without_closing([sheet])
        return sheet if self._is_cumulative or len(sheet) < 3 else self._without_unmarked(sheet)

    def _marked_totals(self, sheet: Sheet) -> list[int]:
        """Rows that sum those beside them, and that say so or, as from SQL's ROLLUP, have no label."""
        counts, is_named = self._counts(sheet), self._is_named(sheet, _MENTIONS_TOTAL)
        for name in self._label_names(sheet):
            is_blank = are_missing(sheet.cells[name])
            if 0 < is_blank.mean() <= 1 / 2:
                totals, has_long_run = _summing_rows(counts, is_named | is_blank, must_sum=is_blank)
                if has_long_run:
                    return totals
        totals, has_long_run = _summing_rows(counts, is_named, must_sum=np.zeros_like(is_named))
        # A test called "test_sum" may well have the same counts as its neighbour.
        return totals if has_long_run or (totals and self._is_named(sheet, _IS_TOTAL)[totals].any()) else []

    def _without_average(self, sheet: Sheet) -> Sheet:
        """A spreadsheet may have rounded it to whole numbers. Over one column, "Average" may be a grade."""
        counts = self._counts(sheet)
        if min(counts.shape) < 2 or not self._is_named(sheet[-1:], _IS_AVERAGE)[0]:
            return sheet
        is_average = (np.abs(counts[:-1].mean(axis=0) - counts[-1]) <= 0.5).all()
        return self._without(sheet, [len(sheet) - 1], "it averages the others") if is_average else sheet

    def _without_named(self, sheet: Sheet, totals: Numbers) -> Sheet:
        """An export's totals may include rows that it does not show. Then one of them covers all that it does."""
        is_named = self._is_named(sheet, _IS_TOTAL)
        if not is_named.any() or is_named.all():
            return sheet
        sums = self._sums(sheet[np.flatnonzero(~is_named)])
        if not (np.vstack([totals, self._counts(sheet)[is_named]]) < sums).any(axis=1).all():
            return self._without(sheet, np.flatnonzero(is_named).tolist(), _ONLY_NAMED)
        # "All" is as often an audience or an arm.
        if len(doubtful := np.flatnonzero(is_named & ~self._is_named(sheet, r"^\s*all\s*$"))):
            raise bad_table(
                f"{self._names(sheet[doubtful[:1]]).replace('row', 'Row', 1)} is named as a total, but the others "
                f"add up to more. Remove it, and any subtotals among them. {_IF_DATA}"
            )
        self._warn_kept(sheet[np.flatnonzero(is_named)], "it does not sum the rows beside it")
        return sheet

    def _without_unmarked(self, sheet: Sheet) -> Sheet:
        """A country may head its regions, and they their towns. Only the numbers show it."""
        counts = self._counts(sheet)
        if counts[0].any() and _are_equal(counts[1:].sum(axis=0), counts[0]):
            if _can_show_a_total(counts[1:]):
                return self._without(sheet, [0], "it sums the others")
            self._warn_kept(sheet[:1], _ONLY_EQUAL)
        for row, ordered in ((0, counts), (len(sheet) - 1, counts[::-1])):
            if _heads_subtotals(ordered):
                detail = (
                    "This row looks like the total of the others, and some of them like subtotals. "
                    f"Remove it and those. {_IF_DATA}"
                )
                raise sheet.refusal(row, self._roles, detail)
        return sheet

    def _is_closing_total(self, last_rows: Sheet, sums: Numbers, others: int) -> bool:
        row = last_rows[-1:]
        counts = self._counts(row)[0]
        if not others or not counts.any():
            return False
        is_mentioned = self._is_named(last_rows, _MENTIONS_TOTAL)[-1]
        if _are_equal(sums, counts):
            is_blank = others > 1 and bool(self._label_names(row)) and not self._labels(row)
            if not (is_blank or is_mentioned):
                if others == 1 or self._is_cumulative:
                    return False
                # One column matches by chance too easily: 25, 25, 50. And two samples are often scored beside
                # their sum, which changes neither's answer.
                if np.count_nonzero(counts) == 1 or (others == 2 and self._is_separable):
                    self._warn_kept(row, _ONLY_EQUAL)
                    return False
            self._warn_left_out(row, "it sums the others")
            return True
        if is_mentioned and (counts >= sums).all():
            if self._is_named(last_rows, _IS_TOTAL)[-1]:
                self._warn_left_out(row, _ONLY_NAMED)
                return True
            self._warn_kept(row, "it is larger than all the others together, and its name may be a total's")
        return False

    def _without(self, sheet: Sheet, rows: list[int], reason: str) -> Sheet:
        if not rows:
            return sheet
        self._warn_left_out(sheet[np.array(rows)], reason)
        return sheet[np.delete(np.arange(len(sheet)), rows)]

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
        detail = f"Left out {self._names(rows)}, because {reason}. {_IF_DATA}"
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


def _summing_rows(
    counts: Numbers, is_marked: NDArray[np.bool_], must_sum: NDArray[np.bool_]
) -> tuple[list[int], bool]:
    """The marked rows that sum a run of others, and whether any run is longer than one row."""
    running = np.vstack([np.zeros(counts.shape[1]), np.nancumsum(counts, axis=0)])
    totals: list[int] = []
    left_out, run_start, has_long_run = np.zeros(counts.shape[1]), 0, False
    for row, next_marked in itertools.pairwise([*np.flatnonzero(is_marked).tolist(), len(counts)]):
        # All the rows above, those since the last total, those up to the next, and all below.
        starts, ends = np.array([[0, run_start, row + 1, row + 1], [row, row, next_marked, len(counts)]])
        sums = running[ends] - running[starts]
        sums[0] -= left_out
        matches = _are_equal(sums, counts[row])
        if counts[row].any() and matches.any():
            totals.append(row)
            left_out, run_start = left_out + counts[row], row + 1
            has_long_run |= bool((ends - starts)[matches].max() > 1)
        elif must_sum[row]:
            return [], False
    return totals, has_long_run


def _can_show_a_total(counts: Numbers) -> bool:
    """Where the rows are alike, a column matches by design: a control may be as large as two arms."""
    return bool((np.ptp(counts, axis=0) > 0).sum() > 1 and counts.sum(axis=0).max() > _SMALL_SUM)


def _heads_subtotals(counts: Numbers) -> bool:
    """Whether the rest add up to the first row once for each level, and start as an outline or a list would."""
    running = counts[1:].cumsum(axis=0)
    return any(
        _are_equal(running[-1], (levels + 1) * counts[0])
        and (_are_equal(running[1:], (levels + 1) * counts[1]) | _are_equal(running[1:], counts[0])).any()
        and (counts[0] > counts[1:]).any(axis=1).all()
        and _can_show_a_total(counts[1:])
        for levels in _LEVELS_OF_SUBTOTALS
    )


def _are_equal(sums: Numbers, counts: Numbers) -> NDArray[np.bool_]:
    """Up to the rounding in a sum of amounts."""
    return np.asarray((np.abs(sums - counts) <= np.minimum(1e-9 * np.abs(counts), 0.25)).all(axis=-1))
