"""The one form that every prior and posterior takes, before it is truncated and normalised.

On the logit scale t of the rate x, the density is proportional to

    x^alpha × (1 − x)^beta × bell((t − center) / scale)

A Beta has no bell. A logit-scale family is a bell whose alpha and beta start at 0. Data add their successes to
alpha and their failures to beta. Every such curve is log-concave in t, which the solvers and quadrature rely on.
"""

import math
from typing import NamedTuple

from deciban.core.jit import entry, inlined, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.rate import Rate, logit_of
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import from_log_odds
from deciban.core.numerics.wide import Wide
from deciban.core.priors import bell, powers
from deciban.core.priors.bell import NO_BELL, Bell
from deciban.core.priors.powers import Derivatives

POINT, BETA, BELL = range(3)

_PEAK_WITHIN = 900.0
_LAST_PEAK_STEP = 0.05


class Curve(NamedTuple):
    family: int
    alpha: Wide
    beta: Wide
    center: Wide  # A logit.
    inverse_scale: Wide
    bell: Bell


class Peak(NamedTuple):
    logit: float
    width: float  # The sd of the normal that has the same curvature.


class Outline(NamedTuple):
    """A peak and its lopsidedness."""

    logit: float
    width: float
    lean: float  # The skew over the width. For a Beta with its peak at x, it is 2x − 1.


@inlined
def beta_curve(alpha: Wide, beta: Wide) -> Curve:
    return Curve(BETA, alpha, beta, wide.of(0.0), wide.of(0.0), NO_BELL)


@inlined
def with_powers(curve: Curve, alpha: Wide, beta: Wide) -> Curve:
    return Curve(curve.family, alpha, beta, curve.center, curve.inverse_scale, curve.bell)


@inlined
def tilted(curve: Curve, successes: float, failures: float) -> Curve:
    """The curve times x^successes × (1 − x)^failures."""
    return with_powers(curve, wide.plus(curve.alpha, successes), wide.plus(curve.beta, failures))


@inlined
def has_bell(curve: Curve) -> bool:
    return curve.family == BELL


@inlined
def score_at(curve: Curve, logit: Wide) -> Wide:
    return wide.multiply(wide.subtract(logit, curve.center), curve.inverse_scale)


@entry
def _log_bell(curve: Curve, logit: Wide) -> Wide:
    return bell.log_height(curve.bell, score_at(curve, logit))


@inlined
def log_powers(curve: Curve, rate: Rate) -> Wide:
    return wide.add(wide.multiply(curve.alpha, rate.log), wide.multiply(curve.beta, rate.log_complement))


@inlined
def log_height(curve: Curve, rate: Rate) -> Wide:
    height = log_powers(curve, rate)
    return wide.add(height, _log_bell(curve, logit_of(rate))) if has_bell(curve) else height


@inlined
def power_slope(curve: Curve, rate: Rate) -> float:
    """alpha − (alpha + beta) x: the slope of the log curve without its bell."""
    return powers.derivatives(curve.alpha, curve.beta, rate.value, rate.complement).slope.high


@entry
def _with_bell(curve: Curve, logit: Wide, data: Derivatives) -> Derivatives:
    part, stretch = bell.derivatives(curve.bell, score_at(curve, logit)), curve.inverse_scale.high
    square = stretch * stretch
    return Derivatives(
        wide.add(data.slope, wide.multiply(part.slope, curve.inverse_scale)),
        data.curvature + part.curvature * square,
        data.curvature_slope + part.curvature_slope * square * stretch,
        data.curvature_bend + part.curvature_bend * square * square,
    )


@inlined
def derivatives(curve: Curve, rate: Rate) -> Derivatives:
    """Of `log_height`, on the logit scale."""
    data = powers.derivatives(curve.alpha, curve.beta, rate.value, rate.complement)
    return _with_bell(curve, logit_of(rate), data) if has_bell(curve) else data


@inlined
def slope_and_curvature(curve: Curve, rate: Rate) -> tuple[float, float]:
    found = derivatives(curve, rate)
    return found.slope.high, found.curvature


@inlined
def _derivatives_at_logit(curve: Curve, logit: float) -> Derivatives:
    """For a curve with a bell. It spares the wide logs of a `Rate`."""
    rate = from_log_odds(logit)
    data = powers.derivatives(curve.alpha, curve.beta, rate.probability, rate.complement)
    return _with_bell(curve, wide.of(logit), data)


@kernel
def _probe_peak(logit: float, curve: Curve) -> Probe:
    found = _derivatives_at_logit(curve, logit)
    step = found.slope.high / found.curvature
    sharpness = max(1.0, math.sqrt(found.curvature), curve.inverse_scale.high)
    return Probe(found.slope.high < 0, step, abs(step) * sharpness <= _LAST_PEAK_STEP)


@entry
def peak_logit(curve: Curve) -> float:
    """Where the curve is highest, to a small share of its width."""
    alpha, beta, stretch = curve.alpha.high, curve.beta.high, curve.inverse_scale.high
    if not has_bell(curve):
        return math.log(alpha / beta)
    normal, left, right = curve.bell
    data_precision = (alpha + 0.5) * (beta + 0.5) / (alpha + beta + 1)
    data_share = data_precision / (data_precision + (normal + 0.25 * (left + right)) * stretch * stretch)
    guess = curve.center.high + data_share * (math.log((alpha + 0.5) / (beta + 0.5)) - curve.center.high)
    # However far away it is, a logistic bell can pull only as hard as moving a few trials to the other side.
    if normal == 0 and guess < curve.center.high and beta > left * stretch:
        guess = min(guess, math.log((alpha + left * stretch) / (beta - left * stretch)))
    elif normal == 0 and guess > curve.center.high and alpha > right * stretch:
        guess = max(guess, math.log((alpha - right * stretch) / (beta + right * stretch)))
    return find_root(_probe_peak, (curve,), -_PEAK_WITHIN, _PEAK_WITHIN, guess)


@entry
def outline(curve: Curve) -> Outline:
    """It means nothing for a point."""
    alpha, beta, logit = curve.alpha.high, curve.beta.high, peak_logit(curve)
    if not has_bell(curve):
        return Outline(logit, math.sqrt(1 / alpha + 1 / beta), (alpha - beta) / (alpha + beta))
    found = _derivatives_at_logit(curve, logit)
    curvature = max(found.curvature, 1e-12)
    return Outline(logit, 1 / math.sqrt(curvature), min(max(-found.curvature_slope / curvature, -1.0), 1.0))


@kernel
def peak(curve: Curve) -> Peak:
    top = outline(curve)
    return Peak(top.logit, top.width)
