"""Quantiles: the smallest rate x with F(x) ≥ p. Newton's method on the log of a tail, on the logit scale."""

import math
from typing import NamedTuple

from deciban.core.jit import entry, inlined, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.rate import ALWAYS, NEVER, Rate, bounded_logit, clip, rate_at_logit, rate_of
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import from_log_odds, log_add, rough_normal_score
from deciban.core.priors import component, tails
from deciban.core.priors.algebra import heaviest_row
from deciban.core.priors.component import Component, Prior, read
from deciban.core.priors.curve import BETA, POINT, Curve, Outline, derivatives, outline

# Weights that sum to the probability but for rounding do reach it.
_WEIGHT_ROUNDING = 1e-14
_LOGIT_TOLERANCE = 1e-12


class Interval(NamedTuple):
    lower: float
    upper: float


class Target(NamedTuple):
    """A probability, with its complement given apart so that an upper tail keeps its digits. Neither is 0."""

    probability: float
    complement: float
    log: float
    log_complement: float
    score: float  # Where a normal has it, roughly.


class _Balance(NamedTuple):
    """F(x) − p, written as gain − loss with both positive, so that the smaller tail of each component counts."""

    log_ratio: float
    slope: float  # Of `log_ratio`, on the logit scale.


@kernel
def target_of(probability: float, complement: float) -> Target:
    score = rough_normal_score(probability, complement)
    return Target(probability, complement, math.log(probability), math.log(complement), score)


@kernel
def rough_logit(top: Outline, score: float) -> float:
    """Where a normal score falls on a curve: the Cornish–Fisher series for a Beta with the same peak."""
    width = top.width
    if width > 2:
        return top.logit + width * score
    skew, square = top.lean * width, score * score
    variance, evenness = width * width, 0.25 * (1 - top.lean * top.lean)  # The last is x (1 − x).
    kurtosis_term = variance * (1 - 3 * evenness) * (square - 3) * (1 / 12)
    widening = 0.25 * variance * (1 - 2 * evenness)
    second_order = score * (widening + kurtosis_term - skew * skew * (2 * square - 5) * (1 / 36))
    return top.logit + width * (score + skew * (square + 2) * (1 / 6) + second_order)


@kernel
def _first_guess(part: Component, top: Outline, target: Target) -> float:
    """A Beta with a small shape has a long tail, in which its log distribution function is a straight line."""
    alpha, beta = part.curve.alpha.high, part.curve.beta.high
    if part.curve.family == BETA and min(alpha, beta) < 1:
        low = (target.log + part.log_area.high + math.log(alpha)) / alpha
        if low < -math.log(1 + alpha + beta):
            return low
        high = -(target.log_complement + part.log_area.high + math.log(beta)) / beta
        if high > math.log(1 + alpha + beta):
            return high
    return rough_logit(top, target.score)


@inlined
def _series_step(curve: Curve, rate: Rate, linear: float) -> tuple[float, float]:
    """The step over which the area is `linear` times the height here, to fifth order, and the series' ratio."""
    slope, curvature, curvature_slope, curvature_bend = derivatives(curve, rate)
    fall, square = -slope.high, slope.high * slope.high
    third = curvature + 2 * square
    fourth = curvature_slope + fall * (7 * curvature + 6 * square)
    fifth = curvature_bend + 11 * fall * curvature_slope + 7 * curvature * curvature
    fifth += square * (46 * curvature + 24 * square)
    late = third * (1 / 6) + linear * (fourth * (1 / 24) + linear * fifth * (1 / 120))
    # The curve changes over a width, over 1 / slope, and wherever it has a pole nearby.
    ratio = abs(linear) * (abs(fall) + math.sqrt(curvature) + curve.inverse_scale.high + 1)
    return linear * (1 + linear * (0.5 * fall + linear * late)), ratio


@kernel
def _probe_curve(logit: float, part: Component, start: Rate, end: Rate, target: Target) -> Probe:
    rate = rate_at_logit(logit)
    tail = tails.outer_tail(part.curve, start, rate, end)
    is_lower, area = tail.is_lower, tail.area_over_height
    if tail.log_height.high == -math.inf:  # Rounding has put the rate on a bound.
        return Probe(not is_lower, math.nan, False)
    if (target.probability if is_lower else target.complement) > tails.LARGEST_SHARE:
        lower, upper = (rate, end) if is_lower else (start, rate)
        rest = tails.remainder(part.log_area, tails.log_area_of(tail), part.curve, lower, upper)
        is_lower, area = not is_lower, math.exp(wide.difference(rest, tail.log_height))
    log_wanted = wide.difference(part.log_area, tail.log_height) + (
        target.log if is_lower else target.log_complement
    )
    direction = 1.0 if is_lower else -1.0
    linear = direction * (math.exp(log_wanted) - area)
    step, ratio = _series_step(part.curve, rate, linear)
    if ratio < 0.7:
        return Probe(linear <= 0, step, ratio < 0.2 and ratio**5 * abs(linear) < 5 * _LOGIT_TOLERANCE)
    if area == math.inf:
        return Probe(is_lower, math.nan, False)
    return Probe(linear <= 0, direction * area * (log_wanted - math.log(area)), False)


@entry
def _curve_quantile(part: Component, top: Outline, target: Target) -> float:
    start, end = rate_of(part.lower), rate_of(part.upper)
    low, high, guess = bounded_logit(start), bounded_logit(end), _first_guess(part, top, target)
    logit = find_root(_probe_curve, (part, start, end, target), low, high, guess)
    return min(max(from_log_odds(logit).probability, part.lower), part.upper)


@entry
def _balance(prior: Prior, rate: Rate, target: Target, is_closed: bool) -> _Balance:
    gain = loss = gain_density = loss_density = -math.inf
    passed = pending = 0.0
    for row in range(len(prior)):
        part = read(prior, row)
        below, at, above = component.log_masses(part, rate, rate)
        below, above = (wide.log_add(below, at), above) if is_closed else (below, wide.log_add(above, at))
        density = component.log_logit_density(part, rate)
        if wide.difference(below, above) > 0:
            passed += math.exp(part.log_weight.high)
            loss, loss_density = log_add(above.high, loss), log_add(density, loss_density)
        else:
            pending += math.exp(part.log_weight.high)
            gain, gain_density = log_add(below.high, gain), log_add(density, gain_density)
    probability, complement = target.probability, target.complement
    surplus = passed - probability if probability <= complement else complement - pending
    if surplus > _WEIGHT_ROUNDING * min(probability, complement):
        gain = log_add(math.log(surplus), gain)
    elif -surplus > _WEIGHT_ROUNDING * min(probability, complement):
        loss = log_add(math.log(-surplus), loss)
    if gain == loss:
        return _Balance(0.0, 1.0)
    return _Balance(gain - loss, wide.exp(gain_density - gain) + wide.exp(loss_density - loss))


@inlined
def _smooth_stretch(prior: Prior, target: Target) -> tuple[Rate, Rate]:
    """Bracket the quantile between neighbouring points or bounds. The ends are equal if it is one of them."""
    lower, upper = NEVER, ALWAYS
    for index in range(2 * len(prior)):
        part = read(prior, index // 2)
        is_end, is_point = index % 2 == 1, part.curve.family == POINT
        value = part.upper if is_end else part.lower
        if is_point:
            matters = is_end and lower.value <= value <= upper.value
        else:
            matters = lower.value < value < upper.value or (is_end and value == upper.value < 1)
        if not matters or part.log_weight.high == -math.inf:
            continue
        rate = rate_of(value)
        before = _balance(prior, rate, target, False).log_ratio
        if before > 0 or (before == 0 and (is_point or not is_end)):
            upper = rate
        elif _balance(prior, rate, target, True).log_ratio >= 0:
            return rate, rate
        else:
            lower = rate
    return lower, upper


@kernel
def _probe_mixture(logit: float, prior: Prior, target: Target) -> Probe:
    """A mixture takes no longer step by a series: it may hide a spike within the step."""
    log_ratio, slope = _balance(prior, rate_at_logit(logit), target, True)
    step = -log_ratio / slope
    return Probe(
        log_ratio >= 0, step, abs(step) <= _LOGIT_TOLERANCE and abs(log_ratio) < 1 and slope < math.inf
    )


@entry
def _mixture_quantile(prior: Prior, top: Outline, target: Target) -> float:
    lower, upper = _smooth_stretch(prior, target)
    if lower.value == upper.value:
        return lower.value
    part = read(prior, heaviest_row(prior))
    guess = math.nan if part.curve.family == POINT else _first_guess(part, top, target)
    logit = find_root(_probe_mixture, (prior, target), bounded_logit(lower), bounded_logit(upper), guess)
    return clip(rate_at_logit(logit), lower, upper).value


@inlined
def main_outline(prior: Prior) -> Outline:
    return outline(read(prior, heaviest_row(prior)).curve)


@inlined
def quantile_at(prior: Prior, top: Outline, target: Target) -> float:
    """`top` is the prior's `main_outline`."""
    part = read(prior, 0)
    if len(prior) > 1 or part.curve.family == POINT:
        return _mixture_quantile(prior, top, target)
    return _curve_quantile(part, top, target)


@entry
def quantile(prior: Prior, probability: float, complement: float) -> float:
    """`complement` is 1 − probability, given apart so that an upper tail keeps its digits. Neither is 0."""
    return quantile_at(prior, main_outline(prior), target_of(probability, complement))


@entry
def equal_tailed(prior: Prior, level: float) -> Interval:
    tail, rest = (1 - level) / 2, (1 + level) / 2
    lower, upper = quantile(prior, tail, rest), quantile(prior, rest, tail)
    return Interval(lower, max(lower, upper))
