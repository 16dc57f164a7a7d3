"""The hierarchy of each of many experiments. Their arms come as columns, sorted by experiment."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deciban.core.hierarchy import model, sample, spread
from deciban.core.hierarchy.model import Hierarchy
from deciban.core.hierarchy.pieces import allowing, pieces_of
from deciban.core.jit import Column, Table
from deciban.core.priors.component import Prior
from deciban.core.two_rates import contrasts

type Rows = NDArray[np.int64]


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


def log_factors(prior: Prior, successes: Column, trials: Column, starts: Rows, spreads: Column) -> Table:
    """For each experiment, the log Bayes factor of each spread against none.

    `starts` holds each experiment's first row, and then the number of rows.
    """
    pieces = pieces_of(prior)
    samples = sample.tabulate(np.column_stack([successes, trials, np.ones(len(trials))]))
    sums = np.add.reduceat(np.column_stack([successes, trials]), starts[:-1]).tolist()
    logs = np.empty((len(sums), len(spreads)))
    for row, ((first, stop), summed) in enumerate(zip(_ranges(starts), sums, strict=True)):
        arms = samples[first:stop]
        logs[row] = spread.log_likelihoods(arms, prior, allowing(pieces, *summed), spreads)
        logs[row] -= model.log_common_likelihood(arms, prior, *summed)
    return logs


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
    overall, own = np.empty((2, len(controls))), np.empty((6, len(counts)))
    against = np.empty((len(counts), contrasts.FIGURES))
    for row, ((first, stop), control) in enumerate(zip(_ranges(starts), controls.tolist(), strict=True)):
        hierarchy = Hierarchy(prior, counts[first:stop], scale, level, share_same)
        overall[:, row] = hierarchy.log_heterogeneity, hierarchy.probability_same
        own[:, first:stop] = *zip(*hierarchy.rates, strict=True), *hierarchy.ranks()
        against[first:stop] = hierarchy.contrasts(control - first, ratio_limit)
    lead = own[0] - np.repeat(own[0, controls], np.diff(starts))
    lead[controls] = math.nan
    figures = np.ascontiguousarray(against.T)
    lower, upper, median = np.exp(figures[contrasts.RATIO : contrasts.RATIO + 3])
    mean, own_lower, own_upper, highest, lowest, loss = own
    return Analysis(
        log_factor=overall[0],
        probability_same=overall[1],
        mean=mean,
        lower=own_lower,
        upper=own_upper,
        probability_highest=highest,
        probability_lowest=lowest,
        expected_loss=loss,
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
