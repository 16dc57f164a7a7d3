"""The posterior distribution of the deviance, −2 log likelihood: what JAGS samples, by quadrature.

The deviance is its least possible value plus twice the drop of the log likelihood from its maximum.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import entry, kernel
from deciban.core.likelihood import likelihood_curve, log_maximum, rates_within
from deciban.core.numerics import wide
from deciban.core.numerics.rate import rate_of
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import log_choose
from deciban.core.numerics.wide import Wide
from deciban.core.priors import component, quadrature
from deciban.core.priors.algebra import heaviest_row
from deciban.core.priors.component import Component, Prior, read
from deciban.core.priors.curve import POINT, Curve, log_powers, power_slope
from deciban.core.priors.moments import blend

_LEAST_LOG_DROP, _MOST_LOG_DROP = -700.0, 45.0
_LOG_DROP_TOLERANCE = 1e-12


class DevianceSummary(NamedTuple):
    mean: float
    sd: float
    lower: float  # The ends of the equal-tailed interval.
    upper: float


@kernel
def _log_likelihood_moments(part: Component, likelihood: Curve) -> tuple[Wide, float]:
    if part.curve.family == POINT:
        return log_powers(likelihood, rate_of(part.lower)), 0.0
    anchor, values, masses = quadrature.nodes(part.curve, rate_of(part.lower), rate_of(part.upper))
    seen_from_anchor = quadrature.anchored(likelihood, anchor)
    for index in range(len(values)):
        values[index] = quadrature.rise(seen_from_anchor, values[index])
    shift, sd = quadrature.mean_and_sd(values, masses)
    return wide.plus(log_powers(likelihood, anchor), shift), sd


@kernel
def _split_at_drop(
    posterior: Prior, likelihood: Curve, maximum: Wide, drop: float
) -> tuple[float, float, float]:
    """The probability of at most this drop, that of a larger one, and the density of the drop."""
    ends = rates_within(likelihood, maximum, drop)
    within = beyond = density = 0.0
    for row in range(len(posterior)):
        part = read(posterior, row)
        if part.curve.family == POINT:
            is_within = wide.difference(maximum, log_powers(likelihood, rate_of(part.lower))) <= drop
            within += math.exp(part.log_weight.high) * is_within
            beyond += math.exp(part.log_weight.high) * (not is_within)
            continue
        below, inside, above = component.log_masses(part, ends[0], ends[1])
        within += math.exp(inside.high)
        beyond += math.exp(below.high) + math.exp(above.high)
        for end in ends:
            end_density = math.exp(component.log_logit_density(part, end)) / abs(power_slope(likelihood, end))
            # An end is rounded to a float, which at 10^15 trials misses the drop in its eighth digit.
            miss = drop - wide.difference(maximum, log_powers(likelihood, end))
            if math.isfinite(end_density) and abs(miss) < 1e-3 * min(drop, 1.0):
                within, beyond = within + end_density * miss, beyond - end_density * miss
                density += end_density
    return within, beyond, density


@kernel
def _probe_drop(
    log_drop: float, posterior: Prior, likelihood: Curve, maximum: Wide, tail: float, is_upper: bool
) -> Probe:
    drop = math.exp(log_drop)
    within, beyond, density = _split_at_drop(posterior, likelihood, maximum, drop)
    mass = beyond if is_upper else within
    shortfall = math.log(mass / tail if is_upper else tail / mass)
    step = shortfall * mass / (density * drop)
    return Probe(not shortfall > 0, step, abs(step) < _LOG_DROP_TOLERANCE)


@kernel
def _drop_quantile(posterior: Prior, likelihood: Curve, maximum: Wide, tail: float, is_upper: bool) -> float:
    arguments = (posterior, likelihood, maximum, tail, is_upper)
    log_drop = find_root(_probe_drop, arguments, _LEAST_LOG_DROP, _MOST_LOG_DROP, 0.0)
    return math.exp(log_drop) if log_drop > _LEAST_LOG_DROP + 1 else 0.0


@entry
def deviance(posterior: Prior, successes: float, trials: float, level: float) -> DevianceSummary:
    if trials == 0:
        return DevianceSummary(0.0, 0.0, 0.0, 0.0)
    likelihood = likelihood_curve(successes, trials)
    origin = _log_likelihood_moments(read(posterior, heaviest_row(posterior)), likelihood)[0]
    deviations, sds = np.empty(len(posterior)), np.empty(len(posterior))
    for row in range(len(posterior)):
        mean, sds[row] = _log_likelihood_moments(read(posterior, row), likelihood)
        deviations[row] = wide.difference(mean, origin)
    shift, sd = blend(posterior, deviations, sds)
    orders, maximum = log_choose(successes, trials), log_maximum(likelihood)
    least = 0.0 - 2 * wide.add(maximum, orders).high
    ends = np.empty(2)
    for side in range(2):
        ends[side] = least + 2 * _drop_quantile(posterior, likelihood, maximum, (1 - level) / 2, side == 1)
    average = max(least, -2 * (wide.add(origin, orders).high + shift))
    return DevianceSummary(average, 2 * sd, ends[0], max(ends[0], ends[1]))
