"""The power of the monitor, by large-sample theory.

The signed root of the likelihood ratio statistic, times the root of the trials, is nearly a random walk with normal
steps. The monitor stops when that walk crosses a boundary, and the chance that it has not is carried from look to
look by convolution (Armitage, McPherson and Rowe 1969).
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.experiments import effect_prior
from deciban.core.jit import Column, entry, kernel
from deciban.core.numerics.search import Probe, find_root

# More looks are thinned to this many, with Siegmund's correction for the crossings between them.
_MOST_LOOKS = 200
_OVERSHOOT = 0.5826
_GRID = 0.25
_REACH = 6.0  # In standard deviations.
# Gregory's weights for the end of the trapezoid rule, where the boundary cuts the density off.
_END_WEIGHTS = np.array([95 / 288, 317 / 240, 23 / 30, 793 / 720, 157 / 160])
_SPREAD_STEP = 0.2
_SPREAD_REACH = 14.0


class Design(NamedTuple):
    """What one trial is worth on average, and how the monitor is set."""

    effect: float
    """The true log odds ratio less that of the limit."""
    deviance: float
    """Twice the expected log likelihood ratio of the truth against the limit."""
    sd: float
    """The standard deviation of the signed root of the deviance, which tends to 1 for a small effect."""
    scale: float
    expected: float
    significance: float
    looks: int


class Outlook(NamedTuple):
    power: float
    share_used: float
    """The expected share of the planned trials that are run before the monitor stops."""


@kernel
def _probe_boundary(
    score: float, logs: Column, slopes: Column, curvatures: Column, significance: float
) -> Probe:
    """The e-value is a sum of terms whose logs are parabolas in the score."""
    e_value = change = 0.0
    for index in range(len(logs)):
        term = math.exp(logs[index] + score * (slopes[index] + 0.5 * curvatures[index] * score))
        e_value, change = e_value + term, change + term * (slopes[index] + curvatures[index] * score)
    excess = math.log(e_value * significance)
    return Probe(excess > 0, -excess * e_value / change, abs(excess) < 1e-4)


@kernel
def _boundary(design: Design, trials: float, guess: float) -> float:
    """The normal score, towards the true effect, at which the e-value reaches 1 / α."""
    information = trials * design.deviance / design.effect**2
    # The prior is a mixture of normals: the midpoint rule over σ = knee × sinh(u), and the expected effect.
    knee = min(1 / math.sqrt(2 * information), design.scale)
    slices = math.ceil(math.asinh(_SPREAD_REACH * design.scale / knee) / _SPREAD_STEP)
    logs, slopes, curvatures = np.empty(slices + 1), np.zeros(slices + 1), np.empty(slices + 1)
    weight = (0.5 if design.expected else 1.0) * _SPREAD_STEP * math.sqrt(2 / math.pi) / design.scale
    for index in range(slices):
        spread = knee * math.sinh(_SPREAD_STEP * (index + 0.5))
        variance = 2 * spread**2 * information
        logs[index] = math.log(weight * math.sqrt((spread**2 + knee**2) / (1 + variance)))
        logs[index] -= 0.5 * (spread / design.scale) ** 2
        curvatures[index] = variance / (1 + variance)
    if design.expected:
        part = effect_prior.expected_part(math.copysign(1.0, design.effect), design.expected, 0.5)
        center, variance = part.center * math.sqrt(information), information / part.precision
        logs[slices] = math.log(0.5 / math.sqrt(1 + variance)) - 0.5 * center**2 / (1 + variance)
        slopes[slices], curvatures[slices] = center / (1 + variance), variance / (1 + variance)
        slices += 1
    return find_root(
        _probe_boundary, (logs[:slices], slopes, curvatures, design.significance), 0.0, 1e12, guess
    )


@kernel
def _step(masses: Column, shift: float, length: int) -> Column:
    """The masses after one normal step, on a grid that runs down from `shift` above the last grid's top."""
    moved = np.zeros(length)
    for lag in range(math.ceil((shift - _REACH) / _GRID), math.floor((shift + _REACH) / _GRID) + 1):
        weight = _GRID * math.exp(-0.5 * (shift - lag * _GRID) ** 2) / math.sqrt(2 * math.pi)
        source, target = masses[max(-lag, 0) :], moved[max(lag, 0) :]
        for index in range(min(len(source), len(target))):
            target[index] += weight * source[index]
    moved[: len(_END_WEIGHTS)] *= _END_WEIGHTS
    return moved


@entry
def outlook(design: Design, trials: float) -> Outlook:
    """For this many trials in both arms together, in equal looks. A verdict on the wrong side is neglected."""
    steps = min(design.looks, _MOST_LOOKS)
    drift = math.sqrt(design.deviance * trials / steps) / design.sd
    correction = _OVERSHOOT * (1 - math.sqrt(steps / design.looks))
    masses, top, score = np.ones(1), 0.0, 3.0  # The walk less its drift, while it has not stopped.
    running, used = 1.0, 0.0
    for step in range(1, steps + 1):
        used += running / steps
        score, root = _boundary(design, trials * step / steps, score), math.sqrt(step)
        # To first order, the counts' skewness shifts the walk by a sixth of itself, and the e-value by the rest.
        skew = (design.sd - 1) * (4 / max(drift * design.sd * root, 0.5 * score) - 2 / score)
        ceiling = min((score + skew) * root / design.sd - drift * step - correction, _REACH * root)
        length = math.ceil((ceiling + _REACH * root) / _GRID)
        if length < len(_END_WEIGHTS):
            return Outlook(1.0, used)
        masses, top = _step(masses, ceiling - top, length), ceiling
        running = masses.sum()
    return Outlook(min(max(1 - running, 0.0), 1.0), used)
