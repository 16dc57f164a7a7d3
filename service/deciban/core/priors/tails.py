"""Areas under a curve. The tail away from the peak is computed, and the rest follows by subtraction while it can."""

import math
from typing import NamedTuple

from deciban.core.jit import inlined, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.rate import Rate, is_below
from deciban.core.numerics.wide import Wide
from deciban.core.priors import fraction, quadrature
from deciban.core.priors.curve import BETA, Curve, log_height, log_powers, power_slope

# Subtracting more than this share of an area would cancel too many digits.
LARGEST_SHARE = 0.95


class Tail(NamedTuple):
    """The area from a rate to the bound on its side of the peak."""

    is_lower: bool
    log_height: Wide  # Of the curve at that rate.
    area_over_height: float


class Split(NamedTuple):
    """The logs of what lies below, within and above a closed interval."""

    below: Wide
    within: Wide
    above: Wide


@inlined
def _beta_tail(curve: Curve, rate: Rate, slope: float) -> float:
    return fraction.area_over_height(fraction.outer_problem(curve, rate, slope))


@kernel
def _beyond_bound(curve: Curve, bound: Rate, height: Wide) -> float:
    """The tail that a bound cuts from a Beta, in units of a height."""
    scale = wide.exp(wide.difference(log_powers(curve, bound), height))
    return scale * _beta_tail(curve, bound, power_slope(curve, bound)) if scale else 0.0


@inlined
def outer_tail(curve: Curve, start: Rate, rate: Rate, end: Rate) -> Tail:
    """The curve is cut off at `start` and `end`."""
    if not is_below(start, rate):
        return Tail(True, wide.LOG_ZERO, 1.0)
    if not is_below(rate, end):
        return Tail(False, wide.LOG_ZERO, 1.0)
    height = log_height(curve, rate)
    if curve.family == BETA:
        slope = power_slope(curve, rate)
        is_lower, whole, cut = slope >= 0, _beta_tail(curve, rate, slope), 0.0
        if start.value > 0 if is_lower else end.complement > 0:
            cut = _beyond_bound(curve, start if is_lower else end, height)
        if cut <= LARGEST_SHARE * whole:
            return Tail(is_lower, height, whole - cut)
    is_lower, area = quadrature.outer_area(curve, start, rate, end)
    return Tail(is_lower, height, area)


@inlined
def log_area_of(tail: Tail) -> Wide:
    return wide.plus(tail.log_height, math.log(tail.area_over_height))


@inlined
def remainder(whole: Wide, part: Wide, curve: Curve, lower: Rate, upper: Rate) -> Wide:
    """The log area between two rates: `whole` less `part` if that is accurate, or else by quadrature."""
    gap = wide.difference(whole, part)
    if gap > wide.UNSEEN_GAP:
        return whole
    share = math.exp(-gap)
    if share <= LARGEST_SHARE:
        return wide.plus(whole, wide.log1p(-share))
    return quadrature.log_area(curve, lower, upper)


@inlined
def split(curve: Curve, total: Wide, start: Rate, lower: Rate, upper: Rate, end: Rate) -> Split:
    """Cut at two rates the area from `start` to `end`, whose log is `total`."""
    has_width = is_below(lower, upper)
    first = outer_tail(curve, start, lower, end)
    second = outer_tail(curve, start, upper, end) if has_width else first
    lower_tail, upper_tail = log_area_of(first), log_area_of(second)
    below = lower_tail if first.is_lower else remainder(total, lower_tail, curve, start, lower)
    above = remainder(total, upper_tail, curve, upper, end) if second.is_lower else upper_tail
    if not has_width:
        return Split(below, wide.LOG_ZERO, above)
    if second.is_lower:
        whole, part = upper_tail, lower_tail
    elif first.is_lower:
        whole, part = total, wide.log_add(lower_tail, upper_tail)
    else:
        whole, part = lower_tail, upper_tail
    return Split(below, remainder(whole, part, curve, lower, upper), above)
