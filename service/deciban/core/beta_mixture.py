"""A Beta mixture that stands in for any distribution of a rate, as RBesT's MAP prior does for the next study's.

Components are added until the distribution function is matched. The fit is least squares on that function, weighted
as in the Anderson–Darling statistic, since a prior's tails decide how it yields to data that conflict with it.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
lazy from scipy import optimize, special

from deciban.core.jit import Column, Table, entry
from deciban.core.numerics import wide
from deciban.core.numerics.rate import rate_at_logit
from deciban.core.numerics.search import MAX_STEPS, AccuracyError
from deciban.core.numerics.special import log_beta
from deciban.core.priors import build
from deciban.core.priors.component import Component, log_masses
from deciban.core.priors.curve import beta_curve
from deciban.core.priors.moments import effective_sample_size

type Distribution = Callable[[Column], Column]  # The probability at or below each logit.

_LARGEST_ERROR = 0.004  # On the grid. The promise of 0.005 leaves room for what lies between its points.
_MOST_COMPONENTS = 12
_LOG_SHAPES = math.log(1.001e-6), math.log(0.999e16)  # Inside the grammar's range.
_GRID_STEP = 0.005  # In probability.
_FIT_SCORES = np.linspace(-3.3, 3.3, 56)  # The normal scores of the points that are fitted.
_NUDGE = 1e-5


class BetaMixture(NamedTuple):
    weights: list[float]
    alphas: list[float]
    betas: list[float]
    effective_sample_size: float
    largest_error: float


@entry
def _beta_distributions(shapes: Table, logits: Column) -> Table:
    """A row for each Beta. SciPy's `betainc` takes rates, which round to 0 or 1 within a wide prior's bulk."""
    below = np.empty((shapes.shape[1], len(logits)))
    for row in range(shapes.shape[1]):
        alpha, beta = wide.of(shapes[0, row]), wide.of(shapes[1, row])
        part = Component(beta_curve(alpha, beta), 0.0, 1.0, log_beta(alpha, beta), wide.of(0.0))
        for column in range(len(logits)):
            rate = rate_at_logit(logits[column])
            below[row, column] = math.exp(log_masses(part, rate, rate)[0].high)
    return below


def _grid(distribution: Distribution) -> tuple[Column, Column]:
    """Logits that are close in probability, and in normal score through the tails; and the distribution at each."""
    logits = np.sinh(np.linspace(-12, 12, 49))
    below = distribution(logits)
    for _ in range(MAX_STEPS):
        scores = special.ndtri(np.clip(below, 1e-4, 1 - 1e-4))
        coarseness = np.maximum(np.diff(below) / _GRID_STEP, np.diff(scores) / 0.1)
        pieces = np.where(np.diff(logits) > 1e-12, np.minimum(np.ceil(coarseness), 16), 1).astype(int)
        places = [index + np.arange(1, pieces[index]) / pieces[index] for index in np.flatnonzero(pieces > 1)]
        if not places:
            return logits, below
        added = np.interp(np.concatenate(places), np.arange(len(logits)), logits)
        order = np.argsort(logits := np.append(logits, added))
        logits, below = logits[order], np.append(below, distribution(added))[order]
    raise AccuracyError("The next sample's distribution could not be tabulated.")


class _Fit:
    """A component's parameters are its centre and log width, in units of the target's logits, and its log weight."""

    def __init__(self, distribution: Distribution) -> None:
        self._grid, self._below = _grid(distribution)
        fitted = np.minimum(np.searchsorted(self._below, special.ndtr(_FIT_SCORES)), len(self._grid) - 1)
        self._logits, self._targets = self._grid[fitted], self._below[fitted]
        self._importance = 1 / np.sqrt(self._targets * (1 - self._targets) + 1e-3)
        low, self._centre, high = np.interp([0.16, 0.5, 0.84], self._below, self._grid)
        self._width = max((high - low) / 2, 1e-9)

    def starts(self, count: int) -> Iterator[Table]:
        """Components that share a centre, for heavy tails; then components side by side, for several peaks."""
        yield np.array([np.zeros(count), 0.7 * (np.arange(count) - (count - 1) / 2), np.zeros(count)])
        if count > 2:
            quantiles = np.interp(np.linspace(0.02, 0.98, 2 * count + 1), self._below, self._grid)
            places = (quantiles - self._centre) / self._width
            yield np.array([places[1::2], np.log(0.6 * np.diff(places[::2]) + 1e-9), np.zeros(count)])

    def shapes(self, centres: Column, log_widths: Column) -> Table:
        logits = self._centre + self._width * centres
        logs = np.logaddexp(0, [logits, -logits]) - 2 * (log_widths + math.log(self._width))
        # Both shapes shrink alike at the upper limit, which keeps the centre.
        shapes: Table = np.exp(
            np.maximum(logs - np.maximum(logs.max(axis=0) - _LOG_SHAPES[1], 0), _LOG_SHAPES[0])
        )
        return shapes

    def improve(self, start: Table) -> Table:
        with np.errstate(over="ignore", invalid="ignore"):  # In the covariance, which is not used.
            found = optimize.leastsq(
                self._misses,
                start.ravel(),
                Dfun=self._slopes,
                col_deriv=True,
                full_output=True,  # Stopping early is no fault: the caller measures the error.
                ftol=1e-3,
                maxfev=60,
                factor=1,
                diag=np.ones(start.size),
            )
        parameters: Table = found[0].reshape(start.shape)
        return parameters

    def largest_error(self, parameters: Table) -> float:
        parts = _beta_distributions(self.shapes(*parameters[:2]), self._grid)
        return float(np.abs(special.softmax(parameters[2]) @ parts - self._below).max())

    def _parts(self, centres: Column, log_widths: Column) -> Table:
        return _beta_distributions(self.shapes(centres, log_widths), self._logits)

    def _misses(self, parameters: Column) -> Column:
        centres, log_widths, log_weights = parameters.reshape(3, -1)
        misses: Column = special.softmax(log_weights) @ self._parts(centres, log_widths) - self._targets
        return misses * self._importance

    def _slopes(self, parameters: Column) -> Table:
        centres, log_widths, log_weights = parameters.reshape(3, -1)
        weights, parts = special.softmax(log_weights), self._parts(centres, log_widths)
        by_centre = (self._parts(centres + _NUDGE, log_widths) - parts) / _NUDGE
        by_width = (self._parts(centres, log_widths + _NUDGE) - parts) / _NUDGE
        slopes = np.array([by_centre, by_width, parts - weights @ parts]) * weights[:, np.newaxis]
        return slopes.reshape(len(parameters), -1) * self._importance


def fit_beta_mixture(distribution: Distribution, robust_weight: float = 0.0) -> BetaMixture:
    """The fewest Betas that match, heaviest first, then a uniform with `robust_weight` (Schmidli et al. 2014)."""
    fit = _Fit(distribution)
    for count in range(1, _MOST_COMPONENTS + 1):
        for start in fit.starts(count):
            parameters = fit.improve(start)
            if (error := fit.largest_error(parameters)) <= _LARGEST_ERROR:
                centres, log_widths, log_weights = parameters[:, np.argsort(-parameters[2])]
                return _mixture(
                    special.softmax(log_weights), fit.shapes(centres, log_widths), robust_weight, error
                )
    raise AccuracyError("No short mixture of Betas matches the next sample's distribution.")


def _mixture(shares: Column, shapes: Table, robust_weight: float, error: float) -> BetaMixture:
    weights, (alphas, betas) = (shares * (1 - robust_weight)).tolist(), shapes.tolist()
    if robust_weight:
        weights, alphas, betas = [*weights, robust_weight], [*alphas, 1.0], [*betas, 1.0]
    prior = build.mixture([build.beta(*each) for each in zip(alphas, betas, strict=True)], weights)
    return BetaMixture(weights, alphas, betas, effective_sample_size(prior), error)
