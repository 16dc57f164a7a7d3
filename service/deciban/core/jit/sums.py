"""An addition whose order the compiler may change, so that it can run a sum over several numbers at once."""

from collections.abc import Callable
from typing import Any, cast

import numba
from numba.extending import intrinsic


@intrinsic
def _loose_add(_context: Any, _total: Any, _term: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.fadd(*values, flags=["reassoc"])

    return numba.float64(numba.float64, numba.float64), emit


loose_add = cast(Callable[[float, float], float], _loose_add)
