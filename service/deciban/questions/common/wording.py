"""Numbers and assumptions as they read in a summary."""

import math

from deciban.schemas.answers import Evidence
from deciban.schemas.priors import PriorSpec

_TIE = 1e-9  # A log factor this close to a band is in it.


def percent(probability: float, threshold: float | None = None) -> str:
    """A computed probability, never rounded to certainty, nor onto a threshold for it or its complement."""
    if threshold is not None:
        gap = abs(max(probability, 1 - probability) - threshold)
        if 1e-12 < gap < 0.001:
            return f"{100 * probability:.{-math.floor(math.log10(gap)) - 1}f}%"
    if probability > 0.999:
        return "over 99.9%"
    return f"{100 * probability:.1f}%" if probability >= 0.001 else "under 0.1%"


def stated_percent(fraction: float) -> str:
    """A level or threshold that the caller chose, with all its digits."""
    return f"{100 * fraction:.15g}%"


def rate_with_interval(rate: float, lower: float, upper: float, level: float) -> str:
    """With enough digits to tell the ends of the interval apart."""
    size = max(abs(lower), abs(upper))
    digits = min(3 + int(math.log10(size / (upper - lower))), 16) if upper > lower else 15
    form = f"%.{max(digits, 3)}g"
    return f"{form % rate} ({stated_percent(level)} credible interval {form % lower} to {form % upper})"


def factor(log_factor: float) -> str:
    """A Bayes factor, or its inverse if it is below 1. It is never rounded up into a band of strength."""
    size = abs(log_factor)
    if size >= 20:
        return f"10^{size / math.log(10):,.1f}"
    value = math.exp(size + _TIE)
    if value >= 100:
        return f"{math.floor(value):,}"
    rounded = f"{value:.3g}"
    return rounded if "." in rounded or float(rounded) <= value else f"{math.floor(100 * value) / 100:g}"


def data_say(evidence: Evidence, side: str | None = None) -> str:
    """`side` replaces the name of the favoured side."""
    if evidence.favors is None:
        return "the data favour neither side"
    side = side or f"'{evidence.favors}'"
    if evidence.log_bayes_factor is None:
        return f"the data rule out all but {side}"
    strength = evidence.strength.replace("_", " ")
    return f"the data favour {side} by {factor(evidence.log_bayes_factor)} to 1 ({strength})"


def counts(successes: int, trials: int) -> str:
    return f"{successes:,} of {trials:,}"


def prior(spec: PriorSpec) -> str:
    """A phrase such as 'a uniform prior'."""
    match spec.type:
        case "uniform":
            phrase = "a uniform prior"
        case "point":
            return f"a rate of exactly {spec.value}"
        case "mixture":
            return f"a {len(spec.components)}-part mixture prior"
        case "jeffreys":
            phrase = "the Jeffreys prior"
        case "beta":
            phrase = f"a Beta({spec.alpha:g}, {spec.beta:g}) prior"
        case "beta_mean":
            phrase = f"a Beta prior with mean {spec.mean} and concentration {spec.concentration:g}"
        case "beta_quantiles":
            phrase = "a Beta prior fitted to two quantiles"
        case "logistic" | "logit_normal":
            phrase = (
                f"a {spec.type.replace('_', '-')} prior with center {spec.center} and scale {spec.scale:g}"
            )
    return phrase if spec.lower == 0 and spec.upper == 1 else f"{phrase} on {spec.lower} to {spec.upper}"
