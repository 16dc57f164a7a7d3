"""How the core becomes machine code.

A `@kernel` is a helper that is compiled into its callers. An `@entry` stands alone, with the types in its
annotations: it is compiled when first needed, and cached on disk. Make a function an entry if Python calls it, or
if it is large and has several callers.
"""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any, cast

import deciban.core
from deciban.core.jit.functions import ENTRIES, Entry, InlinedEntry, Kernel
from deciban.core.jit.instructions import fused_multiply_add
from deciban.core.jit.progress import progress, report_progress_to
from deciban.core.jit.signatures import Column, Table

__all__ = [
    "Column",
    "Table",
    "compile_all",
    "entry",
    "fused_multiply_add",
    "inlined",
    "inlined_entry",
    "kernel",
    "report_progress_to",
]


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    return cast(Function, Kernel(function, forceinline=False))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel on the path of every batch row, where a call and its reference counting cost as much as its work."""
    return cast(Function, Kernel(function, forceinline=True))


def entry[Function: Callable[..., Any]](function: Function) -> Function:
    return cast(Function, Entry(function))


def inlined_entry[Function: Callable[..., Any]](function: Function) -> Function:
    """An entry to Python, and an inlined kernel to compiled code."""
    return cast(Function, InlinedEntry(function))


def compile_all() -> bool:
    """Load every entry now, so that no request waits for one. Returns whether any had to be compiled."""
    for module in pkgutil.walk_packages(deciban.core.__path__, "deciban.core."):
        importlib.import_module(module.name)
    compiled_before = progress.compiled
    for function in list(ENTRIES.values()):
        function.load()
    return progress.compiled > compiled_before
