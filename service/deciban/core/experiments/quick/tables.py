"""A table of experiments: by series where they are good to 1e-4, and otherwise by `core.hierarchy`."""

import dataclasses

import numpy as np

from deciban.core.experiments.arms import Arms, Flags
from deciban.core.experiments.quick import slices
from deciban.core.experiments.quick.figures import FIGURES, LOG_FACTOR, RATIO_MEDIAN, SAME, Settings, figures
from deciban.core.experiments.quick.slices import Shapes
from deciban.core.hierarchy import experiments as hierarchy
from deciban.core.hierarchy.experiments import Analysis
from deciban.core.hierarchy.lattice.model import whole_beta
from deciban.core.jit import Column, Table
from deciban.core.priors.component import Prior

# Where the series were measured against the hierarchy. A higher level reaches further into their tails.
_FEWEST_BY_LEVEL = {0.95: 20, 0.99: 40}
_FEWEST_FOR_FITTING = 3
_LARGEST_SCALE = 1.0
_MOST_TRIALS = 1e9
_FAR_DEPTH = 8.0  # Of the prior, in logs below its peak.


def beta_shapes(prior: Prior) -> Shapes | None:
    return Shapes(*shapes) if (shapes := whole_beta(prior)) else None


def suit_series(prior: Prior, arms: Arms, scale: float, level: float) -> Flags:
    """For each experiment, as far as can be told beforehand."""
    fewest = next((count for highest, count in _FEWEST_BY_LEVEL.items() if level <= highest), None)
    if fewest is None or scale > _LARGEST_SCALE or (shapes := beta_shapes(prior)) is None:
        return np.zeros(len(arms.controls), bool)
    return _have_counts(arms, fewest) & ~_are_pulled(arms, shapes, scale)


def _are_pulled(arms: Arms, prior: Shapes, scale: float) -> Flags:
    """A steep prior whose peak is far from the counts makes a second peak at a wide spread."""
    rates, size = (arms.successes + 0.5) / (arms.trials + 1), prior.alpha + prior.beta
    depths = prior.alpha * np.log(prior.alpha / size / rates) + prior.beta * np.log(
        prior.beta / size / (1 - rates)
    )
    return np.asarray(
        arms.tally((depths > _FAR_DEPTH) & (scale * np.abs(prior.alpha - size * rates) > 1)) > 0
    )


def _have_counts(arms: Arms, fewest: int) -> Flags:
    is_short = np.minimum(arms.successes, arms.trials - arms.successes) < fewest
    return np.asarray(arms.tally(is_short | (arms.trials > _MOST_TRIALS)) == 0)


def log_factors(prior: Prior, arms: Arms, spreads: Column) -> Table:
    """For each experiment, the log Bayes factor of each spread against none, closely enough to fit the scale."""
    logs, is_suited = (
        np.full((len(arms.controls), len(spreads)), np.nan),
        _have_counts(arms, _FEWEST_FOR_FITTING),
    )
    if shapes := beta_shapes(prior):
        successes, trials, starts, _ = arms.only(is_suited)
        logs[is_suited] = slices.log_factors(successes, trials, starts.astype(float), shapes, spreads)
    if (is_left := ~np.isfinite(logs.max(axis=1))).any():
        logs[is_left] = hierarchy.log_factors(prior, *arms.only(is_left)[:3], spreads)
    return logs


class TableAnalysis:
    """In two steps, so that the caller can refuse a table that leaves too much to the second."""

    def __init__(
        self,
        prior: Prior,
        arms: Arms,
        scale: float,
        level: float,
        ratio_limit: float,
        share_same: float,
        *,
        by_series: bool = True,
    ) -> None:
        self._prior, self._arms, self._settings = prior, arms, (scale, level, ratio_limit, share_same)
        self._figures = np.full((len(arms.trials), FIGURES), np.nan)
        is_suited, shapes = suit_series(prior, arms, scale, level), beta_shapes(prior)
        if by_series and shapes and is_suited.any():
            successes, trials, starts, controls = arms.only(is_suited)
            settings = Settings(shapes, *self._settings)
            self._figures[arms.each(is_suited)] = figures(
                successes, trials, starts.astype(float), controls.astype(float), settings
            )
        is_missing = ~np.isfinite(self._figures)
        is_missing[arms.controls, RATIO_MEDIAN:] = False
        self._is_left = arms.tally(is_missing.any(axis=1)) > 0
        self.left = arms.only(self._is_left)
        """The experiments that the series could not do."""

    def finish(self) -> Analysis:
        if self._is_left.any():
            found, rows = (
                hierarchy.analyse(self._prior, *self.left, *self._settings),
                self._arms.each(self._is_left),
            )
            for column, field in enumerate(dataclasses.fields(found)):
                values = getattr(found, field.name)
                self._figures[rows, column] = (
                    self.left.each(values) if column in (LOG_FACTOR, SAME) else values
                )
        columns = self._figures.T
        return Analysis(*columns[: SAME + 1, self._arms.controls], *columns[SAME + 1 :])
