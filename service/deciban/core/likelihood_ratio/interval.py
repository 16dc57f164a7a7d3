"""The interval of a log ratio of shares.

Usually the characteristic function dies out within a few dozen steps. Then one Fourier series (Gil-Pelaez's formula by
the midpoint rule) gives the whole distribution, and so both ends. Otherwise `contour` finds each end by itself.
"""

import cmath
import math

import numpy as np

from deciban.core.jit import Table, entry, kernel
from deciban.core.likelihood_ratio.contour import Points, upper_quantile
from deciban.core.likelihood_ratio.cumulants import POWER, cumulant, first_pole, moments
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import rough_normal_score

_MOST_STEPS = 128
_NEGLIGIBLE_DEPTH = 26.0
_LEAST_TAIL = 0.002  # The series' error is absolute.


@kernel
def _reach(terms: Table, sd: float, log_total: float) -> float:
    """A value that X passes with a negligible probability, by Chernoff's bound."""
    point = min(math.sqrt(2 * _NEGLIGIBLE_DEPTH) / sd, 0.85 * first_pole(terms))
    return (cumulant(terms, complex(point)).real - log_total + _NEGLIGIBLE_DEPTH) / point


@kernel
def _probe(score: float, waves: Points, step: float, probability: float) -> Probe:
    """Newton's method on the series. Both `score` and `step` are scaled by the standard deviation."""
    below, density, turn = 0.5, 0.0, cmath.exp(-0.5j * step * score)
    rotation = turn * turn
    for index in range(len(waves)):
        wave, turn = waves[index] * turn, turn * rotation
        below -= wave.imag / (math.pi * (index + 0.5))
        density += wave.real * (step / math.pi)
    change = (probability - below) / density
    return Probe(below > probability, change, abs(change) < 1e-7)


@kernel
def _solve(waves: Points, step: float, probability: float, guess: float, sd: float) -> float:
    """NaN unless the quantile is within a standard deviation of the guess."""
    start = guess / sd
    score = find_root(_probe, (waves, step * sd, probability), start - 1, start + 1, start)
    return score * sd if abs(score - start) < 0.999 else math.nan


@kernel
def _by_series(terms: Table, mirrored: Table, tail: float) -> tuple[float, float]:
    """NaNs where it does not serve."""
    mean, sd, skew = moments(terms)
    score, log_total = rough_normal_score(1 - tail, tail), cumulant(terms, 0j).real
    centre = mean + sd * skew * (score * score - 1) / 6  # Cornish and Fisher's series.
    # The series is periodic, so no mass may lie a whole period from either end.
    period = sd * (score + 1) + max(
        _reach(terms, sd, log_total) - centre, _reach(mirrored, sd, log_total) + centre
    )
    step, waves = 2 * math.pi / period, np.empty(_MOST_STEPS, np.complex128)
    for index in range(_MOST_STEPS):
        exponent = cumulant(terms, complex(0.0, step * (index + 0.5))) - log_total
        waves[index] = cmath.exp(exponent)
        if exponent.real < 2 - _NEGLIGIBLE_DEPTH:
            lower = _solve(waves[: index + 1], step, tail, centre - score * sd, sd)
            return lower, _solve(waves[: index + 1], step, 1 - tail, centre + score * sd, sd)
    return math.nan, math.nan


@entry
def centred_interval(terms: Table, level: float) -> tuple[float, float]:
    """The equal-tailed interval of X, less the log ratio of the mean shares."""
    tail, mirrored = (1 - level) / 2, terms.copy()
    for row in range(len(terms)):
        mirrored[row, POWER] = -terms[row, POWER]
    lower, upper = _by_series(terms, mirrored, tail) if tail >= _LEAST_TAIL else (math.nan, math.nan)
    lower = -upper_quantile(mirrored, tail) if math.isnan(lower) else lower
    upper = upper_quantile(terms, tail) if math.isnan(upper) else upper
    return lower, max(lower, upper)
