"""A component is a weighted curve between two bounds, or a point. A prior is a table with a row for each."""

import math
from typing import NamedTuple

from deciban.core.jit import Table, entry, inlined, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.rate import Rate, clip, is_below, rate_of
from deciban.core.numerics.special import log_beta
from deciban.core.numerics.wide import Wide
from deciban.core.priors import quadrature, tails
from deciban.core.priors.bell import Bell
from deciban.core.priors.curve import BETA, POINT, Curve, log_height, log_powers
from deciban.core.priors.tails import Split

type Prior = Table

# The columns of a prior. The bell takes three, and a wide number two.
FAMILY, LOWER, UPPER, _BELL = range(4)
ALPHA_SHAPE, BETA_SHAPE, _CENTER, _INVERSE_SCALE, _LOG_AREA, LOG_WEIGHT, COLUMNS = range(6, 20, 2)


class Component(NamedTuple):
    """A point has `lower` = `upper`, and its area is the height of its curve there."""

    curve: Curve
    lower: float
    upper: float
    log_area: Wide
    log_weight: Wide


@inlined
def log_weight_of(prior: Prior, row: int) -> Wide:
    return wide.at(prior, row, LOG_WEIGHT)


@inlined
def set_log_weight(prior: Prior, row: int, log_weight: Wide) -> None:
    prior[row, LOG_WEIGHT], prior[row, LOG_WEIGHT + 1] = log_weight


@inlined
def read(prior: Prior, row: int) -> Component:
    curve = Curve(
        int(prior[row, FAMILY]),
        wide.at(prior, row, ALPHA_SHAPE),
        wide.at(prior, row, BETA_SHAPE),
        wide.at(prior, row, _CENTER),
        wide.at(prior, row, _INVERSE_SCALE),
        Bell(prior[row, _BELL], prior[row, _BELL + 1], prior[row, _BELL + 2]),
    )
    area = wide.at(prior, row, _LOG_AREA)
    return Component(curve, prior[row, LOWER], prior[row, UPPER], area, log_weight_of(prior, row))


@inlined
def write(prior: Prior, row: int, component: Component) -> None:
    curve = component.curve
    prior[row, FAMILY], prior[row, LOWER], prior[row, UPPER] = curve.family, component.lower, component.upper
    prior[row, _BELL], prior[row, _BELL + 1], prior[row, _BELL + 2] = curve.bell
    prior[row, ALPHA_SHAPE], prior[row, ALPHA_SHAPE + 1] = curve.alpha
    prior[row, BETA_SHAPE], prior[row, BETA_SHAPE + 1] = curve.beta
    prior[row, _CENTER], prior[row, _CENTER + 1] = curve.center
    prior[row, _INVERSE_SCALE], prior[row, _INVERSE_SCALE + 1] = curve.inverse_scale
    prior[row, _LOG_AREA], prior[row, _LOG_AREA + 1] = component.log_area
    set_log_weight(prior, row, component.log_weight)


@inlined
def is_whole_beta(component: Component) -> bool:
    return component.curve.family == BETA and component.lower == 0.0 and component.upper == 1.0


@inlined
def is_one_beta(prior: Prior) -> bool:
    return len(prior) == 1 and is_whole_beta(read(prior, 0))


@inlined
def log_scale(component: Component) -> Wide:
    """The log factor that turns an area under the curve into a probability under the whole prior."""
    if component.log_weight.high == -math.inf:
        return wide.LOG_ZERO
    return wide.subtract(component.log_weight, component.log_area)


@entry
def _split(curve: Curve, total: Wide, start: float, lower: Rate, upper: Rate, end: float) -> Split:
    first, last = rate_of(start), rate_of(end)
    return tails.split(curve, total, first, clip(lower, first, last), clip(upper, first, last), last)


@entry
def log_area(curve: Curve, lower: float, upper: float) -> Wide:
    """The log of the whole area of a curve between its bounds."""
    start, end = rate_of(lower), rate_of(upper)
    if curve.family == POINT:
        return log_powers(curve, start)
    if curve.family != BETA:
        return quadrature.log_area(curve, start, end)
    total = log_beta(curve.alpha, curve.beta)
    return total if lower == 0.0 and upper == 1.0 else _split(curve, total, 0.0, start, end, 1.0).within


@inlined
def log_masses(component: Component, lower: Rate, upper: Rate) -> Split:
    """The component's weight, split by a closed interval."""
    if component.curve.family == POINT:
        place = rate_of(component.lower)
        if is_below(place, lower):
            return Split(component.log_weight, wide.LOG_ZERO, wide.LOG_ZERO)
        if is_below(upper, place):
            return Split(wide.LOG_ZERO, wide.LOG_ZERO, component.log_weight)
        return Split(wide.LOG_ZERO, component.log_weight, wide.LOG_ZERO)
    areas = _split(component.curve, component.log_area, component.lower, lower, upper, component.upper)
    scale = log_scale(component)
    return Split(wide.add(areas.below, scale), wide.add(areas.within, scale), wide.add(areas.above, scale))


@kernel
def log_logit_density(component: Component, rate: Rate) -> float:
    """The log of the component's share of the density on the logit scale. A point has none."""
    if component.curve.family == POINT or not component.lower <= rate.value <= component.upper:
        return -math.inf
    return wide.add(log_height(component.curve, rate), log_scale(component)).high
