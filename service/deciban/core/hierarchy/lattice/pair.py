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
from deciban.core.hierarchy.lattice.fit import RATE_ROW, RATE_ROWS, log_peak, log_powers, tabulate_rates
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
_AT_ZERO = 1e-6  # A quantile this near the cusp, in probability, is on it.
_MOST_CELLS = 20_000
_MOST_UNITS = 650  # Of δ from 0. A little further, `_gap_at` would overflow.
_TURN = cmath.exp(0.9j * math.pi)  # About the quickest ripple that the steps in x can show.
_LARGEST_RIPPLE = 3e-4  # The rule's error is the far smaller ripple at twice that pace.
LARGEST_SCALE, SMALLEST_TAIL = 1.0, 0.004
STEPS_IN_SDS = 0.6, 0.3  # To be tried in turn.
_FEWEST = 2  # Of either outcome. With fewer, a contrast has a kink in x.


class _Arm(NamedTuple):
    counts: Sample
    lowest: float  # Its logit is negligible beyond these.
    highest: float


class _Means(NamedTuple):
    gap: float  # δ
    sd: float
    least_loss: float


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
        if not (distance - half) * pull - shift <= 11:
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
    return min(max(below, 0.0), 1.0), slope, abs(ripple)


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
def _information(arm: _Arm) -> float:
    """In the middle of its range, or at its observed rate if it has more there."""
    (rate, complement), observed = ladder.rates((arm.lowest + arm.highest) / 2), arm.counts.rarer_rate
    return arm.counts.trials * max(rate * complement, observed * (1 - observed))


@entry
def _tabulate(outer: _Arm, inner: _Arm, scale: float, in_sds: float) -> tuple[_Joint, _Means]:
    """The means are NaN if the table would be too large."""
    step = in_sds / math.sqrt(_information(outer) + _information(inner) + 2)
    unit = 0.45 / math.sqrt(_information(inner) + 2 + 0.25 / scale**2) / _SHRINKING
    first = math.floor(_place_of(inner.lowest - outer.highest, unit)[0])
    length = 2 + math.floor(_place_of(inner.highest - outer.lowest, unit)[0]) - first
    rows = 2 + int((outer.highest - outer.lowest) / step)
    furthest = max(inner.highest - outer.lowest, outer.highest - inner.lowest)
    rows, length = (rows, length) if rows * length < _MOST_CELLS and furthest < _MOST_UNITS * unit else (0, 0)
    rates, others = np.empty((RATE_ROWS, rows)), np.empty((RATE_ROWS, rows))
    odds, logs, column = np.empty(rows), np.empty(rows), np.empty(rows)
    masses, peaks = (
        np.zeros(rows * length + 2 * steps.MARGIN),
        log_peak(outer.counts) + log_peak(inner.counts),
    )
    tabulate_rates(rates, outer.lowest, step, rows)
    for row in range(rows):
        odds[row], logs[row] = (
            math.exp(outer.lowest + row * step),
            log_powers(outer.counts, rates, row) - peaks,
        )
    total = mean = square = ahead = behind = 0.0
    for cell in range(length):
        (gap, width), area, lead = _gap_at(first + cell, unit), 0.0, 0.0
        _prior(gap, scale, odds, column)
        tabulate_rates(others, outer.lowest + gap, step, rows)
        for row in range(rows):
            column[row] *= width * elementary.exp(logs[row] + log_powers(inner.counts, others, row)).value
            area = loose_add(area, column[row])
            lead = loose_add(lead, column[row] * (others[RATE_ROW, row] - rates[RATE_ROW, row]))
        for row in range(rows):
            masses[steps.MARGIN + row * length + cell] = column[row]
        total, mean, square = total + area, mean + area * gap, square + area * gap * gap
        ahead, behind = ahead + max(lead, 0.0), behind + max(-lead, 0.0)
    for index in range(len(masses)):
        masses[index] /= total
    totals, mean = np.empty(len(masses)), mean / total
    steps.fill_totals(masses, totals)
    means = _Means(mean, math.sqrt(square / total - mean * mean), min(ahead, behind) / total)
    return _Joint(masses, totals, rates, outer.lowest, step, first, length, unit), means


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

    `in_sds` is the step in x, and `ends` holds the logits beyond which each sample's is negligible.
    """
    is_swapped = int(ends[a, 1] - ends[a, 0] > ends[b, 1] - ends[b, 0])
    a, b, sign = (b, a, -1.0) if is_swapped else (a, b, 1.0)  # The integrand is smoother over the narrower.
    outer = _Arm(sample.read(samples, a), ends[a, 0], ends[a, 1])
    inner = _Arm(sample.read(samples, b), ends[b, 0], ends[b, 1])
    figures, ripple = np.empty(FIGURES), np.zeros(1)
    if (
        min(outer.counts.successes, outer.counts.failures, inner.counts.successes, inner.counts.failures)
        < _FEWEST
    ):
        return figures, math.nan
    joint, means = _tabulate(outer, inner, scale, in_sds)
    if not means.sd > 0:
        return figures, math.nan
    less = _below(joint, LOG_ODDS_RATIO, 0.0)[0]
    under, _, ripple[0] = _below(joint, LOG_RATIO, sign * log_limit) if log_limit else (less, 0.0, 0.0)
    figures[B_GREATER + is_swapped], figures[A_GREATER - is_swapped] = 1 - less, less
    figures[ABOVE + is_swapped], figures[BELOW - is_swapped] = 1 - under, under
    rate, complement = ladder.rates((outer.lowest + outer.highest + means.gap) / 2)
    # Each contrast is about this multiple of the one before.
    kinds = (
        (LOG_ODDS_RATIO, ODDS_RATIO, 1.0),
        (LOG_RATIO, RATIO, complement),
        (DIFFERENCE, DIFFERENCE_ENDS, rate),
    )
    for end, mass in ((is_swapped, tail_mass), (1 - is_swapped, 1 - tail_mass), (2, 0.5)):
        side = 1.0 if mass > less else -1.0
        size = max(side * (means.gap + rough_normal_score(mass, 1 - mass) * means.sd), 0.05 * means.sd)
        for index in range(2 if end == 2 else 3):  # A difference has no median.
            kind, place, multiple = kinds[index]
            if abs(mass - less) > _AT_ZERO:
                arguments = joint, kind, side, mass, ripple
                size = math.exp(
                    search.find_root(_probe_quantile, arguments, -40.0, 5.0, math.log(size * multiple))
                )
            figures[place + end] = sign * side * size if abs(mass - less) > _AT_ZERO else 0.0
    return figures, means.least_loss if ripple[0] < _LARGEST_RIPPLE else math.nan
