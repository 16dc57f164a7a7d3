"""Ratios of two rates as they read in a summary."""

import math
from types import SimpleNamespace
from typing import Protocol

from deciban.questions.common import wording
from deciban.questions.compare.schema import Ratio

# Beyond these, a multiple reads better than a change in percent.
_LEAST_RATIO, _MOST_RATIO = 1e-3, 3.0


class Quantiles(Protocol):
    @property
    def median(self) -> float: ...
    @property
    def lower(self) -> float: ...
    @property
    def upper(self) -> float: ...


def change(ratio: float, width: float) -> str:
    """Such as '12% higher', with two digits of the `width` of the ratio's interval."""
    if not _LEAST_RATIO <= ratio <= _MOST_RATIO:
        return f"{ratio:,.0f} times as high" if 100 <= ratio < 1e9 else f"{ratio:.3g} times as high"
    decimals = min(max(-1 - math.floor(math.log10(min(abs(width), ratio) or 1e-4)), 0), 14)
    size = f"{100 * abs(ratio - 1):.{decimals}f}"
    return f"{size}% {'lower' if ratio < 1 else 'higher'}" if float(size) else "0% higher"


def lift(ratio: Quantiles, level: float) -> str:
    """Such as '12% higher (95% credible interval 3% lower to 29% higher)'."""
    median, lower, upper = (
        change(value, ratio.upper - ratio.lower) for value in (ratio.median, ratio.lower, ratio.upper)
    )
    if (first := lower.split(" ", 1))[1] == upper.split(" ", 1)[1]:
        lower = first[0]
    return f"{median} ({wording.stated_percent(level)} credible interval {lower} to {upper})"


def lift_of(ratio: Ratio, level: float) -> str:
    """`lift` of a ratio as an answer holds it."""
    return lift(SimpleNamespace(median=ratio.median, **vars(ratio.equal_tailed_interval)), level)


def against_limit(is_above: bool, ratio_limit: float, control: str = "a's") -> str:
    """Such as "higher than a's", or "under 80% of a's"."""
    if ratio_limit == 1:
        return f"{'higher' if is_above else 'lower'} than {control}"
    share = f"{wording.stated_percent(ratio_limit)} of" if ratio_limit < 2 else f"{ratio_limit:g} times"
    return f"{'over' if is_above else 'under'} {share} {control}"
