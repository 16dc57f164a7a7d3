"""The two posteriors, and their difference."""

import functools
import itertools
import math
from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from deciban.core.priors import build
from deciban.core.priors.component import Prior
from deciban.core.two_rates import comparison
from deciban.plots import text
from deciban.plots.canvas import BLUE, GREEN, INK, VERMILION, stacked
from deciban.plots.densities import DensityPanel, peak
from deciban.plots.shapes import Numbers, Shape, Span, TwoRates
from deciban.questions.common import wording
from deciban.questions.common.curves import (
    MARGIN,
    NARROWEST,
    bulk,
    framed,
    posterior_of,
    shape,
    with_nearby,
)
from deciban.questions.compare.schema import CompareAnswer, CompareRequest, TwoRatesAnswer

# Each cell of a difference costs an integral for every pair of components.
_FEWEST_CELLS, MOST_CELLS, _MOST_INTEGRALS = 24, 200, 40_000
_LIGHTEST_COMPONENT = 1e-4
# Two rates share a panel if each fills at least this share of it.
_LEAST_SHARE = 0.03


def draw(figure: Figure, request: CompareRequest, answer: CompareAnswer) -> str:
    return draw_two_rates(figure, answer, curves(answer))


def draw_two_rates(figure: Figure, answer: TwoRatesAnswer, rates: TwoRates) -> str:
    a, b = rates.arms
    if a.span == b.span:
        top, bottom = stacked(figure, 1.9, 1.9)
        panels = [DensityPanel(top, a.span, max(peak(a), peak(b)))] * 2
    else:
        first, second, bottom = stacked(figure, 1.2, 1.2, 1.6)
        panels = [
            DensityPanel(first, a.span, peak(a), "Rate of a"),
            DensityPanel(second, b.span, peak(b), "Rate of b"),
        ]
    for panel, curve, name, arm, colour, dashes in zip(
        panels, rates.arms, "ab", (answer.a, answer.b), (VERMILION, BLUE), ("--", "-"), strict=True
    ):
        panel.curve(
            curve, f"{name}: {wording.counts(arm.successes, arm.trials)}", color=colour, linestyle=dashes
        )
        panel.shade(curve, [curve.span], color=colour, alpha=0.15)
        panel.finish(columns=2)

    difference, interval = rates.difference, answer.difference.equal_tailed_interval
    panel = DensityPanel(bottom, difference.span, peak(difference), "Difference in rate, b − a")
    panel.curve(difference, "Posterior", color=GREEN)
    panel.interval(difference, interval, answer.level, GREEN)
    if difference.span[0] <= 0 <= difference.span[1]:
        bottom.axvline(float(panel.place(0)), color=INK, linewidth=1, label="No difference")
    panel.finish()

    leader, chance = max(
        ("b", answer.probability_b_greater), ("a", answer.probability_a_greater), key=lambda side: side[1]
    )
    return (
        f"Probability that {leader}'s rate is the higher: {wording.percent(chance)}\n"
        f"b − a is about {text.estimate(answer.difference.mean, interval, answer.level)}"
    )


def curves(answer: CompareAnswer) -> TwoRates:
    a, b = posterior_of(answer.a), posterior_of(answer.b)
    (a_lower, a_upper), (b_lower, b_upper) = bulk(a), bulk(b)
    masses: dict[float, float] = {}
    for first, first_log in build.point_masses(a).items():
        for second, second_log in build.point_masses(b).items():
            masses[second - first] = masses.get(second - first, 0.0) + math.exp(first_log + second_log)
    heavy_a, heavy_b = (each[np.array(build.weights(each)) > _LIGHTEST_COMPONENT] for each in (a, b))
    cells = min(max(_MOST_INTEGRALS // (len(heavy_a) * len(heavy_b)), _FEWEST_CELLS), MOST_CELLS)
    reach = b_lower - a_upper, b_upper - a_lower
    tails = functools.partial(comparison.unpaired_tails, heavy_a, heavy_b)
    return TwoRates(arm_curves(a, b), difference_curve(answer, reach, tails, cells, masses))


def arm_curves(*posteriors: Prior) -> list[Shape]:
    """Over one span, unless that would shrink a peak to a line."""
    spans = [bulk(each) for each in posteriors]
    shared = framed(itertools.chain(*spans))
    fits = all(not 0 < upper - lower < _LEAST_SHARE * (shared[1] - shared[0]) for lower, upper in spans)
    return [
        shape(each, shared if fits else framed(span), ())
        for each, span in zip(posteriors, spans, strict=True)
    ]


def difference_curve(
    answer: TwoRatesAnswer,
    reach: Span,
    tails: Callable[[Numbers], Numbers],
    cells: int,
    masses: dict[float, float],
) -> Shape:
    """The mean density in each cell, which cannot miss a narrow peak or overflow at a pole."""
    interval = answer.difference.equal_tailed_interval
    lower, *_, upper = sorted([*with_nearby(reach, [0.0]), interval.lower, interval.upper])
    margin = MARGIN * (upper - lower) if upper - lower > NARROWEST else 1.0
    span = max(lower - margin, -1.0), min(upper + margin, 1.0)
    edges = np.unique(np.linspace(*span, cells + 1))
    densities = np.maximum(-np.diff(tails(edges)), 0) / np.diff(edges)
    shown = {gap: mass for gap, mass in masses.items() if span[0] <= gap <= span[1]}
    middles = (edges[1:] + edges[:-1]) / 2
    gaps = np.union1d(middles, [interval.lower, interval.upper])
    return Shape(span, gaps, np.interp(gaps, middles, densities), shown)
