"""How the core becomes machine code.

A `@kernel` is a helper that is compiled into its callers. An `@entry` stands alone: it is compiled on import, for
the types in its annotations, so no request ever waits for the compiler. Make a function an entry if Python calls
it, or if it is large and has several callers. Both kinds are cached on disk.
"""

import copy
import functools
import hashlib
import inspect
import re
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding  # type: ignore[import-untyped]
import numba
import numpy as np
from numba.core import caching
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

Column = np.ndarray[tuple[int], np.dtype[np.float64]]
Table = np.ndarray[tuple[int, int], np.dtype[np.float64]]

_ARGUMENT_TYPES: dict[Any, Any] = {
    float: numba.float64,
    int: numba.int64,
    bool: numba.boolean,
    Column: numba.float64[::1],
    Table: numba.float64[:, ::1],
}
_SOURCE_ROOT = Path(__file__).parents[2]
_CORE_IMPORT = re.compile(r"^from (deciban\.core[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def _fingerprint(source: Path) -> bytes:
    """Hash a module with the core modules it imports. Numba alone misses a change in a callee's file."""
    text = source.read_text(encoding="utf-8")
    digest = hashlib.sha256(text.encode())
    for origin, names in _CORE_IMPORT.findall(text):
        place = _SOURCE_ROOT.joinpath(*origin.split("."))
        for module in [place, *(place / name for name in re.findall(r"\w+", names))]:
            if module.with_suffix(".py").is_file():
                digest.update(_fingerprint(module.with_suffix(".py")))
    return digest.digest()


class _Fingerprinted:
    def __init__(self, function: Callable[..., Any], source: str) -> None:
        super().__init__(function, source)  # type: ignore[call-arg]
        self.source = Path(source)

    def get_source_stamp(self) -> bytes:
        return _fingerprint(self.source)


class InstallCache(_Fingerprinted, caching.InTreeCacheLocator):
    """Machine code beside the source. Once filled, it may be read-only."""

    def ensure_cache_path(self) -> None:
        if not any(self.source.with_name("__pycache__").glob(f"{self.source.stem}.*.nbi")):
            super().ensure_cache_path()  # type: ignore[no-untyped-call]


class UserCache(_Fingerprinted, caching.UserWideCacheLocator):
    """Machine code in the user's cache folder, for a read-only install that was never compiled."""


class ChosenCache(_Fingerprinted, caching.UserProvidedCacheLocator):
    """Machine code under NUMBA_CACHE_DIR, by fingerprint, so that several installs can share it."""

    def get_cache_path(self) -> str:
        return str(Path(numba.config.CACHE_DIR, "deciban", _fingerprint(self.source).hex()[:24]))  # type: ignore[attr-defined]


numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.ChosenCache,{__name__}.InstallCache,{__name__}.UserCache"  # type: ignore[attr-defined]

# The "numpy" error model gives infinities for a division by zero, as the formulas expect.
_OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A kernel on the path of every batch row, where a call and its reference counting cost as much as its work."""
    return cast(Function, numba.njit(**_OPTIONS, forceinline=True)(function))


def entry(function: Function) -> Function:
    parameters = inspect.signature(function).parameters.values()
    signature = tuple(_numba_type(parameter.annotation) for parameter in parameters)
    compiled = numba.njit(signature, **_OPTIONS)(function)
    _link_by_name(compiled, f"{function.__module__}.{function.__name__}")
    return cast(Function, compiled)


def _numba_type(annotation: Any) -> Any:
    if annotation in _ARGUMENT_TYPES:
        return _ARGUMENT_TYPES[annotation]
    is_named = hasattr(annotation, "_fields")
    parts = annotation.__annotations__.values() if is_named else typing.get_args(annotation)
    return numba.types.BaseTuple.from_types(  # type: ignore[no-untyped-call]
        [_numba_type(part) for part in parts], annotation if is_named else None
    )


def _link_by_name(compiled: Any, symbol: str) -> None:
    """Have compiled callers jump to this function's machine code.

    By default Numba copies a callee's code into each caller and optimises it again, so that the time to compile
    and to load grows with the depth of the calls. Its own symbols vary between runs, so they cannot be cached.
    """
    (result,) = compiled.overloads.values()
    llvmlite.binding.add_symbol(symbol, result.library.get_pointer_to_function(result.fndesc.mangled_name))
    declaration = copy.copy(result.fndesc)
    declaration.mangled_name = symbol
    compiled.targetctx.remove_user_function(result.entry_point)
    compiled.targetctx.insert_user_function(result.entry_point, declaration)


@intrinsic
def _fused_multiply_add(_context: Any, first: Any, second: Any, addend: Any) -> Any:
    """first × second + addend, rounded once. `math.fma` needs Python 3.13."""
    return first(first, second, addend), lambda _context, builder, _signature, values: builder.fma(*values)


fused_multiply_add = cast(Callable[[float, float, float], float], _fused_multiply_add)
