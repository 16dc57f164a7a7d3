"""Panels that follow a test from look to look, counted from 1."""

import math

import numpy as np
from matplotlib.axes import Axes

from deciban.plots import scales
from deciban.plots.canvas import BLUE, GREY, INK, VERMILION, legend
from deciban.plots.shapes import Numbers

_MOST_MARKERS = 40
# The intervals of this first share of the looks may run off the panel, or they would flatten the rest.
_EARLY_SHARE = 0.03
# The axis stops this far past the threshold, and below 1, so that the crossing stays visible.
_LOG_REACH = math.log(1e20)


def e_values(axes: Axes, logs: Numbers, significance: float, label: str) -> None:
    threshold = -math.log(significance)
    span = scales.around(np.append(logs.clip(-_LOG_REACH, threshold + _LOG_REACH), [0, threshold]))
    up, marker = scales.logarithmic(axes, span, "E-value"), "o" if len(logs) <= _MOST_MARKERS else ""
    axes.plot(*_thinned(up(logs)), marker=marker, color=BLUE, linewidth=1.4, label=label)
    for is_off, edge, arrow in zip((logs < span[0], logs > span[1]), axes.get_ylim(), "v^", strict=True):
        if len(looks := 1 + np.flatnonzero(is_off)):
            looks = looks[:: 1 + len(looks) // _MOST_MARKERS]
            axes.plot(
                looks, np.full(len(looks), edge), arrow, color=BLUE, clip_on=False, label="Off the scale"
            )
    reference(axes, float(up(threshold)), "Enough to stop")
    axes.axhline(0, color=GREY, linewidth=0.6)


def settled(*columns: Numbers) -> Numbers:
    """The values that the vertical axis must show."""
    return np.concatenate([column[int(_EARLY_SHARE * len(column)) :] for column in columns])


def intervals(
    axes: Axes, lower: Numbers, upper: Numbers, label: str, estimates: Numbers, estimate: str
) -> None:
    """The values are places on the axis."""
    starts = scales.bands(len(lower))
    ends = np.minimum.reduceat(lower, starts), np.maximum.reduceat(upper, starts)
    if len(starts) <= _MOST_MARKERS:
        axes.vlines(starts + 1, *ends, color=BLUE, alpha=0.35, linewidth=6, label=label)
        axes.plot(starts + 1, estimates, "o", color=BLUE, label=estimate)
    else:
        axes.fill_between(starts + 1, *ends, color=BLUE, alpha=0.25, linewidth=0, label=label)
        axes.plot(*_thinned(estimates), color=BLUE, linewidth=1.2, label=estimate)


def reference(axes: Axes, place: float, label: str) -> None:
    axes.axhline(place, color=VERMILION, linestyle="--", linewidth=1.3, label=label)


def finish(axes: Axes, looks: int, decided_at: int | None, label: str) -> None:
    """`decided_at` is counted from 0, as in an answer."""
    margin = max(0.3, 0.03 * looks)
    scales.linear(axes, "x", (1 - margin, looks + margin), "Look", whole=True)
    if decided_at is not None:
        axes.axvline(decided_at + 1, color=INK, linewidth=1, label=label)
    legend(axes)


def _thinned(values: Numbers) -> tuple[Numbers, Numbers]:
    """The looks and values of a line that passes through the lowest and the highest value of each band."""
    starts = scales.bands(len(values))
    extremes = np.column_stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)])
    return (starts.repeat(2) + 1).astype(np.float64), extremes.ravel()
