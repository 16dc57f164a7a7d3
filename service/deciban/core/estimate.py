"""The usual summary of a rate, for one posterior or for many rows of counts, and a grid to draw it on."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core import quantile_series
from deciban.core.jit import Column, entry, inlined, kernel
from deciban.core.priors import build
from deciban.core.priors.algebra import update_into
from deciban.core.priors.component import LOG_WEIGHT, Prior, is_one_beta, read
from deciban.core.priors.curve import Curve, tilted
from deciban.core.priors.moments import beta_moments, moments
from deciban.core.priors.quantile import Target, equal_tailed, main_outline, quantile_at, target_of
from deciban.core.priors.rows import first_occurrences

_GRID_LEVEL = 1 - 1e-13
_GRID_SHARE_OF_BACKGROUND = 0.25
_GRID_ENDS = (1e-300, 1 - 2**-53)


class Estimate(NamedTuple):
    mean: float
    median: float
    sd: float
    lower: float  # The ends of the equal-tailed interval.
    upper: float


class EstimateColumns(NamedTuple):
    """A row is NaN where its counts are, or where the prior rules them out."""

    mean: Column
    median: Column
    sd: Column
    lower: Column
    upper: Column


@kernel
def _targets(level: float) -> tuple[Target, Target, Target]:
    tail, rest = (1 - level) / 2, (1 + level) / 2
    return target_of(tail, rest), target_of(0.5, 0.5), target_of(rest, tail)


@inlined
def _ordered(mean: float, median: float, sd: float, lower: float, upper: float) -> Estimate:
    """Rounding must not put the quantiles of a narrow posterior out of order."""
    upper = max(lower, upper)
    return Estimate(mean, min(max(median, lower), upper), sd, lower, upper)


@entry
def _by_search(posterior: Prior, low: Target, middle: Target, high: Target) -> Estimate:
    (mean, _, sd), top = moments(posterior), main_outline(posterior)
    lower, upper = quantile_at(posterior, top, low), quantile_at(posterior, top, high)
    return _ordered(mean, quantile_at(posterior, top, middle), sd, lower, upper)


@inlined
def _by_series(curve: Curve, terms: Column) -> Estimate:
    mean, sd = beta_moments(curve)
    lower, median, upper = quantile_series.quantiles(curve.alpha.high, curve.beta.high, terms)
    return _ordered(mean.high, min(median, 1.0), sd, min(lower, 1.0), min(upper, 1.0))


@entry
def estimate(posterior: Prior, level: float) -> Estimate:
    curve, score = read(posterior, 0).curve, quantile_series.normal_score((1 - level) / 2)
    if is_one_beta(posterior) and quantile_series.is_accurate(curve.alpha.high, curve.beta.high, score):
        return _by_series(curve, quantile_series.terms_at(score))
    return _by_search(posterior, *_targets(level))


@entry
def estimate_rows(prior: Prior, successes: Column, trials: Column, level: float) -> EstimateColumns:
    columns, posterior = np.empty((5, len(trials))), np.empty(prior.shape)
    targets, firsts = _targets(level), first_occurrences(successes, trials)
    score = quantile_series.normal_score((1 - level) / 2)
    terms, is_beta, before = quantile_series.terms_at(score), is_one_beta(prior), read(prior, 0).curve
    for row in range(len(trials)):
        first, found = firsts[row], Estimate(math.nan, math.nan, math.nan, math.nan, math.nan)
        count, size = successes[row], trials[row]
        curve = tilted(before, count, size - count)
        if is_beta and size >= 0 and quantile_series.is_accurate(curve.alpha.high, curve.beta.high, score):
            first, found = row, _by_series(curve, terms)
        elif first == row and size >= 0 and update_into(posterior, prior, count, size).high > -math.inf:
            found = _by_search(posterior, *targets)
        for column in range(len(found)):
            columns[column, row] = found[column] if first == row else columns[column, first]
    return EstimateColumns(columns[0], columns[1], columns[2], columns[3], columns[4])


def density_grid(posterior: Prior, points: int) -> Column:
    """Rates strictly between 0 and 1: some spread evenly, the rest over the range of each of the peaks."""
    curves = build.continuous_part(posterior)
    ranges = [(0.0, 1.0)]
    ranges += [equal_tailed(build.continuous_part(row[np.newaxis]), _GRID_LEVEL) for row in curves]
    lower, upper = np.array(ranges).T
    upper = np.maximum(upper, lower + 1e-13 * lower + 1e-299)
    # The square root gives a light component enough points to be seen.
    shares = np.exp(0.5 * curves[:, LOG_WEIGHT])
    shares = np.append(_GRID_SHARE_OF_BACKGROUND, (1 - _GRID_SHARE_OF_BACKGROUND) * shares / shares.sum())
    edges = np.unique([lower, upper])
    reached = (np.clip(edges[:, np.newaxis] - lower, 0, upper - lower) / (upper - lower) * shares).sum(axis=1)
    rates = np.interp((np.arange(points) + 0.5) / points * reached[-1], reached, edges)
    return np.unique(np.clip(rates, *_GRID_ENDS))
