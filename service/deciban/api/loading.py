"""Loading the mathematics, so that no request waits for the compiler or for an import."""

import contextlib
import inspect
import logging
import os
import threading
from collections.abc import Iterable
from typing import Any

import loky  # type: ignore[import-untyped]

from deciban.api.job import when_orphaned
from deciban.api.logs import configure_logging
from deciban.engine import Operation
lazy from deciban.core import jit

_CORE = "deciban.core."
_MATHEMATICS = (_CORE, "deciban.questions.")

logger = logging.getLogger(__name__)


class _NotCompiledError(Exception):
    pass


def compile_here() -> None:
    configure_logging()
    jit.report_progress_to(logger.info)
    jit.compile_all()


def _compile_for(parent: int) -> None:
    when_orphaned(lambda: os._exit(1), parent)
    compile_here()


def _load_machine_code() -> None:
    """The compiler keeps hundreds of megabytes, so a process of its own fills the cache if that lacks anything."""
    loader = threading.current_thread()

    def interrupt(_: str) -> None:
        if threading.current_thread() is loader:
            raise _NotCompiledError

    jit.report_progress_to(interrupt)
    with contextlib.suppress(_NotCompiledError):
        try:
            jit.compile_all()
            return
        finally:
            jit.report_progress_to(logger.info)
    with loky.ProcessPoolExecutor(max_workers=1) as executor:
        executor.submit(_compile_for, os.getpid()).result()
    jit.compile_all()


def load(operations: Iterable[Operation[Any]]) -> None:
    """Follow the answers' imports, since reading a lazy one is what imports it, and load every entry."""
    modules = list({each.question.load("answer") for each in operations})
    for module in modules:
        for name in list(vars(module)):
            origin = inspect.getmodule(getattr(module, name))
            if origin and origin not in modules and origin.__name__.startswith(_MATHEMATICS):
                modules.append(origin)
    if any(module.__name__.startswith(_CORE) for module in modules):
        _load_machine_code()
