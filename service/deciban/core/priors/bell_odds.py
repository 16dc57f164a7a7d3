"""What `beta_odds` finds, for a whole logit-scale prior, whose areas need quadrature.

Here the panels lie on a lattice that starts at an end of the interval, and have one of a few widths. So rows share
panels, and all that does not depend on the counts is worked out once for each: a node then costs a row one `exp`.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, Table, entry, inlined, kernel
from deciban.core.jit.instructions import from_bits, multiply_add, to_bits
from deciban.core.numerics import elementary, wide
from deciban.core.numerics.rate import Rate, logit_of, rate_at_logit
from deciban.core.numerics.wide import Wide
from deciban.core.priors import bell, powers, quadrature
from deciban.core.priors.beta_odds import OuterShare, log_odds_outside, share_at_end
from deciban.core.priors.curve import (
    Curve,
    beta_curve,
    derivatives,
    log_height,
    log_powers,
    outline,
    power_slope,
    tilted,
)
from deciban.core.priors.quadrature import NODES, ORDER, WEIGHTS
from deciban.core.priors.rows import first_occurrences

_MOST_SLOTS, _SLOTS_A_WIDTH, _MOST_PANELS = 8191, 257, 24
_ALL_WEIGHTS = np.tile(WEIGHTS, _MOST_PANELS)
_PEAK_FALL, _TAIL_FALL = 32.0, 42.0  # What a first panel aims at.
_PEAK_ALLOWANCE = 4.0  # A panel that holds the peak may fall this much less for each logit of its width.
_NARROWINGS, _NARROWING = 4, 0.75
_WIDTH_SHIFT = 50  # Clearing this many bits leaves four widths in each octave.
# A prior that is steeper over a panel would cancel too many digits against the data.
_STEEPEST_PRIOR = 500.0
# A panel's columns: the rate at its middle, the prior's log height there, and three runs of nodes.
_VALUE, _COMPLEMENT, _LOG, _LOG_COMPLEMENT, _LOG_HEIGHT = 0, 1, 2, 4, 6
_OFFSETS, _BENDS, _PRIOR_RISES, _COLUMNS = range(8, 8 + 4 * ORDER, ORDER)


class _Store(NamedTuple):
    keys: Table  # Of the panel in each slot: its lattice's origin and width, and its index.
    panels: Table
    rises: Column  # At the nodes of the area in hand.


class _Lattice(NamedTuple):
    origin: Wide  # A logit.
    width: float


class _Limit(NamedTuple):
    """An end of the interval, and the log prior there."""

    rate: Rate
    logit: Wide
    slope: float
    curvature: float


@kernel
def _fill_panel(panels: Table, slot: int, prior: Curve, lattice: _Lattice, index: float) -> None:
    middle = wide.add(lattice.origin, wide.times(wide.of(lattice.width), index + 0.5))
    rate = rate_at_logit(middle.high)
    anchor = quadrature.anchored(prior, rate)
    is_steep = abs(anchor.slope) * lattice.width > _STEEPEST_PRIOR
    height = wide.of(math.nan) if is_steep else log_height(prior, rate)
    panels[slot, _VALUE], panels[slot, _COMPLEMENT] = rate.value, rate.complement
    for column, number in ((_LOG, rate.log), (_LOG_COMPLEMENT, rate.log_complement), (_LOG_HEIGHT, height)):
        panels[slot, column], panels[slot, column + 1] = number
    shift = wide.difference(middle, anchor.logit)
    for node in range(ORDER):
        offset = shift + 0.5 * lattice.width * NODES[node]
        panels[slot, _OFFSETS + node] = offset
        panels[slot, _BENDS + node] = powers.bend(anchor.data_pivot, offset)
    for node in range(ORDER):  # Before any data, the bell is the whole curve.
        offset = panels[slot, _OFFSETS + node]
        fall = bell.bend(prior.bell, anchor.bell_pivot, offset * prior.inverse_scale.high)
        panels[slot, _PRIOR_RISES + node] = anchor.slope * offset - fall


@inlined
def _slot_of(store: _Store, prior: Curve, lattice: _Lattice, index: float) -> int:
    """A panel keeps its slot until another needs it."""
    keys, origin, width = store.keys, lattice.origin.high, lattice.width
    code = (to_bits(width) >> _WIDTH_SHIFT) * _SLOTS_A_WIDTH + (to_bits(origin) >> 40) + int(index)
    slot = int(np.int64(np.uint32(code) % np.uint32(len(keys))))
    if keys[slot, 0] != origin or keys[slot, 1] != width or keys[slot, 2] != index:
        keys[slot, 0], keys[slot, 1], keys[slot, 2] = origin, width, index
        _fill_panel(store.panels, slot, prior, lattice, index)
    return slot


@inlined
def _weighted_sum(rises: Column, count: int) -> float:
    for node in range(count):
        rises[node] = _ALL_WEIGHTS[node] * elementary.exp(rises[node]).value
    return quadrature.total_of(rises, count)


@inlined
def _march(
    store: _Store, prior: Curve, data: Curve, lattice: _Lattice, first: float, only_way: float
) -> Wide:
    """The log area from the highest panel outward, both ways if `only_way` is 0.

    It is +∞ if a panel is too wide, and NaN if the panels do not serve for another reason.
    """
    panels, rises, trials = store.panels, store.rises, data.alpha.high + data.beta.high
    base, top, count, index, way = wide.of(0.0), -math.inf, 0, first, only_way or 1.0
    while count < len(rises):
        slot = _slot_of(store, prior, lattice, index)
        logs = wide.at(panels, slot, _LOG), wide.at(panels, slot, _LOG_COMPLEMENT)
        rate = Rate(panels[slot, _VALUE], panels[slot, _COMPLEMENT], *logs)
        height = wide.add(wide.at(panels, slot, _LOG_HEIGHT), log_powers(data, rate))
        base = base if count else height
        lift, slope, row = wide.difference(height, base), power_slope(data, rate), np.uint64(slot)
        for node in range(ORDER):
            rise = multiply_add(slope, panels[row, _OFFSETS + node], panels[row, _PRIOR_RISES + node] + lift)
            rises[np.uint64(count + node)] = multiply_add(-trials, panels[row, _BENDS + node], rise)
        left, right = rises[count], rises[count + ORDER - 1]
        if count:
            deepest = quadrature.deepest_end(top - max(left, right))
        else:
            for node in range(ORDER):
                top = max(top, rises[node])
            deepest = quadrature.deepest_end(0.0) - (0.0 if only_way else _PEAK_ALLOWANCE * lattice.width)
        if not top - min(left, right) <= deepest:
            return wide.of(math.nan if math.isnan(lift) else math.inf)
        count, index = count + ORDER, index + way
        if top - (right if way > 0 else left) > quadrature.NEGLIGIBLE_DEPTH:
            if only_way or way < 0:
                return wide.plus(base, math.log(0.5 * lattice.width * _weighted_sum(rises, count)))
            index, way = first - 1, -1.0
    return wide.of(math.nan)


@kernel
def _log_area(
    store: _Store, prior: Curve, data: Curve, origin: Wide, reach: float, start: float, way: float
) -> Wide:
    """One way from the origin; or if `way` is 0, both ways from the offset `start`."""
    widest = quadrature.PANEL_NEAR_POLE / max(1.0, prior.inverse_scale.high)
    is_hopeless, reach = reach > _MOST_PANELS / 3 * widest, min(reach, widest)
    for _ in range(0 if is_hopeless else _NARROWINGS):
        lattice = _Lattice(origin, from_bits(to_bits(reach) >> _WIDTH_SHIFT << _WIDTH_SHIFT))
        area = _march(store, prior, data, lattice, np.floor(start / lattice.width + 0.5 * way), way)
        if area.high != math.inf:
            return area
        reach = _NARROWING * lattice.width
    return wide.of(math.nan)


@kernel
def _limit(prior: Curve, rate: Rate) -> _Limit:
    found = derivatives(prior, rate)
    return _Limit(rate, logit_of(rate), found.slope.high, found.curvature)


@inlined
def _share(store: _Store, prior: Curve, data: Curve, limit: _Limit, total: Wide) -> OuterShare:
    if math.isinf(limit.logit.high):
        return share_at_end(limit.rate)
    found = powers.derivatives(data.alpha, data.beta, limit.rate.value, limit.rate.complement)
    slope = found.slope.high + limit.slope
    reach = quadrature.reach_of_fall(slope, found.curvature + limit.curvature, _TAIL_FALL)
    area = _log_area(store, prior, data, limit.logit, reach, 0.0, -1.0 if slope >= 0 else 1.0)
    return OuterShare(wide.difference(area, total), slope, 1.0)


@kernel
def _log_odds(
    store: _Store, prior: Curve, successes: float, failures: float, start: _Limit, end: _Limit
) -> float:
    data, top = beta_curve(wide.of(successes), wide.of(failures)), outline(tilted(prior, successes, failures))
    origin = end.logit if math.isinf(start.logit.high) else start.logit
    reach = top.width * math.sqrt(2 * _PEAK_FALL)
    total = _log_area(store, prior, data, origin, reach, top.logit - origin.high, 0.0)
    if math.isnan(total.high):
        return math.nan
    lower, upper = _share(store, prior, data, start, total), _share(store, prior, data, end, total)
    return math.nan if math.isnan(lower.log_height + upper.log_height) else log_odds_outside(lower, upper)


@entry
def bell_log_odds(prior: Curve, successes: Column, trials: Column, lower: Rate, upper: Rate) -> Column:
    """NaN for a row that needs more care."""
    log_odds, firsts = np.empty(len(trials)), first_occurrences(successes, trials)
    slots = min(len(trials), _MOST_SLOTS)
    store = _Store(np.zeros((slots, 3)), np.empty((slots, _COLUMNS)), np.empty(len(_ALL_WEIGHTS)))
    start, end = _limit(prior, lower), _limit(prior, upper)
    for row in range(len(trials)):
        if firsts[row] < row:
            log_odds[row] = log_odds[firsts[row]]
        elif trials[row] > 0:
            log_odds[row] = _log_odds(store, prior, successes[row], trials[row] - successes[row], start, end)
        else:
            log_odds[row] = math.nan
    return log_odds
