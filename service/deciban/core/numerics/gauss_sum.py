"""Gauss's rule for a long sum of smooth terms, which needs them at only a few fractional offsets.

The nodes are the zeros of a Gram (discrete Chebyshev) polynomial, found from its three-term recurrence.
"""

import math
from typing import NamedTuple

from deciban.core.jit import kernel
from deciban.core.numerics.search import Probe, find_root

_LAST_STEP = 1e-9


class GaussNode(NamedTuple):
    offset: float  # From the first term.
    weight: float
    first_share: float  # In interpolating the first term.
    last_share: float


@kernel
def _polynomial(degree: int, length: float, place: float) -> tuple[float, float, float]:
    """The monic polynomial on (−1, 1), its slope, and its predecessor over the predecessor's mean square."""
    earlier, value, earlier_slope, slope, mean_square = 1.0, place, 0.0, 1.0, 1.0
    for order in range(1, degree):
        coefficient = order**2 * (length**2 - order**2) / (length**2 * (4 * order**2 - 1))
        earlier_slope, slope = slope, value + place * slope - coefficient * earlier_slope
        earlier, value = value, place * value - coefficient * earlier
        mean_square *= coefficient
    return value, slope, earlier / mean_square


@kernel
def _probe(place: float, degree: int, length: float) -> Probe:
    value, slope, _ = _polynomial(degree, length, place)
    return Probe(value / slope > 0, -value / slope, abs(value / slope) < _LAST_STEP)


@kernel
def gauss_node(index: int, nodes: int, length: float) -> GaussNode:
    """`nodes` is even, and `length` is over both 2 × nodes and nodes² / 4. The rule is symmetric."""
    end = (length - 1) / length
    guess = end * math.cos(math.pi * (index + 0.75) / (nodes + 0.5))
    place = find_root(_probe, (nodes, length), 0.0, 1.0, guess)
    _, slope, predecessor = _polynomial(nodes, length, place)
    share = _polynomial(nodes, length, end)[0] / slope
    offset, weight = 0.5 * length * (end - place), length / (slope * predecessor)
    return GaussNode(offset, weight, share / (end - place), -share / (end + place))
