"""Observed against expected shares, and the departures by themselves, which large counts make tiny."""

import numpy as np
from matplotlib.figure import Figure

from deciban.plots import scales, text
from deciban.plots.canvas import INK, VERMILION, legend
from deciban.plots.forest import Forest
from deciban.questions.common import wording
from deciban.questions.multinomial.answer import finding
from deciban.questions.multinomial.schema import MultinomialAnswer, MultinomialRequest

_PANEL_SHARE = 0.38


def draw(figure: Figure, request: MultinomialRequest, answer: MultinomialAnswer) -> str:
    categories = answer.categories
    observed = np.array([each.count for each in categories]) / (answer.trials or np.nan)
    expected, means, lower, upper = np.array(
        [
            (
                each.expected_share,
                each.mean,
                each.equal_tailed_interval.lower,
                each.equal_tailed_interval.upper,
            )
            for each in categories
        ]
    ).T
    labels = [each.label or f"Category {number:,}" for number, each in enumerate(categories, start=1)]
    forest = Forest(labels, means - expected)
    figure.set_figheight(forest.inches + 1.1)
    shares, departures = figure.subplots(1, 2, sharey=True)
    forest.label(shares, "categories", "departure")

    scales.linear(
        shares,
        "x",
        (0, scales.around([0, *observed, *expected])[1]),
        "Share",
        percent=True,
        share=_PANEL_SHARE,
    )
    forest.bars(shares, observed, "Observed")
    forest.marks(
        shares, expected, "|", color=INK, markersize=13, markeredgewidth=2, label="Expected", clip_on=False
    )
    legend(shares, columns=1)

    span = scales.around(np.concatenate([[0], observed - expected, lower - expected, upper - expected]))
    scales.linear(departures, "x", span, "Share minus the expected share", percent=True, share=_PANEL_SHARE)
    departures.axvline(0, color=INK, linewidth=1, zorder=3)
    forest.marks(departures, observed - expected, "x", color=VERMILION, label="Observed", zorder=3)
    label = f"Mean, {text.credible(answer.level)}"
    forest.estimates(departures, means - expected, lower - expected, upper - expected, label)
    legend(departures, columns=1)
    return wording.sentences(finding(request, answer.evidence)).removesuffix(".").replace(": the", "\nThe")
