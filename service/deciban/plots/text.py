"""Words and numbers as they fit on a picture."""

import functools
import math
import re
from collections.abc import Sequence
from itertools import accumulate

from matplotlib.font_manager import findfont
from matplotlib.ft2font import FT2Font, LoadFlags

from deciban.questions.common import wording
from deciban.schemas.answers import Interval

LABEL_EMS = 23
_SHARED_START = 10
_BROKEN_WORD = re.compile(r"^\w{0,12}[./:#]+")
_MISSING_GLYPH_EMS = 1.15
# Accents have no width of their own, but a pile of them has height.
_LEAST_EMS = 0.25

# XML forbids most of these. The others break a line, or reverse the text that follows a label.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


@functools.cache
def _font() -> FT2Font:
    return FT2Font(findfont("DejaVu Sans"))


@functools.lru_cache(maxsize=1024)
def _ems(character: str) -> float:
    font = _font()
    if not font.get_char_index(ord(character)):
        return _MISSING_GLYPH_EMS
    return max(font.load_char(ord(character), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM, _LEAST_EMS)


def fitting(text: str, ems: float) -> str:
    """As much of the start of a text as fits."""
    return text[: sum(width <= ems for width in accumulate(map(_ems, text)))]


def label(text: str, ems: float = LABEL_EMS) -> str:
    """A caller's name for something. A long one loses its middle, since names often differ only at the end."""
    text = printable(text)
    if fitting(text, ems) == text:
        return text
    return f"{fitting(text, 0.65 * ems)}…{fitting(text[::-1], 0.3 * ems)[::-1]}"


def labels(texts: Sequence[str]) -> list[str]:
    """Names in a list. If they start alike, as the paths of tests do, a long one keeps its end."""
    if len(texts) < 2 or len({each[:_SHARED_START] for each in texts}) > 1:
        return [label(each) for each in texts]
    ends = [fitting(printable(each)[::-1], LABEL_EMS)[::-1] for each in texts]
    return [
        end if len(end) == len(whole) else "…" + _BROKEN_WORD.sub("", end[1:])
        for end, whole in zip(ends, texts, strict=True)
    ]


def wrapped(text: str, ems: float) -> str:
    lines = []
    for rest in map(printable, text.split("\n")):
        while (line := fitting(rest, ems)) != rest:
            lines.append(line.rpartition(" ")[0] or line)
            rest = rest[len(lines[-1]) :].lstrip()
        lines.append(rest)
    return "\n".join(lines)


def ticks(values: Sequence[float], step: float) -> list[str]:
    """All in one notation, with the digits that tell apart values `step` apart."""
    last = _exponent(step)
    is_plain = _exponent(max(step, *map(abs, values))) >= -4 and last < 9

    def written(value: float) -> str:
        if abs(value) < step / 2:
            return "0"
        if is_plain:
            return f"{value:,.{max(-last, 0)}f}"
        return re.sub(r"\.?0*e\+?(-?)0?", r"e\1", f"{value:.{_exponent(abs(value)) - last}e}")

    return [written(value).replace("-", "−") for value in values]


def _exponent(value: float) -> int:
    # A power of ten that was computed may fall just short of itself.
    return math.floor(math.log10(value) + 1e-4)


def power_of_ten(exponent: float) -> str:
    if abs(exponent) <= 4:
        return f"{10.0**exponent:,g}"
    if abs(exponent) >= 10_000:
        return f"10^{exponent:,.0f}"
    return "10" + f"{exponent:.0f}".translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def number(mean: float, interval: Interval, level: float) -> str:
    return wording.number_estimate(mean, interval.lower, interval.upper, level)


def rate(mean: float, interval: Interval, level: float) -> str:
    """In percent, as summaries give it."""
    return wording.estimate(mean, interval.lower, interval.upper, level)


def credible(level: float) -> str:
    return f"{wording.stated_percent(level)} credible interval"
