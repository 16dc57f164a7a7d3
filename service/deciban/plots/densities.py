"""Densities and point masses: the parts that the plots of a rate share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deciban.plots import scales, text
from deciban.plots.canvas import BLUE, GREY, legend, stacked
from deciban.plots.shapes import Beliefs, Shape, Span
from deciban.schemas.answers import Interval

_HEADROOM = 1.12
# A density can be infinite at 0 or 1. If it rises this steeply in this share at an end, it may run off the panel.
_POLE_RISE, _POLE_SHARE = 3, 0.01
# The panel is at least as high as a flat density with this mass, so that a negligible one looks it.
_LEAST_MASS = 0.25
_PRIOR_STYLE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1.3}


def peak(shape: Shape) -> float:
    width = shape.span[1] - shape.span[0]
    is_clear = np.minimum(shape.values - shape.span[0], shape.span[1] - shape.values) >= _POLE_SHARE * width
    heights = shape.densities[is_clear & np.isfinite(shape.densities)]
    clear = float(heights.max(initial=_LEAST_MASS / width))
    highest = float(shape.densities.max(initial=clear))
    return highest if highest <= _POLE_RISE * clear else clear


class DensityPanel:
    """Densities against the left axis, and point masses against the right."""

    def __init__(
        self, axes: Axes, span: Span, height: float, name: str = "Rate", *, percent: bool = False
    ) -> None:
        self.axes = axes
        self.place = scales.linear(axes, "x", span, name, percent=percent)
        self._ceiling = 2 * height
        self._has_density = False
        self._masses: list[Axes] = []
        scales.linear(axes, "y", (0, _HEADROOM * height), "Probability density")

    def curve(self, shape: Shape, label: str, **style: Any) -> None:
        if shape.densities.any() or not shape.point_masses:
            self._has_density = True
            heights = np.minimum(shape.densities, self._ceiling)
            self.axes.plot(self.place(shape.values), heights, label=label, **style)
        if shape.point_masses:
            rates, masses = self.place(list(shape.point_masses)), list(shape.point_masses.values())
            axes, fill = self._mass_axes(), "none" if style.get("linestyle") == "--" else "full"
            axes.vlines(rates, 0, masses, clip_on=False, **style)
            marker = {"color": style["color"], "fillstyle": fill, "markersize": 7, "clip_on": False}
            axes.plot(rates, masses, "o", label=f"{label} (point mass)", **marker)

    def shade(self, shape: Shape, spans: Sequence[Span], **style: Any) -> None:
        """Fill the area under the curve within these spans."""
        where = np.any([(lower <= shape.values) & (shape.values <= upper) for lower, upper in spans], axis=0)
        heights = np.minimum(shape.densities, self._ceiling)
        style = {"alpha": 0.3, "linewidth": 0} | style
        self.axes.fill_between(self.place(shape.values), heights, where=where, **style)

    def interval(self, shape: Shape, interval: Interval, level: float, colour: str) -> None:
        """Shaded, and drawn along the axis too, since it may hold only point masses."""
        ends = interval.lower, interval.upper
        self.shade(shape, [ends], label=text.credible(level), color=colour)
        self.axes.plot(self.place(ends), [0, 0], "|-", color=colour, linewidth=3, markersize=9, clip_on=False)

    def finish(self, columns: int = 5) -> None:
        legend(self.axes, *self._masses, columns=min(columns, 4) if self._masses else columns)
        if not self._has_density:
            self.axes.set(yticks=[], ylabel="")

    def _mass_axes(self) -> Axes:
        if not self._masses:
            self._masses.append(self.axes.twinx())
            self._masses[0].spines["right"].set_visible(True)
            scales.probability(self._masses[0], "y", "Probability of a point mass")
        return self._masses[0]


def before_and_after(
    figure: Figure, beliefs: Beliefs, *more_inches: float
) -> tuple[list[DensityPanel], list[Axes]]:
    """The prior and the posterior, then their overview if they are a close-up, then more empty panels."""
    prior, posterior, overview = beliefs.prior, beliefs.posterior, beliefs.overview
    main, *others = stacked(figure, 3, *([0.7] if overview else []), *more_inches)
    height = max(peak(posterior), min(peak(prior), 3 * peak(posterior)))
    panels = [DensityPanel(main, posterior.span, height, percent=True)]
    panels[0].curve(prior, "Prior", **_PRIOR_STYLE)
    panels[0].curve(posterior, "Posterior", color=BLUE)
    if overview:
        wide = DensityPanel(
            others.pop(0), overview.span, 1.2 * peak(overview), "Rate, in a wider view", percent=True
        )
        wide.curve(overview, "Prior", **_PRIOR_STYLE)
        ends = wide.place(posterior.span)
        frame: dict[str, Any] = {
            "facecolor": (BLUE, 0.15),
            "edgecolor": BLUE,
            "linewidth": 1.5,
            "clip_on": False,
            "zorder": 3,
        }
        wide.axes.axvspan(*ends, label="The range shown above", **frame)
        for axes in wide.axes.get_shared_x_axes().get_siblings(wide.axes):
            axes.set(yticks=[], ylabel="")
        panels.append(wide)
    return panels, others
