"""A value of a request or an answer, as a reader would write it. Its path says what kind of number it is."""

import math
import re
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter

from deciban.questions.common import wording
from deciban.schemas.priors import PriorSpec

MOST_LISTED = 64
_PRIOR = TypeAdapter[PriorSpec](PriorSpec)
_LEAST_SHOWN_PROBABILITY = 1e-6
_INFINITE_LOG = 1e308

# A field that matches none of these is shown as a plain number, which is never wrong.
_PROBABILITY = re.compile(r"probabilit[^/]*$")
_NOT_A_RATE = re.compile(r"(^|[/_])ratio|deviance|predictive")
_IN_POINTS = re.compile(r"difference|expected_loss|sd$")
_RATE = re.compile(r"(mean|median|mode|interval|region|_rate|_share|/value)$")
_STATED_RATE = re.compile(r"(level|threshold|power|interval|value|baseline|share_b|sensitivity|specificity)$")
_SCALES = {
    "lee_wagenmakers": "Lee and Wagenmakers",
    "jeffreys": "Jeffreys",
    "kass_raftery": "Kass and Raftery",
    "enfsi": "After ENFSI's example",
}


def is_prior(value: Any) -> bool:
    return isinstance(value, dict) and "type" in value


def is_whole(value: Any) -> bool:
    """Whether it reads as one phrase, and not as rows or columns."""
    if isinstance(value, list):
        return all(map(is_whole, value[:1]))
    return not isinstance(value, dict) or any(key in value for key in ("lower", "type", "favors"))


def stated(path: str, value: Any) -> str:
    """Something that the caller chose, with all its digits."""
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case float() if _STATED_RATE.search(path) or _PROBABILITY.search(path):
            return wording.stated_rate(value)
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.15g}"
        case list():
            return _listed([stated(path, each) for each in value])
        case {"type": _}:
            return _prior(value)
        case {"lower": lower, "upper": upper}:
            return f"{stated(path, lower)} to {stated(path, upper)}"
    return _SCALES[value] if path == "evidence_scale" else str(value)


class Rounding:
    """Of an answer's figures."""

    def __init__(self, *, threshold: float | None, has_shares: bool) -> None:
        self._threshold, self._has_shares = threshold, has_shares

    def figure(self, path: str, value: Any, interval: dict[str, Any] | None = None) -> str:
        """An estimate takes its digits from its `interval`."""
        match value:
            case float() if path.endswith(("log_e_value", "log_bayes_factor")):
                return _from_log(value)
            case float() if _PROBABILITY.search(path):
                return _probability(value, self._threshold)
            case float() if path.endswith("p_value") and value < _LEAST_SHOWN_PROBABILITY:
                return "under 0.000001"
            case float():
                return self._writer(path, interval)(value) + self._unit(path)
            case int() if path.endswith("ed_at"):
                return f"look {value + 1:,}"
            case list():
                return _listed([self.figure(path, each) for each in value])
            case {"favors": _}:
                return _evidence(value)
            case {"log10_lower": lower, "log10_upper": upper}:
                return f"{_from_log(lower * math.log(10))} to {_from_log(upper * math.log(10))}"
            case {"lower": lower, "upper": upper} if not is_prior(value):
                write = self._writer(path, value)
                return f"{write(lower)} to {'no limit' if upper is None else write(upper)}"
        return stated(path, value)

    def _unit(self, path: str) -> str:
        return " points" if self._is_share(path) and _IN_POINTS.search(path) else ""

    def _is_share(self, path: str) -> bool:
        return self._has_shares and not _NOT_A_RATE.search(path) and not path.endswith("logit_sd")

    def _writer(self, path: str, interval: dict[str, Any] | None) -> Callable[[float], str]:
        lower, upper = (interval["lower"], interval["upper"]) if interval else (0, None)
        width = 0 if upper is None else upper - lower
        digits = (
            min(3 + int(math.log10(max(abs(lower), abs(upper or 0)) / width + 1)), 16) if width > 0 else 3
        )
        if self._unit(path):
            return lambda value: _number(100 * value, digits - 1)
        if self._is_share(path) and _RATE.search(path):
            return lambda value: wording.rate(value, width or 1.0)
        return lambda value: _number(value, digits)


def _number(value: float, digits: int) -> str:
    """With no exponent, unless the zeros would be too many to count."""
    if value == 0:
        return "0"
    exponent = math.floor(math.log10(abs(value)))
    if -7 < exponent < 15:
        return f"{value:,.{max(digits - 1 - exponent, 0)}f}".replace("-", "−")
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa} × 10^{int(power)}".replace("-", "−")


def _probability(value: float, threshold: float | None) -> str:
    """Never rounded to certainty, nor across the threshold."""
    tail = min(value, 1 - value)
    if tail >= 0.001:
        return wording.percent(value, threshold)
    if tail < _LEAST_SHOWN_PROBABILITY:
        return "under 0.0001%" if value < 0.5 else "over 99.9999%"
    return f"{100 * value:.{-math.floor(math.log10(tail)) - 1}f}%"


def _from_log(log_ratio: float) -> str:
    """A Bayes factor or an e-value."""
    if abs(log_ratio) >= _INFINITE_LOG:
        return "infinite" if log_ratio > 0 else "0"
    size = wording.factor(log_ratio)
    return size if log_ratio >= 0 or size == "1" else f"1/{size}"


def _evidence(value: dict[str, Any]) -> str:
    if value["favors"] is None:
        return "favours neither side"
    side = f"‘{value['favors'].replace('as_expected', 'as expected')}’"
    if value["log_bayes_factor"] is None:
        return f"rules out all but {side}"
    strength = value["strength"].replace("_", " ").replace("none", "no support")
    return f"{wording.factor(value['log_bayes_factor'])} to 1 for {side} ({strength})"


def _prior(value: dict[str, Any]) -> str:
    spec = _PRIOR.validate_python(value)
    if spec.type == "beta_quantiles":
        beliefs = [
            f"{wording.stated_percent(each.probability)} likely to be below {wording.stated_rate(each.value)}"
            for each in spec.quantiles
        ]
        return f"{wording.prior(spec)}: {' and '.join(beliefs)}"
    if spec.type != "mixture":
        return wording.prior(spec)
    total = math.fsum(each.weight for each in spec.components)
    parts = [
        f"{wording.percent(each.weight / total)} on {wording.prior(each.prior)}" for each in spec.components
    ]
    return f"a mixture: {_listed(parts)}"


def _listed(phrases: list[str]) -> str:
    rest = len(phrases) - MOST_LISTED
    return "; ".join(phrases[:MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")
