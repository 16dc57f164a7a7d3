"""The effect prior: what the hierarchy expects of the log odds ratio of two arms.

Given the spread σ it is Normal(0, 2σ²), and σ is half-normal. So it is a product of two normals, whose density is
K₀(|effect| / size) / (π size), with size = √2 × the scale of σ.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, inlined, kernel

# An expected effect is this many of its own standard deviations from the limit.
_EXPECTED_SDS = 3.0
_SERIES_TO = 2.0

_ORDERS = np.arange(13)
_I0_SERIES = 1 / np.cumprod(np.maximum(_ORDERS, 1.0)) ** 2
_K0_SERIES = _I0_SERIES * (np.cumsum(1 / np.maximum(_ORDERS, 1.0)) - 1 - np.euler_gamma)
_FEW_TERMS_TO = 0.04
_I0_START, _K0_START = _I0_SERIES[:6].copy(), _K0_SERIES[:6].copy()


def _far_bessel(place: np.ndarray) -> np.ndarray:
    """√x eˣ K₀(x) at x = 4 / (place + 1), by the trapezoid rule on DLMF 10.32.8."""
    nodes = 0.2 * (np.arange(40) + 0.5)[:, None]
    return np.asarray(0.4 * (np.exp(-(nodes**2)) / np.sqrt(2 + nodes**2 * (place + 1) / 4)).sum(0))


_FAR_SERIES = np.polynomial.chebyshev.cheb2poly(np.polynomial.chebyshev.chebinterpolate(_far_bessel, 17))


class Factor(NamedTuple):
    """multiplier × exp(exponent), which lets the caller take one exponential where it would take two."""

    multiplier: float
    exponent: float


class Part(NamedTuple):
    """A part of the prior on one side of 0, as a density in the distance d from 0.

    Its log is log_height − decay × d − precision × (d − center)² / 2. With a decay it has the Bessel factor too.
    """

    side: float
    log_height: float
    decay: float
    center: float
    precision: float


@kernel
def general_part(side: float, scale: float, weight: float) -> Part:
    size = math.sqrt(2) * scale
    return Part(side, math.log(weight / (math.pi * size)), 1 / size, 0.0, 0.0)


@kernel
def expected_part(side: float, expected: float, weight: float) -> Part:
    sd = abs(expected) / _EXPECTED_SDS
    return Part(side, math.log(weight / (sd * math.sqrt(2 * math.pi))), 0.0, side * expected, 1 / (sd * sd))


@inlined
def prior_part(index: int, scale: float, expected: float) -> Part:
    """The parts from 0 to `part_count`. `expected` is the expected effect, or 0 if there is none."""
    side, weight = 1.0 - 2 * (index % 2), 0.5 if expected else 1.0
    return general_part(side, scale, weight) if index < 2 else expected_part(side, expected, weight)


@inlined
def part_count(expected: float) -> int:
    return 4 if expected else 2


@inlined
def log_height(part: Part, distance: float) -> float:
    return part.log_height - part.decay * distance - 0.5 * part.precision * (distance - part.center) ** 2


@inlined
def log_change(part: Part, distance: float, step: float) -> float:
    """`log_height` a step further out, less that at this distance."""
    return -step * (part.decay + part.precision * (distance - part.center + 0.5 * step))


@inlined
def _polynomial(coefficients: Column, x: float) -> float:
    total = 0.0
    for order in range(len(coefficients) - 1, -1, -1):
        total = total * x + coefficients[order]
    return total


@inlined
def bessel_factor(x: float) -> Factor:
    """eˣ K₀(x), which is SciPy's `k0e`. Compiled code that calls SciPy cannot be cached."""
    if x > _SERIES_TO:
        return Factor(_polynomial(_FAR_SERIES, 4 / x - 1) / math.sqrt(x), 0.0)
    square = 0.25 * x * x  # DLMF 10.31.2
    if square < _FEW_TERMS_TO:
        return Factor(_polynomial(_K0_START, square) - math.log(0.5 * x) * _polynomial(_I0_START, square), x)
    return Factor(_polynomial(_K0_SERIES, square) - math.log(0.5 * x) * _polynomial(_I0_SERIES, square), x)
