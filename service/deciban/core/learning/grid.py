"""The components that a learned prior may use, and the rows that stand for a large table.

Both are laid out on the angle asin(√rate), where n trials have a standard error of 1 / (2√n) at every rate.
"""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column

type Fair = tuple[float, float] | None

_MOST_REPRESENTATIVES = 3000
_EVEN_CENTRES, _QUANTILE_CENTRES = 20, 20
_STEPS_FROM_A_LIMIT = np.array([-4.0, -2.0, -1.0, -0.4, 0.4, 1.0, 2.0, 4.0])
"""In standard errors."""
_MOST_CONCENTRATION = 1e15


@dataclass(frozen=True)
class Part:
    """A Beta cut to the rates from `lower` to `upper`, or a point if those are equal."""

    weight: float
    alpha: float
    beta: float
    lower: float
    upper: float

    def mean(self) -> float:
        """Before the cut."""
        return self.alpha / (self.alpha + self.beta)

    def variance(self) -> float:
        total = self.alpha + self.beta
        return self.alpha * self.beta / (total * total * (total + 1))


class Sample(NamedTuple):
    successes: Column
    trials: Column
    rows: Column
    """How many of the table's rows each stands for."""


def representatives(successes: Column, trials: Column) -> Sample:
    """Each distinct row. Past a few thousand, one for each run of rows that are alike in size and in rate.

    Runs shorten toward the lowest and highest rates, where a few rows far off stand for themselves.
    """
    sizes = np.log2(trials)
    keys = 2 * np.floor(sizes) + _angle(successes / trials) + 1e-9 * (sizes % 1)
    keys, first, rows = np.unique(keys, return_index=True, return_counts=True)
    if len(keys) > _MOST_REPRESENTATIVES:
        starts = np.flatnonzero(np.diff(keys // 2, prepend=-1))
        runs_each = _MOST_REPRESENTATIVES // len(starts)
        chosen, counts = [], []
        for start, end in itertools.pairwise([*starts.tolist(), len(keys)]):
            ranks = np.cumsum(rows[start:end])
            reach = math.log(ranks[-1] + 1)
            cuts = np.unique(np.round(ranks[-1] / (1 + np.exp(np.linspace(-reach, reach, runs_each)))))
            cuts = np.unique([0, *cuts, ranks[-1]])
            chosen.append(first[start + np.searchsorted(ranks, (cuts[1:] + cuts[:-1]) / 2)])
            counts.append(np.diff(cuts))
        first, rows = np.concatenate(chosen), np.concatenate(counts)
    return Sample(successes[first], trials[first], rows.astype(float))


def broad_parts(fair: Fair) -> list[Part]:
    """A uniform on each side of the fair interval, and one within it."""
    return [
        Part(0.0, 1.0, 1.0, lower, upper)
        for lower, upper in itertools.pairwise(sorted({0.0, *(fair or ()), 1.0}))
    ]


def fine_parts(sample: Sample, fair: Fair) -> list[Part]:
    """In order of rate: bumps where the rates lie, each on one side of a limit, and a point at each limit."""
    angles, rows = _angle(sample.successes / sample.trials), sample.rows.sum()
    limits = [limit for limit in fair or () if 0 < limit < 1]
    error = 0.5 / math.sqrt(np.quantile(sample.trials, 0.75, weights=sample.rows, method="inverted_cdf"))
    reach = math.log(rows)
    shares = 1 / (1 + np.exp(reach * np.linspace(-1, 1, _QUANTILE_CENTRES) ** 3))
    centres = np.concatenate(
        [
            np.linspace(angles.min(), angles.max(), _EVEN_CENTRES),
            np.quantile(angles, shares, weights=sample.rows, method="inverted_cdf"),
            *(_angle(np.array(limit)) + error * _STEPS_FROM_A_LIMIT for limit in limits),
        ]
    )
    # The rows cannot show a spread narrower than this, so no bump claims one.
    # Without a limit to resolve, wider bumps make the intervals cover as they should.
    least_width = error * (2 / rows) ** 0.25 * (1 if fair else 1.5)
    centres = _thinned(np.sort(centres[(centres >= 0) & (centres <= math.pi / 2)]), least_width / 2)
    gaps = np.diff(centres)
    nearest = (
        np.minimum(np.append(gaps, math.inf), np.insert(gaps, 0, math.inf)) if len(gaps) else np.zeros(1)
    )
    sides = broad_parts(fair)
    parts = [
        _bump(centre, max(gap / 2, least_width), sides)
        for centre, gap in zip(centres.tolist(), nearest.tolist(), strict=True)
    ]
    parts += [Part(0.0, limit, 1 - limit, limit, limit) for limit in limits]
    # Rows with no successes at all bound their rate by their trials together.
    for counts, angle in ((sample.successes, 0.0), (sample.trials - sample.successes, math.pi / 2)):
        if together := (sample.trials * sample.rows)[counts == 0].sum():
            parts.append(_bump(angle, 0.5 / math.sqrt(together), sides))
    return sorted(set(parts), key=lambda part: (part.lower, part.upper, part.mean(), part.alpha))


def merged(pair: list[Part], weights: Column) -> Part | None:
    """The Beta with the mean and variance of the two together, if they are on one side."""
    first, second = pair
    if (first.lower, first.upper) != (second.lower, second.upper):
        return None
    share = float(weights[0] / weights.sum())
    mean = share * first.mean() + (1 - share) * second.mean()
    between = share * (1 - share) * (first.mean() - second.mean()) ** 2
    variance = share * first.variance() + (1 - share) * second.variance() + between
    concentration = min(mean * (1 - mean) / variance - 1, _MOST_CONCENTRATION)
    alpha, beta = mean * concentration, (1 - mean) * concentration
    # With a tiny shape, much of a Beta lies at rates that no row suggests.
    return Part(0.0, alpha, beta, first.lower, first.upper) if min(alpha, beta) > 0.05 else None


def _bump(angle: float, width: float, sides: list[Part]) -> Part:
    concentration, rate = min(0.25 / width**2, _MOST_CONCENTRATION), math.sin(angle) ** 2
    side = next(side for side in sides if rate <= side.upper)
    return Part(0.0, concentration * rate + 0.5, concentration * (1 - rate) + 0.5, side.lower, side.upper)


def _thinned(centres: Column, least_gap: float) -> Column:
    kept = [centres[0]]
    for centre in centres[1:]:
        if centre - kept[-1] >= least_gap:
            kept.append(centre)
    return np.array(kept)


def _angle(rates: Column) -> Column:
    angles: Column = np.arcsin(np.sqrt(rates))
    return angles
