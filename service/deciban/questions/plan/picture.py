"""Each hypothesis's chances against the number of additional trials."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from deciban.plots import scales, text
from deciban.plots.canvas import BLUE, GREY, INK, VERMILION, legend, stacked
from deciban.questions.common import wording
from deciban.questions.plan.schema import PlanAnswer, PlanRequest


def draw(figure: Figure, request: PlanRequest, answer: PlanAnswer) -> str:
    assert answer.curve
    trials = answer.curve.additional_trials
    possible = [each for each in answer.curve.hypotheses if each.probability_right[0] is not None]
    for axes, curve in zip(stacked(figure, *[1.8] * len(possible)), possible, strict=True):
        name = f"Additional trials, if '{text.label(curve.name)}' is true"
        scales.linear(axes, "x", (0, trials[-1]), name, whole=True)
        scales.probability(axes, "y", "Probability")
        for chances, label, colour, dashes in (
            (curve.probability_right, "It wins", BLUE, "-"),
            (curve.probability_misleading, "The other wins", VERMILION, "-."),
            (curve.probability_undecided, "Neither wins", GREY, "--"),
        ):
            line: dict[str, Any] = {"color": colour, "linestyle": dashes, "linewidth": 1.5, "clip_on": False}
            axes.plot(trials, np.array(chances), label=label, **line)
        if answer.power is not None:
            label = f"{wording.stated_percent(answer.power)} power"
            axes.axhline(answer.power, color=INK, linewidth=1, linestyle=":", label=label)
        if answer.additional_trials is not None:
            label = f"{answer.additional_trials:,} more"
            axes.axvline(answer.additional_trials, color=INK, linewidth=1, label=label)
        legend(axes, columns=5)
    return _headline(answer)


def _headline(answer: PlanAnswer) -> str:
    target, trials = f"a Bayes factor of {answer.target_bayes_factor:,.15g}", f"{answer.evaluated_trials:,}"
    if answer.power is None:
        chance = wording.percent(sum(answer.forecast.probability_wins))
        return f"Chance of {target} after {trials} more trials: {chance}"
    goal = f"{target} with {wording.stated_percent(answer.power)} power"
    if answer.additional_trials is None:
        return f"No number of trials up to {trials} gives {goal}"
    if answer.additional_trials == 0:
        return f"The counts so far already give {target}"
    return f"Additional trials needed for {goal}: {trials}"
