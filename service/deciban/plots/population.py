"""The rate among a finite number of items, whose possible values are separate."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from deciban.plots import scales
from deciban.plots.canvas import stacked
from deciban.plots.shapes import Numbers

POINTS = 300
_MOST_BARS = 80
_VISIBLE_SHARE = 1e-4


class PopulationPanel:
    """The probability of each possible rate."""

    def __init__(
        self,
        figure: Figure,
        population: int,
        rates: Numbers,
        chances: Numbers,
        marks: list[float],
        *more_inches: float,
    ) -> None:
        """`marks` are rates to keep in view. `more_inches` are the heights of the empty panels in `more`."""
        self.axes, *self.more = stacked(figure, 3, *more_inches)
        is_visible = chances >= _VISIBLE_SHARE * chances.max()
        self.rates, self._chances, self._step = rates[is_visible], chances[is_visible], 1 / population
        span = scales.around([self.rates[0] - self._step, self.rates[-1] + self._step, *marks])
        self._has_bars = span[1] - span[0] <= _MOST_BARS * self._step or len(self.rates) < 3
        self.place = scales.linear(self.axes, "x", span, f"Rate among all {population:,} items", percent=True)
        # The bars at 0 and 1 reach beyond the rates that there are.
        for tick, label in zip(self.axes.get_xticks(), self.axes.get_xticklabels(), strict=True):
            label.set_visible(self.place(0) <= tick <= self.place(1) + 1e-3 * self._step)
        scales.linear(self.axes, "y", (0, 1.08 * chances.max()), "Probability of each possible rate")

    def fill(self, where: NDArray[np.bool_], **style: Any) -> None:
        """Draw the chosen ones of `rates`."""
        places = self.place(self.rates)
        if self._has_bars:
            colour = style["color"]
            self.axes.bar(
                places,
                self._chances * where,
                0.8 * self._step,
                edgecolor=np.where(where, colour, "none"),
                **style,
            )
        else:
            self.axes.fill_between(places, self._chances * where, step="mid", linewidth=0, **style)
