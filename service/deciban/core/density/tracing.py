"""Follow a concave log density outward from near its peak, and lay the knots of its spline.

A log density is close to a parabola, so few knots pin it down; each may cost a pass over every sample. Concavity
leaves no place for a missed peak. Numba cannot cache a function passed as an argument, so the caller runs the loop:

    trace = begin(first_row, start)
    while not trace.is_done:
        trace = advance(goal, knots, trace, height(trace.offset))
"""

import math
from typing import NamedTuple

from deciban.core.density import spline
from deciban.core.density.spline import LOG, MASS, OFFSET, Height
from deciban.core.jit import Table, entry, inlined, kernel
from deciban.core.numerics import search
from deciban.core.numerics.rate import LOGIT_LIMIT
from deciban.core.numerics.search import AccuracyError

MAX_KNOTS = 1000  # The room that a table needs for one more spline.
SHALLOWEST = 4.0
_LOOSEST = 0.02
LARGEST_BOOST = 60.0
_ROUNDING = 1e-15
_MEAN_REACH = 20.0
_FIRST_FALL = 5.0
_NEAR_POLE = 3.0  # The logistic function has poles π off the real axis, which bounds a cell near them.
_CLOSE_TO_PEAK = 0.3


class Goal(NamedTuple):
    origin: float
    lower: float
    upper: float
    depth: float  # The log density is negligible this far below its peak.
    detail: float  # The curvature can change over about this distance.
    tolerance: float  # The error that is allowed everywhere, at least that of the heights.
    lift: float  # A mean rate will be taken of about e^(logit + lift),
    log_rate: float  # and it will be about this large. 0 if no mean is needed.


class Trace(NamedTuple):
    offset: float  # Where to evaluate next.
    is_done: bool
    first: int
    stop: int
    waiting: int  # Knots beyond a gap that is still too wide. They are stacked at the end of the room.
    direction: float
    peak: float


@kernel
def climb(hunt: search.Search, height: Height, lower: float, upper: float) -> tuple[search.Search, bool]:
    """One step towards the peak, and whether the point just tried is close enough. The peak may be a bound."""
    point, step = hunt.point, height.slope / height.curvature
    moved = search.advance(hunt, height.slope < 0, step)
    reach = min(moved.high - moved.low, 1 / math.sqrt(height.curvature))
    if abs(height.slope) * reach <= _CLOSE_TO_PEAK or search.is_exhausted(moved):
        return hunt, True
    bound = lower if height.slope < 0 else upper
    is_untried = bound == (moved.low if height.slope < 0 else moved.high) and abs(bound) < LOGIT_LIMIT
    if is_untried and abs(step) >= abs(bound - point):
        return search.Search(moved.low, moved.high, bound, math.inf, math.inf), False
    # A bracket that no longer ends exactly on a bound marks that bound as tried.
    nudge = _ROUNDING * (moved.high - moved.low if abs(point) == 0 else abs(point))
    low, high = moved.low + nudge * (point == lower), moved.high - nudge * (point == upper)
    return search.Search(low, high, moved.point, moved.last_stride, moved.earlier_stride), False


@inlined
def boost(logit: float, log_rate: float) -> float:
    """The extra depth that a mean rate needs, since a rare rate grows exponentially with its logit."""
    return min(max(min(logit, 0.0) - log_rate, 0.0), LARGEST_BOOST)


@inlined
def stride(height: Height, direction: float, fall: float) -> float:
    """How far the density must be followed to fall by this much, if it stays a parabola."""
    slope, curvature = direction * height.slope, max(height.curvature, 0.0)
    return 2 * fall / (math.sqrt(slope * slope + 2 * fall * curvature) + abs(slope))


@inlined
def next_fall(fallen: float) -> float:
    """Deeper cells matter less, and may fall further."""
    return _FIRST_FALL + 1.5 * max(fallen, 0.0)


@inlined
def cell_size(width: float, left: Height, right: Height) -> float:
    """About 1 for the largest cell that the spline's rule integrates to 1e-8."""
    fall, bend = 0.5 * width * (left.slope + right.slope), abs(width * (left.slope - right.slope))
    return math.sqrt(fall * fall / 110 + bend / 11)


@inlined
def _room(goal: Goal, knots: Table, row: int, peak: float) -> float:
    """How far, in logs, a knot lies above what is negligible."""
    depth = goal.depth + boost(goal.origin + knots[row, OFFSET] + goal.lift, goal.log_rate)
    return float(max(depth, SHALLOWEST) + knots[row, LOG] - peak)


@inlined
def _allowed(goal: Goal, room: float) -> float:
    """The lower a stretch of the density lies, the less its relative error matters."""
    return max(goal.tolerance, min(math.exp(-room), _LOOSEST))


@kernel
def _errors(goal: Goal, knots: Table, row: int, other: int) -> tuple[float, float]:
    """The errors of the quintic between two knots, net of rounding, and of the rule that integrates it."""
    left, right = spline.read(knots, row), spline.read(knots, other)
    width = knots[other, OFFSET] - knots[row, OFFSET]
    _, fourth, fifth = spline.higher_powers(width, left, right)
    # A cubic would err by this. Two more powers gain the square of the cell's width over that of the features.
    cubic_error = max(abs(fourth + 2 * fifth), abs(fourth + 3 * fifth)) / 16
    sag = abs(width * (left.slope - right.slope)) / 8
    gain = max((width / goal.detail) ** 2 / 100, cubic_error / (2 * sag + cubic_error + 1e-300))
    position = abs(goal.origin) + abs(knots[row, OFFSET]) + abs(width)
    rounding = _ROUNDING * (4 * abs(left.log) + position * (abs(left.slope) + abs(right.slope)))
    growth = (
        abs(width) / 11
        if goal.log_rate - _MEAN_REACH < goal.origin + knots[other, OFFSET] < _MEAN_REACH
        else 0.0
    )
    size = cell_size(width, left, right)  # The rule also integrates the density times the rate.
    return max(cubic_error - rounding, 0.0) * min(gain, 1.0), 1e-8 * (
        size * size + growth * (growth + size)
    ) ** 8


@kernel
def _is_end(goal: Goal, knots: Table, row: int, direction: float, peak: float) -> bool:
    offset = knots[row, OFFSET]
    if offset <= goal.lower if direction < 0 else offset >= goal.upper:
        return True
    logit = goal.origin + offset + goal.lift
    growth = 1.0 if direction > 0 and logit < min(0.0, goal.log_rate + LARGEST_BOOST) else 0.0
    is_falling = direction * knots[row, spline.SLOPE] + (growth if goal.log_rate < 0 else 0.0) < 0
    return _room(goal, knots, row, peak) <= -1 and is_falling


@kernel
def begin(first: int, offset: float) -> Trace:
    return Trace(offset, False, first, first, 0, -1.0, -math.inf)


@entry
def advance(goal: Goal, knots: Table, trace: Trace, height: Height) -> Trace:
    """Take the height at `trace.offset`, and name the next place to evaluate."""
    offset, _, first, stop, waiting, direction, peak = trace
    if (
        not abs(height.log + height.slope + height.curvature) < math.inf
        or stop - first + waiting >= MAX_KNOTS
    ):
        raise AccuracyError("A density could not be followed.")
    peak, longest, waiting = max(peak, height.log), math.inf, waiting + 1
    spline.write(knots, first + MAX_KNOTS - waiting, offset, height)
    while waiting:
        row, last = first + MAX_KNOTS - waiting, stop - 1
        if stop > first:
            gap, room = knots[row, OFFSET] - knots[last, OFFSET], _room(goal, knots, row, peak)
            error, rule_error = _errors(goal, knots, last, row)
            excess = max(error, rule_error) / _allowed(goal, max(room, _room(goal, knots, last, peak)))
            if excess > 1 and abs(gap) > 8 * _ROUNDING * abs(knots[last, OFFSET]):
                offset = knots[last, OFFSET] + gap * (1 / 3 if 2**6 < excess < 3**6 else 0.5)
                return Trace(offset, False, first, stop, waiting, direction, peak)
            longest = abs(gap) * min(0.9 * (_allowed(goal, room) / (error + 1e-300)) ** (1 / 6), 3.0)
        spline.write(knots, stop, knots[row, OFFSET], spline.read(knots, row))
        stop += 1
        waiting = 0 if _is_end(goal, knots, stop - 1, direction, peak) else waiting - 1
    while _is_end(goal, knots, stop - 1, direction, peak):
        if direction > 0:
            return Trace(offset, True, first, stop, 0, direction, peak)
        spline.reverse(knots, first, stop, MASS)
        direction = 1.0
        longest = knots[stop - 1, OFFSET] - knots[stop - 2, OFFSET] if stop > first + 1 else math.inf
        longest = math.inf if knots[first, OFFSET] == goal.lower else 1.01 * longest
    offset, edge = knots[stop - 1, OFFSET], spline.read(knots, stop - 1)
    fall = min(next_fall(peak - edge.log), max(_room(goal, knots, stop - 1, peak), -1.0) + 2.0)
    logit = goal.origin + offset
    widest = _NEAR_POLE + abs(logit) * (1.0 if logit * direction > 0 else 0.5)
    width = max(min(stride(edge, direction, fall), longest, widest), 4 * _ROUNDING * abs(offset))
    offset = min(max(offset + direction * width, goal.lower), goal.upper)
    return Trace(offset, False, first, stop, 0, direction, peak)
