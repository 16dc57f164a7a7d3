"""The densest true rates: all those above the height at which they hold a given mass."""

import math

import numpy as np

from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import rough_normal_score
from deciban.core.prevalence.interpolant import CHEBYSHEV, POINTS, VALUES, value_at
from deciban.core.prevalence.panels import LOG_MASS
from deciban.core.prevalence.summary import is_point, mass_between, rate_at
from deciban.core.priors.component import Prior, read

# The log density is lowered by this times the distance from the middle, so that a flat one has a central region.
_TIE_BREAK = 1e-7
_MASS_TOLERANCE = 1e-8
_PLACE_TOLERANCE = 1e-8
_TURN_TOLERANCE = 1e-4
_JUMP = 1e-15
_SLIVER = 1e-6
_LIGHT = math.log(1e-10)

# An outline has a row for each panel: places between which the density is monotonic, then its heights there.
_STOPS = POINTS + 2


@entry
def _height(panels: Table, row: int, place: float, centre: float) -> float:
    return value_at(panels, row, place) - _TIE_BREAK * abs(rate_at(panels, row, place) - centre)


@kernel
def _turn(panels: Table, row: int, first: float, last: float, sign: float, centre: float) -> float:
    """The highest place between two others, or the lowest if `sign` is −1."""
    while last - first > _TURN_TOLERANCE:
        middle, nudge = 0.5 * (first + last), 0.01 * (last - first)
        rise = _height(panels, row, middle + nudge, centre) - _height(panels, row, middle - nudge, centre)
        first, last = (middle - nudge, last) if sign * rise > 0 else (first, middle + nudge)
    return 0.5 * (first + last)


@kernel
def _outline(panels: Table, centre: float) -> Table:
    outline = np.empty((len(panels), 2 * _STOPS))
    for row in range(len(panels)):
        for stop in range(_STOPS):
            point = min(max(stop - 1, 0), POINTS - 1)
            tilt = _TIE_BREAK * abs(rate_at(panels, row, CHEBYSHEV[point]) - centre)
            outline[row, stop], outline[row, _STOPS + stop] = (
                CHEBYSHEV[point],
                panels[row, VALUES + point] - tilt,
            )
        if is_point(panels, row) or panels[row, LOG_MASS] < _LIGHT:
            continue
        for stop in range(1, _STOPS - 1):
            here = outline[row, _STOPS + stop]
            before, after = here - outline[row, _STOPS + stop - 1], here - outline[row, _STOPS + stop + 1]
            sign = math.copysign(1.0, before + after)
            is_turn = before * after >= 0
            if stop in (1, POINTS):  # At a panel's end, only a step inward can tell.
                is_turn = (
                    sign * (_height(panels, row, outline[row, stop] * (1 - _TURN_TOLERANCE), centre) - here)
                    > 0
                )
            if is_turn:
                place = _turn(panels, row, outline[row, stop - 1], outline[row, stop + 1], sign, centre)
                height = _height(panels, row, place, centre)
                if sign * (height - here) > 0:
                    outline[row, stop], outline[row, _STOPS + stop] = place, height
    return outline


@kernel
def _secant_step(earlier: Column, point: float, miss: float) -> float:
    """`earlier` holds the last point and its miss, and takes these."""
    step = miss * (point - earlier[0]) / (earlier[1] - miss)
    earlier[0], earlier[1] = point, miss
    return float(step)


@kernel
def _probe_crossing(
    place: float, panels: Table, row: int, height: float, centre: float, is_rising: bool, earlier: Column
) -> Probe:
    miss = _height(panels, row, place, centre) - height
    step = _secant_step(earlier, place, miss)
    return Probe((miss >= 0) == is_rising, step, abs(step) < _PLACE_TOLERANCE)


@kernel
def _crossing(panels: Table, outline: Table, row: int, stop: int, height: float, centre: float) -> float:
    """Where the density passes the height, between this stop and the one before."""
    first, last, miss = outline[row, stop - 1], outline[row, stop], outline[row, _STOPS + stop] - height
    earlier = np.array([first, outline[row, _STOPS + stop - 1] - height])
    guess = last + _secant_step(earlier, last, miss)
    return find_root(_probe_crossing, (panels, row, height, centre, miss >= 0, earlier), first, last, guess)


@kernel
def _cut(
    panels: Table, outline: Table, height: float, centre: float, pieces: list[tuple[float, float]]
) -> float:
    """Fill `pieces` with the intervals at or above the height, and return their mass."""
    pieces.clear()
    mass = 0.0
    for row in range(len(panels)):
        first = -1.0
        for stop in range(1, 0 if is_point(panels, row) else _STOPS + 1):
            was_held = outline[row, _STOPS + stop - 1] >= height
            if was_held == (stop < _STOPS and outline[row, _STOPS + stop] >= height):
                continue
            place = _crossing(panels, outline, row, stop, height, centre) if stop < _STOPS else 1.0
            if was_held:
                mass += mass_between(panels, row, first, place)
                lower, upper = rate_at(panels, row, first), rate_at(panels, row, place)
                pieces.append((pieces.pop()[0] if pieces and lower <= pieces[-1][1] else lower, upper))
            first = place
    return mass


@entry
def densest_rates(panels: Table, prior: Prior, mass: float) -> list[tuple[float, float]]:
    """The intervals of highest density that hold this mass, without the point masses."""
    least, most = 1.0, 0.0
    for row in range(len(prior)):
        part = read(prior, row)
        if part.lower < part.upper and part.log_weight.high > -math.inf:
            least, most = min(least, part.lower), max(most, part.upper)
    pieces = _above_a_height(panels, mass, 0.5 * (least + most))
    for index, (lower, upper) in enumerate(pieces):
        # The panels stop where the mass does, which may be just short of the prior's bounds.
        sliver = _SLIVER * (upper - lower)
        pieces[index] = least if lower - least < sliver else lower, most if most - upper < sliver else upper
    return pieces


@kernel
def _probe_height(
    height: float,
    panels: Table,
    outline: Table,
    mass: float,
    centre: float,
    pieces: list[tuple[float, float]],
    earlier: Column,
) -> Probe:
    """On the log of the mass left out, which is nearly linear in the log height."""
    held = _cut(panels, outline, height, centre, pieces)
    step = _secant_step(earlier, height, math.log((1 - held) / (1 - mass)))
    is_found = abs(held - mass) <= _MASS_TOLERANCE * min(mass, 1 - mass)
    return Probe(held < mass, 0.0 if is_found else step, is_found)


@kernel
def _above_a_height(panels: Table, mass: float, centre: float) -> list[tuple[float, float]]:
    outline, pieces = _outline(panels, centre), [(0.0, 0.0) for _ in range(0)]
    lowest, highest = math.inf, -math.inf
    for row in range(len(panels)):
        for stop in range(0 if is_point(panels, row) else _STOPS):
            height = outline[row, _STOPS + stop]
            lowest, highest = min(lowest, height), max(highest, height)
    # A normal curve gives the first guess.
    score = rough_normal_score((1 + mass) / 2, (1 - mass) / 2)
    arguments = panels, outline, mass, centre, pieces, np.array([highest, -math.log(1 - mass)])
    height = find_root(_probe_height, arguments, lowest - 1, highest, highest - 0.5 * score * score)
    # Where the density is flat, the mass jumps at the height.
    if _cut(panels, outline, height, centre, pieces) < mass - _MASS_TOLERANCE:
        _cut(panels, outline, height - _JUMP * max(1.0, abs(height)), centre, pieces)
    return pieces
