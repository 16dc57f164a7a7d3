"""The bell of a logit-scale prior. At a standard score s, with σ the logistic function, it is proportional to

    exp(−normal × s² / 2) × σ(s)^left × σ(−s)^right

A family chooses the three weights. Whichever it chooses, the bell is smooth and log-concave.
"""

from typing import NamedTuple

from deciban.core.jit import inlined
from deciban.core.numerics import wide
from deciban.core.numerics.special import from_log_odds
from deciban.core.numerics.wide import Wide
from deciban.core.priors import powers
from deciban.core.priors.powers import Derivatives, Pivot


class Bell(NamedTuple):
    normal: float
    left: float
    right: float


NO_BELL = Bell(0.0, 0.0, 0.0)


@inlined
def has_logistic_part(bell: Bell) -> bool:
    return bell.left + bell.right > 0


@inlined
def log_height(bell: Bell, score: Wide) -> Wide:
    normal = wide.times(wide.multiply(score, score), -0.5 * bell.normal)
    if not has_logistic_part(bell):
        return normal
    asymptote = wide.times(score, -bell.right if score.high > 0 else bell.left)
    shortfall = (bell.left + bell.right) * wide.log1p(wide.exp(-abs(score.high)))
    return wide.add(normal, wide.plus(asymptote, -shortfall))


@inlined
def derivatives(bell: Bell, score: Wide) -> Derivatives:
    slope = wide.times(score, -bell.normal)
    if not has_logistic_part(bell):
        return Derivatives(slope, bell.normal, 0.0, 0.0)
    place = from_log_odds(score.high)
    part = powers.derivatives(wide.of(bell.left), wide.of(bell.right), place.probability, place.complement)
    return Derivatives(
        wide.add(slope, part.slope), bell.normal + part.curvature, part.curvature_slope, part.curvature_bend
    )


@inlined
def bend(bell: Bell, start: Pivot, offset: float) -> float:
    """How far the log bell falls below its tangent, from the score at `start` to one `offset` away."""
    fall = 0.5 * bell.normal * offset * offset
    return fall + (bell.left + bell.right) * powers.bend(start, offset) if has_logistic_part(bell) else fall
