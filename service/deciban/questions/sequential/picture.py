"""The e-value and the confidence interval over the looks."""

import math

import numpy as np
from matplotlib.figure import Figure

from deciban.plots import looks, scales
from deciban.plots.canvas import stacked
from deciban.questions.common import wording
from deciban.questions.sequential.answer import finding
from deciban.questions.sequential.schema import SequentialAnswer, SequentialRequest


def draw(figure: Figure, request: SequentialRequest, answer: SequentialAnswer) -> str:
    top, bottom = stacked(figure, 2, 2)
    logs, lower, upper, observed = np.array(
        [
            (
                -math.inf if look.log_e_value is None else look.log_e_value,
                look.confidence_interval.lower,
                look.confidence_interval.upper,
                look.successes / (look.trials or math.nan),
            )
            for look in answer.looks
        ]
    ).T
    looks.e_values(top, logs, answer.significance_level, "Evidence against the rate tested")

    span = scales.around(np.append(looks.settled(lower, upper), answer.null_value))
    up = scales.linear(bottom, "y", span, "Rate", percent=True)
    label = f"{wording.stated_percent(1 - answer.significance_level)} confidence interval"
    looks.intervals(bottom, up(lower), up(upper), label, up(observed), "Observed rate")
    looks.reference(bottom, float(up(answer.null_value)), "The rate tested")
    for axes in (top, bottom):
        looks.finish(axes, len(logs), answer.rejected_at, "First rejection")
    return wording.sentences(finding(request, answer.looks, answer.rejected_at)).removesuffix(".")
