"""What batches share: columns in, columns out, and bad rows reported one by one."""

import dataclasses
import math
import typing
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, GetPydanticSchema, ValidationInfo, WithJsonSchema, model_validator
from pydantic_core import core_schema
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from deciban.schemas.answers import Answer, Caveat, Output
from deciban.schemas.base import Request
from deciban.schemas.common import DIGITS_JSON_SCHEMA, NUMBER_OR_DIGITS, check_length, field_error

MAX_ROWS = 1_000_000

# Anything but a number reads as NaN, so that one bad cell fails its row and not the request.
_CELL = core_schema.chain_schema(
    [core_schema.with_default_schema(NUMBER_OR_DIGITS, default=math.nan, on_error="default")]
)
_CELL_JSON = {"anyOf": [{"type": "number"}, DIGITS_JSON_SCHEMA, {"type": "null"}]}
_CELLS_JSON = {"type": "array", "items": _CELL_JSON, "maxItems": MAX_ROWS}


def _array(cells: list[float] | float, info: ValidationInfo) -> NDArray[np.float64]:
    """The library and the tables hand their arrays over in the context, which saves a trip through JSON."""
    if info.context and info.field_name in info.context:
        return np.asarray(info.context[info.field_name], float)
    return np.fromiter(cells, float, len(cells)) if isinstance(cells, list) else np.array(cells)


def _as_array(cells: core_schema.CoreSchema) -> GetPydanticSchema:
    schema = core_schema.with_info_after_validator_function(_array, cells)
    return GetPydanticSchema(lambda _type, _handler: schema)


Cell = Annotated[float | None, GetPydanticSchema(lambda _type, _handler: _CELL), WithJsonSchema(_CELL_JSON)]
Cells = Annotated[
    NDArray[np.float64], _as_array(core_schema.list_schema(_CELL, strict=True)), WithJsonSchema(_CELLS_JSON)
]
"""A column of a request. It is the caller's own array, perhaps read-only: never write to it."""
CellsOrOne = Annotated[
    NDArray[np.float64],
    _as_array(
        core_schema.union_schema(
            [core_schema.list_schema(_CELL, strict=True), NUMBER_OR_DIGITS],
            mode="left_to_right",
            custom_error_type="column_type",
            custom_error_message="Input should be a list, or one count for all rows",
        )
    ),
    WithJsonSchema({"anyOf": [_CELLS_JSON, {"type": "number"}, DIGITS_JSON_SCHEMA]}),
]
"""As `Cells`, or one value for all rows as an array with no dimensions."""


class PerRow:
    """In `Annotated`, marks a list of an answer as a column."""


NumberColumn = Annotated[list[float | None], PerRow]


class BatchRequest(Request):
    columns: ClassVar[tuple[str, ...]]
    """The fields that may have an entry for each row. The first always has."""
    count_lists: ClassVar[Mapping[str, int]] = {}
    """Those that hold counts and may be handed over as arrays, with their dimensions."""

    def rows(self) -> int:
        return len(getattr(self, self.columns[0]))

    def most_rows(self) -> int:
        """How many rows these assumptions allow. Costly priors allow fewer."""
        return MAX_ROWS

    def is_separable(self) -> bool:
        """Whether each row's answer depends on that row alone, so that a long batch may be sent in parts."""
        return True

    @abstractmethod
    def seconds(self) -> float: ...


class CountColumns(BatchRequest):
    columns: ClassVar[tuple[str, ...]] = ("successes", "trials")
    count_lists: ClassVar[Mapping[str, int]] = {"successes": 1, "trials": 1}

    successes: Cells
    """The successes of each row."""
    trials: CellsOrOne
    """The trials of each row, or one number for all."""

    @model_validator(mode="after")
    def _columns_fit(self) -> Self:
        check_length("trials", self.rows(), self.most_rows())
        if self.trials.ndim and self.rows() != len(self.trials):
            message = f"Give `trials` as many rows as `successes`: {self.rows():,}, not {len(self.trials):,}."
            raise field_error("trials", message)
        return self


@dataclass
class RowError(Output):
    """Why a row is null in every column."""

    row: int
    """The row, counted from 0."""
    code: str
    """A stable name for programs to match."""
    detail: str
    """What to change."""


@dataclass
class BatchAnswer(Answer):
    rows: Annotated[int, Field(description="How many rows were sent.")]
    errors: Annotated[list[RowError], Field(description="The rows that could not be answered, in order.")]
    assumptions: Annotated[str, Field(description="What the figures assume: the end of `summary`.")]

    def columns(self) -> dict[str, Any]:
        """Each column by its name. A hypothesis's columns start with the hypothesis's name."""
        return {name: getattr(owner, field) for name, owner, field in column_places(self)}

    def to_arrow(self) -> pa.Table:
        """A row for each row sent, with its error's code, if any, in the column `error`."""
        codes = pa.nulls(self.rows, pa.string())
        if self.errors:
            is_bad = np.zeros(self.rows, bool)
            is_bad[[error.row for error in self.errors]] = True
            codes = pc.replace_with_mask(codes, is_bad, pa.array([error.code for error in self.errors]))
        columns = {name: _arrow_column(values) for name, values in self.columns().items()}
        return pa.table(columns | {"error": codes})

    def to_pandas(self) -> Any:
        return self.to_arrow().to_pandas()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Lets `polars.DataFrame(answer)`, and any other reader of Arrow, take the answer as it is."""
        return self.to_arrow().__arrow_c_stream__(requested_schema)


def tally(rows: int, errors: list[RowError], assumptions: str) -> tuple[str, list[Caveat]]:
    """A batch's summary, and its warning of bad rows."""
    summary = f"Answered {rows - len(errors):,} of {rows:,} rows. {assumptions}"
    return summary, [Caveat("bad_rows", f"Rows left null: {len(errors):,}. See `errors`.")] if errors else []


def column_places(owner: Any, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """The name of each column that an answer has, with the dataclass and the field that hold it."""
    for field in dataclasses.fields(owner):
        value = getattr(owner, field.name)
        if _is_column(field.type):
            if value is not None:
                yield prefix + field.name, owner, field.name
        elif isinstance(value, list) and value and hasattr(value[0], "name"):
            for part in value:
                yield from column_places(part, f"{prefix}{part.name}_")


def _is_column(annotation: Any) -> bool:
    return annotation is PerRow or any(map(_is_column, typing.get_args(annotation)))


def _arrow_column(values: Any) -> pa.Array:
    """Null wherever the JSON answer has null."""
    if isinstance(values, np.ndarray) and values.dtype == float:
        is_finite = np.isfinite(values)
        return pa.array(values, mask=None if is_finite.all() else ~is_finite)
    return pa.array(values)
