"""Special functions on the log scale."""

import math
from typing import NamedTuple

from deciban.core.jit import inlined, inlined_entry, kernel
from deciban.core.numerics import elementary, wide
from deciban.core.numerics.wide import Wide

_HALF_LOG_TWO_PI = 0.5 * math.log(2 * math.pi)
_STIRLING_FROM = 8
# B₂ₖ / (2k (2k − 1)), from the last term to the first.
_STIRLING = (-3617 / 122400, 1 / 156, -691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)


@inlined
def log_gamma(value: Wide) -> Wide:
    """log Γ to about 1e-14 absolute, however large it is: Stirling's series (DLMF 5.11.1), summed wide."""
    log_skipped = 0.0
    if value.high < _STIRLING_FROM:  # Γ(x) = Γ(x + 8) / (x (x + 1) … (x + 7)), with the factors in pairs.
        ends = value.high * (value.high + 7)
        log_skipped = elementary.log(ends * (ends + 6) * ((ends + 10) * (ends + 12)))
        value = wide.plus(value, float(_STIRLING_FROM))
    inverse = 1 / value.high
    remainder = inverse * elementary.polynomial(_STIRLING, inverse * inverse)
    log = wide.log_of_positive(value)
    leading = wide.plus(wide.multiply(value, wide.plus(log, -1.0)), -log_skipped)
    return wide.plus(leading, _HALF_LOG_TWO_PI - 0.5 * log.high + remainder)


@inlined
def log_beta(alpha: Wide, beta: Wide) -> Wide:
    return wide.subtract(wide.add(log_gamma(alpha), log_gamma(beta)), log_gamma(wide.add(alpha, beta)))


@kernel
def log_choose(successes: float, trials: float) -> Wide:
    """The log of the binomial coefficient."""
    if successes == 0 or successes == trials:
        return wide.of(0.0)
    orders = wide.add(log_gamma(wide.of(successes + 1)), log_gamma(wide.of(trials - successes + 1)))
    return wide.subtract(log_gamma(wide.of(trials + 1)), orders)


@kernel
def log_add(first: float, second: float) -> float:
    """log(e^first + e^second)."""
    if first == -math.inf or second == -math.inf:
        return max(first, second)
    return max(first, second) + wide.log1p(wide.exp(-abs(first - second)))


class Chance(NamedTuple):
    probability: float
    complement: float
    log: float
    log_complement: float


@inlined_entry
def from_log_odds(log_odds: float) -> Chance:
    """Each part has full relative precision."""
    ratio = elementary.exp(-abs(log_odds)).value
    larger, log_larger = 1 / (1 + ratio), 0.0 - elementary.log1p(ratio).value
    if log_odds > 0:
        return Chance(larger, ratio * larger, log_larger, log_larger - log_odds)
    return Chance(ratio * larger, larger, log_larger + log_odds, log_larger)


@inlined_entry
def rough_normal_score(probability: float, complement: float) -> float:
    """The normal quantile, nearly, to start a search: Abramowitz and Stegun 26.2.23 and one Newton step."""
    tail = min(probability, complement)
    if tail == 0.5:
        return 0.0
    root = math.sqrt(-2 * math.log(tail))
    numerator = 2.515517 + root * (0.802853 + root * 0.010328)
    score = root - numerator / (1 + root * (1.432788 + root * (0.189269 + root * 0.001308)))
    if score < 30:
        score += (0.5 * math.erfc(score / math.sqrt(2)) - tail) * math.exp(
            0.5 * score * score + _HALF_LOG_TWO_PI
        )
    return score if probability > complement else -score
