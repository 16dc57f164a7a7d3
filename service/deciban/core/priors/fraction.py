"""A Beta's tail over its height, by the continued fraction BFRAC of DiDonato and Morris (1992, ACM TOMS 18).

It is run by the forward recurrence. It converges slowly next to the mean, with large or very small shapes.
"""

import math
from typing import NamedTuple

from deciban.core.jit import inlined, kernel
from deciban.core.jit.instructions import multiply_add
from deciban.core.numerics.rate import Rate
from deciban.core.priors.curve import Curve

MAX_TERMS = 160
_TOLERANCE = 1e-14
_RESCALE_AT = 1e100
# With both shapes this large, and within this many variances of the mean, quadrature is the quicker way.
_LARGE_SHAPE, _NEAR_VARIANCES = 3000.0, 1.5


class Problem(NamedTuple):
    """The lower tail of Beta(near, far), at a rate `offset` / (near + far) below the mean."""

    near: float
    far: float
    rate: float
    complement: float
    offset: float


class Convergent(NamedTuple):
    """The fraction so far is top / bottom."""

    top: float
    bottom: float
    old_top: float
    old_bottom: float
    change: float  # |top × old_bottom − old_top × bottom|
    inverse: float  # 1 / (near + 2 term + 1)


@inlined
def outer_problem(curve: Curve, rate: Rate, slope: float) -> Problem:
    """For the tail away from the peak. `slope` is the log curve's at that rate."""
    if slope >= 0:
        return Problem(curve.alpha.high, curve.beta.high, rate.value, rate.complement, slope)
    return Problem(curve.beta.high, curve.alpha.high, rate.complement, rate.value, -slope)


@inlined
def begin(problem: Problem) -> Convergent:
    """Its top is NaN if the fraction is not worth running."""
    near, far, _, complement, offset = problem
    is_slow = (min(near, far) > _LARGE_SHAPE) & (offset * offset < _NEAR_VARIANCES * near * complement)
    inverse = 1 / (near + 1)
    return Convergent(math.nan if is_slow else 1.0, near * inverse * (offset + 1), 0.0, 1.0, 1.0, inverse)


@inlined
def advance(problem: Problem, state: Convergent, term: float) -> Convergent:
    near, far, rate, complement, offset = problem
    shrink = term * (far - term) * (rate * state.inverse)
    numerator = (
        (near + (term - 1)) * state.inverse * multiply_add(term - 1, rate, (near + far) * rate) * shrink
    )
    inverse = 1 / (near + (2 * term + 1))
    stretch = multiply_add(term, 1 + complement, offset + 1)
    denominator = multiply_add((near + term) * inverse, stretch, term + shrink)
    top = multiply_add(denominator, state.top, numerator * state.old_top)
    bottom = multiply_add(denominator, state.bottom, numerator * state.old_bottom)
    return Convergent(top, bottom, state.top, state.bottom, state.change * abs(numerator), inverse)


@inlined
def has_converged(state: Convergent) -> bool:
    return state.change <= _TOLERANCE * state.top * state.old_bottom


@inlined
def rescaled(state: Convergent) -> Convergent:
    """The same fraction, with a bottom of 1."""
    top, bottom, old_top, old_bottom, change, inverse = state
    scale = 1 / bottom
    return Convergent(top * scale, 1.0, old_top * scale, old_bottom * scale, change * scale * scale, inverse)


@kernel
def area_over_height(problem: Problem) -> float:
    """NaN if quadrature must find it."""
    state, term = begin(problem), 1.0
    if math.isnan(state.top):
        return math.nan
    while term < MAX_TERMS:
        state, term = advance(problem, state, term), term + 1
        if has_converged(state):
            return state.top / state.bottom
        if state.bottom > _RESCALE_AT:
            state = rescaled(state)
    return math.nan
