"""The two posteriors, their difference, and the lift."""

import functools
import itertools
import math
from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import special

from deciban.core.density import mixture
from deciban.core.hierarchy.model import Hierarchy
from deciban.core.jit import Table
from deciban.core.priors import build
from deciban.core.priors.component import Prior
from deciban.core.two_rates import comparison
from deciban.core.two_rates.comparison import Quantiles
from deciban.plots import lift, text
from deciban.plots.canvas import BLUE, GREEN, INK, VERMILION, legend, stacked
from deciban.plots.densities import DensityPanel, peak
from deciban.plots.shapes import Numbers, Shape, Span, TwoRates
from deciban.questions.common import priors, wording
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
from deciban.questions.compare.wording import against_limit, change, lift as lift_in_words

# Each cell of a difference costs an integral for every pair of components.
_FEWEST_CELLS, MOST_CELLS, _MOST_INTEGRALS = 24, 200, 40_000
_LIGHTEST_COMPONENT = 1e-4
# Two rates share a panel if each fills at least this share of it.
_LEAST_SHARE = 0.03
_SHOWN_LEVEL = 0.995  # The hierarchy's tails are long.


def draw(figure: Figure, request: CompareRequest, answer: CompareAnswer) -> str:
    return draw_two_rates(figure, answer, curves(answer))


def draw_two_rates(figure: Figure, answer: TwoRatesAnswer, rates: TwoRates) -> str:
    (a, b), lift_inches = rates.arms, [0.45] if answer.ratio else []
    if a.span == b.span:
        top, middle, *bottom = stacked(figure, 1.6, 1.4, *lift_inches)
        panels = [DensityPanel(top, a.span, max(peak(a), peak(b)), percent=True)] * 2
    else:
        first, second, middle, *bottom = stacked(figure, 1.0, 1.0, 1.3, *lift_inches)
        panels = [
            DensityPanel(first, a.span, peak(a), "Rate of a", percent=True),
            DensityPanel(second, b.span, peak(b), "Rate of b", percent=True),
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
    name = "Difference in rate, b − a, in percentage points"
    panel = DensityPanel(middle, difference.span, peak(difference), name, percent=True)
    panel.curve(difference, "Posterior", color=GREEN)
    panel.interval(difference, interval, answer.level, GREEN)
    if difference.span[0] <= 0 <= difference.span[1]:
        middle.axvline(float(panel.place(0)), color=INK, linewidth=1, label="No difference")
    panel.finish()

    if answer.ratio is None:
        return f"{_headline(answer)}\nb − a is about {text.number(answer.difference.mean, interval, answer.level)}"
    ends = answer.ratio.equal_tailed_interval
    ratio = Quantiles(answer.ratio.median, ends.lower, ends.upper)
    _draw_lift(bottom[0], ratio, answer)
    return f"{_headline(answer)}\nb is about {lift_in_words(ratio, answer.level)}"


def _headline(answer: TwoRatesAnswer) -> str:
    is_above = answer.probability_above_limit >= answer.probability_below_limit
    chance = answer.probability_above_limit if is_above else answer.probability_below_limit
    if answer.ratio_limit == 1:
        claim = f"{'b' if is_above else 'a'}'s rate is the higher"
    else:
        claim = f"b's rate is {against_limit(is_above, answer.ratio_limit)}"
    ruling = f" (verdict: {answer.verdict})" if answer.verdict else ""
    return f"Probability that {claim}: {wording.percent(chance, answer.threshold)}{ruling}"


def _draw_lift(axes: Axes, ratio: Quantiles, answer: TwoRatesAnswer) -> None:
    limit = answer.ratio_limit
    place = lift.axis(axes, "x", [*ratio, 1.0, limit], "Lift of b over a")
    axes.plot(place(ratio[1:]), [0, 0], color=GREEN, linewidth=3, label=text.credible(answer.level))
    axes.plot(place([ratio.median]), [0], "o", color=GREEN, markersize=8, label="Median")
    axes.axvline(float(place(1.0)), color=INK, linewidth=1, label="No change")
    if limit != 1:
        label = f"Limit: {change(limit, abs(limit - 1))}"
        axes.axvline(float(place(limit)), color=VERMILION, linestyle="--", label=label)
    axes.set(yticks=[])
    axes.spines["left"].set_visible(False)
    legend(axes)


def curves(answer: CompareAnswer) -> TwoRates:
    return _independent_curves(answer) if answer.model == "independent" else _related_curves(answer)


def _related_curves(answer: CompareAnswer) -> TwoRates:
    counts = [(arm.successes, arm.trials) for arm in (answer.a, answer.b)]
    hierarchy = Hierarchy(priors.resolve(answer.prior), counts, answer.logit_sd_scale, _SHOWN_LEVEL)
    spans = _arm_spans([(rate.lower, rate.upper) for rate in hierarchy.rates])
    arms = [_logit_curve(hierarchy.posterior(index), span) for index, span in enumerate(spans)]
    pairs, (_, lower, upper) = hierarchy.pairs(0, 1), hierarchy.contrast(0, 1).difference
    tails, ties = (
        functools.partial(comparison.difference_tails, pairs),
        {0.0: pairs.tied} if pairs.tied else {},
    )
    return TwoRates(arms, difference_curve(answer, (lower, upper), tails, _cells(len(pairs.xs) // 20), ties))


def _logit_curve(posterior: tuple[Table, Table], span: Span) -> Shape:
    """The mean density in each cell."""
    edges = np.unique(np.linspace(*span, MOST_CELLS + 1))
    masses = np.diff(mixture.distribution(*posterior, special.logit(edges)))
    return Shape(span, (edges[1:] + edges[:-1]) / 2, np.maximum(masses, 0) / np.diff(edges), {})


def _independent_curves(answer: CompareAnswer) -> TwoRates:
    a, b = posterior_of(answer.a), posterior_of(answer.b)
    (a_lower, a_upper), (b_lower, b_upper) = bulk(a), bulk(b)
    masses: dict[float, float] = {}
    for first, first_log in build.point_masses(a).items():
        for second, second_log in build.point_masses(b).items():
            masses[second - first] = masses.get(second - first, 0.0) + math.exp(first_log + second_log)
    heavy_a, heavy_b = (each[np.array(build.weights(each)) > _LIGHTEST_COMPONENT] for each in (a, b))
    pairs, reach = comparison.independent_pairs(heavy_a, heavy_b, 0.0), (b_lower - a_upper, b_upper - a_lower)
    tails = functools.partial(comparison.difference_tails, pairs)
    return TwoRates(arm_curves(a, b), difference_curve(answer, reach, tails, _cells(len(pairs.xs)), masses))


def _cells(integrals: int) -> int:
    return min(max(_MOST_INTEGRALS // (integrals + 1), _FEWEST_CELLS), MOST_CELLS)


def _arm_spans(bulks: list[Span]) -> list[Span]:
    """One span for both, unless that would shrink a peak to a line."""
    shared = framed(itertools.chain(*bulks))
    fits = all(not 0 < upper - lower < _LEAST_SHARE * (shared[1] - shared[0]) for lower, upper in bulks)
    return [shared if fits else framed(span) for span in bulks]


def arm_curves(*posteriors: Prior) -> list[Shape]:
    spans = _arm_spans([bulk(each) for each in posteriors])
    return [shape(each, span, ()) for each, span in zip(posteriors, spans, strict=True)]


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
