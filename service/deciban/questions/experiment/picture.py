"""Each arm's lift over the control, beside its chance of being the highest."""

import math

import numpy as np
from matplotlib.figure import Figure

from deciban.plots import lift, scales, text
from deciban.plots.canvas import GREY, INK, legend
from deciban.plots.forest import Forest
from deciban.questions.common import wording
from deciban.questions.experiment import phrases
from deciban.questions.experiment.schema import ExperimentAnswer, ExperimentRequest

_LIFT_SHARE = 0.7


def draw(figure: Figure, request: ExperimentRequest, answer: ExperimentAnswer) -> str:
    arms = sorted(answer.arms, key=lambda arm: -arm.mean)
    control = [arm.label for arm in arms].index(answer.control)
    highest = np.array([arm.probability_highest for arm in arms])
    labels = [
        arm.label
        + (" (no trials)" if not arm.trials else " (control)" if arm.label == answer.control else "")
        for arm in arms
    ]
    forest = Forest(labels, [arm.mean for arm in arms])
    figure.set_figheight(forest.inches + 1.1)
    left, right = figure.subplots(1, 2, width_ratios=[_LIFT_SHARE, 1 - _LIFT_SHARE])

    ratios = np.array(
        [
            (arm.ratio.median, arm.ratio.equal_tailed_interval.lower, arm.ratio.equal_tailed_interval.upper)
            if arm.ratio and arm.trials and arms[control].trials
            else (math.nan,) * 3
            for arm in arms
        ]
    )
    ratios[control] = 1.0
    rates = np.array([arm.successes / (arm.trials or math.nan) for arm in arms])
    observed = rates / (rates[control] or math.nan)
    observed[control] = math.nan
    shown = [*ratios.ravel(), *observed, answer.ratio_limit]
    across = lift.axis(left, "x", shown, "Rate against the control's", share=0.6)
    medians, lower, upper = across(ratios).T
    forest.estimates(left, medians, lower, upper, text.credible(answer.level))
    forest.marks(left, across(observed), "x", color=GREY, label="Observed")
    if answer.ratio_limit != 1:
        left.axvline(float(across(1)), color=INK, linewidth=0.6)
    lift.limit_line(left, float(across(answer.ratio_limit)), answer.ratio_limit)
    forest.label(left, "arms", "rate")
    legend(left)

    scales.probability(right, "x", "Chance of the highest rate")
    forest.bars(right, highest, "Chance")
    forest.leave_unlabelled(right)
    if not forest.is_crowded:
        forest.annotate(right, [wording.percent(chance) for chance in highest])
    return wording.sentences(phrases.headline(answer, text.label)).removesuffix(".")
