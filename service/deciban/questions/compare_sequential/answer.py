"""May I stop this A/B test now?"""

import math

import numpy as np

from deciban.core.evidence import TIE
from deciban.core.experiments import split
from deciban.core.experiments.monitor import Course, monitor
from deciban.core.jit import Table
from deciban.questions.common import caveats, wording
from deciban.questions.compare_sequential import phrases
from deciban.questions.compare_sequential.schema import (
    MonitorAnswer,
    MonitorLook,
    MonitorRequest,
    OddsRatioInterval,
    Totals,
)
from deciban.questions.sequential.schema import Counting
from deciban.schemas.answers import Caveat

_LARGEST_EFFECT = 690.0  # Beyond it an odds ratio may overflow.

_CAUTIONS = {
    "evidence_fell_back": "the verdict keeps its guarantee, but check whether the effect has changed",
    "may_be_cumulative": "the looks seem to be running totals, and if so `counting` must be `cumulative`",
    "split_changed": "the split changed, so this holds only if each success was counted in its own trial's look",
    "empty_arm": "looks in which one arm had no new trials were not used",
}
_NO_DATA = Caveat("no_data", "There are no trials, so there is no evidence.")
_MAY_BE_CUMULATIVE = Caveat(
    "may_be_cumulative",
    "Every count grows from each look to the next, as running totals do. If that is what they are, set `counting` "
    "to `cumulative`: as it is, their trials count many times over.",
)
_EVIDENCE_FELL_BACK = Caveat(
    "evidence_fell_back",
    "The counts up to the last look would not give this verdict, which was reached at an earlier one.",
)


def answer(request: MonitorRequest) -> MonitorAnswer:
    counts, limit = request.new_counts, request.odds_ratio_limit
    course = monitor(
        counts, limit, request.logit_sd_scale, request.expected_effect(), request.significance_level
    )
    looks, needed = _looks(counts, course, limit), -math.log(request.significance_level) - TIE
    decided_at = next((index for index, look in enumerate(looks) if look.log_e_value >= needed), None)
    found = MonitorAnswer(
        summary="",
        warnings=_about_looks(counts, request.counting),
        verdict="undecided"
        if decided_at is None
        else "above"
        if course.likeliest[decided_at] > 0
        else "below",
        decided_at=decided_at,
        anytime_p_value=looks[-1].anytime_p_value,
        odds_ratio_interval=looks[-1].odds_ratio_interval,
        looks=looks,
        counting=request.counting,
        significance_level=request.significance_level,
        logit_sd_scale=request.logit_sd_scale,
        odds_ratio_limit=limit,
        expected_odds_ratio=request.expected_odds_ratio,
    )
    if decided_at is not None and not (
        looks[-1].log_e_value >= needed and course.likeliest[-1] * course.likeliest[decided_at] > 0
    ):
        found.warnings.insert(0, _EVIDENCE_FELL_BACK)
    found.summary = wording.sentences(
        phrases.decision(found), phrases.size(found), caveats.caution(found.warnings, _CAUTIONS)
    )
    return found


def _looks(counts: Table, course: Course, limit: float) -> list[MonitorLook]:
    looks, highest = [], 0.0
    a = a_trials = b = b_trials = 0
    for (b_successes, b_failures, a_successes, a_failures), log, best, lower, upper in zip(
        counts.astype(np.int64).tolist(), *map(np.ndarray.tolist, course), strict=True
    ):
        highest = log if log > highest else highest
        a, a_trials = a + a_successes, a_trials + a_successes + a_failures
        b, b_trials = b + b_successes, b_trials + b_successes + b_failures
        looks.append(
            MonitorLook(
                Totals(a, a_trials),
                Totals(b, b_trials),
                log,
                math.exp(-highest),
                limit * math.exp(best) if best < _LARGEST_EFFECT else None,
                OddsRatioInterval(
                    limit * math.exp(lower), limit * math.exp(upper) if upper < _LARGEST_EFFECT else None
                ),
            )
        )
    return looks


def _about_looks(counts: Table, counting: Counting) -> list[Caveat]:
    if not np.count_nonzero(counts):
        return [_NO_DATA]
    warnings = [_MAY_BE_CUMULATIVE] if counting == "incremental" and split.only_grow(counts) else []
    if (changed_at := split.changed_at(counts)) >= 0:
        detail = (
            f"The split between the arms changed, most clearly at look {changed_at + 1:,}. The verdict holds only "
            "if each success was counted in the look of its own trial. Late conversions then cause false alarms."
        )
        warnings.append(Caveat("split_changed", detail))
    if len(one_sided := split.one_sided(counts)):
        detail = (
            f"A look in which one arm has no new trials carries no evidence. That is so of {len(one_sided):,} of "
            f"{len(counts):,}, first of look {one_sided[0] + 1:,}. Look less often to use those trials."
        )
        warnings.append(Caveat("empty_arm", detail))
    return warnings
