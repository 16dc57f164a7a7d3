"""The effect prior: what the hierarchy expects of the log odds ratio of two arms.

Given the spread σ it is Normal(0, 2σ²), and σ is half-normal. So it is a product of two normals, whose density is
K₀(|effect| / size) / (π size), with size = √2 × the scale of σ.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from deciban.core.jit import inlined, kernel
from deciban.core.numerics.elementary import log, polynomial

# An expected effect is this many of its own standard deviations from the limit.
_EXPECTED_SDS = 3.0
BESSEL_SERIES_TO = 2.0

_ORDERS = np.maximum(np.arange(13), 1.0)
_I0_TERMS = 1 / np.cumprod(_ORDERS) ** 2
_K0_TERMS = _I0_TERMS * (np.cumsum(1 / _ORDERS) - 1 - np.euler_gamma)
# √x eˣ K₀(x) at x = 4 / (place + 1), by the trapezoid rule on DLMF 10.32.8.
_PLACES, _SQUARES = chebyshev.chebpts1(18), (0.2 * (np.arange(40) + 0.5)[:, None]) ** 2
_FAR_VALUES = 0.4 * (np.exp(-_SQUARES) / np.sqrt(2 + _SQUARES * (_PLACES + 1) / 4)).sum(0)
_FAR_TERMS = chebyshev.cheb2poly(chebyshev.chebfit(_PLACES, _FAR_VALUES, len(_PLACES) - 1))
_I0_SERIES, _K0_SERIES, _FAR_SERIES = (
    tuple(terms[::-1].tolist()) for terms in (_I0_TERMS, _K0_TERMS, _FAR_TERMS)
)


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
def near_bessel_factor(x: float) -> Factor:
    """`bessel_factor` up to `BESSEL_SERIES_TO`, by DLMF 10.31.2."""
    square = 0.25 * x * x
    return Factor(polynomial(_K0_SERIES, square) - log(0.5 * x) * polynomial(_I0_SERIES, square), x)


@inlined
def bessel_factor(x: float) -> Factor:
    """eˣ K₀(x), which is SciPy's `k0e`. Compiled code that calls SciPy cannot be cached."""
    if x > BESSEL_SERIES_TO:
        return Factor(polynomial(_FAR_SERIES, 4 / x - 1) / math.sqrt(x), 0.0)
    return near_bessel_factor(x)
