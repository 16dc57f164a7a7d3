"""Splitting a batch into requests within the limits, and joining their answers."""

import itertools
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any

import numpy as np
from pydantic import ValidationError

from deciban.client.calls import Fields, encode
from deciban.schemas.batch import BatchAnswer, BatchRequest, CountColumns, column_places, tally

# Even as 16-digit floats, this many counts stay under the default limit on a body's size.
_MOST_CELLS = 2_000_000


def split(request: type[BatchRequest], fields: Fields, most_rows: int) -> Iterable[Fields]:
    is_flat = issubclass(request, CountColumns)
    columns = {name: _sliceable(fields[name]) for name in request.columns if _is_column(fields.get(name))}
    if request.columns[0] not in columns:
        return [fields]
    (first_name, first), *others = columns.items()
    # Beside rows that are lists, a flat list is one value for all rows.
    per_row = {first_name: first} | {name: column for name, column in others if is_flat or _has_lists(column)}
    for name, column in per_row.items():
        if is_flat and getattr(column, "ndim", 1) > 1:
            raise ValueError(f"`{name}` must be one column, and has the shape {column.shape}.")
        if len(column) != len(first):
            raise ValueError(f"`{first_name}` has {len(first):,} rows, and `{name}` has {len(column):,}.")
    _check_order({name: fields[name] for name in per_row})
    whole = fields | columns
    try:
        assumptions = request.model_validate_json(encode(whole | {name: [] for name in per_row}))
    except ValidationError:
        return [whole]  # The answer will say what is wrong.
    if not assumptions.is_separable():
        return [whole]
    size = min(most_rows, assumptions.most_rows())
    if is_flat:
        parts: Iterable[slice] = (slice(start, start + size) for start in range(0, len(first) or 1, size))
    else:
        parts = _wide_parts(first, size, _MOST_CELLS // len(per_row))
    return (whole | {name: column[part] for name, column in per_row.items()} for part in parts)


def _check_order(columns: Fields) -> None:
    """pandas pairs rows by their labels, and a batch by their places: `groupby` and `value_counts` sort differently."""
    indexes = [column.index for column in columns.values() if hasattr(column, "iloc")]
    for first, second in itertools.pairwise(indexes):
        if not first.equals(second) and len(first) == len(second) and first.isin(second).all():
            names = " and ".join(f"`{name}`" for name in columns)
            raise ValueError(f"{names} have the same index in different orders. Use `.reindex` on one.")


def _is_column(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0


def _sliceable(column: Any) -> Any:
    """A list stays one: as an array, a single string among its cells would make strings of them all."""
    return np.asanyarray(column) if hasattr(column, "__array__") else list(column)


def _has_lists(column: Sequence[Any]) -> bool:
    return any(map(_is_column, column))


def _wide_parts(rows: Any, most_rows: int, most_cells: int) -> Iterator[slice]:
    if getattr(rows, "ndim", 1) == 2:
        sizes = np.full(len(rows), rows.shape[1])
    else:
        sizes = np.array([len(row) if isinstance(row, Sized) else 1 for row in rows], int)
    ends, start = np.concatenate([[0], sizes.cumsum()]), 0
    while True:
        fitting = int(np.searchsorted(ends, ends[start] + most_cells, side="right")) - 1
        stop = min(max(fitting, start + 1), start + most_rows)
        yield slice(start, stop)
        if (start := stop) >= len(rows):
            return


def join[Batch: BatchAnswer](answers: list[Batch]) -> Batch:
    """What one request with all the rows would have been answered."""
    whole, *parts = answers
    for part in parts:
        for (_, ours, field), (_, theirs, _) in zip(column_places(whole), column_places(part), strict=True):
            getattr(ours, field).extend(getattr(theirs, field))
        for error in part.errors:
            error.row += whole.rows
        whole.errors += part.errors
        whole.rows += part.rows
    if parts:
        warnings = {warning.code: warning for answer in reversed(answers) for warning in answer.warnings}
        warnings.pop("bad_rows", None)
        # The parts' assumptions differ only by a caution, which holds for the whole if it does for one.
        whole.assumptions = max((answer.assumptions for answer in answers), key=len)
        whole.summary, bad_rows = tally(whole.rows, whole.errors, whole.assumptions)
        whole.warnings = [*bad_rows, *warnings.values()]
    return whole
