"""Smooth densities that are known only by their masses at even steps.

Many can lie end to end in one column, since each fades out at both ends. Polynomials through the nearby masses give
the running total at each step, and between steps. With steps of 0.4 sd, that is good to about 1e-7.
"""

import math

import numpy as np

from deciban.core.jit import Column, entry, inlined

MARGIN = 16  # The zeros that a column needs at each end.
_REACH = 8
_BARYCENTRIC = np.array([(-1.0) ** node * math.comb(2 * _REACH - 1, node) for node in range(2 * _REACH)])


def odd_rule(places: Column, integrals: list[float]) -> Column:
    """The weights at these places that give these values for x, x³, x⁵ and so on."""
    weights: Column = np.linalg.solve(places ** np.arange(1, 2 * len(places), 2)[:, np.newaxis], integrals)
    return weights


# The Bernoulli numbers B₂, B₄ and so on, each over its index, as the Euler–Maclaurin formula has them.
BERNOULLI = [1 / 12, -1 / 120, 1 / 252, -1 / 240, 1 / 132, -691 / 32760, 1 / 12]
FINE, ROUGH = (tuple(odd_rule(np.arange(1.0, size + 1), BERNOULLI[:size]) / 2) for size in (7, 3))


@inlined
def accumulate(masses: Column, totals: Column, first: int, count: int, weights: tuple[float, ...]) -> float:
    """Write the running totals of a range of masses, by the FINE or ROUGH weights. Returns their sum."""
    first, total = max(first, len(weights)), 0.0
    for index in range(first, first + count):
        totals[index] = total + 0.5 * masses[index]
        total += masses[index]
    for index in range(count):
        slope = 0.0
        for reach in range(len(weights)):
            slope += weights[reach] * (masses[first + index + reach + 1] - masses[first - reach - 1 + index])
        totals[first + index] -= slope
    return total


@entry
def fill_totals(masses: Column, totals: Column) -> None:
    total = accumulate(masses, totals, _REACH, len(masses) - 2 * _REACH, FINE)
    for index in range(_REACH):
        totals[index], totals[-1 - index] = 0.0, total


@inlined
def between(masses: Column, totals: Column, first: int, stop: int, place: float) -> tuple[float, float]:
    """One density's mass up to a place, which counts steps from its first; and its mass a step there."""
    if not 0 < place < stop - 1 - first:
        return (totals[stop - 1] - totals[first] if place > 0 else 0.0), 0.0
    start, total, mass, scale = max(first + int(place) + 1 - _REACH, 0), 0.0, 0.0, 0.0
    distance = max(place - int(place), 1e-12) + (_REACH - 1)
    for node in range(2 * _REACH):
        weight = _BARYCENTRIC[node] / (distance - node)
        total, mass = total + weight * totals[start + node], mass + weight * masses[start + node]
        scale += weight
    return total / scale - totals[first], mass / scale
