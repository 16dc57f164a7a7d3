"""The mode and the highest-density region, for a density of any shape.

The region is everything above some height. Each slope of the density crosses that height at most once, so
Newton's method finds the crossings, and an outer Newton loop finds the height that holds the wanted mass.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, Table, entry, inlined, kernel
from deciban.core.numerics.rate import ALWAYS, LOGIT_LIMIT, NEVER, Rate, bounded_logit, rate_at_logit, rate_of
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import rough_normal_score
from deciban.core.priors import build
from deciban.core.priors.algebra import log_logit_density, log_masses
from deciban.core.priors.component import ALPHA_SHAPE, BETA_SHAPE, FAMILY, LOWER, UPPER, Prior
from deciban.core.priors.curve import BETA, POINT
from deciban.core.priors.quantile import equal_tailed, main_outline, rough_logit
from deciban.core.priors.slopes import LEFT, RIGHT, Slopes, Span, end_of, find_slopes, log_density, span_of

# For each slope, the logits at which the region's part of it starts and stops. They are NaN if it has none.
type Region = Table

# The regions of a search: the one being tried, and the closest so far that were too small and too large.
_TRIED, _INNER, _OUTER = range(3)
_SAME_HEIGHT = 1e-12
_LOGIT_TOLERANCE = 1e-12
_UNBOUNDED_HEIGHT = 1e-13 * LOGIT_LIMIT


class Densest(NamedTuple):
    mode: float  # NaN if there is no single one.
    region: list[list[float]]  # Intervals: point masses first, heaviest first.


class _Problem(NamedTuple):
    prior: Prior  # It gives the masses.
    shape: Prior  # It ranks the rates as `prior` does, and gives the heights.
    slopes: Slopes
    of_gaps: bool  # Whether to weigh the gaps around a region, which keeps more digits if they hold less.
    target: float


@kernel
def _mode(prior: Prior, slopes: Slopes) -> float:
    """NaN if two places share the greatest height, as two unbounded ends do."""
    best_height, best_rate, is_tied = -math.inf, math.nan, False
    for row in range(len(slopes)):
        for side in range(2):
            logit, rate, height, _ = end_of(slopes, row, side)
            if abs(logit) == LOGIT_LIMIT and height > _UNBOUNDED_HEIGHT:
                slope = log_density(prior, span_of(slopes, row), rate_at_logit(logit)).slope
                height = math.inf if slope * logit > _UNBOUNDED_HEIGHT else height
            if height > best_height + _SAME_HEIGHT:
                best_height, best_rate, is_tied = height, rate, False
            elif height >= best_height - _SAME_HEIGHT and rate != best_rate:
                is_tied = True
    return math.nan if is_tied else best_rate


@kernel
def _probe_crossing(logit: float, shape: Prior, span: Span, height: float, is_rising: bool) -> Probe:
    here = log_density(shape, span, rate_at_logit(logit))
    step = 0.0 if here.height == height else (height - here.height) / here.slope
    return Probe((here.height > height) == is_rising, step, abs(step) < 0.01 * _LOGIT_TOLERANCE)


@kernel
def _cut(problem: _Problem, height: float, region: Region) -> tuple[float, float]:
    """Move the region to a new height, starting from its old ends.

    Returns the mass lost per unit of height, and the gentlest gradient at a crossing.
    """
    loss, gentlest = 0.0, math.inf
    for row in range(len(region)):
        left, right = end_of(problem.slopes, row, LEFT), end_of(problem.slopes, row, RIGHT)
        free_side = LEFT if left.height < right.height else RIGHT
        guess, is_held = region[row, free_side], max(left.height, right.height) > height
        region[row, LEFT], region[row, RIGHT] = (left.logit, right.logit) if is_held else (math.nan, math.nan)
        if is_held and min(left.height, right.height) < height:
            span = (left.bound, right.bound)
            arguments = (problem.shape, span, height, free_side == LEFT)
            region[row, free_side] = find_root(_probe_crossing, arguments, left.logit, right.logit, guess)
            rate = rate_at_logit(region[row, free_side])
            gradient = abs(log_density(problem.shape, span, rate).slope)
            loss += math.exp(log_logit_density(problem.prior, rate)) / gradient
            gentlest = min(gentlest, gradient)
    return loss, gentlest


@inlined
def _is_held(region: Region, row: int) -> bool:
    return not math.isnan(region[row, LEFT])


@kernel
def _end_rate(slopes: Slopes, region: Region, row: int, side: int) -> Rate:
    end = end_of(slopes, row, side)
    is_bound = region[row, side] == end.logit and end.rate == end.bound
    return rate_of(end.rate) if is_bound else rate_at_logit(region[row, side])


@kernel
def _joins_next(slopes: Slopes, region: Region, row: int) -> bool:
    if row < 0 or row + 1 == len(slopes):
        return False
    end, start = end_of(slopes, row, RIGHT), end_of(slopes, row + 1, LEFT)
    return bool(
        region[row, RIGHT] == end.logit and region[row + 1, LEFT] == start.logit and end.rate == start.rate
    )


@entry
def _mass_between(prior: Prior, lower: Rate, upper: Rate) -> float:
    return math.exp(log_masses(prior, lower, upper).within.high)


@kernel
def _mass(problem: _Problem, region: Region) -> float:
    total, previous = 0.0, NEVER
    for row in range(len(region)):
        for side in range(2):
            if _is_held(region, row) and not _joins_next(problem.slopes, region, row - 1 + side):
                edge = _end_rate(problem.slopes, region, row, side)
                if problem.of_gaps == (side == LEFT):
                    total += _mass_between(problem.prior, previous, edge)
                previous = edge
    return total + _mass_between(problem.prior, previous, ALWAYS) if problem.of_gaps else total


@kernel
def _intervals(slopes: Slopes, inner: Region, outer: Region, share: float) -> Table:
    """The region `share` of the way from `inner` to `outer`. A flat slope fills from its middle."""
    intervals, count = np.empty((len(slopes), 2)), 0
    for row in range(len(slopes)):
        if not _is_held(outer, row) or (share == 0 and not _is_held(inner, row)):
            continue
        left, right = end_of(slopes, row, LEFT), end_of(slopes, row, RIGHT)
        seed = 0.5 * (left.rate + right.rate)
        if abs(left.height - right.height) > _SAME_HEIGHT:
            seed = left.rate if left.height > right.height else right.rate
        for side in range(2):
            near = _end_rate(slopes, inner, row, side).value if _is_held(inner, row) else seed
            far = _end_rate(slopes, outer, row, side).value
            end = far if share == 1 else near + share * (far - near)
            intervals[count, side] = min(max(end, left.rate), right.rate)
        overlaps = count > 0 and intervals[count - 1, RIGHT] >= intervals[count, LEFT]
        if overlaps or _joins_next(slopes, inner, row - 1):
            intervals[count - 1, RIGHT] = intervals[count, RIGHT]
        else:
            count += 1
    return intervals[:count]


@kernel
def _probe_height(height: float, problem: _Problem, regions: Slopes, masses: Column) -> Probe:
    """Also keeps the inner and outer regions. The last step makes the two the same."""
    loss, gentlest = _cut(problem, height, regions[_TRIED])
    mass, target = _mass(problem, regions[_TRIED]), problem.target
    step = math.log(target / mass if problem.of_gaps else mass / target) * mass / loss
    is_last = abs(step) < min(1e-6, _LOGIT_TOLERANCE * gentlest) and loss < math.inf
    is_too_small = (mass > target) == problem.of_gaps
    for kept in (_INNER, _OUTER):
        if is_last or is_too_small == (kept == _INNER):
            masses[kept] = mass
            for row in range(regions.shape[1]):
                for side in range(2):
                    regions[kept, row, side] = regions[_TRIED, row, side]
    return Probe(is_too_small, step, is_last)


@entry
def _densest(prior: Prior, shape: Prior, level: float, complement: float) -> tuple[float, Table]:
    slopes = find_slopes(shape)
    top, score = main_outline(shape), rough_normal_score(1.0, complement / 2)
    regions, lowest, highest = np.empty((3, len(slopes), 2)), math.inf, -math.inf
    for row in range(len(slopes)):
        for side in range(2):
            end = end_of(slopes, row, side)
            lowest, highest = min(lowest, end.height), max(highest, end.height)
            regions[_TRIED, row, side] = rough_logit(top, score if side == RIGHT else -score)
            regions[_INNER, row, side], regions[_OUTER, row, side] = math.nan, end.logit
    inner, outer, share = regions[_INNER], regions[_OUTER], 1.0
    if highest - lowest <= _SAME_HEIGHT:  # All is flat, so the region is the central one.
        lower, upper = equal_tailed(prior, level)
        for row in range(len(slopes)):
            start, stop = (
                max(end_of(slopes, row, LEFT).rate, lower),
                min(end_of(slopes, row, RIGHT).rate, upper),
            )
            for side, rate in enumerate((start, stop)):
                inner[row, side] = outer[row, side] = (
                    bounded_logit(rate_of(rate)) if start <= stop else math.nan
                )
    else:
        problem, masses = (
            _Problem(prior, shape, slopes, level > complement, min(level, complement)),
            np.empty(3),
        )
        masses[_INNER], masses[_OUTER] = (1.0, 0.0) if problem.of_gaps else (0.0, 1.0)
        find_root(
            _probe_height, (problem, regions, masses), lowest - 1, highest + 1, highest - 0.5 * score * score
        )
        # If floats cannot tell two heights apart, the density between their regions is flat and mass is linear.
        if masses[_INNER] != masses[_OUTER]:
            share = (problem.target - masses[_INNER]) / (masses[_OUTER] - masses[_INNER])
    return _mode(shape, slopes), _intervals(slopes, inner, outer, share)


def _without_floor(prior: Prior) -> Prior:
    """Drop uniform components that lie under all the rest: they rank no rate higher, and drown thin tails."""
    shapes = prior[:, (FAMILY, LOWER, UPPER, ALPHA_SHAPE, BETA_SHAPE)].tolist()
    above = [row for row, shape in enumerate(shapes) if shape != [BETA, 0, 1, 1, 1]]
    return prior[above] if any(shapes[row][1:3] == [0, 1] for row in above) else prior


def mode_and_region(prior: Prior, level: float) -> Densest:
    if len(prior) == 1 and prior[0, FAMILY] != POINT:
        mode, intervals = _densest(prior, prior, level, 1 - level)
        return Densest(mode, intervals.tolist())
    points = sorted(build.point_masses(prior).items(), key=lambda point: -point[1])
    region, held = [], 0.0
    for value, log_mass in points:
        if held < level * (1 - _SAME_HEIGHT):
            region.append([value, value])
            held += math.exp(log_mass)
    mode, rest = math.nan, build.continuous_part(prior)
    if len(rest) and held < level * (1 - _SAME_HEIGHT):
        share, complement = (level - held) / (1 - held), (1 - level) / (1 - held)
        mode, intervals = _densest(rest, _without_floor(rest), share, complement)
        region += intervals.tolist()
    if points:
        is_tied = len(points) > 1 and points[0][1] - points[1][1] <= _SAME_HEIGHT
        mode = math.nan if is_tied else points[0][0]
    return Densest(mode, region)
