"""Each test's ratio and all of them together, on a log scale."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from deciban.plots import scales, text
from deciban.plots.canvas import BLUE, GREY, INK, VERMILION, legend
from deciban.plots.forest import Forest
from deciban.questions.likelihood_ratio import summary
from deciban.questions.likelihood_ratio.schema import (
    LikelihoodRatioAnswer,
    LikelihoodRatioRequest,
    WeighedOutcome,
    WeighedTest,
)

_MOST_OUTCOMES = 16  # With more, only the observed ones are drawn.
_MOST_TESTS = 40  # With more, only the strongest are drawn.
_OBSERVED, _OTHER, _TOGETHER = "Observed", "One other result", "Together"
_COLOURS = {_OBSERVED: BLUE, _OTHER: GREY, _TOGETHER: VERMILION}


class _LogRatio(NamedTuple):
    factor: float
    lower: float
    upper: float


class _Row(NamedTuple):
    label: str
    kind: str
    ratio: _LogRatio


def draw(figure: Figure, request: LikelihoodRatioRequest, answer: LikelihoodRatioAnswer) -> str:
    rows = _rows(request, answer)
    centres, lower, upper = np.array([row.ratio for row in rows]).T / math.log(10)
    forest = Forest([row.label for row in rows], centres)
    figure.set_figheight(1.3 * forest.inches + 1.1)
    axes = figure.subplots()
    forest.label(axes, "results", "ratio")
    _log_axis(axes, *scales.around([-0.5, 0.5, *centres, *lower, *upper]))
    axes.axvline(0, color=INK, linewidth=1)
    axes.hlines(range(len(rows)), lower, upper, colors=[_COLOURS[row.kind] for row in rows], linewidth=1.8)
    for kind, colour in _COLOURS.items():
        if any(is_kind := [row.kind == kind for row in rows]):
            face = "white" if kind == _OTHER else colour
            shown = np.where(is_kind, centres, np.nan)
            forest.marks(axes, shown, "o", color=colour, markerfacecolor=face, label=kind, zorder=4)
    axes.plot([], [], color=GREY, linewidth=1.8, label=text.credible(answer.level))
    forest.annotate(axes, [summary.ratio(row.ratio.factor) for row in rows])
    legend(axes)
    return f"Likelihood ratio, true against false: {summary.ratio(_ratio(answer).factor)}"


def _rows(request: LikelihoodRatioRequest, answer: LikelihoodRatioAnswer) -> list[_Row]:
    shows_others = sum(len(test.outcomes) for test in answer.tests) <= _MOST_OUTCOMES
    strongest = sorted(answer.tests, key=lambda test: -abs(_ratio(test).factor))[:_MOST_TESTS]
    rows = []
    for asked, test in zip(request.tests, answer.tests, strict=True):
        if not any(test is each for each in strongest):
            continue
        seen = [
            f"{name} × {times:,}" if times > 1 else name for name, times in Counter(asked.observed).items()
        ]
        rows.append(_Row(f"{test.name}: {', '.join(seen)}", _OBSERVED, _ratio(test)))
        others = [each for each in test.outcomes if shows_others and asked.observed != [each.outcome]]
        rows += [_Row(f"{test.name}: {each.outcome}", _OTHER, _ratio(each)) for each in others]
    if (count := len(answer.tests)) > 1:
        shown = f" ({_MOST_TESTS} shown)" if count > _MOST_TESTS else ""
        rows.append(
            _Row("Both tests" if count == 2 else f"All {count} tests{shown}", _TOGETHER, _ratio(answer))
        )
    return rows


def _ratio(weighed: LikelihoodRatioAnswer | WeighedTest | WeighedOutcome) -> _LogRatio:
    ends = weighed.equal_tailed_interval.log10_lower, weighed.equal_tailed_interval.log10_upper
    return _LogRatio(weighed.evidence.log_bayes_factor or 0.0, *(math.log(10) * end for end in ends))


def _log_axis(axes: Axes, lower: float, upper: float) -> None:
    lower, upper = min(lower, -1.05), max(upper, 1.05)
    ticks = MaxNLocator(8, steps=[1, 2, 5, 10], integer=True).tick_values(lower, upper)
    axes.set_xticks(ticks, map(text.power_of_ten, ticks))
    axes.set(xlim=(lower, upper), xlabel="Likelihood ratio: under 1 favours false, and over 1 favours true")
