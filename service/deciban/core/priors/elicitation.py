"""The Beta that has two given quantiles: one search for its mean, inside one for its size."""

import math
from typing import NamedTuple

from deciban.core.jit import entry, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.rate import Rate, logit_of, rate_of
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import from_log_odds, rough_normal_score
from deciban.core.priors import component
from deciban.core.priors.component import Component
from deciban.core.priors.curve import beta_curve

_LOG_SIZE_RANGE = (-25.0, 45.0)
_MEAN_LOGIT_WITHIN = 80.0
# Slopes come from a second evaluation this share of a width away.
_NUDGE = 1e-5
_LAST_MISS = 1e-8
_CHECK_TOLERANCE = 1e-6


class Shapes(NamedTuple):
    alpha: float
    beta: float


class _Belief(NamedTuple):
    rate: Rate
    log_odds: float  # Of lying below the rate.
    score: float


@kernel
def _belief(probability: float, value: float) -> _Belief:
    log_odds = math.log(probability) - math.log1p(-probability)
    return _Belief(rate_of(value), log_odds, rough_normal_score(probability, 1 - probability))


@kernel
def _shapes(mean_logit: float, size: float) -> Shapes:
    """The size is alpha × beta / (alpha + beta): the curvature at the peak."""
    mean = from_log_odds(mean_logit)
    return Shapes(size / mean.complement, size / mean.probability)


@entry
def _miss(mean_logit: float, size: float, belief: _Belief) -> float:
    """How far the log odds of lying below the belief's rate exceed those believed."""
    alpha, beta = _shapes(mean_logit, size)
    curve = beta_curve(wide.of(alpha), wide.of(beta))
    part = Component(curve, 0.0, 1.0, component.log_area(curve, 0.0, 1.0), wide.of(0.0))
    below, _, above = component.log_masses(part, belief.rate, belief.rate)
    return wide.difference(below, above) - belief.log_odds


@kernel
def _noise(mean_logit: float, size: float) -> float:
    """What rounding the mean can do to a miss."""
    return 1e-15 * math.sqrt(size) * (1 + abs(mean_logit))


@kernel
def _probe_mean(mean_logit: float, size: float, low: _Belief) -> Probe:
    noise = _noise(mean_logit, size)
    miss, nudge = _miss(mean_logit, size, low), (_NUDGE + 1e3 * noise) / math.sqrt(1 + size)
    step = miss * nudge / (miss - _miss(mean_logit + nudge, size, low))
    return Probe(miss < 0, step, abs(miss) < _LAST_MISS + noise and math.isfinite(step))


@entry
def _matching_mean(size: float, low: _Belief) -> float:
    """The logit of the mean that puts the low quantile in place."""
    guess = logit_of(low.rate).high - low.score / math.sqrt(1 + size)
    return find_root(_probe_mean, (size, low), -_MEAN_LOGIT_WITHIN, _MEAN_LOGIT_WITHIN, guess)


@kernel
def _probe_size(log_size: float, low: _Belief, high: _Belief) -> Probe:
    """With the low quantile held, a larger size is narrower."""
    size = math.exp(log_size)
    mean_logit = _matching_mean(size, low)
    noise = _noise(mean_logit, size)
    miss, nudge = _miss(mean_logit, size, high), _NUDGE + 1e3 * noise
    larger = size * math.exp(nudge)
    step = miss * nudge / (miss - _miss(_matching_mean(larger, low), larger, high))
    return Probe(miss > 0, step, abs(miss) < _LAST_MISS + noise and abs(step) < 1e-3)


@entry
def beta_shapes(
    low_probability: float, low_value: float, high_probability: float, high_value: float
) -> Shapes:
    """NaNs if no shapes in range fit."""
    low, high = _belief(low_probability, low_value), _belief(high_probability, high_value)
    width = wide.difference(logit_of(high.rate), logit_of(low.rate)) / (high.score - low.score)
    smallest, largest = _LOG_SIZE_RANGE
    size = math.exp(find_root(_probe_size, (low, high), smallest, largest, -2 * math.log(width)))
    mean_logit = _matching_mean(size, low)
    if abs(_miss(mean_logit, size, low)) < _CHECK_TOLERANCE > abs(_miss(mean_logit, size, high)):
        return _shapes(mean_logit, size)
    return Shapes(math.nan, math.nan)
