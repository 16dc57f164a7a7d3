"""log(x^alpha × (1 − x)^beta) as a function of the logit of x. It is the log of a Beta, and of a logistic bell."""

from typing import NamedTuple

from deciban.core.jit import inlined
from deciban.core.numerics import elementary, wide
from deciban.core.numerics.wide import Wide

# Beyond this, e^u − 1 is e^u, and log(1 + e^u) is u.
_FAR = 40.0


class Derivatives(NamedTuple):
    """Of a log curve. The curvature is minus the second derivative, and the last two are its own derivatives."""

    slope: Wide
    curvature: float
    curvature_slope: float
    curvature_bend: float


class Pivot(NamedTuple):
    """A place x to measure from, as the smaller of x and 1 − x, and the way along the logit in which that grows."""

    smaller: float
    log_smaller: float
    direction: float


@inlined
def derivatives(alpha: Wide, beta: Wide, value: float, complement: float) -> Derivatives:
    total = wide.add(alpha, beta)
    if value <= complement:
        slope = wide.subtract(alpha, wide.times(total, value))
    else:
        slope = wide.subtract(wide.times(total, complement), beta)
    curvature = total.high * value * complement
    return Derivatives(
        slope, curvature, curvature * (complement - value), curvature * (1 - 6 * value * complement)
    )


@inlined
def pivot(value: float, complement: float, log: float, log_complement: float) -> Pivot:
    return Pivot(value, log, 1.0) if value <= complement else Pivot(complement, log_complement, -1.0)


@inlined
def bend(start: Pivot, offset: float) -> float:
    """How far the log falls below its tangent over a logit `offset` u, for each unit of alpha + beta.

    That is log(1 + x (e^u − 1)) − x u, arranged so that it neither cancels nor overflows.
    """
    offset *= start.direction
    is_far, log_growth = offset > _FAR, offset + start.log_smaller
    surplus = log_growth - _FAR if log_growth > _FAR else 0.0
    power = elementary.exp(log_growth - surplus if is_far else offset)
    growth = power.value if is_far else start.smaller * power.minus_one
    log = elementary.log1p(growth)
    near = start.smaller * power.above_tangent - log.below_tangent
    return log.value + surplus - start.smaller * offset if is_far | (growth > 1) else near
