"""Loading the questions, which compiles the core or reads it from the cache. It is most of a start's time."""

import ctypes
import gc
import importlib
import logging
import mmap
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from deciban.api.settings import Settings

if TYPE_CHECKING:
    from deciban.api.app import Application

# Python's default of 700 has the collector scan a large answer's many objects again and again.
OBJECTS_BETWEEN_COLLECTIONS = 20_000

logger = logging.getLogger(__name__)


def load_application(settings: Settings) -> tuple["Application", bool]:
    """The application, and whether anything had to be compiled for it."""
    # The service scales by processes and forks them, which BLAS's threads would only hinder.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage.
    gc.disable()
    _import_numba_without_blas()

    from numba.core import event

    class CompileNotice(event.Listener):
        given = False

        def on_start(self, _: event.Event) -> None:
            if not self.given:
                self.given = True
                logger.info("Compiling the mathematics. This happens once, and takes up to a minute.")
                gc.enable()

        def on_end(self, _: event.Event) -> None:
            pass

    notice = CompileNotice()
    with event.install_listener("numba:compile", notice):
        from deciban.api.app import Application
        from deciban.api.route import ROUTERS
        from deciban.catalogue import QUESTIONS

        for question in QUESTIONS.values():
            question.load("answer")

    application = Application(settings, ROUTERS)
    if sys.platform == "linux":
        _release_compiler_pages()
    # What is loaded by now lives for good. Frozen, it is neither scanned again nor copied after a fork.
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    return application, notice.given


def _import_numba_without_blas() -> None:
    """Numba imports scipy.linalg, if it is installed. The core has no use for it, and it is large."""
    blas = "scipy.linalg.cython_blas"
    sys.modules[blas] = None  # type: ignore[assignment]
    importlib.import_module("numba.np.arraymath")
    del sys.modules[blas]


def _release_compiler_pages() -> None:
    """Loading maps in some 75 MB of LLVM's own code, which no request runs. The kernel may have it back.

    These pages are unmodified copies of a file, so any that is needed after all is simply mapped again.
    """
    for mapping in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        addresses, permissions, *_ = mapping.split()
        if permissions == "r-xp" and mapping.endswith("libllvmlite.so"):
            start, end = (int(address, 16) for address in addresses.split("-"))
            ctypes.CDLL(None).madvise(
                ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED
            )
