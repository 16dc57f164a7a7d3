"""The contrasts of just two samples under a uniform prior, from a table over one's logit x and the log odds ratio δ.

With σ integrated out, two logits at a distance r from (μ, μ) have the density e^(−r / scale) / r, up to a constant.
That makes a cusp at δ = 0, so the steps in δ shrink geometrically towards it from both sides.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from deciban.core.density import ladder, steps
from deciban.core.hierarchy import sample
from deciban.core.hierarchy.lattice.fit import LOG_COMPLEMENT, LOG_RATE, RATE_ROW, log_peak, tabulate_rates
from deciban.core.hierarchy.sample import Sample
from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.jit.sums import loose_add
from deciban.core.numerics import elementary, search
from deciban.core.numerics.search import Probe
from deciban.core.numerics.special import rough_normal_score
from deciban.core.two_rates import tails
from deciban.core.two_rates.contrasts import (
    A_GREATER,
    ABOVE,
    B_GREATER,
    BELOW,
    DIFFERENCE_ENDS,
    FIGURES,
    ODDS_RATIO,
    RATIO,
)
from deciban.core.two_rates.tails import DIFFERENCE, LOG_ODDS_RATIO, LOG_RATIO

LEFT_OUT = 4e-6  # Of an interval's tail.
_NEAREST, _SHRINKING = -15.0, 0.7  # In logs: the δ nearest to 0 over the unit, and each step away from it.
_PRIOR_STEP = 0.6
_NEGLIGIBLE_SHIFT = 0.02  # In the typical logit, over which its prior is straight.
_MOST_CELLS = 20_000
_TURN = cmath.exp(0.9j * math.pi)  # About the quickest ripple that the steps in x can show.
_LARGEST_RIPPLE = 3e-4  # The rule's error is the far smaller ripple at twice that pace.
LARGEST_SCALE, SMALLEST_TAIL = 1.0, 0.004
STEPS_IN_SDS = 0.6, 0.3  # To be tried in turn.
_FEWEST = 2  # Of either outcome. With fewer, a contrast has a kink in x.


class _Joint(NamedTuple):
    """Rows of `length` cells, end to end: one row for each x, and one cell for each δ from the `first` on."""

    masses: Column
    totals: Column
    rates: Table  # At each x.
    start: float
    step: float
    first: int
    length: int
    unit: float  # Far from 0, δ moves by this times _SHRINKING.


@kernel
def _gap_at(place: int, unit: float) -> tuple[float, float]:
    """δ and its step."""
    growth = math.exp(_NEAREST + _SHRINKING * (abs(place + 0.5) - 0.5))
    return math.copysign(unit * math.log1p(growth), place + 0.5), growth / (1 + growth)


@kernel
def _place_of(gap: float, unit: float) -> tuple[float, float]:
    """The inverse of `_gap_at`, and its slope."""
    size = min(abs(gap) / unit, 1e6)
    slope = -elementary.exp(-size).minus_one
    distance = (size + math.log(slope) - _NEAREST) / _SHRINKING + 0.5
    if distance <= 0:
        return -0.5, 0.0
    return math.copysign(distance, gap) - 0.5, 1 / (slope * unit * _SHRINKING)


@kernel
def _prior(gap: float, scale: float, odds: Column, densities: Column) -> None:
    """The prior of the two logits at each x, by the trapezoid rule in v, with μ = x + (δ + |δ| sinh v) / 2."""
    half, pull, middle = abs(gap) / 2, math.sqrt(2) / scale, math.exp(gap / 2)
    step = 1 / math.sqrt(1 / _PRIOR_STEP**2 + half * pull + half * half + 9 * scale**4)
    growth, power, central = math.exp(step), 1.0, math.exp(-half * pull)
    for row in range(len(odds)):
        densities[row] = 0.0
    while True:
        power *= growth
        shift, distance = half * (power - 1 / power) / 2, half * (power + 1 / power) / 2
        weight = elementary.exp(-distance * pull).value
        if (distance - half) * pull - shift > 11:
            break
        if shift < _NEGLIGIBLE_SHIFT:
            central += 2 * weight
            continue
        up = elementary.exp(shift).value
        for row in range(len(odds)):
            above, below = odds[row] * (middle * up), odds[row] * (middle / up)
            over, under = (1 + above) ** 2, (1 + below) ** 2
            densities[row] += weight * (above * under + below * over) / (over * under)
    for row in range(len(odds)):
        densities[row] = step * (
            densities[row] + central * odds[row] * middle / (1 + odds[row] * middle) ** 2
        )


@kernel
def _below(joint: _Joint, kind: int, gap: float) -> tuple[float, float, float]:
    """The mass with a contrast under a gap, its slope, and how much its terms ripple from one x to the next."""
    event, below, slope, ripple = tails.event_at(kind, gap, False), 0.0, 0.0, 0j
    for row in range(joint.rates.shape[1]):
        logit, rate = joint.start + row * joint.step, joint.rates[RATE_ROW, row]
        limit, gain = tails.threshold(event, logit, 0.0, rate, 1 - rate, logit)
        (place, stretch), first = _place_of(limit, joint.unit), steps.MARGIN + row * joint.length
        total, mass = steps.between(
            joint.masses, joint.totals, first, first + joint.length, place - joint.first
        )
        below, slope, ripple = below + total, slope + mass * stretch * gain, total + ripple * _TURN
    return below, slope, abs(ripple)


@kernel
def _probe_quantile(
    log_size: float, joint: _Joint, kind: int, sign: float, mass: float, worst: Column
) -> Probe:
    """The gap is sign × e^log_size, which keeps the search away from the cusp."""
    size = math.exp(log_size)
    below, slope, error = _below(joint, kind, sign * size)
    beyond, wanted, side = (below, mass, -1.0) if mass <= 0.5 else (1 - below, 1 - mass, 1.0)
    excess = math.log(max(beyond, 1e-300) / wanted)
    change = sign * side * excess * beyond / (slope * size)
    is_last = abs(excess) < 3e-3 and abs(change) < 0.02
    worst[0] = max(worst[0], error * is_last * max(0.025 / wanted, 1.0))
    return Probe((below > mass) == (sign > 0), math.log(max(1 + change, 0.1)), is_last)


@kernel
def _information(own: Sample, lowest: float, highest: float) -> float:
    """A sample's, in the middle of its range, or at its own rate if it has more there."""
    rate, complement = ladder.rates((lowest + highest) / 2)
    return own.trials * max(rate * complement, own.rarer_rate * (1 - own.rarer_rate))


@entry
def _tabulate(
    outer: Sample, inner: Sample, scale: float, in_sds: float, ends: tuple[float, float, float, float]
) -> tuple[_Joint, Column]:
    """The table, and its means of δ, δ², x, and the inner rate's lead and lag. It is empty if too large."""
    informations = _information(outer, ends[0], ends[1]), _information(inner, ends[2], ends[3])
    step = in_sds / math.sqrt(informations[0] + informations[1] + 2)
    unit = 0.45 / math.sqrt(informations[1] + 2 + 0.25 / scale**2) / _SHRINKING
    rows, first = 2 + int((ends[1] - ends[0]) / step), math.floor(_place_of(ends[2] - ends[1], unit)[0])
    length = 2 + math.floor(_place_of(ends[3] - ends[0], unit)[0]) - first
    fewest = min(outer.successes, outer.failures, inner.successes, inner.failures)
    rows *= rows * length < _MOST_CELLS and fewest >= _FEWEST
    masses, rates, others = (
        np.zeros(rows * length + 2 * steps.MARGIN),
        np.empty((3, rows)),
        np.empty((3, rows)),
    )
    odds, own, densities, sums = np.empty(rows), np.empty(rows), np.empty(rows), np.zeros(6)
    tabulate_rates(rates, ends[0], step, rows)
    peaks = log_peak(outer) + log_peak(inner)
    for row in range(rows):
        odds[row] = math.exp(ends[0] + row * step)
        own[row] = (
            outer.successes * rates[LOG_RATE, row] + outer.failures * rates[LOG_COMPLEMENT, row] - peaks
        )
    for cell in range(length if rows else 0):
        gap, width = _gap_at(first + cell, unit)
        _prior(gap, scale, odds, densities)
        tabulate_rates(others, ends[0] + gap, step, rows)
        area = lead = position = 0.0
        for row in range(rows):
            log = inner.successes * others[LOG_RATE, row] + inner.failures * others[LOG_COMPLEMENT, row]
            densities[row] *= width * elementary.exp(own[row] + log).value
        for row in range(rows):
            mass = masses[steps.MARGIN + row * length + cell] = densities[row]
            area, position = loose_add(area, mass), loose_add(position, mass * row)
            lead = loose_add(lead, mass * (others[RATE_ROW, row] - rates[RATE_ROW, row]))
        terms = (
            area * gap,
            area * gap * gap,
            ends[0] * area + step * position,
            max(lead, 0.0),
            max(-lead, 0.0),
            area,
        )
        for index in range(len(terms)):
            sums[index] += terms[index]
    area, totals = sums[-1], np.empty(len(masses))
    for index in range(len(masses)):
        masses[index] /= area
    for index in range(len(sums)):
        sums[index] /= area
    steps.fill_totals(masses, totals)
    return _Joint(masses, totals, rates, ends[0], step, first, length, unit), sums


@entry
def compare(
    samples: Table,
    a: int,
    b: int,
    scale: float,
    in_sds: float,
    ends: Table,
    tail_mass: float,
    log_limit: float,
) -> tuple[Column, float]:
    """The figures of `two_rates.contrasts`, and the smaller loss, which is NaN if the table declines.

    `ends` holds the logits beyond which each sample's is negligible. `in_sds` is the step in x.
    """
    sign = 1.0 if ends[a, 1] - ends[a, 0] <= ends[b, 1] - ends[b, 0] else -1.0
    a, b = (a, b) if sign > 0 else (b, a)  # The integrand is smoother over the narrower rate.
    joint, sums = _tabulate(
        sample.read(samples, a),
        sample.read(samples, b),
        scale,
        in_sds,
        (ends[a, 0], ends[a, 1], ends[b, 0], ends[b, 1]),
    )
    figures, worst, is_swapped = np.empty(FIGURES), np.zeros(1), int(sign < 0)
    if not sums[1] > 0:
        return figures, math.nan
    less = min(max(_below(joint, LOG_ODDS_RATIO, 0.0)[0], 0.0), 1.0)
    under, _, worst[0] = _below(joint, LOG_RATIO, sign * log_limit) if log_limit else (less, 0.0, 0.0)
    under = min(max(under, 0.0), 1.0)
    figures[B_GREATER + is_swapped], figures[A_GREATER - is_swapped] = 1 - less, less
    figures[ABOVE + is_swapped], figures[BELOW - is_swapped] = 1 - under, under
    sd, (rate, complement) = math.sqrt(sums[1] - sums[0] ** 2), ladder.rates(sums[2] + sums[0] / 2)
    for end, mass in enumerate((tail_mass, 1 - tail_mass, 0.5)):
        guess = sums[0] + rough_normal_score(mass, 1 - mass) * sd
        side = 1.0 if mass > less else -1.0
        guess = max(side * guess, 0.05 * sd)
        for kind, place, factor in (
            (LOG_ODDS_RATIO, ODDS_RATIO, 1.0),
            (LOG_RATIO, RATIO, complement),
            (DIFFERENCE, DIFFERENCE_ENDS, rate),
        ):
            if abs(mass - less) < 1e-5:
                guess = 0.0
            elif end < 2 or kind != DIFFERENCE:  # Each contrast is about a multiple of the one before.
                arguments = (joint, kind, side, mass, worst)
                guess = math.exp(
                    search.find_root(_probe_quantile, arguments, -40.0, 5.0, math.log(guess * factor))
                )
            if end < 2 or kind != DIFFERENCE:
                figures[place + (end if end == 2 else end ^ is_swapped)] = sign * side * guess + 0.0
    return figures, min(sums[3], sums[4]) if worst[0] < _LARGEST_RIPPLE else math.nan
