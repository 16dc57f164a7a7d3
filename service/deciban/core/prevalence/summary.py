"""Masses, moments, quantiles and densities, from the panels of a posterior."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import log_add
from deciban.core.prevalence.interpolant import CHEBYSHEV, END, POINTS, START, VALUES, value_at
from deciban.core.prevalence.panels import END_RATE, LOG_MASS, QUADRATURE, SHARES, SIDE, START_RATE

_LAST_STEP = 3e-5  # Newton's method leaves about its square.


class Sides(NamedTuple):
    """Log probabilities, jointly with the positives."""

    below: float
    within: float
    above: float
    total: float


@entry
def normalise(panels: Table) -> Sides:
    """Scale the panels in place to a mass of 1. Returns what they held before."""
    sides = np.full(3, -math.inf)
    for row in range(len(panels)):
        sides[int(panels[row, SIDE])] = log_add(panels[row, LOG_MASS], sides[int(panels[row, SIDE])])
    total = log_add(log_add(sides[0], sides[1]), sides[2])
    for row in range(len(panels)):
        panels[row, LOG_MASS] -= total
        for point in range(POINTS):
            panels[row, VALUES + point] -= total
    return Sides(sides[0], sides[1], sides[2], total)


@kernel
def is_point(panels: Table, row: int) -> bool:
    return bool(panels[row, START] == panels[row, END])


@entry
def point_masses(panels: Table) -> list[tuple[float, float]]:
    rows = range(len(panels))
    return [
        (panels[row, START_RATE], math.exp(panels[row, LOG_MASS])) for row in rows if is_point(panels, row)
    ]


@kernel
def _logit_at(panels: Table, row: int, place: float) -> float:
    return float(panels[row, START] + 0.5 * (1 + place) * (panels[row, END] - panels[row, START]))


@kernel
def rate_at(panels: Table, row: int, place: float) -> float:
    if is_point(panels, row) or abs(place) == 1:
        return float(panels[row, END_RATE if place > 0 else START_RATE])
    return 1 / (1 + math.exp(-_logit_at(panels, row, place)))


@kernel
def _density_of_place(panels: Table, row: int, place: float) -> float:
    distance = abs(_logit_at(panels, row, place))
    half = 0.5 * float(panels[row, END] - panels[row, START])
    return half * math.exp(value_at(panels, row, place) - distance) / (1 + math.exp(-distance)) ** 2


@entry
def mass_between(panels: Table, row: int, first: float, last: float) -> float:
    """The mass between two places in a panel."""
    whole, half, area = math.exp(panels[row, LOG_MASS]), 0.5 * (last - first), 0.0
    if half == 1:
        return whole
    for point in range(POINTS):
        area += QUADRATURE[point] * _density_of_place(panels, row, first + half * (1 + CHEBYSHEV[point]))
    # A panel that is too light to have been refined may swing between its points.
    return half * area if half * area < whole else whole


@entry
def mean_and_sd(panels: Table) -> tuple[float, float]:
    rates, masses = np.empty((len(panels), POINTS)), np.empty((len(panels), POINTS))
    mean = variance = total = 0.0
    for row in range(len(panels)):
        area = 0.0
        for point in range(POINTS):
            rates[row, point] = rate_at(panels, row, CHEBYSHEV[point])
            masses[row, point] = (
                point == 0 if is_point(panels, row) else QUADRATURE[point] * panels[row, SHARES + point]
            )
            area += masses[row, point]
        scale = math.exp(panels[row, LOG_MASS]) / area
        for point in range(POINTS):
            masses[row, point] *= scale
            total, mean = total + masses[row, point], mean + masses[row, point] * rates[row, point]
    mean /= total
    for row in range(len(panels)):
        for point in range(POINTS):
            variance += masses[row, point] * (rates[row, point] - mean) ** 2
    return mean, math.sqrt(variance / total)


@kernel
def _probe_quantile(place: float, panels: Table, row: int, tail: float, is_upper: bool) -> Probe:
    mass = mass_between(panels, row, place, 1.0) if is_upper else mass_between(panels, row, -1.0, place)
    excess = math.log(tail / mass) if is_upper else math.log(mass / tail)
    step = -excess * mass / _density_of_place(panels, row, place)
    return Probe(excess > 0, step, max(abs(step), abs(excess)) < _LAST_STEP)


@entry
def quantile(panels: Table, tail: float, is_upper: bool) -> float:
    """The rate with this much mass below it, or above it."""
    row, direction = (len(panels) - 1, -1) if is_upper else (0, 1)
    rounding = 1e-12 * tail
    while math.exp(panels[row, LOG_MASS]) < tail + (rounding if is_upper else -rounding):
        tail, row = tail - math.exp(panels[row, LOG_MASS]), row + direction
    if is_point(panels, row):
        return rate_at(panels, row, 1.0)
    guess = direction * (2 * tail / math.exp(panels[row, LOG_MASS]) - 1)
    return rate_at(panels, row, find_root(_probe_quantile, (panels, row, tail, is_upper), -1.0, 1.0, guess))


@entry
def densities(panels: Table, rates: Column) -> Column:
    """At rates strictly between 0 and 1, without the point masses."""
    heights = np.zeros(len(rates))
    for index in range(len(rates)):
        logit = math.log(rates[index] / (1 - rates[index]))
        for row in range(len(panels)):
            start, end = panels[row, START], panels[row, END]
            if start <= logit < end:
                highest = -math.inf
                for point in range(POINTS):
                    highest = max(highest, panels[row, VALUES + point])
                found = value_at(panels, row, 2 * (logit - start) / (end - start) - 1)
                heights[index] = math.exp(min(found, highest + 1))
    return heights
