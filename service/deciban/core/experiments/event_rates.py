"""Quantiles of an arm's rate of events, or of the difference of two.

Each is the expected total, which is Gamma, times a function of the independent effect. So its distribution function
is the effect's, averaged over the total, by a Gauss rule between the breaks of both.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.experiments import distribution
from deciban.core.experiments.distribution import BEFORE, HIGH, LOW, Point
from deciban.core.jit import Column, Table, entry, inlined, kernel
from deciban.core.numerics.elementary import exp, log
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import rough_normal_score

_ROOTS, _WEIGHTS = np.polynomial.legendre.leggauss(8)
# Mass this far, in logs, below the quantile's tail is left out.
_DEPTH = 17.0
_FALL = 6.0
_LONGEST = 2.0
_MAX_BREAKS = 200
_RANGE = 600.0
_LEVEL = 1e-12
_TINY = 1e-300
# The rows of the room for one rule's nodes.
_WEIGHT, _EFFECT, _SLOPE = range(3)


class Share(NamedTuple):
    """(low + high × ratio) / (first + second × ratio), which rises with the ratio: a rate for each expected event."""

    low: float
    high: float
    first: float
    second: float


class _Rate(NamedTuple):
    """Gamma(shape) × share, over the Gamma's mean."""

    table: Table
    edges: Column
    """The shares at the ends of the table's stretches."""
    share: Share
    shape: float
    breaks: Column
    nodes: Table


@inlined
def _share_at(share: Share, effect: float) -> float:
    if effect > 0:
        inverse = math.exp(-effect)
        return (share.low * inverse + share.high) / (share.first * inverse + share.second)
    return (share.low + share.high * math.exp(effect)) / (share.first + share.second * math.exp(effect))


@kernel
def _total_breaks(shape: float, depth: float) -> Column:
    """Where to cut the range of u, the log of the total over its mean. Its log density is shape × (u − eᵘ + 1)."""
    breaks, lowest, highest = np.zeros(2 * _MAX_BREAKS), _MAX_BREAKS, _MAX_BREAKS
    for side in (-1, 1):
        index, place = _MAX_BREAKS, 0.0
        while shape * (math.expm1(place) - place) < depth:
            slope = shape * abs(math.expm1(place))
            length = 2 * _FALL / (slope + math.sqrt(slope**2 + 2 * shape * math.exp(place) * _FALL))
            index, place = index + side, place + side * min(length, _LONGEST * max(0.5, -0.5 * place))
            breaks[index] = place
        lowest, highest = min(lowest, index), max(highest, index)
    return breaks[lowest : highest + 1]


@inlined
def _place_nodes(rate: _Rate, value: float, start: float, end: float) -> None:
    """At each total: its weight, the effect that gives this value, and that effect's slope in the value."""
    share, nodes = rate.share, rate.nodes
    for node in range(nodes.shape[1]):
        growth = exp(start + 0.5 * (end - start) * (_ROOTS[node] + 1))
        shrinking = 1 / growth.value
        over_low = value * shrinking * share.first - share.low
        under_high = share.high - value * shrinking * share.second
        is_inside = (over_low > _TINY) & (under_high > _TINY)
        nodes[_WEIGHT, node] = (end - start) * _WEIGHTS[node] * exp(-rate.shape * growth.above_tangent).value
        effect = log(over_low / under_high)
        slope = shrinking * (share.first / over_low + share.second / under_high)
        nodes[_EFFECT, node] = effect if is_inside else -math.inf if under_high > _TINY else math.inf
        nodes[_SLOPE, node] = slope if is_inside else 0.0


@kernel
def _distribution_at(rate: _Rate, value: float) -> Point:
    table, edges, _, shape, breaks, nodes = rate
    # As the total grows, the share that gives this value moves towards 0, and so through the edges in order.
    step = -1 if value > 0 else 1
    start, stop = breaks[0], 1
    row = int(np.searchsorted(edges, value * math.exp(-start))) - 1
    weight_sum = below = density = 0.0
    while stop < len(breaks):
        edge = row + (step > 0)
        is_ahead = 0 <= edge < len(edges) and edges[edge] * value > 0
        crossing = max(math.log(value / edges[edge]), start) if is_ahead else math.inf
        end = min(crossing, breaks[stop])
        # Far out the share levels off, and a whole stretch falls on one value.
        is_level = 0 <= row < len(table) and edges[row + 1] - edges[row] < _LEVEL * abs(edges[row])
        _place_nodes(rate, value, start, end)
        for node in range(len(_ROOTS)):
            weight = nodes[_WEIGHT, node]
            weight_sum += weight
            if row >= len(table):
                below += weight
            elif row >= 0:
                point = distribution.at(table, row, nodes[_EFFECT, node])
                below += weight * point.below
                if nodes[_SLOPE, node] and not is_level:
                    density += weight * point.density * nodes[_SLOPE, node]
        if crossing < breaks[stop]:
            if is_level:
                mass = (table[row + 1, BEFORE] if row + 1 < len(table) else 1.0) - table[row, BEFORE]
                density += 2 * mass * math.exp(shape * (end - math.expm1(end))) / abs(value)
            row += step
        else:
            stop += 1
        start = end
    return Point(below / weight_sum, density / weight_sum)


@kernel
def _probe_quantile(place: float, rate: _Rate, unit: float, tail: float) -> Probe:
    """Newton's step on the scale of normal scores, which is nearly straight. The value is unit × sinh(place)."""
    below, density = _distribution_at(rate, unit * math.sinh(place))
    reached = rough_normal_score(below, 1 - below) if 0 < below < 1 else math.nan
    height = math.exp(-0.5 * reached**2) / math.sqrt(2 * math.pi)
    step = (rough_normal_score(tail, 1 - tail) - reached) * height / (density * unit * math.cosh(place))
    return Probe(below > tail, step, abs(below - tail) < 2e-3 * tail and abs(step) < 1e-3)


@entry
def lower_quantile(table: Table, share: Share, shape: float, tail: float) -> float:
    """Of Gamma(shape) × share. `table` is the effect's distribution."""
    negligible = tail * math.exp(-_DEPTH)
    table = table[distribution.row_at(table, negligible) : distribution.row_at(table, 1 - negligible) + 1]
    edges = np.empty(len(table) + 1)
    for index in range(len(edges)):
        edges[index] = _share_at(share, table[index, LOW] if index < len(table) else table[-1, HIGH])
    breaks = _total_breaks(shape, _DEPTH - math.log(tail))
    rate = _Rate(table, edges, share, shape, breaks, np.empty((3, len(_ROOTS))))

    middle = _share_at(share, distribution.quantile(table, 0.5))
    end, score = _share_at(share, distribution.quantile(table, tail)), rough_normal_score(tail, 1 - tail)
    if share.low and share.high:
        guess = middle - math.hypot(middle - end, score * middle / math.sqrt(shape))
        unit = 1e-3 * (middle - guess)
    else:
        spread = math.hypot(math.log(end / middle), score / math.sqrt(shape))
        guess = middle * math.exp(-math.copysign(spread, middle))
        unit = 1e-30 * abs(guess)
    if not unit > 1e-290:  # Both the quantile and the guess are lost beside the other arm's rate.
        return 0.0
    place = find_root(_probe_quantile, (rate, unit, tail), -_RANGE, _RANGE, math.asinh(guess / unit))
    return shape * unit * math.sinh(place)
