"""The prior of the typical rate, cut into the pieces that are integrated one at a time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Table, entry
from deciban.core.numerics import wide
from deciban.core.numerics.rate import rate_of
from deciban.core.priors import algebra, component
from deciban.core.priors.component import LOG_WEIGHT, LOWER, UPPER, Prior


@entry
def side_shares(prior: Prior, lower: float, upper: float) -> tuple[Table, float, float]:
    """Each row's log share of its side (below, within, above), and the log masses outside and within."""
    start, end = rate_of(lower), rate_of(upper)
    below, fair, above = algebra.log_masses(prior, start, end)
    biased = wide.log_add(below, above)
    shares = np.empty((len(prior), 3))
    for row in range(len(prior)):
        below, within, above = component.log_masses(component.read(prior, row), start, end)
        shares[row, 0], shares[row, 2] = wide.difference(below, biased), wide.difference(above, biased)
        shares[row, 1] = wide.difference(within, fair)
    return shares, biased.high, fair.high


class Piece(NamedTuple):
    row: int
    lower: float
    upper: float
    log_weight: float


def pieces_of(prior: Prior) -> list[Piece]:
    return [
        Piece(row, cells[LOWER], cells[UPPER], cells[LOG_WEIGHT]) for row, cells in enumerate(prior.tolist())
    ]


def allowing(pieces: Sequence[Piece], successes: float, trials: float) -> Table:
    """The pieces under which the summed counts can happen, as `spread.integrate` takes them."""
    possible = [
        each
        for each in pieces
        if each.log_weight > -math.inf
        and not ((each.upper == 0 and successes > 0) or (each.lower == 1 and successes < trials))
    ]
    return np.array(possible, float).reshape(-1, len(Piece._fields))
