"""The root finder of compiled code, which cannot call SciPy's: Newton's method kept inside a bracket."""

import math
from collections.abc import Callable
from typing import NamedTuple

from deciban.core.jit import inlined, kernel
from deciban.errors import RefusalError

MAX_STEPS = 300
_WIDE_BRACKET = 8.0
_RESOLUTION = 5e-16


class AccuracyError(RefusalError):
    """A search or an integral did not converge. Compiled code raises it with a constant sentence."""

    def __init__(self, reason: str) -> None:
        detail = (
            f"This prior and these counts cannot be computed accurately. {reason} Use a less extreme prior."
        )
        super().__init__("accuracy_not_reached", detail, "/prior")
        self.args = (reason,)  # What pickle passes back to this constructor.


class Search(NamedTuple):
    """The root lies between `low` and `high`. `point` is where to evaluate next."""

    low: float
    high: float
    point: float
    last_stride: float
    earlier_stride: float


@kernel
def _middle(low: float, high: float) -> float:
    if high - low > max(_WIDE_BRACKET, 0.5 * max(abs(low), abs(high))):
        return math.sinh(0.5 * (math.asinh(low) + math.asinh(high)))  # Halves the orders of magnitude.
    return 0.5 * (low + high)


@kernel
def begin(low: float, high: float, guess: float) -> Search:
    return Search(low, high, guess if low < guess < high else _middle(low, high), math.inf, math.inf)


@kernel
def advance(search: Search, is_past_root: bool, step: float) -> Search:
    """Take the proposed step, or bisect if it leaves the bracket, is NaN or does not shrink fast enough."""
    low, high = (search.low, search.point) if is_past_root else (search.point, search.high)
    point = search.point + step
    if not (low < point < high and abs(step) < 0.5 * search.earlier_stride):
        point = _middle(low, high)
    return Search(low, high, point, abs(point - search.point), search.last_stride)


@kernel
def is_exhausted(search: Search) -> bool:
    """Whether the bracket is as narrow as floats allow."""
    return search.high - search.low <= _RESOLUTION * max(1.0, abs(search.point))


class Probe(NamedTuple):
    """What a function knows at one point. A `step` of NaN asks for bisection."""

    is_past_root: bool
    step: float
    is_last_step: bool


@inlined
def find_root[*Arguments](
    probe: Callable[[float, *Arguments], Probe],
    arguments: tuple[*Arguments],
    low: float,
    high: float,
    guess: float,
) -> float:
    """Where the kernel `probe(point, *arguments)` changes sides, or the bound beyond which it would."""
    search = begin(low, high, guess)
    for _ in range(MAX_STEPS):
        found = probe(search.point, *arguments)
        if found.is_last_step:
            return min(max(search.point + found.step, search.low), search.high)
        search = advance(search, found.is_past_root, found.step)
        if is_exhausted(search):
            return search.point
    raise AccuracyError("A search ran out of steps.")
