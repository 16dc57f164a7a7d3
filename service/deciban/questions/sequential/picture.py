"""The e-value and the confidence interval over the looks."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deciban.plots import scales
from deciban.plots.canvas import BLUE, GREY, INK, VERMILION, legend, stacked
from deciban.plots.shapes import Numbers
from deciban.questions.common import wording
from deciban.questions.sequential.answer import finding
from deciban.questions.sequential.schema import SequentialAnswer, SequentialRequest

_MOST_MARKERS = 40
# The intervals of this first share of the looks may run off the panel, or they would flatten the rest.
_EARLY_SHARE = 0.03
# The axis stops this far past the threshold, and below 1, so that the crossing stays visible.
_LOG_REACH = math.log(1e20)


def draw(figure: Figure, request: SequentialRequest, answer: SequentialAnswer) -> str:
    top, bottom = stacked(figure, 2, 2)
    _e_values(top, answer)
    _intervals(bottom, answer)
    for axes in (top, bottom):
        scales.linear(axes, "x", (0.5, len(answer.looks) + 0.5), "Look", whole=True)
        if answer.rejected_at is not None:
            axes.axvline(answer.rejected_at + 1, color=INK, linewidth=1, label="First rejection")
        legend(axes)
    return wording.sentences(finding(request, answer.looks, answer.rejected_at)).removesuffix(".")


def _e_values(axes: Axes, answer: SequentialAnswer) -> None:
    logs = np.array([-math.inf if look.log_e_value is None else look.log_e_value for look in answer.looks])
    threshold = -math.log(answer.significance_level)
    span = scales.around(np.append(logs.clip(-_LOG_REACH, threshold + _LOG_REACH), [0, threshold]))
    up, marker = scales.logarithmic(axes, span, "E-value"), "o" if len(logs) <= _MOST_MARKERS else ""
    axes.plot(
        *_thinned(up(logs)),
        marker=marker,
        color=BLUE,
        linewidth=1.4,
        label="Evidence against the rate tested",
    )
    for is_off, edge, arrow in zip((logs < span[0], logs > span[1]), axes.get_ylim(), "v^", strict=True):
        if len(looks := np.flatnonzero(is_off)):
            looks = looks[:: 1 + len(looks) // _MOST_MARKERS]
            axes.plot(
                looks + 1, np.full(len(looks), edge), arrow, color=BLUE, clip_on=False, label="Off the scale"
            )
    axes.axhline(float(up(threshold)), color=VERMILION, linestyle="--", linewidth=1.3, label="Enough to stop")
    axes.axhline(0, color=GREY, linewidth=0.6)


def _intervals(axes: Axes, answer: SequentialAnswer) -> None:
    lower, upper, observed = np.array(
        [
            (
                look.confidence_interval.lower,
                look.confidence_interval.upper,
                look.successes / (look.trials or math.nan),
            )
            for look in answer.looks
        ]
    ).T
    early, looks = int(_EARLY_SHARE * len(lower)), scales.bands(len(lower))
    span = scales.around(np.concatenate([lower[early:], upper[early:], [answer.null_value]]))
    up = scales.linear(axes, "y", span, "Rate", percent=True)
    ends = up(np.minimum.reduceat(lower, looks)), up(np.maximum.reduceat(upper, looks))
    label = f"{wording.stated_percent(1 - answer.significance_level)} confidence interval"
    if len(looks) <= _MOST_MARKERS:
        axes.vlines(looks + 1, *ends, color=BLUE, alpha=0.35, linewidth=6, label=label)
        axes.plot(looks + 1, up(observed), "o", color=BLUE, label="Observed rate")
    else:
        axes.fill_between(looks + 1, *ends, color=BLUE, alpha=0.25, linewidth=0, label=label)
        axes.plot(*_thinned(up(observed)), color=BLUE, linewidth=1.2, label="Observed rate")
    axes.axhline(
        float(up(answer.null_value)), color=VERMILION, linestyle="--", linewidth=1.3, label="The rate tested"
    )


def _thinned(values: Numbers) -> tuple[Numbers, Numbers]:
    """The looks, from 1, and the values of a line that passes through the lowest and the highest value of each band."""
    looks = scales.bands(len(values))
    extremes = np.column_stack([np.fmin.reduceat(values, looks), np.fmax.reduceat(values, looks)])
    return looks.repeat(2) + 1.0, extremes.ravel()
