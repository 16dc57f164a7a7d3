"""The curves behind the plots, over spans that show their peaks at any count."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

from deciban.core.estimate import density_grid
from deciban.core.priors import algebra, build
from deciban.core.priors.component import Prior
from deciban.core.priors.quantile import equal_tailed
from deciban.plots.shapes import Beliefs, Shape, Span
from deciban.questions.common import priors
from deciban.schemas.priors import PriorSpec

_POINTS = 400
SHOWN_MASS = 0.999
MARGIN = 0.12
# A span that covers this share of the possible values is widened to all of them.
WIDE_SHARE = 0.3
NARROWEST = 1e-200
# A fair bound, or a difference of 0, is brought into view if it lies within this many widths of the peak.
_REACH = 3


class Counted(Protocol):
    successes: int
    trials: int
    prior: PriorSpec


def posterior_of(answer: Counted) -> Prior:
    return priors.update(priors.resolve(answer.prior), answer.successes, answer.trials)[0]


def with_nearby(span: Span, marks: Sequence[float]) -> list[float]:
    reach = _REACH * (span[1] - span[0])
    return [*span, *(mark for mark in marks if span[0] - reach <= mark <= span[1] + reach)]


def bulk(prior: Prior) -> Span:
    """The rates that hold nearly all of the curves' mass, and every point mass that matters."""
    rates = [rate for rate, log in build.point_masses(prior).items() if math.exp(log) > 1 - SHOWN_MASS]
    if len(curves := build.continuous_part(prior)):
        rates += equal_tailed(curves, SHOWN_MASS)
    return min(rates), max(rates)


def framed(values: Iterable[float], most: float = 1.0) -> Span:
    """A span around values that can lie from 0 to `most`."""
    lower, *_, upper = sorted(values)
    if not NARROWEST < upper - lower < WIDE_SHARE * most:
        return 0.0, most
    margin = MARGIN * (upper - lower)
    return max(lower - margin, 0.0), min(upper + margin, most)


def before_and_after_curves(before: Prior, after: Prior, span: Span, marks: Span) -> Beliefs:
    whole = framed([*bulk(before), *span, *marks])
    is_close_up = span[1] - span[0] < WIDE_SHARE * (whole[1] - whole[0])
    overview = shape(before, whole, marks) if is_close_up else None
    return Beliefs(shape(before, span, marks), shape(after, span, marks), overview)


def shape(prior: Prior, span: Span, marks: Sequence[float]) -> Shape:
    """The grid has a rate on either side of each mark and bound, and none on it: the density may jump there."""
    bounds = [build.bounds(row[np.newaxis]) for row in build.continuous_part(prior)]
    marks = [*marks, *itertools.chain(*bounds)]
    beside = [np.nextafter(mark, side) for mark in marks for side in (0, 1)]
    rates = np.setdiff1d([*np.linspace(*span, _POINTS), *density_grid(prior, _POINTS), *beside], marks)
    rates = rates[(span[0] <= rates) & (rates <= span[1]) & (rates > 0) & (rates < 1)]
    masses = {
        rate: math.exp(log) for rate, log in build.point_masses(prior).items() if span[0] <= rate <= span[1]
    }
    return Shape(span, rates, algebra.densities(prior, rates), masses)
