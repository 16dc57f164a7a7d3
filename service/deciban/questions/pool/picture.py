"""Each sample's observed and estimated rate, and the evidence of bias as it accumulates, if that was asked about."""

from dataclasses import astuple
from typing import Any, NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deciban.core.priors.quantile import equal_tailed
from deciban.plots import scales, text
from deciban.plots.canvas import BLUE, GREEN, GREY, INK, VERMILION, Framing, legend, stacked
from deciban.plots.densities import DensityPanel, peak
from deciban.plots.forest import MOST_LABELS, Forest
from deciban.plots.shapes import Numbers, Span
from deciban.questions.bias_probability.picture import headline, mark_fair
from deciban.questions.common import curves, fairness, priors, wording
from deciban.questions.pool.schema import NextSamplePrior, PoolAnswer, PoolRequest
from deciban.questions.pool.summary import leading_rate, rate_name, samples_differ

_MOST_MARKERS = 80
_NAMED_IN_A_CROWD = 15
_CROWD_INCHES = 2.2
# A fair bound is brought into view if it lies within this many widths of the estimates.
_REACH = 2
_SHOWN_MASS = 0.99
_SQUEEZE = 40
_ABOUT_BIAS = ("leans_on_prior", "prior_rules_out_side")


class Rows(NamedTuple):
    """A column for each thing that the forest shows of a sample."""

    labels: list[str]
    counts: list[str]
    observed: Numbers
    means: Numbers
    lower: Numbers
    upper: Numbers

    @classmethod
    def of(cls, answer: PoolAnswer, places: range | list[int]) -> Self:
        samples = [answer.samples[place] for place in places]
        figures = [
            (
                each.successes / (each.trials or np.nan),
                each.shrunken_mean,
                each.shrunken_interval.lower,
                each.shrunken_interval.upper,
            )
            for each in samples
        ]
        return cls(
            [each.label or f"Sample {place + 1:,}" for place, each in zip(places, samples, strict=True)],
            [wording.counts(each.successes, each.trials) for each in samples],
            *np.array(figures).T,
        )


def draw(figure: Figure, request: PoolRequest, answer: PoolAnswer) -> Framing:
    everyone = Rows.of(answer, range(len(answer.samples)))
    # Under one common rate every estimate is the same, so only the observed rates tell the samples apart.
    is_shrunken = answer.typical_rate is not None
    groups = [everyone]
    if len(answer.samples) > MOST_LABELS:
        groups.insert(0, Rows.of(answer, _furthest_out(everyone.means if is_shrunken else everyone.observed)))
    forests = [
        Forest(rows.labels, rows.means if is_shrunken else rows.observed, is_sorted=True) for rows in groups
    ]
    inches = [_CROWD_INCHES if forest.is_crowded else forest.inches for forest in forests]
    inches += [1.5] * (bool(answer.next_sample_prior) + request.asks_about_bias())
    panels = stacked(figure, *inches)

    span, floor = _span(request, answer, everyone), _floor(answer, everyone)
    for axes, forest, rows in zip(panels, forests, groups, strict=False):
        place = (
            scales.by_tens(axes, span, floor, "Rate, on a log scale")
            if floor
            else scales.linear(axes, "x", span, "Rate", share=0.55, percent=True)
        )
        _forest(axes, place, forest, rows, request, answer)
    legend(panels[0], columns=2)
    if len(groups) > 1:
        panels[0].set_xlabel(f"{panels[0].get_xlabel()}: the {_NAMED_IN_A_CROWD} samples that stand out most")
        panels[1].set_xlabel(f"{panels[1].get_xlabel()}: all {len(answer.samples):,} samples, sorted")

    name, rate = rate_name(request), leading_rate(request, answer)
    title = f"The {name} is about {text.rate(rate, answer.equal_tailed_interval, answer.level)}"
    if answer.next_sample_prior:
        _next_sample(panels[len(groups)], answer.next_sample_prior)
    if not request.asks_about_bias():
        if samples_differ(answer):
            title += f"\nThe {len(answer.samples):,} samples differ by more than chance"
        return Framing(title, [each for each in answer.warnings if each.code not in _ABOUT_BIAS])
    _accumulation(panels[-1], answer, name)
    return Framing(f"{title}\n{headline(answer)}", answer.warnings)


def _furthest_out(rates: Numbers) -> list[int]:
    """The places of the rates furthest from the middle one. Those of empty samples are NaN, and come last."""
    middle = np.sort(rates)[np.count_nonzero(np.isfinite(rates)) // 2]
    places: list[int] = np.argsort(-abs(rates - middle), kind="stable")[:_NAMED_IN_A_CROWD].tolist()
    return places


def _span(request: PoolRequest, answer: PoolAnswer, rows: Rows) -> Span:
    """That of the data. A new sample's interval may run off it."""
    shown = [*rows.observed, *rows.lower, *rows.upper, *astuple(answer.equal_tailed_interval)]
    start, end = scales.around(shown)
    reach, fair = _REACH * (end - start), answer.fair_interval
    bounds = [bound for bound in (fair.lower, fair.upper) if 0 < bound < 1 and request.asks_about_bias()]
    return scales.around(shown + [bound for bound in bounds if start - reach <= bound <= end + reach])


def _floor(answer: PoolAnswer, rows: Rows) -> float | None:
    """If a few samples would squeeze the rest against 0 or 1: how near to that a scale in tenfold steps must reach."""
    overall, furthest, observed = answer.mean, np.fmax.reduce([*rows.upper, *rows.observed]), rows.observed
    if overall > 0.5:
        overall, furthest, observed = (
            1 - overall,
            1 - np.fmin.reduce([*rows.lower, *rows.observed]),
            1 - observed,
        )
    if not furthest > _SQUEEZE * overall > 0:
        return None
    return max(float(observed[observed > 0].min(initial=overall)) / 10, 1e-15)


def _forest(
    axes: Axes, place: scales.Place, forest: Forest, rows: Rows, request: PoolRequest, answer: PoolAnswer
) -> None:
    if forest.is_crowded:
        forest.leave_unlabelled(axes)
    else:
        forest.label(axes, "samples", "estimate")
        forest.annotate(axes, rows.counts)
    forest.marks(axes, place(rows.observed), "x", color=VERMILION, label="Observed", zorder=3)
    if answer.typical_rate:
        label = f"Estimate, {wording.stated_percent(answer.level)} interval"
        forest.estimates(axes, place(rows.means), place(rows.lower), place(rows.upper), label)
    axes.axvspan(
        *place(astuple(answer.equal_tailed_interval)), color=BLUE, alpha=0.1, linewidth=0, zorder=0.5
    )
    label = f"{rate_name(request).capitalize()} (band: its interval)"
    overall = float(place(leading_rate(request, answer)))
    axes.axvline(overall, color=INK, linewidth=1, linestyle="--", label=label, zorder=2)
    upcoming = astuple(answer.next_sample_interval) if answer.next_sample_interval else ()
    start, stop = axes.get_xlim()
    if ends := [end for end in upcoming if start <= place(end) <= stop]:
        style: dict[str, Any] = {"color": GREEN, "linewidth": 1.2, "linestyle": ":"}
        label = f"A new sample: {wording.interval(*upcoming)}"
        axes.vlines(place(ends), 0, 1, label=label, transform=axes.get_xaxis_transform(), **style)
    if request.asks_about_bias():
        mark_fair(axes, place, answer.fair_interval)


def _next_sample(axes: Axes, fitted: NextSamplePrior) -> None:
    prior = priors.resolve(fitted.prior)
    curve = curves.shape(prior, curves.framed(equal_tailed(prior, _SHOWN_MASS)), [])
    panel = DensityPanel(axes, curve.span, peak(curve), "Rate of the next sample", percent=True)
    worth = (
        f", worth about {wording.amount(fitted.effective_sample_size)} trials"
        if fitted.effective_sample_size
        else ""
    )
    panel.curve(curve, f"Its prior{worth}", color=GREEN)
    panel.finish()


def _accumulation(axes: Axes, answer: PoolAnswer, name: str) -> None:
    count = len(answer.samples)
    scales.linear(axes, "x", scales.around([0, count]), "Samples so far, in order", whole=True, share=0.55)
    region = text.wrapped(f"Probability of a rate {fairness.region(answer.fair_interval, 'biased')}", 12)
    scales.probability(axes, "y", region)
    so_far = [
        answer.prior_probability_biased,
        *(each.cumulative_probability_biased for each in answer.samples),
    ]
    is_sparse = count <= _MOST_MARKERS
    line = "o-" if is_sparse else "-"
    axes.plot(so_far, line, color=BLUE, markersize=4, label="Counts summed", zorder=3, clip_on=False)
    if is_sparse:
        alone = [each.probability_biased for each in answer.samples]
        axes.plot(range(1, count + 1), alone, "x", color=VERMILION, clip_on=False, label="Each alone")
    if answer.model == "hierarchical":
        axes.plot(
            count, answer.probability_biased, "D", color=INK, clip_on=False, label=name.capitalize(), zorder=4
        )
    if answer.threshold:
        label = f"{wording.stated_percent(answer.threshold)} threshold"
        axes.axhline(answer.threshold, color=GREY, linewidth=1, linestyle=":", label=label)
    legend(axes)
