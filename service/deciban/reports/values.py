"""A value of a request or an answer, as a reader would write it."""

import math
from typing import Any

from pydantic import TypeAdapter

from deciban.questions.common import wording
from deciban.schemas.priors import PriorSpec

MOST_LISTED = 12
_PRIOR = TypeAdapter[PriorSpec](PriorSpec)
_LEAST_SHOWN_PROBABILITY = 1e-6
_INFINITE_LOG = 1e308


def is_interval(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"lower", "upper"}


def is_prior(value: Any) -> bool:
    return isinstance(value, dict) and "type" in value


def is_evidence(value: Any) -> bool:
    return isinstance(value, dict) and "favors" in value


def is_whole(value: Any) -> bool:
    """Whether it reads as one phrase, and not as rows or columns."""
    if isinstance(value, list):
        return not value or not isinstance(value[0], dict) or is_interval(value[0])
    return not isinstance(value, dict) or is_interval(value) or is_prior(value) or is_evidence(value)


def number(value: float, digits: int = 3) -> str:
    """With no exponent, unless the zeros would be too many to count."""
    if value == 0:
        return "0"
    exponent = math.floor(math.log10(abs(value)))
    if -7 < exponent < 15:
        return f"{value:,.{max(digits - 1 - exponent, 0)}f}".replace("-", "−")
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa} × 10^{int(power)}".replace("-", "−")


def digits_for(interval: dict[str, float | None]) -> int:
    """Enough to tell its ends apart, and a rate near 1 from 1."""
    lower, upper = interval["lower"], interval["upper"]
    if lower is None or upper is None or upper <= lower:
        return 3
    return min(3 + int(math.log10(max(abs(lower), abs(upper)) / (upper - lower) + 1)), 16)


def probability(value: float, threshold: float | None) -> str:
    """Never rounded to certainty, nor across the threshold."""
    tail = min(value, 1 - value)
    if tail >= 0.001:
        return wording.percent(value, threshold)
    if tail < _LEAST_SHOWN_PROBABILITY:
        return "under 0.0001%" if value < 0.5 else "over 99.9999%"
    return f"{100 * value:.{-math.floor(math.log10(tail)) - 1}f}%"


def ratio(log_ratio: float) -> str:
    """A Bayes factor or an e-value, from its log."""
    if abs(log_ratio) >= _INFINITE_LOG:
        return "infinite" if log_ratio > 0 else "0"
    return f"{'' if log_ratio >= 0 else '1 / '}{wording.factor(log_ratio)}"


def evidence(value: dict[str, Any]) -> str:
    if value["favors"] is None:
        return "favours neither side"
    side = f"‘{value['favors']}’"
    if value["log_bayes_factor"] is None:
        return f"rules out all but {side}"
    return (
        f"{wording.factor(value['log_bayes_factor'])} to 1 for {side} ({value['strength'].replace('_', ' ')})"
    )


def prior(value: dict[str, Any]) -> str:
    spec = _PRIOR.validate_python(value)
    if spec.type == "beta_quantiles":
        beliefs = [
            f"{wording.stated_percent(each.probability)} below {each.value}" for each in spec.quantiles
        ]
        return f"{wording.prior(spec)}: {' and '.join(beliefs)}"
    if spec.type != "mixture":
        return wording.prior(spec)
    total = math.fsum(each.weight for each in spec.components)
    parts = [
        f"{wording.percent(each.weight / total)} on {wording.prior(each.prior)}" for each in spec.components
    ]
    return f"a mixture: {listed(parts, '; ')}"


def listed(phrases: list[str], separator: str = ", ") -> str:
    rest = len(phrases) - MOST_LISTED
    return separator.join(phrases[:MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def stated(value: Any) -> str:
    """Something that the caller chose, with all its digits."""
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.15g}"
        case list():
            return listed([stated(each) for each in value], "; ")
        case {"type": _}:
            return prior(value)
        case {"lower": lower, "upper": upper}:
            return f"{stated(lower)} to {stated(upper)}"
    return str(value)


def computed(key: str, value: Any, digits: int = 3, threshold: float | None = None) -> str:
    """A figure, rounded as suits the name of its field."""
    match value:
        case float() if key.startswith("log_"):
            return ratio(value) if key.endswith(("e_value", "bayes_factor")) else number(value, digits)
        case float() if "probabilit" in key or key.endswith("power"):
            return probability(value, threshold)
        case float() if key.endswith("p_value") and value < _LEAST_SHOWN_PROBABILITY:
            return "under 0.000001"
        case float():
            return number(value, digits)
        case int() if key.endswith("ed_at"):
            return f"look {value + 1:,}"
        case list():
            return listed([computed(key, each, digits, threshold) for each in value], "; ")
        case {"favors": _}:
            return evidence(value)
        case {"lower": lower, "upper": upper} if is_interval(value):
            ends = ["no limit" if end is None else number(end, digits_for(value)) for end in (lower, upper)]
            return " to ".join(ends)
    return stated(value)
