"""Likelihood times prior on one side of 0, integrated over stretches that each hold a Gauss rule.

But for the slowly varying Bessel factor the integrand is log-concave, so its slope and curvature say how long a
stretch may be. That factor has a logarithmic peak at 0, which the first stretch flattens by a power.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.experiments import effect_prior
from deciban.core.experiments.effect_prior import BESSEL_SERIES_TO, Part
from deciban.core.experiments.likelihood import (
    LAST_EDGE,
    PANEL_WIDTH,
    Likelihood,
    Slope,
    next_edge,
    rise,
    rises,
    slope_at,
)
from deciban.core.jit import Column, Table, entry, inlined, kernel
from deciban.core.numerics.elementary import exp
from deciban.core.numerics.search import AccuracyError, Probe, find_root

NODES = 24
PEAK_POWER = 6
# A stretch's row: its ends, as distances from 0, then each node's distance and each node's mass.
START, END, DISTANCES, MASSES = 0, 1, 2, 2 + NODES

_MAX_STRETCHES = 320
_JUST_UNDER = 1 - 1e-15
_ROOTS, _WEIGHTS = np.polynomial.legendre.leggauss(NODES)
# Shares of a stretch's length, for an ordinary stretch and for one that starts at the peak.
_PLACES = np.array([(_ROOTS + 1) / 2, ((_ROOTS + 1) / 2) ** PEAK_POWER])
_SHARES = np.array([_WEIGHTS / 2, _WEIGHTS / 2 * PEAK_POWER * ((_ROOTS + 1) / 2) ** (PEAK_POWER - 1)])


class Fineness(NamedTuple):
    """How finely to integrate. A fall is how much the log of the integrand may change over one stretch."""

    depth: float
    """How far below its peak, in logs, the integrand is dropped."""
    fall: float
    first_fall: float
    """The fall of a stretch that starts at the Bessel factor's peak."""
    growth: float
    """How many times longer a stretch may be than its distance from that peak."""


FOR_INTEGRALS = Fineness(depth=28.0, fall=34.0, first_fall=0.7, growth=12.0)
# Interpolating within a stretch needs shorter ones than integrating over it.
FOR_QUANTILES = Fineness(depth=40.0, fall=12.0, first_fall=0.05, growth=4.0)


class Integral(NamedTuple):
    mode: float
    """The effect at which the log-concave part of the integrand is highest."""
    log_mass: float
    """The log of the integral, less the log likelihood at `mode`."""
    stretches: int


@kernel
def new_stretches() -> Table:
    return np.empty((_MAX_STRETCHES, MASSES + NODES))


@inlined
def _slope(likelihood: Likelihood, part: Part, distance: float) -> Slope:
    score, information = slope_at(likelihood, part.side * distance)
    pull = part.decay + part.precision * (distance - part.center)
    return Slope(part.side * score - pull, information + part.precision)


@inlined
def _rise(likelihood: Likelihood, part: Part, start: float, end: float) -> float:
    change = effect_prior.log_change(part, start, end - start)
    return change + rise(likelihood, part.side * start, part.side * end)


@inlined
def _length(slope: Slope, fall: float) -> float:
    """How far a parabola of this slope and curvature goes before it has changed by `fall`."""
    return 2 * fall / (abs(slope.score) + math.sqrt(slope.score**2 + 2 * slope.information * fall))


@kernel
def _probe_mode(distance: float, likelihood: Likelihood, part: Part) -> Probe:
    slope = _slope(likelihood, part, distance)
    step = slope.score / slope.information
    return Probe(slope.score < 0, step, slope.score * step < 1e-4 and abs(step) < 0.01)


@entry
def mode_of(likelihood: Likelihood, part: Part, nearest: float, farthest: float) -> float:
    """The distance, between these two, at which the log-concave part of the integrand is highest."""
    slope = _slope(likelihood, part, nearest)
    if slope.score <= 0:
        return nearest
    edge = min(next_edge(nearest), farthest)
    # Reading at the edge itself would fill the next panel.
    while _slope(likelihood, part, edge * _JUST_UNDER).score > 0:
        if edge >= min(farthest, LAST_EDGE):
            return edge
        nearest, edge = edge, min(next_edge(edge), farthest)
        slope = _slope(likelihood, part, nearest)
    guess = nearest + slope.score / slope.information
    return find_root(_probe_mode, (likelihood, part), nearest, edge, guess)


@kernel
def _start(likelihood: Likelihood, part: Part, nearest: float, mode: float, depth: float) -> float:
    """A distance short of the mode before which the integrand is negligible, or else `nearest`."""
    start, height = mode, 0.0
    while start > nearest and height > -depth:
        length = min(_length(_slope(likelihood, part, start), depth + height + 1), PANEL_WIDTH)
        earlier = max(min(start - length, start * _JUST_UNDER), nearest)
        start, height = earlier, height + _rise(likelihood, part, start, earlier)
    return start


@kernel
def _weigh(logs: Column, distances: Column, decay: float) -> None:
    """Turn the logs of the log-concave part into the integrand. Each loop runs on several nodes at once."""
    if not decay:
        for node in range(len(logs)):
            logs[node] = exp(logs[node]).value
    elif decay * distances[-1] <= BESSEL_SERIES_TO:
        for node in range(len(logs)):
            factor = effect_prior.near_bessel_factor(decay * distances[node])
            logs[node] = factor.multiplier * exp(logs[node] + factor.exponent).value
    else:
        for node in range(len(logs)):
            factor = effect_prior.bessel_factor(decay * distances[node])
            logs[node] = factor.multiplier * exp(logs[node] + factor.exponent).value


@entry
def integrate(
    likelihood: Likelihood, part: Part, nearest: float, farthest: float, fineness: Fineness, stretches: Table
) -> Integral:
    """The integral between two distances from 0. Its stretches are left in `stretches`, with masses in proportion."""
    mode = mode_of(likelihood, part, nearest, farthest)
    start = _start(likelihood, part, nearest, mode, fineness.depth)
    height, total = _rise(likelihood, part, mode, start), 0.0
    for count in range(_MAX_STRETCHES):
        if count and (start >= farthest or (start > mode and height < -fineness.depth)):
            return Integral(part.side * mode, math.log(total) + effect_prior.log_height(part, mode), count)
        slope, is_peak = _slope(likelihood, part, start), part.decay > 0 and start == 0
        if is_peak:
            length = min(_length(slope, fineness.first_fall), fineness.first_fall * min(1, 1 / part.decay))
        else:
            length = min(_length(slope, fineness.fall), fineness.growth * start if part.decay else math.inf)
        end = min(max(start + length, start / _JUST_UNDER), next_edge(start), farthest)
        length, stretch = end - start, stretches[count]
        distances, masses = stretch[DISTANCES:MASSES], stretch[MASSES:]
        for node in range(NODES):
            distances[node] = part.side * length * _PLACES[int(is_peak), node]
        rises(likelihood, part.side * start, distances, masses)
        for node in range(NODES):
            step = abs(distances[node])
            distances[node] = start + step
            masses[node] += height + effect_prior.log_change(part, start, step)
        _weigh(masses, distances, part.decay)
        for node in range(NODES):
            masses[node] *= length * _SHARES[int(is_peak), node]
            total += masses[node]
        stretch[START], stretch[END] = start, end
        start, height = end, height + _rise(likelihood, part, start, end)
    raise AccuracyError("The integral over the effect did not converge.")
