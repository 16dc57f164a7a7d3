"""From one row a trial, or several rows a group, to one row of counts for each group."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from deciban.schemas.answers import Caveat
from deciban.schemas.batch import MAX_ROWS
from deciban.tables.errors import bad_table, listed, quoted, too_large
from deciban.tables.roles import fold
from deciban.tables.sheet import Numbers, Sheet, as_text, join

_SYNONYMS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_DECIMAL = re.compile(r"\d+([.,]\d*|([.,]\d*)?e[+-]?\d{1,2})", re.ASCII)
_GENOTYPE = re.compile(r"(([a-z])\2)+", re.IGNORECASE)
_MOST_OUTCOMES = 10_000


def count_trials(parts: Iterable[Sheet]) -> Sheet:
    """The distinct rows, over the columns in use, with how often each occurs as `counts`. Other cells are not kept."""
    tallies: list[Sheet] = []
    for part in parts:
        names = list(dict.fromkeys(name for names in part.columns.values() for name in names))
        rows = replace(part, cells=part.cells.select(names), numbers={"counts": np.ones(len(part))})
        tallies.append(_merge(rows, rows.cells.columns, ["counts"]))
        # Merging only when the new tallies outweigh the old keeps the time linear.
        if sum(map(len, tallies)) > 2 * len(tallies[0]):
            tallies = [_merge_tallies(tallies)]
    return _merge_tallies(tallies)


def _merge_tallies(tallies: list[Sheet]) -> Sheet:
    rows = join(tallies)
    merged = _merge(rows, rows.cells.columns, ["counts"])
    if len(merged) > 2 * MAX_ROWS:
        raise too_large(f"The table has over {MAX_ROWS:,} groups. Split it.")
    return merged


def sum_groups(sheet: Sheet, keys: Sequence[str], summed: Sequence[str], caveats: list[Caveat]) -> Sheet:
    """A row for each value of the `keys` roles, in order of first appearance: their cells, then the sums."""
    names = list(dict.fromkeys(name for role in keys for name in sheet.columns[role]))
    labels = [role for role in keys if role not in sheet.numbers]
    for role in labels:
        sheet.refuse_first(pc.equal(sheet.texts(role), "").to_numpy(), [role], "Name this row's group.")
        for name in sheet.columns[role]:
            sheet = _spelt_alike(sheet, name, caveats)
    groups = _merge(sheet, [as_text(sheet.cells[name]) for name in names], summed)
    if weights := [role for role in keys if role in sheet.numbers]:
        places = group_indices([groups.texts(role) for role in labels], len(groups))
        detail = "It differs from that of an earlier row of its group. If it is no expected share, rename the column."
        groups.refuse_first(places != np.arange(len(groups)), weights, detail)
    return with_counts(groups, keys, {role: groups.numbers[role] for role in summed})


def with_counts(sheet: Sheet, keys: Sequence[str], counts: Mapping[str, Numbers]) -> Sheet:
    """Only the columns of the `keys` roles, then a new column for each of the counts."""
    columns = {role: sheet.columns[role] for role in keys}
    cells = {name: sheet.cells[name] for names in columns.values() for name in names}
    for role, sums in counts.items():
        columns[role] = [f"sum_of_{role}" if role in cells else role]
        is_whole = (sums == np.floor(sums)).all() and sums.max() < 2**63
        cells[columns[role][0]] = sums.astype(np.int64) if is_whole else sums
    numbers = {role: sheet.numbers[role] for role in keys if role in sheet.numbers}
    return Sheet(pa.table(cells), sheet.row_numbers, columns, numbers | dict(counts))


def group_indices(keys: Sequence[pa.ChunkedArray], rows: int) -> NDArray[np.int64]:
    """Each row's group, numbered in order of first appearance."""
    groups = np.zeros(rows, np.int64)
    for key in keys:
        codes = key.combine_chunks().dictionary_encode(null_encoding="encode")
        pairs = pa.array(groups * len(codes.dictionary) + codes.indices.to_numpy())
        groups = pairs.dictionary_encode().indices.to_numpy().astype(np.int64)
    return groups


def first_rows(groups: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))


def _merge(sheet: Sheet, keys: Sequence[pa.ChunkedArray], summed: Sequence[str]) -> Sheet:
    groups = group_indices(keys, len(sheet))
    first = sheet[first_rows(groups)]
    sums = {role: np.bincount(groups, sheet.numbers[role]).astype(float) for role in summed}
    return replace(first, numbers=first.numbers | sums)


def _spelt_alike(sheet: Sheet, column: str, caveats: list[Caveat]) -> Sheet:
    """Names that differ only in case or a closing period take the first's spelling, unless they look like codes."""
    encoded = as_text(sheet.cells[column]).combine_chunks().dictionary_encode()
    names = encoded.dictionary
    loose = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(names, "NFKC")), ".")
    alike = group_indices([pa.chunked_array([loose])], len(names))
    doubtful = np.flatnonzero(np.bincount(alike)[alike] > 1)
    is_code = np.array([_is_code(text) for text in names.take(doubtful).to_pylist()], bool)
    is_apart = np.isin(alike[doubtful], alike[doubtful[is_code]])
    for places, advice in (
        (doubtful[is_apart], "apart. If they are one, spell them alike."),
        (doubtful[~is_apart], "as one. If they are not, give them names that differ more."),
    ):
        if len(places):
            spellings = listed(names.filter(alike == alike[places[0]]).to_pylist(), 5)
            caveats.append(Caveat("similar_names", f"Counted {spellings} {advice}"))
    if is_apart.all():
        return sheet
    spelling, merged = np.arange(len(names)), doubtful[~is_apart]
    spelling[merged] = first_rows(alike)[alike[merged]]
    return sheet.with_column(column, names.take(spelling).take(encoded.indices))


def _is_code(text: str) -> bool:
    """Whether its case may matter, as in an identifier: nobody types dQw4 for dqw4."""
    is_typed = text in (text.lower(), text.upper(), text.title(), text.capitalize())
    return not is_typed or bool(_GENOTYPE.fullmatch(text))


def outcomes_of(sheet: Sheet, role: str) -> pa.Array:
    """The outcomes in this role's column. "Heads" and "heads", or 1 and 1.0, take the spelling that comes first."""
    encoded = sheet.texts(role).combine_chunks().dictionary_encode()
    if len(encoded.dictionary) > _MOST_OUTCOMES:
        raise sheet.refusal(
            0, [role], f"This column has over {_MOST_OUTCOMES:,} values, so it holds no outcomes."
        )
    spellings: dict[str, str] = {}
    distinct = [spellings.setdefault(_outcome(text), text) for text in encoded.dictionary.to_pylist()]
    sheet.refuse_first(sheet.is_blank(role), [role], "The outcome is missing. Fill it in, or remove the row.")
    return pa.array(distinct).take(encoded.indices)


def successes_of(sheet: Sheet, role: str, success: str | None, caveats: list[Caveat]) -> Numbers:
    """1 where the outcome in this role's column is a success, and 0 where it is not."""
    encoded = outcomes_of(sheet, role).dictionary_encode()
    texts, places = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    wanted = _meaning(success or "1")
    is_success = np.array([_meaning(text) == wanted for text in texts])
    is_usual = np.array([_meaning(text) in ("1", "0") for text in texts])
    if success is None:
        detail = (
            "An outcome is 1, true or yes, or else 0, false or no. For any other, say which counts with "
            f"`success`. This column has {listed(texts, 10)}."
        )
        sheet.refuse_first(~is_usual[places], [role], detail)
    elif not (is_usual.all() and wanted in ("1", "0")):
        column, others = quoted(sheet.columns[role][0]), [text for text in texts if _meaning(text) != wanted]
        if not is_success.any():
            detail = f"No outcome in {column} is {quoted(success)}. It has {listed(others, 10)}."
            if len(others) > 1:
                raise bad_table(f"{detail} Set `success` to one of them.")
            caveats.append(Caveat("no_success", detail))
        elif len(others) > 1:
            caveats.append(
                Caveat("several_failures", f"In {column}, these all count as failures: {listed(others, 10)}.")
            )
    return np.where(is_success[places], 1.0, 0.0)


def _meaning(text: str) -> str:
    return _SYNONYMS.get(outcome := _outcome(text), outcome)


def _outcome(text: str) -> str:
    """1.00 and 1e0 are 1, but AA is not Aa."""
    if _GENOTYPE.fullmatch(text):
        return text
    if _DECIMAL.fullmatch(text := fold(text)) and (value := float(text.replace(",", "."))).is_integer():
        return f"{value:.0f}"
    return text
