"""A density tabulated on rungs so close that a quintic follows the density itself, not its log.

The distribution function is then a polynomial between two rungs, and costs a few multiplications. Ladders are
described by the parts of a `mixture`.
"""

import math

import numpy as np

from deciban.core.density import mixture, spline, tracing
from deciban.core.density.mixture import FIRST, MEAN, ORIGIN, SD, STOP
from deciban.core.density.spline import CURVATURE, OFFSET, SLOPE, Height
from deciban.core.jit import Table, entry, inlined

# A rung starts as a spline's knot does, with the density in place of its log. These columns follow.
DENSITY = spline.LOG
RATE, COMPLEMENT, _BELOW, _ABOVE, _CUBIC, _QUARTIC, _QUINTIC, COLUMNS = range(spline.MASS, spline.MASS + 8)

# A ladder's part says whether its rungs are evenly spaced and fade out at both ends, in place of its mean rate.
IS_EVEN = mixture.MEAN_RATE

_RUNGS_PER_CELL = 14.0
_RUNGS_PER_LOGIT = 4.0
_EVEN_STEP = 0.3  # In sds.


@inlined
def write(rungs: Table, row: int, offset: float, height: Height, rate: float, complement: float) -> None:
    """From a log density that is 0 near its peak."""
    density = math.exp(height.log)
    bend = density * (height.curvature - height.slope * height.slope)
    spline.write(rungs, row, offset, Height(density, density * height.slope, bend))
    rungs[row, RATE], rungs[row, COMPLEMENT] = rate, complement


@inlined
def rates(logit: float) -> tuple[float, float]:
    """A rate and its complement."""
    odds = math.exp(-abs(logit))
    larger = 1 / (1 + odds)
    return (odds * larger, larger) if logit < 0 else (larger, odds * larger)


@inlined
def _within(rungs: Table, row: int, distance: float) -> tuple[float, float]:
    """The mass from a rung to a distance above it, and the density there."""
    density, slope, bend = rungs[row, DENSITY], rungs[row, SLOPE] * distance, rungs[row, CURVATURE]
    square = distance * distance
    second, third = -0.5 * bend * square, rungs[row, _CUBIC] * square * distance
    fourth, fifth = rungs[row, _QUARTIC] * square * square, rungs[row, _QUINTIC] * distance * square * square
    mean = (density + 0.5 * slope) + (second * (1 / 3) + 0.25 * third) + (0.2 * fourth + fifth * (1 / 6))
    return distance * mean, (density + slope) + (second + third) + (fourth + fifth)


@entry
def seal(rungs: Table, first: int, stop: int) -> None:
    """Scale written rungs to a mass of 1, and fill in the rest. A single rung is a point mass."""
    total = 0.0
    for row in range(first, stop - 1):
        width = rungs[row + 1, OFFSET] - rungs[row, OFFSET]
        third, fourth, fifth = spline.higher_powers(
            width, spline.read(rungs, row), spline.read(rungs, row + 1)
        )
        inverse = 1 / width
        cube = inverse * inverse * inverse
        rungs[row, _CUBIC], rungs[row, _QUARTIC] = third * cube, fourth * cube * inverse
        rungs[row, _QUINTIC] = fifth * cube * inverse * inverse
        rungs[row, _BELOW], rungs[row, _ABOVE] = total, _within(rungs, row, width)[0]
        total += rungs[row, _ABOVE]
    scale, above = 1 / total, 0.0
    for row in range(stop - 2, first - 1, -1):
        above += rungs[row, _ABOVE]
        rungs[row, _ABOVE] = above
        for column in (DENSITY, SLOPE, CURVATURE, _BELOW, _ABOVE, _CUBIC, _QUARTIC, _QUINTIC):
            rungs[row, column] *= scale
    rungs[stop - 1, DENSITY] *= scale


@inlined
def look_up(
    rungs: Table, first: int, stop: int, row: int, offset: float, is_upper: bool
) -> tuple[float, float, int]:
    """The mass strictly below an offset, or else above it; the density there; and the row to start from next."""
    if offset <= rungs[first, OFFSET]:
        return (1.0 if is_upper and offset < rungs[stop - 1, OFFSET] else 0.0), 0.0, first
    if offset >= rungs[stop - 1, OFFSET]:
        return (0.0 if is_upper else 1.0), 0.0, row
    row = spline.find(rungs, first, stop, row, offset)
    mass, density = _within(rungs, row, offset - rungs[row, OFFSET])
    return max(rungs[row, _ABOVE] - mass if is_upper else rungs[row, _BELOW] + mass, 0.0), density, row


@inlined
def density_at(rungs: Table, first: int, stop: int, row: int, offset: float) -> tuple[float, int]:
    """The density at an offset within the ladder, its ends included, and the row to start from next."""
    row = spline.find(rungs, first, stop - 1, min(row, stop - 2), offset)
    return _within(rungs, row, offset - rungs[row, OFFSET])[1], row


@entry
def from_splines(parts: Table, knots: Table) -> tuple[Table, Table]:
    """The same mixture as ladders, to about 1e-8: its parts, and their rungs."""
    ladders, rungs, count = parts.copy(), np.empty((0, COLUMNS)), 0
    for part in range(len(parts)):
        first, last, origin = int(parts[part, FIRST]), int(parts[part, STOP]) - 1, parts[part, ORIGIN]
        ladders[part, FIRST], ladders[part, IS_EVEN] = count, False
        for row in range(first, last + 1):
            steps, width = 1, knots[min(row + 1, last), OFFSET] - knots[row, OFFSET]
            if row < last:
                size = tracing.cell_size(width, spline.read(knots, row), spline.read(knots, row + 1))
                steps = 1 + int(min(math.hypot(_RUNGS_PER_CELL * size, _RUNGS_PER_LOGIT * width), 40.0))
            rungs = spline.with_room(rungs, count + steps + 100)
            for step in range(steps):
                distance = width * step / steps
                offset = knots[row, OFFSET] + distance
                if step == 0 or rungs[count - 1, OFFSET] < offset < knots[row + 1, OFFSET]:
                    rate, complement = rates(origin + offset)
                    write(rungs, count, offset, spline.height_at(knots, row, distance), rate, complement)
                    count += 1
        ladders[part, STOP] = count
        seal(rungs, int(ladders[part, FIRST]), count)
    return ladders, rungs[:count]


@entry
def of_betas(shapes: Table, depth: float) -> tuple[Table, Table]:
    """A ladder with even rungs for each row of two shapes, down to this depth in logs. No shape may be under ½."""
    parts, stop = np.ones((len(shapes), mixture.COLUMNS)), 0
    rungs = np.empty((len(shapes) * int(20 * depth), COLUMNS))
    for part in range(len(shapes)):
        alpha, beta, first = shapes[part, 0], shapes[part, 1], stop
        total, rarer, side = alpha + beta, min(alpha, beta), 1.0 if alpha < beta else -1.0
        step = _EVEN_STEP / math.sqrt(alpha * beta / total + 1)
        for stride in (-step, step):
            offset, log = max(stride, 0.0), 0.0
            while log > -depth:
                excess = rarer / total * math.expm1(side * offset)
                log = rarer * side * offset - total * math.log1p(excess)
                smaller, larger = (
                    rarer / total * math.exp(side * offset) / (1 + excess),
                    (1 - rarer / total) / (1 + excess),
                )
                height = Height(log, -side * total * excess * larger, total * smaller * larger)
                rate, complement = (smaller, larger) if side > 0 else (larger, smaller)
                write(rungs, stop, offset, height, rate, complement)
                offset, stop = offset + stride, stop + 1
            if stride < 0:
                spline.reverse(rungs, first, stop, COMPLEMENT + 1)
        seal(rungs, first, stop)
        parts[part, FIRST], parts[part, STOP], parts[part, ORIGIN] = first, stop, math.log(alpha / beta)
        parts[part, MEAN], parts[part, SD] = 0.0, math.sqrt(1 / alpha + 1 / beta)
    return parts, rungs[:stop]
