"""Double-double arithmetic: a number held as the unevaluated sum of two floats, good to about 31 digits.

At 10^15 trials a log likelihood is near -10^15, where a float has no decimals left. Held wide, such logs can be
subtracted as the textbook formulas do. The error-free sums and products are those of Dekker (1971).
"""

import math
from decimal import Decimal, localcontext
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Table, fused_multiply_add, inlined, kernel
from deciban.core.jit.instructions import from_bits, to_bits
from deciban.core.numerics.elementary import exponent_of


class Wide(NamedTuple):
    high: float
    low: float


type WideColumn = Table  # The high parts, then the low parts.

LOG_ZERO = Wide(-math.inf, 0.0)


@inlined
def of(value: float) -> Wide:
    return Wide(value, 0.0)


@inlined
def at(table: Table, row: int, column: int) -> Wide:
    """The number that a table holds in this column and the next."""
    return Wide(table[row, column], table[row, column + 1])


@inlined
def get(numbers: WideColumn, index: int | np.uint32) -> Wide:
    return Wide(numbers[0, index], numbers[1, index])


@inlined
def put(numbers: WideColumn, index: int, value: Wide) -> None:
    numbers[0, index], numbers[1, index] = value.high, value.low


@inlined
def exact_sum(first: float, second: float) -> Wide:
    total = first + second
    share = total - first
    return Wide(total, (first - (total - share)) + (second - share))


@inlined
def _normalised(high: float, low: float) -> Wide:
    if not math.isfinite(high):
        return Wide(high, 0.0)
    total = high + low
    return Wide(total, low - (total - high))


@inlined
def add(first: Wide, second: Wide) -> Wide:
    total = exact_sum(first.high, second.high)
    return _normalised(total.high, total.low + (first.low + second.low))


@inlined
def plus(first: Wide, second: float) -> Wide:
    total = exact_sum(first.high, second)
    return _normalised(total.high, total.low + first.low)


@inlined
def subtract(first: Wide, second: Wide) -> Wide:
    return add(first, Wide(-second.high, -second.low))


@inlined
def difference(first: Wide, second: Wide) -> float:
    """first − second, rounded to a float."""
    high = first.high - second.high
    return high + (first.low - second.low)


@inlined
def multiply(first: Wide, second: Wide) -> Wide:
    """The product. Zero times infinity is zero, so that 0 × log 0 drops out of a likelihood."""
    if first.high == 0.0 or second.high == 0.0:
        return Wide(0.0, 0.0)
    product = first.high * second.high
    error = fused_multiply_add(first.high, second.high, -product)
    return _normalised(product, error + (first.high * second.low + first.low * second.high))


@inlined
def times(first: Wide, second: float) -> Wide:
    return multiply(first, Wide(second, 0.0))


@inlined
def divide(numerator: Wide, denominator: Wide) -> Wide:
    quotient = numerator.high / denominator.high
    remainder = fused_multiply_add(-quotient, denominator.high, numerator.high)
    return _normalised(quotient, (remainder + numerator.low - quotient * denominator.low) / denominator.high)


def _rounded(value: Decimal) -> Wide:
    return Wide(float(value), float(value - Decimal(float(value))))


_LOG_STEPS = 512
with localcontext(prec=36):
    _LOG_TWO = _rounded(Decimal(2).ln())
    _LOG_TABLE = np.array([_rounded((1 + Decimal(step) / _LOG_STEPS).ln()) for step in range(_LOG_STEPS + 1)])

# A term whose log is this far under another's is beyond the last bit of their sum.
UNSEEN_GAP = 40.0
_MANTISSA_BITS = 2**52 - 1
_BITS_OF_HALF = 1022 << 52
_SMALLEST_NORMAL = 2.0**-1022
_LOG_UNDERFLOW = -746.0


@inlined
def _split(value: float) -> tuple[float, float]:
    """`math.frexp` of a positive float, without the cost of a call."""
    is_subnormal = value < _SMALLEST_NORMAL
    value *= 2.0**64 if is_subnormal else 1.0
    mantissa = from_bits(to_bits(value) & _MANTISSA_BITS | _BITS_OF_HALF)
    return mantissa, exponent_of(value) - (63.0 if is_subnormal else -1.0)


@inlined
def _log_near_one(excess: float) -> Wide:
    """log(1 + excess) for |excess| ≤ 2^-10, by its series. Three terms need their rounding errors kept."""
    square = excess * excess
    square_error = fused_multiply_add(excess, excess, -square)
    cube = square * excess
    cube_error = fused_multiply_add(square, excess, -cube) + square_error * excess
    third = cube * (1 / 3)
    third_error = (fused_multiply_add(-3.0, third, cube) + cube_error) * (1 / 3)
    late = (-1 / 6 + excess * (1 / 7)) + square * (-1 / 8 + excess * (1 / 9))
    late = square * square * ((-1 / 4 + excess * (1 / 5)) + square * late)
    two_terms = excess - 0.5 * square
    three_terms = two_terms + third
    errors = ((excess - two_terms) - 0.5 * square) + ((two_terms - three_terms) + third)
    return Wide(three_terms, (errors - 0.5 * square_error + third_error) + late)


@kernel
def log(value: Wide) -> Wide:
    return log_of_positive(value) if 0.0 < value.high < math.inf else Wide(math.log(value.high), 0.0)


@inlined
def log_of_positive(value: Wide) -> Wide:
    """A short tabulated factor brings the mantissa next to 1 without rounding. Loops over this are vectorised."""
    mantissa, exponent = _split(value.high)
    step = np.int32(_LOG_STEPS / mantissa + 0.5)
    fine = _log_near_one(fused_multiply_add(mantissa, step / _LOG_STEPS, -1.0))
    octaves = exponent * _LOG_TWO.high
    octaves_error = fused_multiply_add(exponent, _LOG_TWO.high, -octaves) + exponent * _LOG_TWO.low
    row = np.uint32(step - _LOG_STEPS)
    coarse = exact_sum(octaves, -_LOG_TABLE[row, 0])
    total = exact_sum(coarse.high, fine.high)
    errors = (octaves_error - _LOG_TABLE[row, 1]) + (coarse.low + value.low / value.high)
    return _normalised(total.high, (errors + total.low) + fine.low)


@inlined
def log1p(value: float) -> float:
    """As `math.log1p`, in half the time: the log of the rounded sum, corrected for its rounding."""
    total = 1 + value
    return math.log(total) + (value - (total - 1)) / total if 1e-16 < abs(value) < math.inf else value


@inlined
def exp(value: float) -> float:
    """As `math.exp`, without its slow path for a result of 0."""
    return 0.0 if value < _LOG_UNDERFLOW else math.exp(value)


@inlined
def log_add(first: Wide, second: Wide) -> Wide:
    """log(e^first + e^second)."""
    if second.high == -math.inf:
        return first
    if first.high == -math.inf:
        return second
    gap = difference(first, second)
    larger = first if gap > 0 else second
    return larger if abs(gap) > UNSEEN_GAP else plus(larger, log1p(math.exp(-abs(gap))))
