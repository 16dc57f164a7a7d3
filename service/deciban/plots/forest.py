"""Forest plots: a row for each sample or category, from one to ten thousand."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from deciban.plots import scales, text
from deciban.plots.canvas import BLUE, GREY, VERMILION
from deciban.plots.shapes import Numbers

_LIGHT_BLUE = "#B3D5E8"
MOST_LABELS = 50
_CROWDED_LABELS = 25
_ROW_INCHES, _LEAST_ROW_INCHES = 0.2, 0.15
_USUAL_INCHES = 5
# Past this, marks are painted as one embedded image, which keeps an SVG small.
_MOST_SHAPES = 500


class Forest:
    """Rows in the caller's order, or sorted by `keys` with the highest on top. Of too many, only some are labelled."""

    def __init__(self, labels: Sequence[str], keys: ArrayLike, *, is_sorted: bool = False) -> None:
        self.count = len(labels)
        self.is_crowded = self.count > MOST_LABELS
        self._labels = labels
        self._order = self._rows = np.arange(self.count)
        if is_sorted or self.is_crowded:
            self._order = np.argsort(np.negative(keys), kind="stable")
        lines = _CROWDED_LABELS if self.is_crowded else self.count + 1
        self.inches = max(1.2, min(_ROW_INCHES * lines, _USUAL_INCHES), _LEAST_ROW_INCHES * lines)

    def label(self, axes: Axes, plural: str, sorted_by: str) -> None:
        rows = self._rows
        if self.is_crowded:
            rows = np.linspace(0, self.count - 1, _CROWDED_LABELS).round().astype(int)
            axes.set_ylabel(f"{self.count:,} {plural} by {sorted_by}, {len(rows)} of them labelled")
        self.leave_unlabelled(axes)
        axes.set_yticks(rows, text.labels([self._labels[index] for index in self._order[rows]]))

    def leave_unlabelled(self, axes: Axes) -> None:
        margin = max(0.6, 0.03 * self.count if self.is_crowded else 0)
        axes.set(yticks=[], ylim=(self.count - 1 + margin, -margin))

    def annotate(self, axes: Axes, notes: Sequence[str]) -> None:
        """A column of text to the right of the rows."""
        across = axes.get_yaxis_transform()
        for row, index in enumerate(self._order.tolist()):
            axes.text(1.02, row, notes[index], transform=across, color=GREY, size=8, va="center")

    def marks(self, axes: Axes, values: Numbers, marker: str, **style: Any) -> None:
        size = 1.5 if self.count > _MOST_SHAPES else 3 if self.is_crowded else style.get("markersize", 6)
        style |= {"markersize": size, "rasterized": self.count > _MOST_SHAPES}
        axes.plot(values[self._order], self._rows, marker, **style)

    def bars(self, axes: Axes, values: Numbers, label: str) -> None:
        if self.is_crowded:
            self.marks(axes, values, "x", color=VERMILION, label=label, zorder=3)
        else:
            axes.barh(self._rows, values[self._order], 0.6, color=VERMILION, alpha=0.55, label=label)

    def estimates(self, axes: Axes, means: Numbers, lower: Numbers, upper: Numbers, label: str) -> None:
        """Rows thinner than a line share one, which spans all their intervals."""
        starts = scales.bands(self.count)
        ends = (
            np.minimum.reduceat(lower[self._order], starts),
            np.maximum.reduceat(upper[self._order], starts),
        )
        axes.hlines(
            starts,
            *ends,
            color=_LIGHT_BLUE if self.is_crowded else BLUE,
            linewidth=1 if self.is_crowded else 1.8,
        )
        self.marks(axes, means, "o", color=BLUE, markersize=5, label=label, zorder=4)
