"""An axis for ratios: as a change in percent while they are near 1, and as multiples on a log scale beyond."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from deciban.plots import scales, text
from deciban.plots.canvas import VERMILION
from deciban.plots.scales import Place, Side
from deciban.plots.shapes import Numbers

_NEAR = (0.2, 4.0)
_EXTREME = 1e300


def axis(axes: Axes, side: Side, ratios: ArrayLike, name: str, share: float = 1.0) -> Place:
    """Spans the ratios that are neither 0 nor infinite. Others are placed just off the panel."""
    shown = np.asarray(ratios, float)
    shown = shown[(shown > 0) & (shown < np.inf)]
    is_near = _NEAR[0] <= shown.min() and shown.max() <= _NEAR[1]

    def measure(values: ArrayLike) -> Numbers:
        bounded = np.clip(np.asarray(values, float), 1 / _EXTREME, _EXTREME)
        return np.asarray(100 * (bounded - 1) if is_near else np.log10(bounded))

    lower, upper = scales.around(measure(shown))
    if is_near:
        place = scales.linear(axes, side, (lower, upper), f"{name}, % change", share=share)
    else:
        place = np.asarray
        if upper - lower > 2.2:
            ticks = np.asarray(MaxNLocator(6, integer=True).tick_values(lower, upper))
            labels = [f"×{text.power_of_ten(tick)}" for tick in ticks]
        else:
            multiples = np.outer(10.0 ** np.arange(np.floor(lower), upper), [1, 2, 5]).ravel()
            ticks, labels = np.log10(multiples), [f"×{multiple:g}" for multiple in multiples]
        (axes.xaxis if side == "x" else axes.yaxis).set_ticks(ticks, labels)
        axes.set(**{f"{side}lim": (lower, upper), f"{side}label": name})
    return lambda values: place(measure(values).clip(2 * lower - upper, 2 * upper - lower))


def limit_name(limit: float) -> str:
    return "No difference" if limit == 1 else "The limit"


def limit_line(axes: Axes, place: float, limit: float) -> None:
    axes.axvline(place, color=VERMILION, linestyle="--", linewidth=1.3, label=limit_name(limit))
