"""Numbers and assumptions as they read in a summary."""

import functools
import math
from decimal import Decimal

from deciban.schemas.answers import Evidence
from deciban.schemas.priors import PriorSpec

_TIE = 1e-9  # A log factor this close to a band is in it.
_LEAST_PERCENT = 1e-7  # A smaller rate reads better as a power of ten.
_MOST_DECIMALS = 14
_STRENGTHS = {
    "none": "no real evidence",
    "bare_mention": "barely worth mentioning",
    "barely_worth_mentioning": "barely worth mentioning",
}


def sentences(*clauses: str) -> str:
    """A summary: a sentence for each clause that is not empty."""
    return " ".join([f"{clause[0].upper()}{clause[1:]}." for clause in clauses if clause])


def percent(probability: float, threshold: float | None = None) -> str:
    """A computed probability, never rounded to certainty, nor onto a threshold for it or its complement."""
    if threshold is not None:
        gap = abs(max(probability, 1 - probability) - threshold)
        if 1e-12 < gap < 0.001:
            return f"{100 * probability:.{-math.floor(math.log10(gap)) - 1}f}%"
    if probability > 0.999:
        return "over 99.9%"
    return f"{100 * probability:.1f}%" if probability >= 0.001 else "under 0.1%"


def percent_from_logs(probability: float, *logs: float | None, threshold: float | None = None) -> str:
    """`logs` are those of the probability and its complement, as an answer has them. Only they tell certainty."""
    return f"{probability:.0%}" if None in logs else percent(probability, threshold)


# The same few levels and limits come in nearly every request.
@functools.lru_cache(maxsize=256)
def stated_percent(fraction: float) -> str:
    """A level or threshold that the caller chose, with all its digits."""
    digits = f"{100 * fraction + 0.0:.15g}"
    return f"{Decimal(digits):f}%" if fraction >= _LEAST_PERCENT else f"{digits}%"


@functools.lru_cache(maxsize=256)
def stated_rate(value: float) -> str:
    """A rate that the caller chose, with all its digits."""
    return stated_percent(value) if _LEAST_PERCENT <= value <= 1 - 1e-14 or value in (0, 1) else repr(value)


def rate(value: float, width: float = 1.0) -> str:
    """A computed rate, with two digits of its distance from 0 or 1, and of the `width` of its interval."""
    if 0 < value < _LEAST_PERCENT and not _LEAST_PERCENT <= width < 1:
        return f"{value:.{min(2 + max(int(math.log10(value / (width or value))), 0), 16)}e}"
    distance = value if value < 0.5 else 1 - value
    # An end far nearer to 0 or 1 than its interval is wide needs no digits of its own.
    if distance == 0 or (distance < 1e-4 * width and width < 1):
        return "0%" if value < 0.5 else "100%"
    step = distance if distance < width or width <= 0 else width
    if step >= 0.01:
        return f"{100 * value:.1f}%"
    return f"{100 * value:.{min(-1 - math.floor(math.log10(step)), _MOST_DECIMALS)}f}%"


def interval(lower: float, upper: float) -> str:
    return f"{rate(lower, upper - lower)} to {rate(upper, upper - lower)}"


def estimate(mean: float, lower: float, upper: float, level: float) -> str:
    """A rate in percent, with its interval."""
    return f"{rate(mean, upper - lower)} ({stated_percent(level)} credible interval {interval(lower, upper)})"


def number_estimate(mean: float, lower: float, upper: float, level: float) -> str:
    """As `estimate`, but as a plain number, with enough digits to tell the ends of its interval apart."""
    size = max(abs(lower), abs(upper))
    digits = min(3 + int(math.log10(size / (upper - lower))), 16) if upper > lower else 15
    form = f"%.{max(digits, 3)}g"
    return f"{form % mean} ({stated_percent(level)} credible interval {form % lower} to {form % upper})"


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


def odds(evidence: Evidence) -> str:
    """The size of a finite Bayes factor, and its strength in words."""
    assert evidence.log_bayes_factor is not None
    strength = _STRENGTHS.get(evidence.strength) or f"{evidence.strength.replace('_', ' ')} evidence"
    return f"{factor(evidence.log_bayes_factor)} to 1 ({strength})"


def data_say(evidence: Evidence, side: str | None = None) -> str:
    """`side` replaces the name of the favoured side."""
    if evidence.favors is None:
        return "the data favour neither side"
    side = side or f"'{evidence.favors}'"
    if evidence.log_bayes_factor is None:
        return f"the data rule out all but {side}"
    return f"the data favour {side} by {odds(evidence)}"


def counts(successes: int, trials: int) -> str:
    return f"{successes:,} of {trials:,}"


def subject(population: int | None) -> str:
    return f"the rate among all {population:,} items" if population else "the rate"


def amount(value: float) -> str:
    """A number of trials that need not be whole."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def named(noun: str, label: str | None, place: int) -> str:
    """One of a list, by its label, or else by its place counted from 1."""
    if not label:
        return f"{noun} {place + 1:,}"
    return f"{noun} '{label}'" if label.isdigit() else f"'{label}'"


def plural(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def prior(spec: PriorSpec) -> str:
    """A phrase such as 'a uniform prior'."""
    return spec.phrase(stated_rate)
