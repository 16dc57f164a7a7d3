"""Two rates of events over exposure, under the effect prior.

Given the total, b's events are binomial. That is the limit of one look's table as its failures grow without bound
in proportion to the exposures, so the monitor's likelihood serves here too.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.experiments import distribution, effect_prior
from deciban.core.experiments.event_rates import Share, lower_quantile
from deciban.core.experiments.likelihood import Likelihood, new_panels, rise
from deciban.core.experiments.posterior import (
    DISTANCES,
    FOR_INTEGRALS,
    FOR_QUANTILES,
    MASSES,
    NODES,
    Fineness,
    integrate,
    new_stretches,
)
from deciban.core.jit import Table, entry, kernel
from deciban.core.numerics.special import from_log_odds, log_add

_COUNTLESS = 2.0**160


class Events(NamedTuple):
    a_events: float
    a_exposure: float
    b_events: float
    b_exposure: float


class Estimate(NamedTuple):
    """A mean, or for a ratio the median, and the equal-tailed interval."""

    center: float
    lower: float
    upper: float


class Comparison(NamedTuple):
    log_factor: float
    """`different` against `same`."""
    log_odds_b_greater: float
    log_odds_above: float
    """That b's rate over a's is above the limit."""
    log_ratio: Estimate
    difference: Estimate
    a: Estimate
    b: Estimate
    loss_a: float
    loss_b: float


class _Part(NamedTuple):
    """The posterior between two effects on one side of 0."""

    mode: float
    log_mass: float
    """Less the log likelihood at `mode`."""
    stretches: Table
    """With masses that sum to 1."""


@kernel
def _likelihood(events: Events) -> Likelihood:
    unit = _COUNTLESS / 2.0 ** math.floor(math.log2(max(events.a_exposure, events.b_exposure)))
    table = np.array([[events.b_events, unit * events.b_exposure, events.a_events, unit * events.a_exposure]])
    return Likelihood(table, 1, 1.0, new_panels())


@kernel
def _part(likelihood: Likelihood, scale: float, near: float, far: float, fineness: Fineness) -> _Part:
    stretches, prior = new_stretches(), effect_prior.general_part(math.copysign(1.0, far), scale, 1.0)
    found = integrate(likelihood, prior, abs(near), abs(far), fineness, stretches)
    masses = stretches[: found.stretches, MASSES:]
    masses /= masses.sum()
    return _Part(found.mode, found.log_mass, stretches[: found.stretches])


@kernel
def _log_mass(likelihood: Likelihood, part: _Part, origin: float) -> float:
    """Less the log likelihood at `origin`."""
    return part.log_mass + rise(likelihood, origin, part.mode)


@entry
def log_odds_above(events: Events, scale: float, log_limit: float) -> float:
    """That the log of b's rate over a's exceeds this. With no events it is the prior's."""
    likelihood, outward = _likelihood(events), math.copysign(math.inf, log_limit)
    beyond = _part(likelihood, scale, log_limit, outward, FOR_INTEGRALS)
    rest = _log_mass(likelihood, _part(likelihood, scale, 0.0, -outward, FOR_INTEGRALS), beyond.mode)
    if log_limit:
        rest = log_add(
            rest, _log_mass(likelihood, _part(likelihood, scale, 0.0, log_limit, FOR_INTEGRALS), beyond.mode)
        )
    return beyond.log_mass - rest if outward > 0 else rest - beyond.log_mass


@kernel
def _log_share(events: Events, effect: float) -> float:
    """The log of b's rate for each expected event."""
    return -log_add(math.log(events.a_exposure) - effect, math.log(events.b_exposure))


@kernel
def _mean_and_lead(events: Events, scale: float, mode: float, log_marginal: float) -> tuple[float, float]:
    """b's mean rate for each expected event, and the mean of its excess over a's.

    Its share of the events can lie far out in the posterior's tail, so the mean is taken as the chance that one
    more event would be b's. `log_marginal` is less the log likelihood at `mode`.
    """
    likelihood = _likelihood(
        Events(events.a_events, events.a_exposure, events.b_events + 1, events.b_exposure)
    )
    above, below = (
        _part(likelihood, scale, 0.0, math.inf, FOR_INTEGRALS),
        _part(likelihood, scale, 0.0, -math.inf, FOR_INTEGRALS),
    )
    origin, lead = _log_share(events, mode) - log_marginal, 0.0
    for stretch in above.stretches:
        for node in range(NODES):
            lead -= stretch[MASSES + node] * math.expm1(-stretch[DISTANCES + node])
    mean_above = math.exp(origin + _log_mass(likelihood, above, mode))
    return mean_above + math.exp(origin + _log_mass(likelihood, below, mode)), mean_above * lead


@kernel
def _estimate(mean: float, lower: Table, upper: Table, share: Share, shape: float, tail: float) -> Estimate:
    """`lower` is the distribution of the effect that `share` rises with, and `upper` that of minus the effect."""
    mirrored = Share(-share.high, -share.low, share.second, share.first)
    ends = lower_quantile(lower, share, shape, tail), -lower_quantile(upper, mirrored, shape, tail)
    return Estimate(shape * mean, ends[0], ends[1])


@entry
def compare(events: Events, scale: float, ratio_limit: float, level: float) -> Comparison:
    a_events, a_exposure, b_events, b_exposure = events
    likelihood, tail, shape = _likelihood(events), (1 - level) / 2, a_events + b_events + 0.5
    above, below = (
        _part(likelihood, scale, 0.0, math.inf, FOR_QUANTILES),
        _part(likelihood, scale, 0.0, -math.inf, FOR_QUANTILES),
    )
    log_odds = _log_mass(likelihood, above, below.mode) - below.log_mass
    mode = above.mode if log_odds > 0 else below.mode
    log_marginal = log_add(_log_mass(likelihood, above, mode), _log_mass(likelihood, below, mode))
    share_above, share_below, _, _ = from_log_odds(log_odds)
    effect = distribution.tabulate(below.stretches, share_below, above.stretches, share_above)
    mirror = distribution.tabulate(above.stretches, share_above, below.stretches, share_below)

    b_mean, b_lead = _mean_and_lead(events, scale, mode, log_marginal)
    a_mean, a_lead = _mean_and_lead(
        Events(b_events, b_exposure, a_events, a_exposure), scale, -mode, log_marginal
    )
    ends = distribution.quantile(effect, tail), -distribution.quantile(mirror, tail)
    return Comparison(
        log_marginal + rise(likelihood, 0.0, mode),
        log_odds,
        log_odds if ratio_limit == 1 else log_odds_above(events, scale, math.log(ratio_limit)),
        Estimate(distribution.quantile(effect, 0.5), ends[0], ends[1]),
        _estimate(b_lead - a_lead, effect, mirror, Share(-1.0, 1.0, a_exposure, b_exposure), shape, tail),
        _estimate(a_mean, mirror, effect, Share(0.0, 1.0, b_exposure, a_exposure), shape, tail),
        _estimate(b_mean, effect, mirror, Share(0.0, 1.0, a_exposure, b_exposure), shape, tail),
        shape * b_lead,
        shape * a_lead,
    )
