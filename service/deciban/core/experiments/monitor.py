"""Evidence against one odds ratio at each look of an A/B test.

Given each look's total successes, its law depends on the odds ratio alone. So the likelihood ratio, mixed over any
prior, is a martingale under the limit whatever the baseline and the split do between looks. By Ville's inequality
it ever reaches 1 / α with probability at most α.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.experiments import effect_prior
from deciban.core.experiments.effect_prior import Part
from deciban.core.experiments.likelihood import LAST_EDGE, PANEL_WIDTH, Likelihood, new_panels, rise, slope_at
from deciban.core.experiments.posterior import FOR_INTEGRALS, integrate, mode_of, new_stretches
from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import log_add

# A likelihood that only ever rises is taken to have levelled off at this slope.
_LEVEL_SLOPE = 1e-14
# The odds ratio is 0 or infinite, as a float, past this effect.
_FARTHEST = 800.0


class Course(NamedTuple):
    """A column for each figure, with a row for each look. Effects are log odds ratios less that of the limit."""

    log_e_value: Column
    likeliest: Column
    """The effect of highest likelihood: infinite if it only rises, and NaN before any evidence."""
    lower: Column
    upper: Column


@kernel
def _probe_end(distance: float, likelihood: Likelihood, peak: float, drop: float, side: float) -> Probe:
    effect = peak + side * distance
    height = drop + rise(likelihood, peak, effect)
    step = height / abs(slope_at(likelihood, effect).score)
    return Probe(height < 0, step, abs(step) <= 1e-5 * min(distance, 1.0) + 1e-15 * abs(effect))


@kernel
def _interval_end(likelihood: Likelihood, peak: float, drop: float, side: float) -> float:
    """Where the log likelihood is `drop` below its peak."""
    guess = math.sqrt(2 * drop / slope_at(likelihood, peak).information)
    # The bracket grows by steps, since each new panel that it reads must take in every look.
    near, far = 0.0, min(2 * guess, PANEL_WIDTH)
    while drop + rise(likelihood, peak, peak + side * far) > 0:
        if far > _FARTHEST:
            return side * math.inf
        near, far = far, far + (min(far, PANEL_WIDTH) if abs(peak + side * far) < LAST_EDGE else _FARTHEST)
    return peak + side * find_root(_probe_end, (likelihood, peak, drop, side), near, far, guess)


@kernel
def _probe_peak(effect: float, likelihood: Likelihood) -> Probe:
    slope = slope_at(likelihood, effect)
    step = slope.score / slope.information
    return Probe(slope.score < 0, step, abs(step) < 1e-7)


@entry
def monitor(looks: Table, limit: float, scale: float, expected: float, significance: float) -> Course:
    """Each row of `looks` holds the `Cells` of one look's new counts. `expected` is an effect, or 0 for none."""
    count = len(looks)
    course = Course(np.zeros(count), np.full(count, np.nan), np.full(count, -np.inf), np.full(count, np.inf))
    panels, stretches = new_panels(), new_stretches()
    can_fall = can_rise = False  # Whether some look's counts could have been worse, or better, for b.
    for look in range(count):
        can_fall |= min(looks[look, 0], looks[look, 3]) > 0
        can_rise |= min(looks[look, 1], looks[look, 2]) > 0
        if not (can_fall or can_rise):
            continue
        likelihood = Likelihood(looks, look + 1, limit, panels)
        side = math.copysign(1.0, slope_at(likelihood, 0.0).score)
        peak = side * mode_of(likelihood, Part(side, 0.0, _LEVEL_SLOPE, 0.0, 0.0), 0.0, math.inf)
        over_limit = over_peak = -math.inf
        for index in range(effect_prior.part_count(expected)):
            part = effect_prior.prior_part(index, scale, expected)
            found = integrate(likelihood, part, 0.0, math.inf, FOR_INTEGRALS, stretches)
            over_limit = log_add(over_limit, found.log_mass + rise(likelihood, 0.0, found.mode))
            over_peak = log_add(over_peak, found.log_mass + rise(likelihood, peak, found.mode))
        course.log_e_value[look], course.likeliest[look] = over_limit, side * math.inf
        drop = max(-over_peak, 0.0) - math.log(significance)
        if can_fall:
            course.lower[look] = _interval_end(likelihood, peak, drop, -1.0)
        if can_rise:
            course.upper[look] = _interval_end(likelihood, peak, drop, 1.0)
        if can_fall and can_rise:
            course.likeliest[look] = find_root(_probe_peak, (likelihood,), peak - 1, peak + 1, peak)
    return course
