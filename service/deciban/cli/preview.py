"""The rows of a long table that are worth a screen."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pyarrow as pa

MOST_ROWS = 100
_JUDGEMENTS = ("discovery", "verdict")


class Preview:
    """All the rows if they are few. Otherwise the first ones, with the rarer verdicts before the usual one."""

    def __init__(self) -> None:
        self.rows = 0
        self._first: list[pa.Table] = []
        self._by_verdict: dict[Any, list[pa.Table]] = defaultdict(list)
        self._counts: Counter[Any] = Counter()

    def add(self, part: pa.Table) -> None:
        if self.rows < MOST_ROWS:
            self._first.append(_head(part, np.arange(len(part)), self.rows))
        self.rows += len(part)
        for name in [name for name in _JUDGEMENTS if name in part.column_names][:1]:
            encoded = part[name].combine_chunks().dictionary_encode(null_encoding="encode")
            for code, verdict in enumerate(encoded.dictionary.to_pylist()):
                rows = np.flatnonzero(encoded.indices.to_numpy() == code)
                if self._counts[verdict] < MOST_ROWS:
                    self._by_verdict[verdict].append(_head(part, rows, self._counts[verdict]))
                self._counts[verdict] += len(rows)

    def columns(self) -> dict[str, list[Any]]:
        parts = self._first
        if self.rows > MOST_ROWS and self._counts:
            # A row with no verdict is a control, or its error is printed already.
            order = sorted(
                self._counts,
                key=lambda verdict: (verdict is None, verdict is not True, self._counts[verdict]),
            )
            parts = [part for verdict in order for part in self._by_verdict[verdict]]
        columns: dict[str, list[Any]] = pa.concat_tables(parts, promote_options="default")[
            :MOST_ROWS
        ].to_pydict()
        return columns


def _head(part: pa.Table, rows: np.ndarray, kept: int) -> pa.Table:
    """A copy, so that the rest of the part can be freed."""
    return part.take(rows[: MOST_ROWS - kept])
