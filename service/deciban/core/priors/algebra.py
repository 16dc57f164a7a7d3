"""What any prior can do: learn from counts, and weigh an interval. A posterior is another prior."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, entry, inlined, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.rate import Rate, rate_of
from deciban.core.numerics.special import from_log_odds, log_add, log_choose
from deciban.core.numerics.wide import Wide
from deciban.core.priors import component
from deciban.core.priors.component import Component, Prior, log_weight_of, read, set_log_weight, write
from deciban.core.priors.curve import tilted
from deciban.core.priors.tails import Split


class Update(NamedTuple):
    posterior: Prior
    log_marginal: float  # With its binomial coefficient.


class Tails(NamedTuple):
    """The probabilities strictly below and strictly above a rate."""

    below: float
    above: float
    log_below: float
    log_above: float


@inlined
def log_total_weight(prior: Prior) -> Wide:
    total = wide.LOG_ZERO
    for row in range(len(prior)):
        total = wide.log_add(log_weight_of(prior, row), total)
    return total


@inlined
def normalise(prior: Prior) -> Wide:
    """Scale the weights in place to sum to 1, unless all are 0. Returns the log of their former sum."""
    total = log_total_weight(prior)
    if total.high > -math.inf:
        for row in range(len(prior)):
            set_log_weight(prior, row, wide.subtract(log_weight_of(prior, row), total))
    return total


@inlined
def heaviest_row(prior: Prior) -> int:
    heaviest = 0
    for row in range(1, len(prior)):
        if wide.difference(log_weight_of(prior, row), log_weight_of(prior, heaviest)) > 0:
            heaviest = row
    return heaviest


@inlined
def update_into(posterior: Prior, prior: Prior, successes: float, trials: float) -> Wide:
    """Fill `posterior`. Returns the log probability of one sequence with these counts: −∞ if it is ruled out."""
    for row in range(len(prior)):
        old = read(prior, row)
        curve = tilted(old.curve, successes, trials - successes)
        area = component.log_area(curve, old.lower, old.upper)
        weight = wide.add(component.log_scale(old), area)
        write(posterior, row, Component(curve, old.lower, old.upper, area, weight))
    return normalise(posterior)


@inlined
def log_masses(prior: Prior, lower: Rate, upper: Rate) -> Split:
    """The log probabilities below, within and above a closed interval."""
    below = within = above = wide.LOG_ZERO
    for row in range(len(prior)):
        parts = component.log_masses(read(prior, row), lower, upper)
        below = wide.log_add(parts.below, below)
        within = wide.log_add(parts.within, within)
        above = wide.log_add(parts.above, above)
    return Split(below, within, above)


@kernel
def log_logit_density(prior: Prior, rate: Rate) -> float:
    """The log density of logit(rate), without the point masses."""
    total = -math.inf
    for row in range(len(prior)):
        total = log_add(component.log_logit_density(read(prior, row), rate), total)
    return total


@entry
def update(prior: Prior, successes: float, trials: float) -> Update:
    posterior = np.empty(prior.shape)
    log_sequence = update_into(posterior, prior, successes, trials)
    return Update(posterior, min(wide.add(log_sequence, log_choose(successes, trials)).high, 0.0))


@entry
def log_predictive(prior: Prior, successes: Column, trials: float) -> Column:
    """The log probability of each of several counts of successes."""
    logs = np.empty(len(successes))
    for index in range(len(successes)):
        logs[index] = update(prior, successes[index], trials).log_marginal
    return logs


@entry
def tails(prior: Prior, value: float) -> Tails:
    rate = rate_of(value)
    below, at, above = log_masses(prior, rate, rate)
    lower = from_log_odds(wide.difference(below, wide.log_add(at, above)))
    upper = from_log_odds(wide.difference(above, wide.log_add(at, below)))
    return Tails(lower.probability, upper.probability, lower.log, upper.log)


@entry
def densities(prior: Prior, rates: Column) -> Column:
    """The density at rates strictly between 0 and 1, without the point masses."""
    heights = np.empty(len(rates))
    for index in range(len(rates)):
        rate = rate_of(rates[index])
        heights[index] = math.exp(log_logit_density(prior, rate) - rate.log.high - rate.log_complement.high)
    return heights
