"""Runs of steps that the lightest questions take, each as one call.

A call from Python costs as much as a step, and handing back a named tuple as much again. So these give plain tuples,
which their callers name at once.
"""

import math

import numpy as np

from deciban.core import bias, comparison
from deciban.core.estimate import estimate
from deciban.core.jit import Column, Table, entry
from deciban.core.numerics.special import from_log_odds
from deciban.core.priors import algebra
from deciban.core.priors.component import Prior
from deciban.core.priors.moments import moments
from deciban.core.priors.quantile import equal_tailed

type Triple = tuple[float, float, float]


@entry
def assess_counts(
    prior: Prior, successes: float, trials: float, lower: float, upper: float, stated_log_odds: float
) -> tuple[float, Triple, float, float]:
    """The log marginal likelihood; the first three of `bias.assess`; the shares of bias that are below and above.

    The rest means nothing if the first is −∞.
    """
    posterior, log_marginal = algebra.update(prior, successes, trials)
    found = bias.assess(
        prior, posterior if log_marginal > -math.inf else prior, lower, upper, stated_log_odds
    )
    below = from_log_odds(found.log_below_to_above)
    return (
        log_marginal,
        (found.prior_log_odds, found.log_odds, found.log_factor),
        below.probability,
        below.complement,
    )


@entry
def estimate_counts(
    prior: Prior, successes: float, trials: float, level: float
) -> tuple[float, float, float, float]:
    """The mean, the median and the ends of the interval, for counts that the prior allows."""
    found = estimate(algebra.update(prior, successes, trials).posterior, level)
    return found.mean, found.median, found.lower, found.upper


@entry
def compare_counts(
    prior: Prior, bounds: Column, successes: float, trials: float, level: float
) -> tuple[float, Table, Table, tuple[float, float, float, float]]:
    """The last three of `comparison.compare`; the averaged rate's mean, sd and the ends of its interval."""
    posterior, log_marginal, standings, factors = comparison.compare(prior, bounds, successes, trials)
    posterior = posterior if log_marginal > -math.inf else prior
    found, ends = moments(posterior), equal_tailed(posterior, level)
    return log_marginal, standings, factors, (found.mean, found.sd, ends.lower, ends.upper)


@entry
def weigh(
    prior_log_odds: float, log_odds: float, log_factor: float, threshold: float
) -> tuple[tuple[float, float], tuple[float, float, float, float], int]:
    """The chances of each side before the data; after it, with their logs; the outcome, if the threshold is not NaN."""
    before, after = from_log_odds(prior_log_odds), from_log_odds(log_odds)
    return (
        (before.probability, before.complement),
        (after.probability, after.complement, after.log, after.log_complement),
        bias.verdict(log_odds, log_factor, threshold),
    )


@entry
def bias_of_views(prior: Prior, counts: Table, lower: float, upper: float) -> Table:
    """For each row of successes and trials, the probability of bias: alone, summed so far, and from all the others."""
    samples = len(counts)
    views = np.empty((2, 3 * samples))
    for kind in range(2):
        total = 0.0
        for sample in range(samples):
            total += counts[sample, kind]
            views[kind, 3 * sample], views[kind, 3 * sample + 1] = counts[sample, kind], total
        for sample in range(samples):
            views[kind, 3 * sample + 2] = total - counts[sample, kind]
    biased = bias.assess_rows(prior, views[0], views[1], lower, upper, math.nan, math.nan).probability_biased
    return biased.reshape((samples, 3))


@entry
def share_intervals(prior: Prior, counts: Column, trials: float, level: float) -> Table:
    """For each count, the equal-tailed interval of its rate. It reaches 0 for none of the trials, and 1 for all."""
    ends, posterior = np.empty((len(counts), 2)), np.empty_like(prior)
    for row in range(len(counts)):
        algebra.update_into(posterior, prior, counts[row], trials)
        lower, upper = equal_tailed(posterior, level)
        ends[row, 0], ends[row, 1] = lower if counts[row] > 0 else 0.0, upper if counts[row] < trials else 1.0
    return ends
