"""Learning from many experiments how much arms differ, and how often they do not differ at all."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
lazy from scipy import optimize, special

from deciban.core.experiments.arms import Arms
from deciban.core.jit import Column, Table
from deciban.core.numerics.search import AccuracyError

_SMALLEST_SCALE, _LARGEST_SCALE = 1e-3, 3.0
_LONGEST_STEP = 0.4
# The likelihood can have a peak for many small differences and another for a few large ones, so a scan comes first.
_SCAN_STEP = 0.5
_EDGE = 1e-12


class Learned(NamedTuple):
    scale: float
    share_same: float
    log_factor: float
    """Of the whole table, against no experiment's arms differing."""


class Profile:
    """Each experiment's log Bayes factor at any scale, from those on one grid of spreads."""

    def __init__(self, arms: Arms, log_factors_at: Callable[[Column], Table]) -> None:
        # The likelihood is even in the spread, so the midpoint rule on sinh has no tail to cross near 0.
        information = float(
            np.max(arms.successes * (arms.trials - arms.successes) / np.maximum(arms.trials, 1))
        )
        knee = min(1.5 * _SMALLEST_SCALE, 1 / math.sqrt(1 + information))
        step = min(_LONGEST_STEP, 1 / math.sqrt(np.diff(arms.starts).max()))
        places = np.arange(step / 2, math.asinh(5 * _LARGEST_SCALE / knee), step)
        self._spreads, self._widths = knee * np.sinh(places), np.cosh(places)
        logs = log_factors_at(self._spreads)
        self._log_peaks = logs.max(axis=1)
        self._factors = np.exp(logs - self._log_peaks[:, np.newaxis])

    def log_factors(self, scale: float) -> Column:
        """With a half-normal spread of this scale. Good for fitting it: about 0.002 near the best scale."""
        weights = self._widths * np.exp(-0.5 * (self._spreads / scale) ** 2)
        factors = np.maximum(self._factors @ (weights / weights.sum()), np.finfo(float).tiny)
        return np.asarray(self._log_peaks + np.log(factors))


def _best_share(scale: float, log_factors: Column) -> Learned:
    """The log likelihood is concave in the share."""
    different, same = special.expit(log_factors), special.expit(-log_factors)
    gap = same - different

    def slope(share: float) -> float:
        return float((gap / (different + share * gap)).sum())

    if slope(_EDGE) <= 0:
        return Learned(scale, 0.0, float(log_factors.sum()))
    share = 1 - _EDGE if slope(1 - _EDGE) >= 0 else optimize.brentq(slope, _EDGE, 1 - _EDGE, xtol=1e-10)
    return Learned(scale, share, float(np.logaddexp(math.log(share), math.log1p(-share) + log_factors).sum()))


def learn(
    log_factors: Callable[[float], Column], smallest: float = _SMALLEST_SCALE, largest: float = _LARGEST_SCALE
) -> Learned:
    """The scale and share of highest marginal likelihood. `log_factors` gives each experiment's at a scale."""

    def at(scale: float) -> Learned:
        return _best_share(scale, log_factors(scale))

    scales = np.geomspace(smallest, largest, 2 + int(math.log(largest / smallest) / _SCAN_STEP)).tolist()
    scan = [at(scale) for scale in scales]
    best = int(np.argmax([each.log_factor for each in scan]))
    bounds = math.log(scales[max(best - 1, 0)]), math.log(scales[min(best + 1, len(scales) - 1)])
    found = optimize.minimize_scalar(lambda log: -at(math.exp(log)).log_factor, bounds=bounds)
    if not found.success:
        raise AccuracyError("The likeliest scale was not found.")
    return max(scan[best], at(math.exp(found.x)), key=lambda each: each.log_factor)
