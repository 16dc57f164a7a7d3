"""The container image holds machine code for a generic CPU, and mostly for x86-64-v3 too."""

import os
import sys
from pathlib import Path

import llvmlite.binding
import numba

FAST_LEVEL = "x86-64-v3"
"""Nearly every x86 CPU since 2015. Its fused multiply-add and vectors make batches several times faster."""
FAST_LEVEL_MARK = Path(sys.prefix, FAST_LEVEL)
"""The Dockerfile makes this file once it has compiled for that level."""
_FEATURES = "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse3 sse4.1 sse4.2 ssse3 xsave"


def has_fast_level() -> bool:
    try:
        return all(map(llvmlite.binding.get_host_cpu_features().get, _FEATURES.split()))
    except RuntimeError:  # LLVM cannot tell.
        return False


def settle_cpu() -> None:
    """In place of generic code, take the fast level's if it is installed and this CPU can run it."""
    if os.environ.get("NUMBA_CPU_NAME") == "generic" and FAST_LEVEL_MARK.exists() and has_fast_level():
        os.environ.update(NUMBA_CPU_NAME=FAST_LEVEL, NUMBA_CPU_FEATURES="")
        numba.core.config.reload_config()
