"""The lift's interval and the evidence over the looks."""

import math

import numpy as np
from matplotlib.figure import Figure

from deciban.plots import lift, looks
from deciban.plots.canvas import stacked
from deciban.questions.common import wording
from deciban.questions.compare_sequential import phrases
from deciban.questions.compare_sequential.schema import MonitorAnswer, MonitorRequest


def draw(figure: Figure, request: MonitorRequest, answer: MonitorAnswer) -> str:
    top, bottom = stacked(figure, 2.2, 1.7)
    limit = answer.odds_ratio_limit
    lower = np.array([look.odds_ratio_interval.lower for look in answer.looks])
    upper = np.array([look.odds_ratio_interval.upper for look in answer.looks], float)
    upper[np.isnan(upper)] = math.inf
    best = np.array([look.odds_ratio for look in answer.looks], float)
    # An interval with no end must not look narrow.
    unbounded = [limit / 10] * (not lower[-1]) + [limit * 10] * math.isinf(upper[-1])
    up = lift.axis(top, "y", [*looks.settled(lower, upper), *unbounded, limit], "b's odds against a's")
    looks.intervals(top, up(lower), up(upper), phrases.interval_name(answer), up(best), "Best fit")
    looks.reference(top, float(up(limit)), lift.limit_name(limit))

    logs = np.array([look.log_e_value for look in answer.looks])
    label = "Evidence of a difference" if limit == 1 else "Evidence against the limit"
    looks.e_values(bottom, logs, answer.significance_level, label)
    for axes in (top, bottom):
        looks.finish(axes, len(logs), answer.decided_at, "Decided")
    if answer.decided_at is None:
        return f"No verdict yet at look {len(logs):,}"
    if phrases.has_warning(answer, "evidence_fell_back"):
        return wording.sentences(phrases.decision(answer)).removesuffix(".")
    title = f"{phrases.permission(answer)} (look {answer.decided_at + 1:,})"
    return wording.sentences(title).removesuffix(".")
