"""Runs of steps that the lightest questions take, each as one call. A call from Python costs as much as a step."""

import math

import numpy as np

from deciban.core import bias
from deciban.core.jit import Column, Table, entry
from deciban.core.numerics.special import Chance, from_log_odds
from deciban.core.priors import algebra
from deciban.core.priors.component import Prior
from deciban.core.priors.quantile import equal_tailed


@entry
def assess_counts(
    prior: Prior, successes: float, trials: float, lower: float, upper: float, stated_log_odds: float
) -> tuple[float, bias.Assessment]:
    """The log marginal likelihood of the counts, and their assessment, which means nothing if that is −∞."""
    posterior, log_marginal = algebra.update(prior, successes, trials)
    if log_marginal == -math.inf:
        posterior = prior
    return log_marginal, bias.assess(prior, posterior, lower, upper, stated_log_odds)


@entry
def weigh(prior_log_odds: float, log_odds: float, log_factor: float, threshold: float) -> tuple[Chance, Chance, int]:
    """The chances before and after the data, and the outcome, which is undecided at a threshold of NaN."""
    return from_log_odds(prior_log_odds), from_log_odds(log_odds), bias.verdict(log_odds, log_factor, threshold)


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
