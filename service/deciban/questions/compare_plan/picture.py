"""The chance of a right verdict against the size of the test."""

import numpy as np
from matplotlib.figure import Figure

from deciban.core.experiments.plan import outlook
from deciban.plots import scales
from deciban.plots.canvas import BLUE, GREY, INK, legend, stacked
from deciban.questions.common import wording
from deciban.questions.compare_plan.answer import size, truth_and_design
from deciban.questions.compare_plan.schema import ComparePlanAnswer, ComparePlanRequest

_POINTS = 60
_REACH = 1.6


def draw(figure: Figure, request: ComparePlanRequest, answer: ComparePlanAnswer) -> str:
    (axes,) = stacked(figure, 3)
    truth, design = truth_and_design(request)
    widest = 2 * _REACH * max(answer.trials_per_arm, answer.fixed_trials_per_arm)
    totals = np.linspace(0, widest, _POINTS + 1)[1:]
    parts, name = (2, "Trials in each arm") if answer.share_b == 0.5 else (1, "Trials in both arms together")
    scales.linear(axes, "x", (0, widest / parts), name, whole=True)
    scales.probability(axes, "y", "Chance of a right verdict")
    monitored = [outlook(design, total).power for total in totals]
    fixed = [truth.fixed_power(total, answer.significance_level) for total in totals]
    for powers, needed, label, colour, dashes in (
        (monitored, answer.trials_per_arm, f"The monitor, {wording.plural(answer.looks, 'look')}", BLUE, "-"),
        (fixed, answer.fixed_trials_per_arm, "The classical test, 1 look only", GREY, "--"),
    ):
        axes.plot(
            totals / parts, powers, color=colour, linestyle=dashes, label=f"{label}: {size(answer, needed)}"
        )
        axes.vlines(2 * needed / parts, 0, answer.power, color=colour, linewidth=1)
        axes.plot(2 * needed / parts, answer.power, "o", color=colour)
    power = wording.stated_percent(answer.power)
    axes.axhline(answer.power, color=INK, linewidth=1, linestyle=":", label=f"{power} power")
    legend(axes, columns=2)
    return f"Plan {size(answer, answer.trials_per_arm)} for {power} power"
