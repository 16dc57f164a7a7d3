"""Machine code that is compiled on one host and runs on others, as in a container image."""

import os

import llvmlite.binding
import numba

SHARED_LEVEL = "x86-64-v3"
"""Nearly every x86 CPU since 2015. Its fused multiply-add and vectors make batches several times faster."""
_FEATURES = "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse3 sse4.1 sse4.2 ssse3 xsave"


def settle_cpu() -> None:
    """`NUMBA_CPU_NAME=x86-64-v3` is made to mean just that level, or `generic` on a CPU that lacks any of it.

    Numba would add the host's own features, so that no other host could use the cached code.
    """
    if os.environ.get("NUMBA_CPU_NAME") != SHARED_LEVEL:
        return
    try:
        is_supported = all(map(llvmlite.binding.get_host_cpu_features().get, _FEATURES.split()))
    except RuntimeError:  # LLVM cannot tell.
        is_supported = False
    os.environ.update(NUMBA_CPU_NAME=SHARED_LEVEL if is_supported else "generic", NUMBA_CPU_FEATURES="")
    numba.core.config.reload_config()
