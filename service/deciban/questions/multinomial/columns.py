"""A batch's column that has a list in each row, kept as arrays."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, GetPydanticSchema, ValidationInfo
from pydantic_core import core_schema

from deciban.schemas.batch import MAX_ROWS, Cell

type Places = NDArray[np.intp]

# Anything but a list reads as null, so that one bad row does not fail the request.
_Row = Annotated[
    list[Cell] | None,
    GetPydanticSchema(
        lambda source, handler: core_schema.with_default_schema(
            handler(source), default=None, on_error="default"
        )
    ),
]


@dataclass(frozen=True, eq=False)
class Ragged:
    """The cells of all rows, end to end. A row that is missing has a length of −1."""

    cells: NDArray[np.float64]
    lengths: Places

    @classmethod
    def read(cls, rows: list[list[float | None] | None], info: ValidationInfo) -> Self:
        """The library and the tables hand over a two-dimensional array in the context, and no rows."""
        if info.context and info.field_name in info.context:
            table = np.asarray(info.context[info.field_name], float)
            if table.ndim != 2 or len(table) > MAX_ROWS:
                raise ValueError(f"Give a list of numbers for each row, and at most {MAX_ROWS:,} rows.")
            return cls(table.ravel(), np.full(len(table), table.shape[1]))
        lengths = np.array([-1 if row is None else len(row) for row in rows], np.intp)
        return cls(
            np.fromiter(chain.from_iterable(filter(None, rows)), float, lengths.clip(0).sum()), lengths
        )

    def __len__(self) -> int:
        return len(self.lengths)

    def by_length(self, is_wanted: NDArray[np.bool_]) -> Iterator[Places]:
        """The places of the wanted rows, in groups of one length."""
        places = np.flatnonzero(is_wanted)
        places = places[np.argsort(self.lengths[places], kind="stable")]
        if len(places):
            yield from np.split(places, 1 + np.flatnonzero(np.diff(self.lengths[places])))

    def table(self, places: Places) -> np.ndarray[tuple[int, int], np.dtype[np.float64]]:
        """A column for each of these rows, which must have one length."""
        return self.cells[self._starts[places] + np.arange(self.lengths[places[0]])[:, np.newaxis]]

    @functools.cached_property
    def _starts(self) -> Places:
        starts: Places = np.cumsum(self.lengths.clip(0)) - self.lengths
        return starts


_RowLists = Annotated[list[_Row], Field(max_length=MAX_ROWS)]
RaggedCells = Annotated[
    Ragged,
    GetPydanticSchema(
        lambda _type, handler: core_schema.with_info_after_validator_function(
            Ragged.read, handler.generate_schema(_RowLists)
        )
    ),
]
