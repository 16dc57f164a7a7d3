"""From Python's annotations to Numba's types."""

import inspect
import typing
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

Column = np.ndarray[tuple[int], np.dtype[np.float64]]
Table = np.ndarray[tuple[int, int], np.dtype[np.float64]]

_SCALARS = {float: numba.float64, int: numba.int64, bool: numba.boolean}


def argument_types(function: Callable[..., Any]) -> tuple[Any, ...]:
    return tuple(numba_type(each.annotation) for each in inspect.signature(function).parameters.values())


def numba_type(annotation: Any) -> Any:
    """Scalars, arrays of a stated shape and dtype, and plain or named tuples of these, under any alias."""
    if isinstance(annotation, typing.TypeAliasType):
        return numba_type(annotation.__value__)
    if isinstance(annotation, typing.NewType):
        return numba_type(annotation.__supertype__)
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    tuple_of: Any = numba.types.BaseTuple.from_types
    if hasattr(annotation, "_fields"):
        return tuple_of([numba_type(part) for part in annotation.__annotations__.values()], annotation)
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is tuple:
        return tuple_of([numba_type(part) for part in parts])
    if origin is np.ndarray:
        shape, (scalar,) = (typing.get_args(part) for part in parts)
        return numba.typeof(np.empty((1,) * len(shape), scalar))
    raise TypeError(f"An entry cannot take a {annotation!r}.")
