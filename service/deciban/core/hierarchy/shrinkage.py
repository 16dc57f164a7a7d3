"""Each sample's own rate, given all the samples. An empty sample stands for the next one.

In a slice, the density of the sample's logit θ is its likelihood times ∫ cavity(μ) Normal(θ; μ, σ) dμ, where
the cavity is the slice with that sample's own marginal divided out. The cost for one sample does not grow
with their number.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.density import mixture, spline, tracing
from deciban.core.density.mixture import FIRST, MEAN, ORIGIN, SD, STOP, WEIGHT
from deciban.core.density.spline import NODES, OFFSET, WEIGHTS, Height
from deciban.core.hierarchy import sample, typical
from deciban.core.hierarchy.sample import HERMITE_NODES, HERMITE_STARTS, HERMITE_WEIGHTS, Sample
from deciban.core.hierarchy.spread import Fit
from deciban.core.hierarchy.typical import DETAIL, LOWER, SPREAD, UPPER
from deciban.core.jit import Table, entry, inlined, kernel
from deciban.core.numerics import search
from deciban.core.numerics.rate import LOGIT_LIMIT
from deciban.core.numerics.search import AccuracyError
from deciban.core.numerics.special import log_add

_CLEAR_OF_BOUND = 6.5  # In sds.


class _Cavity(NamedTuple):
    """Its knots are the first `length` rows of a table. The rest is the slice's."""

    length: int
    lower: float
    upper: float
    detail: float
    spread: float
    tolerance: float


class _Sums(NamedTuple):
    """Integrals of 1, of the offset from the peak and its square, of the cavity's slope, and of both."""

    area: float
    offset: float
    square: float
    slope: float
    product: float


@inlined
def _times_normal(height: Height, distance: float, spread: float) -> Height:
    pull = 1 / (spread * spread)
    return Height(
        height.log - 0.5 * pull * distance**2,
        height.slope - pull * distance,
        max(height.curvature, 0.0) + pull,
    )


@inlined
def _add(sums: _Sums, term: float, offset: float, slope: float) -> _Sums:
    area, first, square, mean_slope, product = sums
    moment = term * offset
    return _Sums(
        area + term,
        first + moment,
        square + moment * offset,
        mean_slope + term * slope,
        product + moment * slope,
    )


@kernel
def _blurred(knots: Table, cavity: _Cavity, logit: float, guess: float) -> tuple[Height, float]:
    """∫ cavity(μ) Normal(logit; μ, σ) dμ up to a constant, and the integrand's peak. All are offsets."""
    count, lower, upper, detail, spread, tolerance = cavity
    if count == 1:
        return _times_normal(Height(0.0, 0.0, 0.0), logit, spread), 0.0
    hunt, row, pull = search.Search(lower, upper, guess, math.inf, math.inf), count // 2, 1 / spread**2
    for _ in range(search.MAX_STEPS):
        row = spline.find(knots, 0, count, row, hunt.point)
        own = spline.height_at(knots, row, hunt.point - knots[row, OFFSET])
        top = _times_normal(own, hunt.point - logit, spread)
        hunt, is_near = tracing.climb(hunt, top, lower, upper)
        if is_near:
            break
    else:
        raise AccuracyError("A sample's posterior could not be followed.")
    peak, sd, sums = hunt.point, 1 / math.sqrt(top.curvature), _Sums(0.0, 0.0, 0.0, 0.0, 0.0)
    is_clear = lower < peak - _CLEAR_OF_BOUND * sd and peak + _CLEAR_OF_BOUND * sd < upper
    # The curvature was taken a little off the peak, which the rule must absorb too.
    rule = sample.hermite_rule(1.3 * sd / detail, 1 - pull * sd * sd, tolerance) if is_clear else -1
    if rule >= 0:
        for node in range(HERMITE_STARTS[rule], HERMITE_STARTS[rule + 1]):
            offset = sd * (HERMITE_NODES[node] + top.slope * sd)
            row = spline.find(knots, 0, count, row, peak + offset)
            here = spline.height_at(knots, row, peak - knots[row, OFFSET] + offset)
            log = here.log - own.log - pull * offset * (peak - logit + 0.5 * offset)
            sums = _add(sums, sd * HERMITE_WEIGHTS[node] * math.exp(log), offset, here.slope - own.slope)
    for direction in range(-1, 2 if rule < 0 else -1, 2):
        start, end, edge, fallen = 0.0, (lower if direction < 0 else upper) - peak, top, 0.0
        while start != end and math.exp(-fallen) > tolerance:
            # A cell may span two of the cavity's knots, and so never steps over one of its bends.
            row = spline.find(knots, 0, count, row, peak + start)
            beyond = row - 2 if direction < 0 else row + 3
            width = tracing.stride(edge, direction, tracing.next_fall(fallen))
            if 0 <= beyond < count:
                width = min(width, abs(knots[beyond, OFFSET] - peak - start))
            stop = end if width >= abs(end - start) else start + direction * width
            for node in range(len(NODES)):
                offset = start + (stop - start) * NODES[node]
                row = spline.find(knots, 0, count, row, peak + offset)
                here = spline.height_at(knots, row, peak - knots[row, OFFSET] + offset)
                log = here.log - own.log - pull * offset * (peak - logit + 0.5 * offset)
                term = abs(stop - start) * WEIGHTS[node] * math.exp(log)
                sums = _add(sums, term, offset, here.slope - own.slope)
                edge, fallen = _times_normal(here, peak - logit + offset, spread), -log
            start = stop
    drift, change = sums.offset / sums.area, sums.slope / sums.area
    variance, log = sums.square / sums.area - drift * drift, top.log + math.log(sums.area)
    if is_clear and variance * pull > 0.5:  # The other form would cancel, but this one ignores the bounds.
        return Height(log, own.slope + change, (drift * change - sums.product / sums.area) * pull), peak
    return Height(log, (peak - logit + drift) * pull, (1 - variance * pull) * pull), peak


@kernel
def _divide_out(own: Sample, fit: Fit, index: int, tolerance: float, knots: Table) -> _Cavity:
    slices, precision = fit.slices, sample.precision(tolerance / 3)
    first, count = int(slices[index, FIRST]), int(slices[index, STOP] - slices[index, FIRST])
    spread = slices[index, SPREAD]
    for row in range(count):
        offset, (log, slope, curvature) = fit.knots[first + row, OFFSET], spline.read(fit.knots, first + row)
        part = sample.marginal(own, slices[index, ORIGIN] + offset, spread, precision)
        height = Height(log - part.log, slope - part.slope, max(curvature - part.curvature, 0.0))
        spline.write(knots, row, offset, height)
    spline.join(knots, 0, count)
    return _Cavity(
        count, slices[index, LOWER], slices[index, UPPER], slices[index, DETAIL], spread, tolerance
    )


@kernel
def _rough_logit(own: Sample, slices: Table, index: int) -> tuple[float, float]:
    """About where a slice puts the sample's logit, as an offset, and its sd there."""
    spread, center = slices[index, SPREAD], slices[index, MEAN]
    if spread == 0 or abs(slices[index, ORIGIN]) == LOGIT_LIMIT:
        return center, slices[index, SD]
    mode = sample.conditional_mode(own, slices[index, ORIGIN] + center, spread)
    return center + mode.shift, math.hypot(mode.sd, slices[index, SD] * (mode.sd / spread) ** 2)


@kernel
def _trace(
    own: Sample, fit: Fit, index: int, goal: tracing.Goal, walk: tracing.Trace, knots: Table, scratch: Table
) -> int:
    """Lay the knots of the sample's logit in one slice, and return the row after them."""
    slices, stop = fit.slices, walk.first
    tolerance = min(max(math.exp(-goal.depth), typical.FINEST), 1e-3)
    is_tiny = slices[index, SPREAD] ** 2 <= tolerance * min(slices[index, SD], slices[index, DETAIL]) ** 2
    if is_tiny or abs(goal.origin) == LOGIT_LIMIT:  # The sample's logit is the typical one.
        for row in range(int(slices[index, FIRST]), int(slices[index, STOP])):
            spline.write(knots, stop, fit.knots[row, OFFSET], spline.read(fit.knots, row))
            stop += 1
        return stop
    cavity, peak = _divide_out(own, fit, index, tolerance, scratch), slices[index, MEAN]
    while not walk.is_done:
        blur, peak = _blurred(scratch, cavity, walk.offset, peak)
        data = sample.likelihood(own, goal.origin + walk.offset)
        height = Height(blur.log + data.log, blur.slope + data.slope, blur.curvature + data.curvature)
        walk = tracing.advance(goal, knots, walk, height)
    return walk.stop


@entry
def posterior(samples: Table, which: int, fit: Fit, depth: float) -> tuple[Table, Table]:
    """The parts and knots of one sample's logit."""
    own, slices, usual_rate = sample.read(samples, which), fit.slices, -math.inf
    for index in range(len(slices)):  # About the log of the mean rate, which a light slice may hold.
        logit = slices[index, ORIGIN] + _rough_logit(own, slices, index)[0]
        usual_rate = log_add(usual_rate, math.log(slices[index, WEIGHT]) + min(logit, 0.0))
    parts, scratch = np.empty((len(slices), mixture.COLUMNS)), np.empty((tracing.MAX_KNOTS, spline.COLUMNS))
    knots, count, stop = np.empty((tracing.MAX_KNOTS + 500, spline.COLUMNS)), 0, 0
    for index in range(len(slices)):
        origin, weight, (start, sd) = (
            slices[index, ORIGIN],
            slices[index, WEIGHT],
            _rough_logit(own, slices, index),
        )
        # A slice in which the rate is higher than usual adds more than its weight to the mean.
        boost = tracing.boost(origin + start + 0.5 * sd * sd, usual_rate)
        own_depth = depth + math.log(weight) + boost
        if own_depth < -2:
            continue
        is_cut = min(-slices[index, LOWER], slices[index, UPPER]) < LOGIT_LIMIT
        detail = min(max(slices[index, SPREAD], 0.0 if is_cut else slices[index, DETAIL]), 1.0)
        goal = tracing.Goal(
            origin, -LOGIT_LIMIT, LOGIT_LIMIT, own_depth, detail, typical.FINEST, 0.0, usual_rate + boost
        )
        knots, first = spline.with_room(knots, stop + tracing.MAX_KNOTS), stop
        stop = _trace(own, fit, index, goal, tracing.begin(first, start), knots, scratch)
        mixture.write(parts, count, first, stop, origin, spline.normalise(knots, first, stop, origin))
        parts[count, WEIGHT] = weight
        count += 1
    return parts[:count], knots[:stop]


@kernel
def _depth_for(own: Sample, fit: Fit, depth: float, fair: tuple[float, float]) -> float:
    """A narrow posterior's errors move its rates less. They move its probabilities as much."""
    variance = 0.0
    for index in range(len(fit.slices)):
        variance += fit.slices[index, WEIGHT] * _rough_logit(own, fit.slices, index)[1] ** 2
    return depth - 1 + min(max(0.5 * math.log(variance), -3.0 if math.isnan(fair[0]) else -0.5), 2.0)


@entry
def shrink(samples: Table, fit: Fit, depth: float, tail_mass: float, fair: tuple[float, float]) -> Table:
    """For each sample: its mean rate, its interval, and the probability outside two logits, unless they are NaN."""
    results = np.zeros((len(samples), 4))
    for row in range(len(samples)):
        parts, knots = posterior(samples, row, fit, _depth_for(sample.read(samples, row), fit, depth, fair))
        results[row, 0], results[row, 1], results[row, 2] = mixture.describe(parts, knots, tail_mass)
        if not math.isnan(fair[0]):
            outside = (
                mixture.tail(parts, knots, fair[0], False)[0] + mixture.tail(parts, knots, fair[1], True)[0]
            )
            results[row, 3] = min(outside, 1.0)
    return results
