"""The binomial likelihood as a function of the rate, and the rates where it is high."""

import math

import numpy as np

from deciban.core.jit import entry, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.rate import ALWAYS, LOGIT_LIMIT, NEVER, Rate, mirrored, rate_at_logit, rate_of
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import log_choose
from deciban.core.numerics.wide import Wide
from deciban.core.priors.algebra import update_into
from deciban.core.priors.component import LOG_WEIGHT, LOWER, UPPER, Prior
from deciban.core.priors.curve import Curve, beta_curve, log_powers, power_slope
from deciban.core.priors.quantile import Interval

_LAST_STEP = 1e-8


@kernel
def likelihood_curve(successes: float, trials: float) -> Curve:
    """The probability of one sequence with these counts, as a curve over the rate."""
    return beta_curve(wide.of(successes), wide.of(trials - successes))


@kernel
def log_maximum(likelihood: Curve) -> Wide:
    """k log(k / n) + (n − k) log((n − k) / n)."""
    total = wide.add(likelihood.alpha, likelihood.beta)
    maximum = wide.of(0.0)
    for count in (likelihood.alpha, likelihood.beta):
        if count.high > 0:
            maximum = wide.add(maximum, wide.multiply(count, wide.log(wide.divide(count, total))))
    return maximum


@kernel
def _probe_crossing(logit: float, likelihood: Curve, maximum: Wide, drop: float, top: float) -> Probe:
    rate = rate_at_logit(logit)
    excess = wide.difference(log_powers(likelihood, rate), maximum) + drop
    step = -excess / power_slope(likelihood, rate)
    return Probe(excess > 0, step, abs(step) < _LAST_STEP * min(top - logit, 1.0))


@entry
def _lower_crossing(likelihood: Curve, maximum: Wide, drop: float) -> Rate:
    successes, failures = likelihood.alpha.high, likelihood.beta.high
    if successes == 0 or drop == math.inf:
        return NEVER
    if failures == 0:
        return rate_at_logit(max(-drop / successes - math.log(-math.expm1(-drop / successes)), -LOGIT_LIMIT))
    top = math.log(successes / failures)
    guess = top - math.sqrt(2 * drop * (1 / successes + 1 / failures))
    return rate_at_logit(
        find_root(_probe_crossing, (likelihood, maximum, drop, top), -LOGIT_LIMIT, top, guess)
    )


@kernel
def rates_within(likelihood: Curve, maximum: Wide, drop: float) -> tuple[Rate, Rate]:
    """The interval on which the log likelihood is within `drop` ≥ 0 of its `maximum`."""
    if likelihood.alpha.high + likelihood.beta.high == 0:
        return NEVER, ALWAYS
    reflection = beta_curve(likelihood.beta, likelihood.alpha)
    return _lower_crossing(likelihood, maximum, drop), mirrored(_lower_crossing(reflection, maximum, drop))


@entry
def log_binomial(successes: float, trials: float, value: float) -> float:
    sequence = log_powers(likelihood_curve(successes, trials), rate_of(value))
    return wide.add(sequence, log_choose(successes, trials)).high


@entry
def max_log_bayes_factor(successes: float, trials: float, value: float) -> float:
    """The log Bayes factor against a point of the best alternative: a point at the observed rate."""
    likelihood = likelihood_curve(successes, trials)
    return max(wide.difference(log_maximum(likelihood), log_powers(likelihood, rate_of(value))), 0.0)


@entry
def support_interval(prior: Prior, successes: float, trials: float, factor: float, tie: float) -> Interval:
    """The span of the prior's rates whose density the data multiplied by at least `factor`; NaNs if none.

    That multiplier is the likelihood over the marginal likelihood. Within `tie` of the log factor counts.
    """
    likelihood = likelihood_curve(successes, trials)
    maximum = log_maximum(likelihood)
    marginal = update_into(np.empty(prior.shape), prior, successes, trials)
    drop = wide.difference(maximum, marginal) - math.log(factor)
    first, last = math.inf, -math.inf
    if drop >= -tie:
        lower, upper = rates_within(likelihood, maximum, max(drop, 0.0))
        for row in range(len(prior)):
            start, end = prior[row, LOWER], prior[row, UPPER]
            if start == end:
                is_raised = wide.difference(maximum, log_powers(likelihood, rate_of(start))) <= drop + tie
            else:
                start, end = max(start, lower.value), min(end, upper.value)
                is_raised = start <= end
            if is_raised and prior[row, LOG_WEIGHT] > -math.inf:
                first, last = min(first, start), max(last, end)
    return Interval(first, last) if first <= last else Interval(math.nan, math.nan)
