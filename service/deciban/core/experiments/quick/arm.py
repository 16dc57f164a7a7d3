"""One arm's logit, given the typical logit and the spread.

Let r be the signed root of twice the log density's fall from its mode. The logit is then a fast-converging power
series in r, whose density is the normal curve times that series' slope. So a few terms give the mass and the
distribution function, and a short Gauss rule in r gives the cumulants.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.experiments.distribution import Point
from deciban.core.experiments.quick.mixture import normal, write_cumulants
from deciban.core.jit import Column, Table, inlined, kernel

# The columns of a table of arms.
SUCCESSES, TRIALS, OBSERVED_LOGIT, _OBSERVED_RATE = range(4)
# The rows of an arm's cumulants.
LOGIT, LOG_RATE, RATE, VARIABLES = range(4)

ROOTS, _weights = np.polynomial.hermite_e.hermegauss(5)
WEIGHTS = _weights / _weights.sum()

_MAX_STEPS = 30
_MODE_TOLERANCE = 1e-4

type Terms = tuple[float, float, float, float]


class Mode(NamedTuple):
    shift: float
    """From the typical logit. NaN if it was not found."""
    sd: float
    rate: float
    complement: float
    log_height: float


class Curve(NamedTuple):
    """In standard deviations x from the mode: r² = x² (1 − x × fall(x)), and x = r (1 + r × series(r))."""

    mode: Mode
    fall: Terms
    series: Terms
    area: float
    """Over that of the normal curve."""


@kernel
def tabulate(successes: Column, trials: Column) -> Table:
    arms = np.empty((len(trials), 4))
    for row in range(len(trials)):
        logit = math.log(successes[row] / (trials[row] - successes[row]))
        arms[row] = successes[row], trials[row], logit, successes[row] / trials[row]
    return arms


@inlined
def mode_of(arms: Table, row: int, typical: float, spread: float, shift: float) -> Mode:
    """By Newton's method from a guess of the shift."""
    successes, trials, observed = arms[row, SUCCESSES], arms[row, TRIALS], arms[row, _OBSERVED_RATE]
    pull, missed = 1 / (spread * spread), (trials - successes) / trials
    for _ in range(_MAX_STEPS):
        offset = typical - arms[row, OBSERVED_LOGIT] + shift
        odds = observed * math.exp(offset)
        rate, complement = odds / (missed + odds), missed / (missed + odds)
        variance = 1 / (trials * rate * complement + pull)
        step = (successes - trials * rate - shift * pull) * variance
        if step * step < _MODE_TOLERANCE**2 * variance:
            log_height = successes * offset - trials * math.log(missed + odds) - 0.5 * shift * shift * pull
            return Mode(shift + step, math.sqrt(variance), rate, complement, log_height)
        shift += min(max(step, -1.0), 1.0)
    return Mode(math.nan, math.nan, math.nan, math.nan, math.nan)


@inlined
def curve_of(trials: float, mode: Mode) -> Curve:
    """The likelihood's third to sixth derivatives, and their series by Lagrange's inversion."""
    product, sd = mode.rate * mode.complement, mode.sd
    share, tilt = -trials * product * sd * sd, (mode.complement - mode.rate) * sd
    a, b = share * tilt / 3, share * sd * sd * (1 - 6 * product) / 12
    c = share * tilt * sd * sd * (1 - 12 * product) / 60
    d = share * sd**4 * (1 - product * (30 - 120 * product)) / 360
    third = 0.5 * b + 0.625 * a * a
    fifth = 0.5 * d + 1.75 * a * c + 0.875 * b * b + a * a * (63 / 16 * b + 231 / 128 * a * a)
    series = 0.5 * a, third, 0.5 * c + a * (1.5 * b + a * a), fifth
    return Curve(mode, (a, b, c, d), series, 1 + 3 * third + 15 * fifth)


@inlined
def _cubic(terms: Terms, x: float) -> float:
    return terms[0] + x * (terms[1] + x * (terms[2] + x * terms[3]))


@inlined
def offset_at(curve: Curve, root: float) -> float:
    """The logit's distance from the mode at this r."""
    return curve.mode.sd * root * (1 + root * _cubic(curve.series, root))


@inlined
def at(curve: Curve, offset: float) -> Point:
    """The distribution at this distance from the mode."""
    x, (second, third, fourth, fifth) = offset / curve.mode.sd, curve.series
    root = x * math.sqrt(1 - x * _cubic(curve.fall, x))
    below, height = normal(root)
    excess = _cubic((2 * second + 8 * fourth, 3 * third + 15 * fifth, 4 * fourth, 5 * fifth), root)
    return Point(below - height * excess / curve.area, height / (curve.area * curve.mode.sd))


@inlined
def describe(curve: Curve, typical: float, values: Table, cumulants: Table, row: int) -> None:
    """Write the cumulants of each variable from this row on. `values` is room for the nodes and their weights."""
    mode, (second, third, fourth, fifth) = curve.mode, curve.series
    log_rate = math.log(mode.rate)
    for node in range(len(ROOTS)):
        root = ROOTS[node]
        offset = offset_at(curve, root)
        growth = math.exp(offset) if root else 1.0
        divisor = mode.complement + mode.rate * growth
        values[LOGIT, node] = typical + mode.shift + offset
        values[LOG_RATE, node] = log_rate + offset - (math.log(divisor) if root else 0.0)
        values[RATE, node] = mode.rate * growth / divisor
        slope = 1 + root * _cubic((2 * second, 3 * third, 4 * fourth, 5 * fifth), root)
        values[VARIABLES, node] = WEIGHTS[node] * slope / curve.area
    for variable in range(VARIABLES):
        mean = m2 = m3 = m4 = m5 = 0.0
        for node in range(len(ROOTS)):
            mean += values[VARIABLES, node] * (values[variable, node] - values[variable, 2])
        for node in range(len(ROOTS)):
            gap = values[variable, node] - values[variable, 2] - mean
            term = values[VARIABLES, node] * gap * gap
            m2, m3, m4, m5 = m2 + term, m3 + term * gap, m4 + term * gap**2, m5 + term * gap**3
        write_cumulants(cumulants, row + variable, values[variable, 2] + mean, m2, m3, m4, m5)
