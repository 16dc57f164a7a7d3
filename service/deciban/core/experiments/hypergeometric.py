"""The score of one two-by-two table in its log odds ratio, given its margins.

b's successes then follow Fisher's noncentral hypergeometric law, and the score is their excess over its mean.
SciPy's `nchypergeom_fisher` holds counts as 32-bit integers, and sums the whole law for its mean.
"""

import math
from typing import NamedTuple

from deciban.core.jit import entry, fused_multiply_add, inlined, kernel
from deciban.core.numerics.search import AccuracyError

# From this variance on, three terms of the mean's expansion are exact to a float's last digits.
_LARGE_VARIANCE = 3e4
_MAX_TERMS = 100_000
_TOLERANCE = 1e-16


class Cells(NamedTuple):
    """The four counts of a table. A higher odds ratio adds to the first and the last."""

    b_successes: float
    b_failures: float
    a_successes: float
    a_failures: float


@inlined
def _central_cell(room: float, own_gap: float, other_gap: float, odds: float) -> float:
    """The cell x that solves x (x + own_gap) = odds (room − x) (room − x + other_gap)."""
    other = room + other_gap
    linear = own_gap + odds * (room + other)
    square = own_gap * own_gap + 2 * own_gap * odds * (room + other) + (odds * other_gap) ** 2
    return 2 * odds * room * other / (linear + math.sqrt(square + 4 * odds * room * other))


@entry
def central_table(cells: Cells, odds_ratio: float) -> Cells:
    """The table with these margins and this odds ratio."""
    b_successes, b_failures, a_successes, a_failures = cells
    rising, falling = min(b_successes, a_failures), min(b_failures, a_successes)
    rising_gap, falling_gap = abs(b_successes - a_failures), abs(b_failures - a_successes)
    up = _central_cell(rising + falling, rising_gap, falling_gap, odds_ratio)
    down = _central_cell(rising + falling, falling_gap, rising_gap, 1 / odds_ratio)
    return Cells(
        b_successes - rising + up,
        b_failures - falling + down,
        a_successes - falling + down,
        a_failures - rising + up,
    )


@kernel
def _expanded_mean(cell: float, opposite: float, beside: float, above: float) -> float:
    """The means obey cell × opposite − odds × beside × above = (odds − 1) × variance. This expands its root."""
    own, other = 1 / (cell * opposite), 1 / (beside * above)
    own_sum, other_sum = 1 / cell + 1 / opposite, 1 / beside + 1 / above
    variance = 1 / (own_sum + other_sum)
    first = variance * variance * (other - own)
    skew = 1 / cell**2 + 1 / opposite**2 - 1 / beside**2 - 1 / above**2
    first_slope = variance**2 * (2 * first * skew + variance * (own * own_sum + other * other_sum))
    return cell + first * (1 + (first * first + first_slope) / variance)


@kernel
def _summed_backward(room: float, other: float, denominator: float, odds: float, terms: int) -> float:
    """The continued fraction from its last term, for when its first terms cancel."""
    mean = 0.0
    for depth in range(terms - 1, -1, -1):
        mean = (
            odds
            * (room - depth)
            * (other - depth)
            / (denominator + depth * (1 - 2 * odds) + (1 - odds) * mean)
        )
    return mean


@kernel
def _smallest_mean(room: float, own_gap: float, other_gap: float, odds: float) -> float:
    """The mean of the smallest cell, which shares `room` with a neighbour. A gap is the rest of a diagonal."""
    if room > 2 * _LARGE_VARIANCE:
        cell = _central_cell(room, own_gap, other_gap, odds)
        if cell > _LARGE_VARIANCE:
            return _expanded_mean(cell, cell + own_gap, room - cell, room - cell + other_gap)
    # The mean is a ratio of hypergeometric functions. This is its continued fraction, by Steed's method.
    other = room + other_gap
    denominator = own_gap + 1 + odds * (room + other - 1)
    inverse = 1 / denominator
    first = mean = term = odds * room * other * inverse
    for depth in range(1, _MAX_TERMS):
        if depth >= room or abs(term) <= _TOLERANCE * mean:
            return mean if first < 4 * mean else _summed_backward(room, other, denominator, odds, depth)
        numerator = odds * (1 - odds) * (room - depth) * (other - depth) * inverse
        inverse = 1 / (denominator + depth * (1 - 2 * odds) + numerator)
        term *= -numerator * inverse
        mean += term
    raise AccuracyError("The mean of a look's table did not converge.")


@inlined
def score(cells: Cells, odds_ratio: float) -> float:
    """The slope of the log likelihood. It is taken from the smallest cell, so it keeps its digits in both tails."""
    if odds_ratio == 1.0:
        rival = cells.b_failures * cells.a_successes
        rounding = fused_multiply_add(cells.b_failures, cells.a_successes, -rival)
        excess = fused_multiply_add(cells.b_successes, cells.a_failures, -rival) - rounding
        return excess / (cells.b_successes + cells.b_failures + cells.a_successes + cells.a_failures)
    rising, falling = min(cells.b_successes, cells.a_failures), min(cells.b_failures, cells.a_successes)
    rising_gap, falling_gap = (
        abs(cells.b_successes - cells.a_failures),
        abs(cells.b_failures - cells.a_successes),
    )
    room = rising + falling
    if odds_ratio * (0.5 * room + falling_gap) <= 0.5 * room + rising_gap:
        return rising - _smallest_mean(room, rising_gap, falling_gap, odds_ratio)
    return _smallest_mean(room, falling_gap, rising_gap, 1 / odds_ratio) - falling
