"""A few samples that stand in for many.

Rare events give many samples that share their rarer count and differ only in the other. Every result is smooth in
the log of that other count, so a dozen stand-ins at Chebyshev points serve for all those within a factor of e.
"""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from deciban.core.hierarchy import sample
from deciban.core.jit import Table

_STAND_INS = 12
_MOST_RARE = 8  # More events make a posterior so narrow that its probabilities are not smooth enough.
_POINTS = chebyshev.chebpts1(_STAND_INS)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_POINTS, _STAND_INS - 1))


class _Blend(NamedTuple):
    members: list[int]
    shares: Table  # A row for each member, and a column for each stand-in.


class StandIns:
    def __init__(self, counts: Table) -> None:
        """`counts` has a row of successes, trials and repeats for each distinct sample."""
        self._given, self._blends = len(counts), list[_Blend]()
        groups = defaultdict[tuple[float, bool, int], list[int]](list)
        for row, (successes, trials, _) in enumerate(counts.tolist() if len(counts) > _STAND_INS else []):
            if (rarer := min(successes, trials - successes)) <= _MOST_RARE and trials:
                groups[rarer, rarer == successes, int(math.log(trials - rarer))].append(row)
        added = []
        for (rarer, are_successes_rarer, _), members in groups.items():
            if len(members) > _STAND_INS:
                commoner = counts[members, 1] - rarer
                logs = np.log1p((commoner - commoner.min()) / commoner.min())
                shares = chebyshev.chebvander(2 * logs / logs.max() - 1, _STAND_INS - 1) @ _TO_COEFFICIENTS
                sizes = commoner.min() * (1 + np.expm1(logs.max() * (1 + _POINTS) / 2))
                events = np.full(_STAND_INS, rarer) if are_successes_rarer else sizes
                added.append(np.column_stack([events, rarer + sizes, counts[members, 2] @ shares]))
                self._blends.append(_Blend(members, np.asarray(shares, float)))
        if added:
            self._kept = np.setdiff1d(
                range(len(counts)), [row for each in self._blends for row in each.members]
            )
            counts = np.concatenate([counts[self._kept], *added])
        self.samples = sample.tabulate(counts)

    def as_given(self, figures: Table) -> Table:
        """From rates and probabilities for each row of `self.samples` to those for each given row."""
        if not self._blends:
            return figures
        given, first = np.empty((self._given, figures.shape[1])), len(self._kept)
        given[self._kept] = figures[:first]
        for blend, own in zip(self._blends, np.split(figures[first:], len(self._blends)), strict=True):
            given[blend.members] = np.clip(own[0] + blend.shares @ (own - own[0]), 0, 1)
        return given
