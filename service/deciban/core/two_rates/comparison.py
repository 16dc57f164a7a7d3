"""Two rates, from separate samples or from the same items."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deciban.core.density.refusal import refusing_inaccuracy
from deciban.core.hierarchy.typical import component_cells
from deciban.core.jit import Column, Table
from deciban.core.likelihood import log_binomial
from deciban.core.numerics import search
from deciban.core.numerics.special import rough_normal_score
from deciban.core.priors import algebra, build
from deciban.core.priors.component import LOG_WEIGHT, Prior
from deciban.core.priors.moments import moments
from deciban.core.two_rates.integrals import DIFFERENCE, EXCESS, SCALED_LEAD, integrate

# Each density is followed this far, in logs, below the interval's tail.
_DEPTH = 45.0
_LIGHTEST = 1e-30
_NEGLIGIBLE = 1e-16
_TAIL_TOLERANCE = 1e-8
_STEP_TOLERANCE = 1e-11
_TIE = 1e-12
_SMALLEST_SCALE = 1e-300


@dataclass(frozen=True)
class Comparison:
    """The difference is b − a. A loss is the expected shortfall from choosing that side."""

    probability_b_greater: float
    probability_a_greater: float
    mean: float
    lower: float
    upper: float
    loss_a: float
    loss_b: float


class _Moments(NamedTuple):
    mean: float
    complement: float
    sd: float

    def minus(self, other: _Moments) -> float:
        """The difference of two means, taken where it keeps more digits."""
        return self.mean - other.mean if self.mean + other.mean <= 1 else other.complement - self.complement


class _Part(NamedTuple):
    cells: Table
    weight: float
    moments: _Moments


def _parts(posterior: Prior, level: float) -> list[_Part]:
    parts = []
    for row, weight in enumerate(build.weights(posterior)):
        if weight > _LIGHTEST:
            cells = component_cells(posterior, row, _DEPTH - math.log1p(-level))
            alone = posterior[row : row + 1].copy()
            alone[0, LOG_WEIGHT : LOG_WEIGHT + 2] = 0.0
            parts.append(_Part(cells, weight, _Moments(*moments(alone))))
    return parts


def _integrate(
    xs: Sequence[_Part], ys: Sequence[_Part], kind: int, gap: float, negligible: float
) -> tuple[float, float]:
    pairs = [integrate(x.cells, y.cells, kind, gap, negligible) for x, y in itertools.product(xs, ys)]
    return sum(area for area, _ in pairs), sum(slope for _, slope in pairs)


def _upper_end(
    xs: Sequence[_Part], ys: Sequence[_Part], kind: int, level: float, mean: float, sd: float, unit: float
) -> float:
    """The gap exceeded with probability (1 − level) / 2, by Newton's method in multiples of `unit`."""
    tail = (1 - level) / 2
    unit = max(unit, _SMALLEST_SCALE)
    hunt = search.begin(-1 / unit, 1 / unit, (mean + rough_normal_score(1 - tail, tail) * sd) / unit)
    for _ in range(search.MAX_STEPS):
        found, slope = _integrate(xs, ys, kind, hunt.point * unit, _TAIL_TOLERANCE * tail)
        excess = math.log(tail / found) if found > 0 else math.inf
        step = -excess * found / slope / unit if slope > 0 else math.nan
        if abs(excess) < 10 * _TAIL_TOLERANCE and abs(step) < 1e-6:
            return (hunt.point + step) * unit
        hunt = search.advance(hunt, excess >= -_TIE, step)
        if hunt.high - hunt.low <= _STEP_TOLERANCE * max(1.0, 1e-4 * abs(hunt.point)):
            break
    return 0.0 if hunt.low <= 0 <= hunt.high else hunt.point * unit


def _losses(xs: Sequence[_Part], ys: Sequence[_Part]) -> tuple[float, float]:
    """E[max(y − x, 0)] and E[max(x − y, 0)]. They differ by the mean, so one integral gives both."""
    x_loss = y_loss = 0.0
    for x, y in itertools.product(xs, ys):
        lead = y.moments.minus(x.moments) * x.weight * y.weight
        higher, lower = (y, x) if lead > 0 else (x, y)
        negligible = _NEGLIGIBLE * min(higher.moments.mean, lower.moments.complement)
        smaller = integrate(higher.cells, lower.cells, EXCESS, 0.0, negligible)[0]
        x_loss, y_loss = x_loss + smaller + max(lead, 0.0), y_loss + smaller + max(-lead, 0.0)
    return x_loss, y_loss


@refusing_inaccuracy()
def unpaired(a: Prior, b: Prior, level: float) -> Comparison:
    """Compare two independent posteriors. Point masses at the same rate tie, and count for neither side."""
    a_parts, b_parts = _parts(a, level), _parts(b, level)
    a_moments, b_moments = _Moments(*moments(a)), _Moments(*moments(b))
    mean, sd = b_moments.minus(a_moments), math.hypot(a_moments.sd, b_moments.sd)
    lower = upper = mean
    if sd > 0:
        unit = min(sd, max(a_moments.mean, b_moments.mean))
        lower = 0.0 - _upper_end(b_parts, a_parts, DIFFERENCE, level, -mean, sd, unit)
        upper = _upper_end(a_parts, b_parts, DIFFERENCE, level, mean, sd, unit)
    b_greater = _integrate(a_parts, b_parts, DIFFERENCE, 0.0, _NEGLIGIBLE)[0]
    a_greater = _integrate(b_parts, a_parts, DIFFERENCE, 0.0, _NEGLIGIBLE)[0]
    b_points = build.point_masses(b)
    tie = sum(
        math.exp(log_mass + b_points.get(rate, -math.inf)) for rate, log_mass in build.point_masses(a).items()
    )
    total = b_greater + a_greater + tie
    return Comparison(
        b_greater / total, a_greater / total, mean, lower, max(lower, upper), *_losses(a_parts, b_parts)
    )


@refusing_inaccuracy()
def paired(both: float, only_a: float, only_b: float, neither: float, level: float) -> Comparison:
    """Compare two systems on the same items, under Dirichlet(1, 1, 1, 1).

    The share s of items on which they disagree, and b's share w of those, are independent Betas, and
    b − a = s (2w − 1).
    """
    disagreeing, total = only_a + only_b + 2, both + only_a + only_b + neither + 4
    share = _parts(build.beta(disagreeing, both + neither + 2), level)
    b_wins, a_wins = build.beta(only_b + 1, only_a + 1), build.beta(only_a + 1, only_b + 1)
    mean = (only_b - only_a) / total
    sd = math.sqrt((disagreeing / total - mean * mean) / (total + 1))
    lower = 0.0 - _upper_end(share, _parts(a_wins, level), SCALED_LEAD, level, -mean, sd, sd)
    upper = _upper_end(share, _parts(b_wins, level), SCALED_LEAD, level, mean, sd, sd)
    a_greater, b_greater, _, _ = algebra.tails(b_wins, 0.5)
    # E[(w − E w) 1(w > ½)] = density(½) / (4 (α + β)), by parts.
    overlap = float(algebra.densities(b_wins, np.array([0.5]))[0]) / (2 * total)
    loss_a, loss_b = max(overlap + mean * b_greater, 0.0), max(overlap - mean * a_greater, 0.0)
    return Comparison(b_greater, a_greater, mean, lower, max(lower, upper), loss_a, loss_b)


def paired_log_bayes_factor(only_a: float, only_b: float) -> float:
    """A uniform share of the disagreements for b, against an even split."""
    disagreeing = only_a + only_b
    return 0.0 - math.log1p(disagreeing) - log_binomial(only_b, disagreeing, 0.5)


def unpaired_tails(a: Prior, b: Prior, gaps: Column) -> Column:
    """P(b − a > gap) at each gap, to a picture's accuracy, without what two point masses add."""
    pairs = itertools.product(_parts(a, 0.0), _parts(b, 0.0))
    return _tails([(x, y) for x, y in pairs if x.moments.sd or y.moments.sd], DIFFERENCE, gaps)


def paired_tails(both: float, only_a: float, only_b: float, neither: float, gaps: Column) -> Column:
    """P(b − a > gap) at each gap, to a picture's accuracy."""
    share, b_wins = build.beta(only_a + only_b + 2, both + neither + 2), build.beta(only_b + 1, only_a + 1)
    return _tails([(_parts(share, 0.0)[0], _parts(b_wins, 0.0)[0])], SCALED_LEAD, gaps)


def _tails(pairs: Sequence[tuple[_Part, _Part]], kind: int, gaps: Column) -> Column:
    return np.array(
        [
            math.fsum(integrate(x.cells, y.cells, kind, gap, _TAIL_TOLERANCE)[0] for x, y in pairs)
            for gap in gaps
        ]
    )
