"""The two rates of events, and their ratio."""

import math

import numpy as np
from matplotlib.figure import Figure

from deciban.plots import lift, scales, text
from deciban.plots.canvas import GREY, legend, stacked
from deciban.plots.forest import Forest
from deciban.questions.common import wording
from deciban.questions.compare_exposure.answer import finding
from deciban.questions.compare_exposure.schema import ExposureAnswer, ExposureRequest


def draw(figure: Figure, request: ExposureRequest, answer: ExposureAnswer) -> str:
    top, bottom = stacked(figure, 0.9, 0.6)
    groups, label = (answer.a, answer.b), f"Estimate, with its {text.credible(answer.level)}"
    ends = [
        (each.mean, each.equal_tailed_interval.lower, each.equal_tailed_interval.upper) for each in groups
    ]
    observed = [each.events / each.exposure for each in groups]
    across = scales.linear(top, "x", scales.around(np.append(ends, observed)), "Events per unit of exposure")
    forest = Forest(
        [f"a: {wording.plural(answer.a.events, 'event')}", f"b: {wording.plural(answer.b.events, 'event')}"],
        [0, 1],
    )
    means, lower, upper = across(ends).T
    forest.estimates(top, means, lower, upper, label)
    forest.marks(top, across(observed), "x", color=GREY, label="Observed")
    forest.label(top, "groups", "name")
    legend(top)

    interval, limit = answer.ratio.equal_tailed_interval, answer.ratio_limit
    seen = observed[1] / observed[0] if all(observed) else math.nan
    across = lift.axis(bottom, "x", [interval.lower, interval.upper, limit, seen], "b's rate against a's")
    forest = Forest(["b against a"], [0])
    forest.estimates(
        bottom, across([answer.ratio.median]), across([interval.lower]), across([interval.upper]), label
    )
    forest.marks(bottom, across([seen]), "x", color=GREY, label="Observed")
    forest.label(bottom, "ratios", "name")
    lift.limit_line(bottom, float(across(limit)), limit)
    legend(bottom)
    return wording.sentences(finding(answer)).removesuffix(".")
