"""Each sample's raw and shrunken estimate, and the evidence as it accumulates."""

from dataclasses import astuple
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deciban.plots import scales, text
from deciban.plots.canvas import BLUE, GREEN, GREY, INK, VERMILION, legend, stacked
from deciban.plots.forest import Forest
from deciban.questions.bias_probability.picture import headline, mark_fair
from deciban.questions.common import wording
from deciban.questions.pool.schema import PoolAnswer, PoolRequest

_MOST_MARKERS = 80
# A fair bound is brought into view if it lies within this many widths of the estimates.
_REACH = 2


def draw(figure: Figure, request: PoolRequest, answer: PoolAnswer) -> str:
    samples, is_common = answer.samples, answer.model == "common"
    raw = np.array([each.successes / each.trials if each.trials else np.nan for each in samples])
    means, lower, upper = np.array(
        [(each.shrunken_mean, each.shrunken_interval.lower, each.shrunken_interval.upper) for each in samples]
    ).T
    labels = [each.label or f"Sample {number:,}" for number, each in enumerate(samples, start=1)]
    forest = Forest(labels, raw if is_common else means)
    axes, below = stacked(figure, forest.inches, 1.6)
    forest.label(axes, "samples", "raw rate" if is_common else "estimate")

    pooled, fair = answer.equal_tailed_interval, answer.fair_interval
    shown = [*raw, *lower, *upper, *astuple(pooled), *astuple(answer.next_sample_interval or pooled)]
    start, end = scales.around(shown)
    reach = _REACH * (end - start)
    near = [bound for bound in (fair.lower, fair.upper) if start - reach <= bound <= end + reach]
    place = scales.linear(axes, "x", scales.around(shown + near), "Rate", share=0.7)
    forest.marks(axes, place(raw), "x", color=VERMILION, label="Raw rate", zorder=3)
    shrunken = f"Shrunken, with {text.credible(answer.level)}"
    forest.estimates(axes, place(means), place(lower), place(upper), shrunken)
    name = "Common rate" if is_common else "Typical rate"
    axes.axvline(float(place(answer.mean)), color=INK, linewidth=1, linestyle="--", label=name, zorder=5)
    if upcoming := answer.next_sample_interval:
        style: dict[str, Any] = {
            "color": GREEN,
            "linewidth": 1.2,
            "linestyle": ":",
            "transform": axes.get_xaxis_transform(),
        }
        axes.vlines(place([upcoming.lower, upcoming.upper]), 0, 1, label="Interval for a new sample", **style)
    mark_fair(axes, place, fair)
    legend(axes, columns=2)
    _accumulation(below, answer)
    return f"{headline(answer)}\n{name}: {text.estimate(answer.mean, pooled, answer.level)}"


def _accumulation(axes: Axes, answer: PoolAnswer) -> None:
    count = len(answer.samples)
    scales.linear(axes, "x", scales.around([0, count]), "Samples so far, in order", whole=True, share=0.7)
    scales.probability(axes, "y", "Probability of bias")
    so_far = [
        answer.prior_probability_biased,
        *(each.cumulative_probability_biased for each in answer.samples),
    ]
    is_sparse = count <= _MOST_MARKERS
    axes.plot(
        so_far,
        "o-" if is_sparse else "-",
        color=BLUE,
        markersize=4,
        label="Counts summed",
        zorder=3,
        clip_on=False,
    )
    if is_sparse:
        alone = [each.probability_biased for each in answer.samples]
        axes.plot(range(1, count + 1), alone, "x", color=VERMILION, clip_on=False, label="Each sample alone")
    if answer.model == "hierarchical":
        axes.plot(
            count, answer.probability_biased, "D", color=INK, clip_on=False, label="Typical rate", zorder=4
        )
    if answer.threshold:
        label = f"{wording.stated_percent(answer.threshold)} threshold"
        axes.axhline(answer.threshold, color=GREY, linewidth=1, linestyle=":", label=label)
    legend(axes)
