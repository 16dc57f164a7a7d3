"""Mixtures of nearly normal parts, each known by its first five cumulants (Cornish and Fisher's expansion)."""

import math
from typing import NamedTuple

from deciban.core.experiments.distribution import Point
from deciban.core.jit import Column, Table, inlined, kernel
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import rough_normal_score

CUMULANTS = 5
# A part's row: its weight, its ends, and its quantile as a polynomial in the normal score.
_WEIGHT, _LOWEST, _HIGHEST, _POWERS = range(4)
PART_COLUMNS = _POWERS + CUMULANTS

NEGLIGIBLE = 1e-7
_REACH = 4.6  # In normal scores.
_FARTHEST = 100.0  # In standard deviations of the mixture.


class _Quantile(NamedTuple):
    value: float
    slope: float


@inlined
def normal(score: float) -> Point:
    """To 1e-7 with one exponential: Abramowitz and Stegun 26.2.17."""
    height, t = math.exp(-0.5 * score * score) / math.sqrt(math.tau), 1 / (1 + 0.2316419 * abs(score))
    tail = (
        height
        * t
        * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))))
    )
    return Point(1 - tail if score > 0 else tail, height)


@inlined
def write_cumulants(table: Table, row: int, mean: float, m2: float, m3: float, m4: float, m5: float) -> None:
    """From central moments."""
    table[row, 0], table[row, 1], table[row, 2] = mean, m2, m3
    table[row, 3], table[row, 4] = m4 - 3 * m2 * m2, m5 - 10 * m3 * m2


@kernel
def merge(cumulants: Table, weights: Column, size: int, merged_weights: Column) -> int:
    """Replace each run of `size` parts by one with their mixture's cumulants. Returns how many are left."""
    for run in range(len(weights) // size):
        total = mean = m2 = m3 = m4 = m5 = 0.0
        for row in range(run * size, (run + 1) * size):
            total, mean = (
                total + weights[row],
                mean + weights[row] * (cumulants[row, 0] - cumulants[run * size, 0]),
            )
        mean = cumulants[run * size, 0] + mean / total
        for row in range(run * size, (run + 1) * size):
            gap, share = cumulants[row, 0] - mean, weights[row] / total
            k2, k3 = cumulants[row, 1], cumulants[row, 2]
            own4, own5 = cumulants[row, 3] + 3 * k2 * k2, cumulants[row, 4] + 10 * k3 * k2
            m2 += share * (k2 + gap * gap)
            m3 += share * (k3 + gap * (3 * k2 + gap * gap))
            m4 += share * (own4 + gap * (4 * k3 + gap * (6 * k2 + gap * gap)))
            m5 += share * (own5 + gap * (5 * own4 + gap * (10 * k3 + gap * (10 * k2 + gap * gap))))
        write_cumulants(cumulants, run, mean, m2, m3, m4, m5)
        merged_weights[run] = total
    return len(weights) // size


@inlined
def _value(parts: Table, row: int, score: float) -> _Quantile:
    """A part's quantile at a normal score, and its slope."""
    value = slope = 0.0
    for power in range(CUMULANTS - 1, -1, -1):
        slope = slope * score + value
        value = value * score + parts[row, _POWERS + power]
    return _Quantile(value, slope)


@kernel
def expand(cumulants: Table, weights: Column, parts: Table) -> Table:
    """The parts that matter, written into `parts`. A weight is NaN if its expansion is not monotonic."""
    count = 0
    for row in range(len(weights)):
        if weights[row] > NEGLIGIBLE:
            variance = cumulants[row, 1]
            sd = math.sqrt(variance)
            skew = cumulants[row, 2] / (variance * sd)
            kurtosis, fifth = (
                cumulants[row, 3] / variance**2 / 24,
                cumulants[row, 4] / (variance**2 * sd) / 120,
            )
            cross, square, cube = skew * kurtosis, skew * skew / 36, skew**3 / 324
            parts[count, _POWERS] = cumulants[row, 0] + sd * (3 * fifth - 2 * cross + 17 * cube - skew / 6)
            parts[count, _POWERS + 1] = sd * (1 - 3 * kurtosis + 5 * square)
            parts[count, _POWERS + 2] = sd * (skew / 6 - 6 * fifth + 5 * cross - 53 * cube)
            parts[count, _POWERS + 3] = sd * (kurtosis - 2 * square)
            parts[count, _POWERS + 4] = sd * (fifth - cross + 12 * cube)
            lowest, highest = _value(parts, count, -_REACH), _value(parts, count, _REACH)
            parts[count, _LOWEST], parts[count, _HIGHEST] = lowest.value, highest.value
            parts[count, _WEIGHT] = weights[row] if min(lowest.slope, highest.slope) > 0.1 * sd else math.nan
            count += 1
    return parts[:count]


@kernel
def at(parts: Table, value: float) -> Point:
    below = density = 0.0
    for row in range(len(parts)):
        if value >= parts[row, _HIGHEST]:
            below += parts[row, _WEIGHT]
        elif not value <= parts[row, _LOWEST]:
            gap, slope, bend = value - parts[row, _POWERS], parts[row, _POWERS + 1], parts[row, _POWERS + 2]
            score = 2 * gap / (slope + math.sqrt(max(slope * slope + 4 * bend * gap, 0.0)))
            for _ in range(2):
                score = min(max(score, -_REACH), _REACH)
                reached, slope = _value(parts, row, score)
                score += (value - reached) / slope
            point = normal(score)
            below += parts[row, _WEIGHT] * point.below
            density += parts[row, _WEIGHT] * point.density / slope
    return Point(below, density)


@kernel
def _probe_quantile(score: float, parts: Table, mean: float, sd: float, mass: float, total: float) -> Probe:
    """Newton's step for the log of the nearer tail."""
    below, density = at(parts, mean + sd * score)
    tail, reached = (mass, below) if mass <= total - mass else (total - mass, total - below)
    step = math.copysign(math.log(tail / reached) * reached, mass - below) / (density * sd)
    return Probe(below > mass, step, abs(step) < 5e-3 and abs(mass - below) < 1e-2 * tail)


@kernel
def quantile(parts: Table, mass: float) -> float:
    """The value with this much of the parts' weight below it. NaN if there is none."""
    total = mean = variance = 0.0
    for row in range(len(parts)):
        total, mean = total + parts[row, _WEIGHT], mean + parts[row, _WEIGHT] * parts[row, _POWERS]
    for row in range(len(parts)):
        variance += parts[row, _WEIGHT] * (
            (parts[row, _POWERS] - mean / total) ** 2 + parts[row, _POWERS + 1] ** 2
        )
    mean, sd = mean / total, math.sqrt(variance / total)
    if not (0 < mass < total and sd > 0):
        return math.nan
    guess = rough_normal_score(mass / total, 1 - mass / total)
    score = find_root(_probe_quantile, (parts, mean, sd, mass, total), -_FARTHEST, _FARTHEST, guess)
    return mean + sd * score if abs(score) < 0.99 * _FARTHEST else math.nan
