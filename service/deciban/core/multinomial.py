"""Counts in several categories: expected shares against an equal mixture of Dirichlet alternatives."""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.numerics import elementary, wide
from deciban.core.numerics.special import log_gamma
from deciban.core.numerics.wide import Wide, WideColumn
from deciban.core.priors import build
from deciban.core.priors.quantile import equal_tailed
from deciban.core.priors.rows import fill_log_gammas

_DEFAULT_DECADES = 6


def default_concentrations(categories: int) -> list[float]:
    """From the uniform Dirichlet, which finds gross departures, to narrow ones that find slight departures."""
    return [categories * 10.0**decade for decade in range(_DEFAULT_DECADES)]


@kernel
def _sum(values: Column) -> Wide:
    total = wide.of(0.0)
    for value in values:
        total = wide.plus(total, value)
    return total


@entry
def _add_log_rising(logs: WideColumn, counts: Column, shape: Wide, sign: float) -> None:
    """Add ± log Γ(shape + count) / Γ(shape) to each number."""
    log_start, terms = log_gamma(shape), np.empty((2, len(counts)))
    fill_log_gammas(terms, shape, counts)
    for row in range(len(counts)):
        term = wide.subtract(wide.get(terms, row), log_start)
        wide.put(logs, row, wide.add(wide.get(logs, row), Wide(sign * term.high, sign * term.low)))


@kernel
def _add_by_table(logs: WideColumn, counts: Column, largest: float, shape: Wide, sign: float) -> None:
    """The same sum. Many small counts must repeat, so each one's term is then found once."""
    if 2 * largest >= len(counts):
        _add_log_rising(logs, counts, shape, sign)
        return
    terms, each_count = np.zeros((2, int(largest) + 1)), np.empty(int(largest) + 1)
    for count in range(len(each_count)):
        each_count[count] = count
    _add_log_rising(terms, each_count, shape, sign)
    for row in range(len(counts)):
        wide.put(logs, row, wide.add(wide.get(logs, row), wide.get(terms, np.uint32(counts[row]))))


@entry
def log_bayes_factors(counts: Table, expected: Column, center: Column, concentrations: Column) -> Column:
    """For each column of counts, the alternative against the `expected` weights: +∞ if a count rules those out.

    The alternative has a Dirichlet centred on `center` for each concentration. With none, `center` is its shapes.
    A Dirichlet gives one sequence the probability B(shapes + counts) / B(shapes).
    """
    samples, parts = counts.shape[1], max(len(concentrations), 1)
    trials, log_inverse_nulls = np.zeros(samples), np.zeros((2, samples))
    log_total, largest = wide.log(_sum(expected)), 0.0
    for category in range(len(counts)):
        surprise = wide.subtract(log_total, wide.log(wide.of(expected[category])))
        for sample in range(samples):
            count = counts[category, sample]
            trials[sample] += count
            wide.put(
                log_inverse_nulls,
                sample,
                wide.add(wide.get(log_inverse_nulls, sample), wide.times(surprise, count)),
            )
    for total in trials:
        largest = max(largest, total)
    factors, logs, center_total = np.empty(samples), np.empty((2, samples)), _sum(center)
    for part in range(parts):
        scale = (
            wide.divide(wide.of(concentrations[part]), center_total) if len(concentrations) else wide.of(1.0)
        )
        for sample in range(samples):
            wide.put(logs, sample, wide.get(log_inverse_nulls, sample))
        _add_by_table(logs, trials, largest, wide.multiply(scale, center_total), -1.0)
        for category in range(len(counts)):
            if center[category] > 0:
                _add_by_table(logs, counts[category], largest, wide.times(scale, center[category]), 1.0)
        for sample in range(samples):
            factor = logs[0, sample] - math.log(parts)
            if part > 0 and factor < math.inf:
                lesser_share = elementary.exp(-abs(factor - factors[sample])).value
                factor = max(factor, factors[sample]) + elementary.log1p(lesser_share).value
            factors[sample] = factor
    return factors


def share_estimates(shapes: Sequence[float], level: float) -> list[tuple[float, float, float]]:
    """The mean and equal-tailed interval of each share under a Dirichlet, whose marginals are Betas."""
    # Taking a shape from the total could cancel every digit of the rest.
    before = accumulate(shapes[:-1], initial=0.0)
    after = reversed([*accumulate(shapes[:0:-1], initial=0.0)])
    estimates = []
    for shape, earlier, later in zip(shapes, before, after, strict=True):
        rest = earlier + later
        mean = shape / (shape + rest)
        lower, upper = equal_tailed(build.beta(shape, rest), level) if shape and rest else (mean, mean)
        estimates.append((mean, lower, upper))
    return estimates
