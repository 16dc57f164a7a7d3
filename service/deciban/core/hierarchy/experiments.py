"""The hierarchy of each of many experiments. Their arms come as columns, sorted by experiment."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deciban.core.hierarchy import model, sample, spread
from deciban.core.hierarchy.model import Hierarchy
from deciban.core.jit import Column, Table
from deciban.core.priors.component import Prior
from deciban.core.two_rates import contrasts

type Rows = NDArray[np.int64]

_SMALLEST_SCALE, _LARGEST_SCALE = 1e-3, 3.0
_LONGEST_STEP = 0.4


@dataclass(frozen=True)
class SpreadProfile:
    """Each experiment's Bayes factor, different against same, on one grid of spreads."""

    spreads: Column
    widths: Column  # The rule's weights.
    log_peaks: Column
    factors: Table  # Over each experiment's peak.
    smallest_scale: float = _SMALLEST_SCALE
    largest_scale: float = _LARGEST_SCALE

    def log_factors(self, scale: float) -> Column:
        """With a half-normal spread of this scale. Good for fitting it: about 0.002 near the best scale."""
        weights = self.widths * np.exp(-0.5 * (self.spreads / scale) ** 2)
        factors: Column = np.maximum(self.factors @ (weights / weights.sum()), np.finfo(float).tiny)
        return self.log_peaks + np.log(factors)


@dataclass(frozen=True)
class Analysis:
    """The first two columns have a row for each experiment, and the rest for each arm.

    Those from `ratio_median` on are against the control, and NaN for the control itself. Probabilities are strict.
    """

    log_factor: Column
    probability_same: Column
    mean: Column
    lower: Column
    upper: Column
    probability_highest: Column
    probability_lowest: Column
    expected_loss: Column
    ratio_median: Column
    ratio_lower: Column
    ratio_upper: Column
    difference_mean: Column
    difference_lower: Column
    difference_upper: Column
    probability_above: Column
    probability_below: Column
    probability_greater: Column
    probability_less: Column


def _ranges(starts: Rows) -> Iterator[tuple[int, int]]:
    return itertools.pairwise(starts.tolist())


def spread_profile(prior: Prior, successes: Column, trials: Column, starts: Rows) -> SpreadProfile:
    """`starts` holds each experiment's first row, and then the number of rows."""
    # The likelihood is even in the spread, so the midpoint rule on sinh has no tail to cross near 0.
    information = float(np.max(successes * (trials - successes) / np.maximum(trials, 1)))
    knee = min(1.5 * _SMALLEST_SCALE, 1 / math.sqrt(1 + information))
    step = min(_LONGEST_STEP, 1 / math.sqrt(np.diff(starts).max()))
    places = np.arange(step / 2, math.asinh(5 * _LARGEST_SCALE / knee), step)
    spreads, pieces = knee * np.sinh(places), model.pieces_of(prior)
    samples = sample.tabulate(np.column_stack([successes, trials, np.ones(len(trials))]))
    sums = np.add.reduceat(np.column_stack([successes, trials]), starts[:-1]).tolist()
    logs = np.empty((len(sums), len(spreads)))
    for row, ((first, stop), summed) in enumerate(zip(_ranges(starts), sums, strict=True)):
        arms = samples[first:stop]
        logs[row] = spread.log_likelihoods(arms, prior, model.allowing(pieces, *summed), spreads)
        logs[row] -= model.log_common_likelihood(arms, prior, *summed)
    log_peaks = logs.max(axis=1)
    return SpreadProfile(spreads, np.cosh(places), log_peaks, np.exp(logs - log_peaks[:, np.newaxis]))


def analyse(
    prior: Prior,
    successes: Column,
    trials: Column,
    starts: Rows,
    controls: Rows,
    scale: float = 0.5,
    level: float = 0.95,
    ratio_limit: float = 1.0,
    share_same: float = 0.0,
) -> Analysis:
    """`controls` holds the row of each experiment's control. Every figure averages over `share_same`."""
    counts = list(zip(successes.tolist(), trials.tolist(), strict=True))
    overall, own = np.empty((len(controls), 2)), np.empty((6, len(counts)))
    against = np.empty((len(counts), contrasts.FIGURES))
    for row, ((first, stop), control) in enumerate(zip(_ranges(starts), controls.tolist(), strict=True)):
        hierarchy = Hierarchy(prior, counts[first:stop], scale, level, share_same)
        overall[row] = hierarchy.log_heterogeneity(), hierarchy.probability_same
        own[:, first:stop] = *zip(*hierarchy.rates, strict=True), *hierarchy.ranks()
        against[first:stop] = hierarchy.contrasts(control - first, ratio_limit)
    lead = own[0] - np.repeat(own[0, controls], np.diff(starts))
    lead[controls] = math.nan
    figures = np.ascontiguousarray(against.T)
    lower, upper, median = np.exp(figures[contrasts.RATIO : contrasts.RATIO + 3])
    return Analysis(
        *np.ascontiguousarray(overall.T),
        *own,
        ratio_median=median,
        ratio_lower=lower,
        ratio_upper=upper,
        difference_mean=lead,
        difference_lower=figures[contrasts.DIFFERENCE_ENDS],
        difference_upper=figures[contrasts.DIFFERENCE_ENDS + 1],
        probability_above=figures[contrasts.ABOVE],
        probability_below=figures[contrasts.BELOW],
        probability_greater=figures[contrasts.B_GREATER],
        probability_less=figures[contrasts.A_GREATER],
    )
