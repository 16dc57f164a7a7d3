"""Axes whose ticks stay readable, from a span of 0 to 1 down to one a few floats wide."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from deciban.plots import text
from deciban.plots.shapes import Numbers, Span

Place = Callable[[ArrayLike], Numbers]
"""Turns values into positions on an axis."""
Side = Literal["x", "y"]

# A span this narrow for its size is drawn as the distance from a round number.
_NARROW = 1e-9
_NARROWEST = 1e-200
_CHARACTERS_ACROSS = 95
_LEAST_PERCENT = 1e-6
_MOST_DECADE_TICKS = 6
_MARGIN = 0.04
_MOST_BANDS = 500


def linear(
    axes: Axes,
    side: Side,
    span: Span,
    name: str,
    *,
    whole: bool = False,
    percent: bool = False,
    share: float = 1.0,
) -> Place:
    """`whole` keeps the ticks to whole numbers, and `percent` writes rates as summaries do.

    `share` is how much of the page's width the panel has.
    """
    lower, upper = span
    origin = 0.0
    if upper - lower < _NARROW * abs(upper):
        step = 10.0 ** math.ceil(math.log10(upper - lower))
        origin = round(upper, -round(math.log10(step)))
        name += f" {'−' if origin > 0 else '+'} {abs(origin):,.16g}"
    lower, upper = lower - origin, upper - origin

    for most in range(9 if side == "x" else 6, 1, -1):
        grid = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else 2)
        ticks = np.asarray(grid.tick_values(lower, upper))
        step = ticks[1] - ticks[0]
        if percent and not origin and max(-lower, upper) >= _LEAST_PERCENT:
            labels = [f"{label}%" for label in text.ticks((100 * ticks).tolist(), 100 * step)]
        else:
            labels = text.ticks(ticks.tolist(), step)
        room = share * _CHARACTERS_ACROSS * step / (upper - lower)
        if side == "y" or max(map(len, labels)) + 2 <= room:
            break
    (axes.xaxis if side == "x" else axes.yaxis).set_ticks(ticks, labels)
    axes.set(**{f"{side}lim": (lower, upper), f"{side}label": name})
    return lambda values: np.asarray(values, float) - origin


def by_tens(axes: Axes, span: Span, floor: float, name: str) -> Place:
    """A horizontal axis of rates on the logit scale. Those within about `floor` of 0 or 1 are drawn at its end."""
    depth = max(-math.floor(math.log10(floor)), 2)

    def place(values: ArrayLike) -> Numbers:
        rates = np.clip(np.asarray(values, float), 10.0**-depth, 1 - 10.0**-depth)
        return np.asarray(np.log10(rates / (1 - rates)))

    lower, upper = around(place(span))
    ticks = {0.0: "50%"}
    for power in range(depth, 0, -math.ceil((upper - lower) / _MOST_DECADE_TICKS)):
        rare, decimals = 10.0**-power, max(power - 2, 0)
        ticks[float(place(rare))] = f"{'≤' * (power == depth)}{100 * rare:.{decimals}f}%"
        ticks[float(place(1 - rare))] = f"{'≥' * (power == depth)}{100 * (1 - rare):.{decimals}f}%"
    shown = [tick for tick in ticks if lower <= tick <= upper]
    axes.set_xticks(shown, [ticks[tick] for tick in shown])
    axes.set(xlim=(lower, upper), xlabel=name)
    return place


def around(values: ArrayLike) -> Span:
    """A span with a margin around the finite values, even if they are all the same."""
    finite = np.extract(np.isfinite(values), values)
    lower, upper = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    width = upper - lower if upper - lower > _NARROWEST else 1.0
    return lower - _MARGIN * width, upper + _MARGIN * width


def bands(count: int) -> NDArray[np.intp]:
    """Where to cut a run of items into about as many bands as can be told apart."""
    return np.linspace(0, count - 1, min(count, _MOST_BANDS)).round().astype(np.intp)


def probability(axes: Axes, side: Side, name: str) -> None:
    ticks = np.linspace(0, 1, 5)
    (axes.xaxis if side == "x" else axes.yaxis).set_ticks(ticks, [f"{tick:.0%}" for tick in ticks])
    axes.set(**{f"{side}lim": (0, 1.03), f"{side}label": name})


def logarithmic(axes: Axes, logs: Span, name: str) -> Place:
    """A vertical axis in powers of ten for natural logs, whose values may be far too large for a float.

    What lies outside the span, infinities too, is placed just off the panel.
    """
    lower, upper = (log / math.log(10) for log in logs)
    lower, upper = (lower, upper) if upper - lower > 2 else (math.floor(lower), math.floor(upper) + 1)
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10], integer=True).tick_values(lower, upper)
    axes.set_yticks(ticks, map(text.power_of_ten, ticks))
    axes.set(ylim=(lower, upper), ylabel=name)
    return lambda values: np.clip(np.asarray(values) / math.log(10), 2 * lower - upper, 2 * upper - lower)
