"""exp and log in plain arithmetic, so that the compiler can run a loop over them on several numbers at once.

Each also gives its gap from its tangent at 0, which subtracting afterwards would lose.
"""

import math
from typing import NamedTuple

from deciban.core.jit import inlined
from deciban.core.jit.instructions import from_bits, multiply_add, to_bits

# ln 2 in two parts. The first is short, so that its product with any exponent is exact.
_LOG_TWO_HIGH, _LOG_TWO_LOW = 0.6931471803691238, 1.9082149292705877e-10
# Adding this leaves a small whole number in the lowest bits of a float.
_ROUNDER, _ROUNDER_BITS = 1.5 * 2.0**52, 0x4338 << 48
_EXPONENT_BITS, _EXPONENT_BIAS = 0x7FF << 52, 1023
_LOWEST_POWER, _HIGHEST_POWER = -708.0, 709.0

_EXP_ODD, _EXP_EVEN = (tuple(1 / math.factorial(power) for power in range(last, 1, -2)) for last in (13, 12))
_LOG_ODD, _LOG_EVEN = (tuple(2 / power for power in range(last, 1, -4)) for last in (21, 19))


class Exponential(NamedTuple):
    value: float
    minus_one: float
    above_tangent: float  # e^x − 1 − x


class Logarithm(NamedTuple):
    value: float
    below_tangent: float  # x − log(1 + x)


@inlined
def polynomial(coefficients: tuple[float, ...], place: float) -> float:
    """The coefficients start from the highest power."""
    total = coefficients[0]
    for index in range(1, len(coefficients)):
        total = multiply_add(total, place, coefficients[index])
    return total


@inlined
def exp(power: float) -> Exponential:
    """It is 0 where the result would be subnormal, and stops growing just short of overflow."""
    bounded = _LOWEST_POWER if power < _LOWEST_POWER else _HIGHEST_POWER if power > _HIGHEST_POWER else power
    rounded = multiply_add(bounded, 1 / math.log(2), _ROUNDER)
    octaves = rounded - _ROUNDER
    rest = multiply_add(octaves, -_LOG_TWO_LOW, multiply_add(octaves, -_LOG_TWO_HIGH, bounded))
    square = rest * rest
    # Two short chains of terms run faster than one long one.
    curved = square * multiply_add(rest, polynomial(_EXP_ODD, square), polynomial(_EXP_EVEN, square))
    scale = 0.0 if power < _LOWEST_POWER else from_bits((to_bits(rounded) + _EXPONENT_BIAS) << 52)
    minus_one = scale * (rest + curved) + (scale - 1)
    return Exponential(
        scale * (1 + (rest + curved)), minus_one, curved if octaves == 0 else minus_one - power
    )


@inlined
def exponent_of(value: float) -> float:
    """The floor of log₂ of a positive, normal float."""
    return from_bits((to_bits(value) & _EXPONENT_BITS) >> 52 | _ROUNDER_BITS) - (_ROUNDER + _EXPONENT_BIAS)


@inlined
def _nearest_octave(value: float) -> float:
    return from_bits(to_bits(value * math.sqrt(2)) & _EXPONENT_BITS)


@inlined
def _log_of_sum(octave: float, excess: float) -> Logarithm:
    """log(octave + excess), for a power of 2 and a small excess, by the series of 2 artanh."""
    ratio = excess / (2 * octave + excess)
    square = ratio * ratio
    fourth = square * square
    late = square * multiply_add(square, polynomial(_LOG_ODD, fourth), polynomial(_LOG_EVEN, fourth))
    value = exponent_of(octave) * math.log(2) + ratio * (2 + late)
    return Logarithm(value, ratio * (excess - late) if octave == 1 else (octave - 1 + excess) - value)


@inlined
def log(value: float) -> float:
    """Of a positive, normal float."""
    octave = _nearest_octave(value)
    return _log_of_sum(octave, value - octave).value


@inlined
def log1p(value: float) -> Logarithm:
    """Of a finite float above −1."""
    octave = _nearest_octave(1 + value)
    return _log_of_sum(octave, value - (octave - 1))
