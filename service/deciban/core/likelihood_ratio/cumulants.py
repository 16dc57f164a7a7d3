"""The cumulant function K(s) = log E[e^(sX)] of a log ratio X of Dirichlet shares.

E[Π share^(s × repeats)] is a ratio of Gamma functions, so K is a signed sum of log Γ(shape + s × power). Each term is
taken less its tangent, s × power × log(shape). That centres X on the ratio of the mean shares, and keeps the digits
that a difference of SciPy's `loggamma` loses at large shapes.
"""

import cmath
import math
from typing import NamedTuple

from deciban.core.jit import Table, inlined, kernel
from deciban.core.numerics import elementary

# A table of terms has a row for each Gamma function.
SIGN, SHAPE, POWER = range(3)

_STIRLING_FROM = 10.0
# X is blurred by a normal this narrow, so that its transform dies out even where its density has a spike.
BLUR = 1e-12


class Slopes(NamedTuple):
    first: complex
    second: complex


class Moments(NamedTuple):
    mean: float
    sd: float
    skew: float


@kernel
def _is_small(value: complex) -> bool:
    """Whether Stirling's series needs a shift first."""
    return value.real < _STIRLING_FROM and abs(value.imag) < _STIRLING_FROM


@inlined
def _log_growth(shape: float, step: complex) -> complex:
    """log((shape + step) / shape), precise for a small step."""
    across, up = step.real / shape, step.imag / shape
    if across > -0.5:
        size = elementary.log1p(across * (2 + across) + up * up).value
        return complex(0.5 * size, math.atan(up / (1 + across)))
    size = math.log(((shape + step.real) / shape) ** 2 + up * up)
    return complex(0.5 * size, math.atan2(step.imag, shape + step.real))


@kernel
def _inverse(value: complex) -> complex:
    return value.conjugate() * (1 / (value.real * value.real + value.imag * value.imag))


@kernel
def cumulant(terms: Table, point: complex) -> complex:
    """K, up to a constant and to multiples of 2πi: Stirling's series (DLMF 5.11.1)."""
    total = 0.5 * (BLUR * point) * (BLUR * point)
    for row in range(len(terms)):
        shape, step = terms[row, SHAPE], terms[row, POWER] * point
        if _is_small(shape + step):
            skipped = 1 + 0j
            while _is_small(shape + step):
                skipped *= (shape + step) * (1 / shape)
                step += 1
            total -= terms[row, SIGN] * cmath.log(skipped)
        inverse = _inverse(shape + step)
        square = inverse * inverse
        late = 1 / 1260 - square * (1 / 1680 - square * (1 / 1188 - square * (691 / 360360)))
        remainder = inverse * (1 / 12 - square * (1 / 360 - square * late))
        total += terms[row, SIGN] * ((shape + step - 0.5) * _log_growth(shape, step) - step + remainder)
    return total


@kernel
def slopes(terms: Table, point: complex) -> Slopes:
    """K′ and K″, to about six digits: enough to steer by."""
    first, second = BLUR * BLUR * point, complex(BLUR * BLUR)
    for row in range(len(terms)):
        shape, power = terms[row, SHAPE], terms[row, POWER]
        step, digamma, trigamma = power * point, 0j, 0j
        while _is_small(shape + step):
            inverse = _inverse(shape + step)
            digamma, trigamma, step = digamma - inverse, trigamma + inverse * inverse, step + 1
        inverse = _inverse(shape + step)
        digamma += _log_growth(shape, step) - inverse * (0.5 + inverse * (1 / 12))
        trigamma += inverse * (1 + inverse * (0.5 + inverse * (1 / 6)))
        first += terms[row, SIGN] * power * digamma
        second += terms[row, SIGN] * power * power * trigamma
    return Slopes(first, second)


@kernel
def first_pole(terms: Table) -> float:
    """The least s > 0 at which K is infinite."""
    pole = math.inf
    for row in range(len(terms)):
        if terms[row, POWER] < 0:
            pole = min(pole, -terms[row, SHAPE] / terms[row, POWER])
    return pole


@kernel
def moments(terms: Table) -> Moments:
    """Roughly, to start a search."""
    at_zero = slopes(terms, 0j)
    sd = math.sqrt(max(at_zero.second.real, BLUR * BLUR))
    nudge = min(0.1 / sd, 0.1 * first_pole(terms))
    return Moments(
        at_zero.first.real, sd, (slopes(terms, complex(nudge)).second.real / sd**2 - 1) / (nudge * sd)
    )
