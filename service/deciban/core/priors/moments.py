"""The mean and standard deviation of the rate."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, entry, inlined, kernel
from deciban.core.numerics import elementary, wide
from deciban.core.numerics.rate import rate_of
from deciban.core.numerics.wide import Wide
from deciban.core.priors import quadrature
from deciban.core.priors.algebra import heaviest_row, log_total_weight
from deciban.core.priors.component import (
    Component,
    Prior,
    is_one_beta,
    is_whole_beta,
    log_area,
    log_weight_of,
    read,
)
from deciban.core.priors.curve import POINT, Curve, tilted

# A curve that ends within this many logits is followed by its nodes even when weighted by the squared rate.
_SHORT_FLANK = 4.0
# Over this sd, the tails that the nodes leave out are too light to move the moments.
_LARGE_SD = 0.03


class Moments(NamedTuple):
    """They are NaN for a mixture whose components are all ruled out."""

    mean: float
    complement: float  # 1 − mean.
    sd: float


@kernel
def _log_power_mean(part: Component, successes: float, failures: float) -> float:
    """log E[x^successes (1 − x)^failures]."""
    area = log_area(tilted(part.curve, successes, failures), part.lower, part.upper)
    return wide.difference(area, part.log_area)


@kernel
def _broad_moments(part: Component) -> tuple[Wide, float]:
    """From ratios of areas, taken for x or for 1 − x, whichever has the smaller mean."""
    log_mean = _log_power_mean(part, 1.0, 0.0)
    if log_mean < math.log(0.5):
        mean, log_square = wide.of(math.exp(log_mean)), _log_power_mean(part, 2.0, 0.0)
    else:
        log_mean = _log_power_mean(part, 0.0, 1.0)
        mean, log_square = wide.exact_sum(1.0, -math.exp(log_mean)), _log_power_mean(part, 0.0, 2.0)
    return mean, math.exp(0.5 * log_square) * math.sqrt(-math.expm1(2 * log_mean - log_square))


@entry
def _curve_moments(part: Component) -> tuple[Wide, float]:
    anchor, shifts, masses = quadrature.nodes(part.curve, rate_of(part.lower), rate_of(part.upper))
    is_low = anchor.value <= anchor.complement
    smaller, larger = min(anchor.value, anchor.complement), max(anchor.value, anchor.complement)
    direction, flank = 1.0 if is_low else -1.0, 0.0
    for offset in shifts:
        flank = max(flank, direction * offset)
    for index in range(len(shifts)):  # From a logit offset to the relative change in the smaller side.
        growth = elementary.exp(direction * shifts[index]).minus_one
        shifts[index] = larger * growth / (1 + smaller * growth)
    shift, spread = quadrature.mean_and_sd(shifts, masses)
    if not ((flank < _SHORT_FLANK and shift > -0.5) or _LARGE_SD < smaller * spread < 1):
        return _broad_moments(part)
    mean = wide.exact_sum(smaller, smaller * shift)
    return mean if is_low else wide.subtract(wide.of(1.0), mean), smaller * spread


@inlined
def beta_moments(curve: Curve) -> tuple[Wide, float]:
    """The mean and sd of a whole Beta."""
    alpha, beta = curve.alpha, curve.beta
    total = wide.add(alpha, beta)
    return wide.divide(alpha, total), math.sqrt(alpha.high * beta.high / (total.high + 1)) / total.high


@kernel
def _component_moments(part: Component) -> tuple[Wide, float]:
    if part.curve.family == POINT:
        return wide.of(part.lower), 0.0
    return beta_moments(part.curve) if is_whole_beta(part) else _curve_moments(part)


@kernel
def blend(prior: Prior, deviations: Column, sds: Column) -> tuple[float, float]:
    """The mean and sd over a mixture, from those of its components. The weights need not sum to 1."""
    total = log_total_weight(prior)
    mean = sd = 0.0
    for row in range(len(prior)):
        log_share = wide.difference(log_weight_of(prior, row), total)
        if log_share != -math.inf:
            mean += math.exp(log_share) * deviations[row]
    for row in range(len(prior)):
        log_share = wide.difference(log_weight_of(prior, row), total)
        if log_share != -math.inf:
            sd = math.hypot(sd, math.exp(0.5 * log_share) * math.hypot(sds[row], deviations[row] - mean))
    return mean, sd


@kernel
def _moments(prior: Prior) -> tuple[Wide, float]:
    heaviest = heaviest_row(prior)
    origin, origin_sd = _component_moments(read(prior, heaviest))
    if len(prior) == 1:
        return origin, origin_sd
    deviations, sds = np.empty(len(prior)), np.empty(len(prior))
    for row in range(len(prior)):
        mean, sds[row] = (origin, origin_sd) if row == heaviest else _component_moments(read(prior, row))
        deviations[row] = wide.difference(mean, origin)
    shift, sd = blend(prior, deviations, sds)
    return wide.plus(origin, shift), sd


@entry
def moments(prior: Prior) -> Moments:
    mean, sd = _moments(prior)
    return Moments(mean.high, wide.difference(wide.of(1.0), mean), sd)


@entry
def effective_sample_size(prior: Prior) -> float:
    """mean × (1 − mean) / variance − 1: the total shape of the matching Beta. Infinite for a point."""
    first = read(prior, 0)
    if is_one_beta(prior):
        return first.curve.alpha.high + first.curve.beta.high
    mean, complement, sd = moments(prior)
    return max((mean / sd) * (complement / sd) - 1, 0.0) if sd > 0 else math.inf
