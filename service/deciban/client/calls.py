"""A call as data: what to send, and what comes back. A client or the library carries it out."""

import dataclasses
import functools
import json
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, SupportsFloat

import numpy as np
import orjson
from pydantic import BaseModel, TypeAdapter

type Fields = dict[str, Any]


def _only[Result](results: list[Result]) -> Result:
    return results[0]


@dataclasses.dataclass
class Upload:
    source: object
    """A path, a file's bytes or a dataframe."""


@dataclasses.dataclass
class Call[Result]:
    path: str
    bodies: Iterable[Fields | Upload]
    """One request each. Only a batch has more than one."""
    result: Any
    """The type of what comes back: an answer's class, or `bytes`."""
    join: Callable[[list[Result]], Result] = _only
    media_type: str = "application/json"
    query: Mapping[str, Any] = dataclasses.field(default_factory=dict)


def given(arguments: Fields) -> Fields:
    """What is left as None takes its default."""
    return {name: value for name, value in arguments.items() if value is not None}


def is_numeric_array(value: object) -> bool:
    return type(value) is np.ndarray and value.dtype.kind in "iuf" and value.ndim > 0


def encode(body: Fields) -> bytes:
    """Outside arrays, NaN is sent as NaN, for the answer to name. As null, it would switch an option off in silence."""
    arrays = {name: _widened(value) for name, value in body.items() if is_numeric_array(value)}
    others = {name: orjson.Fragment(_dump(value)) for name, value in body.items() if name not in arrays}
    return orjson.dumps(others | arrays, option=orjson.OPT_SERIALIZE_NUMPY)


def _widened(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    return np.ascontiguousarray(array, f"{array.dtype.kind}8")


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel | Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value):
        return vars(value)
    if hasattr(value, "__array__"):  # NumPy's scalars, and every library's columns.
        return np.asanyarray(value).tolist()
    if isinstance(value, Iterable):
        return list(value)
    if (value == value) is not True:  # pandas' NA and NaT.
        return math.nan
    return float(value) if isinstance(value, SupportsFloat) else str(value)


_dump = json.JSONEncoder(separators=(",", ":"), default=_plain).encode
_adapter: Callable[[type], TypeAdapter[Any]] = functools.cache(TypeAdapter)


def decode(result: Any, body: bytes) -> Any:
    """Fields that a newer service adds are ignored."""
    return body if result is bytes else _adapter(result).validate_json(body, extra="ignore")
