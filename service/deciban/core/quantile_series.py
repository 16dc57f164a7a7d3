"""Quantiles of a Beta with large shapes, without a search: the Cornish–Fisher series, to a high order.

With n = alpha + beta and m = alpha / n, the quantile at a normal score z is m + y √(m (1 − m) / n). Equating the
two densities gives, for a second unknown r and derivatives in z,

    y = z r − r′        r y′ = 1 − s y − v y²        where s = (alpha − beta) / √(alpha beta n) and v = 1 / n.

These are solved order by order, counting s once and v twice. Each coefficient is a polynomial in z.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, Table, entry, inlined
from deciban.core.jit.instructions import multiply_add
from deciban.core.numerics.special import rough_normal_score

_ORDER = 18
_POWERS = _ORDER + 2  # Of z.
# With alpha beta / n of at least the first plus the second times z², the error is under 1e-12.
_LEAST_SHAPE, _SHAPE_PER_SQUARE = 8.0, 1.3


def _product(first: Table, second: Table) -> Table:
    """Of two polynomials that have a row for each power of v, and a column for each power of z."""
    return np.convolve(first.ravel(), second.ravel())[: first.size].reshape(first.shape)


def _slope(polynomial: Table) -> Table:
    return np.roll(polynomial * np.arange(_POWERS), -1, axis=1)


def _solve() -> Table:
    """A row for each power of z, from the highest. Its columns are in the order that `quantiles` reads them."""
    one = np.zeros((_ORDER // 2 + 1, _POWERS))
    one[0, 0] = 1.0
    rs, ys, slopes = [one], [np.roll(one, 1)], [one]
    for order in range(1, _ORDER + 1):
        r = -ys[-1] - sum(_product(rs[each], slopes[order - each]) for each in range(1, order))
        r[1:] -= sum((_product(ys[each], ys[order - 2 - each]) for each in range(order - 1)), 0 * one)[:-1]
        # That was the value of 2 r + z r′ − r″.
        r /= np.arange(_POWERS) + 2
        for power in range(order - 2, -1, -1):
            r[:, power] += (power + 1) * r[:, power + 2]
        rs.append(r)
        ys.append(np.roll(r, 1, axis=1) - _slope(r))
        slopes.append(_slope(ys[-1]))
    terms = [ys[order][v] for v in range(_ORDER // 2, -1, -1) for order in range(_ORDER, 2 * v - 1, -1)]
    return np.array(terms).T[::-1].copy()


_POLYNOMIALS = _solve()
_MEDIAN_TERMS = _POLYNOMIALS[-1].copy()


class Quantiles(NamedTuple):
    lower: float
    median: float
    upper: float


@entry
def normal_score(tail: float) -> float:
    """Where a normal has this upper tail."""
    score = rough_normal_score(1 - tail, tail)
    for _ in range(2):  # Newton's method.
        excess = 0.5 * math.erfc(score / math.sqrt(2)) - tail
        score += excess * math.sqrt(2 * math.pi) * math.exp(0.5 * score * score)
    return score


@entry
def terms_at(score: float) -> Column:
    terms = np.zeros(_POLYNOMIALS.shape[1])
    for power in range(_POWERS):
        for index in range(len(terms)):
            terms[index] = multiply_add(terms[index], score, _POLYNOMIALS[power, index])
    return terms


@inlined
def is_accurate(alpha: float, beta: float, score: float) -> bool:
    return alpha * beta >= (alpha + beta) * (_LEAST_SHAPE + _SHAPE_PER_SQUARE * score * score)


@inlined
def quantiles(alpha: float, beta: float, terms: Column) -> Quantiles:
    """At the scores −z, 0 and z, for `terms_at(z)`. Changing the sign of both z and s changes that of y."""
    v = 1 / (alpha + beta)
    unit = math.sqrt(v / (alpha * beta))
    s = (alpha - beta) * unit
    square, below, middle, above, index = s * s, 0.0, 0.0, 0.0, 0
    for pairs in range(_ORDER // 2 + 1):
        even, odd, middle_odd = terms[np.uint64(index)], 0.0, 0.0
        for _ in range(pairs):
            odd = multiply_add(odd, square, terms[np.uint64(index + 1)])
            middle_odd = multiply_add(middle_odd, square, _MEDIAN_TERMS[np.uint64(index + 1)])
            even, index = multiply_add(even, square, terms[np.uint64(index + 2)]), index + 2
        below, above = below * v + (odd * s - even), above * v + (odd * s + even)
        middle, index = middle * v + middle_odd * s, index + 1
    mean, step = alpha * v, alpha * v * beta * unit
    return Quantiles(mean + step * below, mean + step * middle, mean + step * above)
