"""Machine instructions that Numba has no name for."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic


@intrinsic
def _fused_multiply_add(_context: Any, first: Any, second: Any, addend: Any) -> Any:
    """first × second + addend, rounded once. Numba cannot compile `math.fma`."""
    return first(first, second, addend), lambda _context, builder, _signature, values: builder.fma(*values)


@intrinsic
def _multiply_add(_context: Any, first: Any, second: Any, addend: Any) -> Any:
    """first × second + addend, fused only if the CPU has an instruction for that."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        kind = values[0].type
        function = builder.module.declare_intrinsic("llvm.fmuladd", [kind], ir.FunctionType(kind, [kind] * 3))
        return builder.call(function, values)

    return numba.float64(numba.float64, numba.float64, numba.float64), emit


def _reinterpret(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(values[0], context.get_value_type(signature.return_type))


@intrinsic
def _to_bits(_context: Any, _value: Any) -> Any:
    return numba.int64(numba.float64), _reinterpret


@intrinsic
def _from_bits(_context: Any, _bits: Any) -> Any:
    return numba.float64(numba.int64), _reinterpret


fused_multiply_add = cast(Callable[[float, float, float], float], _fused_multiply_add)
multiply_add = cast(Callable[[float, float, float], float], _multiply_add)
to_bits = cast(Callable[[float], int], _to_bits)
from_bits = cast(Callable[[int], float], _from_bits)
