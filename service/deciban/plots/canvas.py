"""The page that every plot is drawn on: its style, title, caption and file format."""

import gc
import io
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deciban.plots import text
from deciban.schemas.answers import Answer, Caveat

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY)
DASHES = ("-", "--", "-.", ":", "-", "--")
INK, GREY, PALE = "#222222", "#666666", "#E6E6E6"

_WIDTH_INCHES = 9
_DOTS_PER_INCH = 150
_TITLE_EMS, _CAPTION_EMS = 45, 76
_TITLE_LINE_INCHES, _CAPTION_LINE_INCHES = 0.22, 0.14

# matplotlib keeps its style in a global.
_ONE_AT_A_TIME = threading.Lock()
_STYLE: dict[str, Any] = {
    "font.size": 9,
    # Where an SVG's reader lacks DejaVu Sans, Verdana has nearly the same widths.
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "figure.constrained_layout.w_pad": 0.1,
    "figure.constrained_layout.h_pad": 0.06,
    "svg.fonttype": "none",
    "svg.hashsalt": "deciban",  # Without it, ids are random.
}


class Framing(NamedTuple):
    """A title, and those of the answer's warnings that bear on the picture."""

    title: str
    warnings: Sequence[Caveat]


def render[Asked, Answered: Answer](
    draw: Callable[[Figure, Asked, Answered], str | Framing],
    request: Asked,
    answer: Answered,
    format: Literal["svg", "png"],
) -> bytes:
    """`draw` fills the figure and returns its title."""
    with _ONE_AT_A_TIME, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # An SVG's reader supplies the missing glyphs, and a PNG shows a box for each.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure((_WIDTH_INCHES, 4), layout="constrained")
        drawn = draw(figure, request, answer)
        title, notes = Framing(drawn, answer.warnings) if isinstance(drawn, str) else drawn
        _frame(figure, title, [answer.summary, *(f"Note: {each.detail}" for each in notes)])
        image = io.BytesIO()
        metadata = {"Title": text.printable(title)} | ({"Date": None} if format == "svg" else {})
        figure.savefig(image, format=format, dpi=_DOTS_PER_INCH, metadata=metadata)
    # A figure is full of cycles, which would keep its megabytes of pixels for many more plots.
    del figure
    gc.collect()
    return image.getvalue()


def _frame(figure: Figure, title: str, notes: Sequence[str]) -> None:
    """The caption carries the answer's assumptions and warnings wherever the picture is pasted."""
    title = text.wrapped(title, _TITLE_EMS)
    caption = "\n".join(text.wrapped(text.printable(note), _CAPTION_EMS) for note in notes)
    figure.suptitle(title, x=0.012, ha="left", size=12, weight="bold")
    figure.supxlabel(caption, x=0.012, ha="left", size=8, color=GREY)
    lines = _TITLE_LINE_INCHES * len(title.splitlines()) + _CAPTION_LINE_INCHES * len(caption.splitlines())
    figure.set_figheight(figure.get_figheight() + lines)


def stacked(figure: Figure, *inches: float) -> list[Axes]:
    """Panels of these heights, from the top down. Each gets room for its labels besides."""
    figure.set_figheight(sum(inches) + 0.8 * len(inches))
    return list(figure.subplots(len(inches), squeeze=False, height_ratios=inches)[:, 0])


def legend(axes: Axes, *others: Axes, columns: int = 4) -> None:
    """Above the panel, where it hides nothing. `others` are panels laid over it."""
    entries = [zip(*each.get_legend_handles_labels(), strict=True) for each in (axes, *others)]
    handles, labels = zip(*[entry for each in entries for entry in each], strict=True)
    axes.legend(
        handles,
        labels,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        borderaxespad=0.2,
        borderpad=0,
    )
