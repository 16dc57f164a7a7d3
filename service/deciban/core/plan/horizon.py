"""The chance to win after endless trials, which reveal the rate: the Bayes factor tends to the ratio of densities."""

import math

import numpy as np

from deciban.core.jit import Column, entry, kernel
from deciban.core.numerics.rate import LOGIT_LIMIT, NEVER, bounded_logit, rate_at_logit, rate_of
from deciban.core.numerics.search import Probe, find_root
from deciban.core.plan.budget import DENSITY_COST, Budget
from deciban.core.priors import build, quadrature
from deciban.core.priors.algebra import log_logit_density, log_masses
from deciban.core.priors.component import FAMILY, Prior, read
from deciban.core.priors.curve import POINT

_LANDMARK_SPACING = 2


@entry
def _landmarks(prior: Prior, row: int) -> Column:
    """Logits that resolve a continuous component: some of its quadrature nodes."""
    part = read(prior, row)
    anchor, offsets, _ = quadrature.nodes(part.curve, rate_of(part.lower), rate_of(part.upper))
    logits = np.empty(len(offsets) // _LANDMARK_SPACING)
    for index in range(len(logits)):
        logits[index] = bounded_logit(anchor) + offsets[index * _LANDMARK_SPACING]
    return logits


@kernel
def _is_denser(own: Prior, rival: Prior, needed: float, logit: float) -> bool:
    rate = rate_at_logit(logit)
    return log_logit_density(own, rate) - log_logit_density(rival, rate) >= needed


@kernel
def _probe_crossing(logit: float, own: Prior, rival: Prior, needed: float, was_denser: bool) -> Probe:
    return Probe(_is_denser(own, rival, needed, logit) != was_denser, math.nan, False)


@entry
def _mass_where_denser(own: Prior, rival: Prior, needed: float, logits: Column) -> float:
    """The mass of `own`, which has no points, where its log density exceeds the rival's by `needed`."""
    mass, start, was_denser = 0.0, NEVER, False
    for index in range(1, len(logits)):
        if (index < len(logits) - 1 and _is_denser(own, rival, needed, logits[index])) == was_denser:
            continue
        arguments = (own, rival, needed, was_denser)
        end = rate_at_logit(find_root(_probe_crossing, arguments, logits[index - 1], logits[index], math.nan))
        if was_denser:
            mass += math.exp(log_masses(own, start, end).within.high)
        start, was_denser = end, not was_denser
    return mass


def limiting_chance(own: Prior, rival: Prior, needed: float, budget: Budget) -> float:
    """A point beats any density, and meets a rival's point at the same rate with the ratio of their masses."""
    if not len(own):
        return math.nan
    rival_points = build.point_masses(rival)
    chance = math.fsum(
        math.exp(log_mass)
        for rate, log_mass in build.point_masses(own).items()
        if log_mass - rival_points.get(rate, -math.inf) >= needed
    )
    own_curves = own[own[:, FAMILY] != POINT]
    if not len(own_curves):
        return min(chance, 1.0)
    curves = np.concatenate([own_curves, rival[rival[:, FAMILY] != POINT]])
    landmarks = [_landmarks(curves, row) for row in range(len(curves))]
    logits = np.unique(np.concatenate([[-LOGIT_LIMIT, LOGIT_LIMIT], *landmarks]))
    budget[0] -= len(logits) * len(curves) * DENSITY_COST
    return min(chance + _mass_where_denser(own_curves, rival, needed, logits), 1.0)
