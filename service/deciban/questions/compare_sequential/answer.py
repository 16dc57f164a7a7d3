"""May I stop this A/B test now?"""

import numpy as np

from deciban.core.evidence import TIE
from deciban.core.experiments import split
from deciban.core.experiments.monitor import monitor
from deciban.core.jit import Column, Table
from deciban.questions.common import caveats, wording
from deciban.questions.compare_sequential import phrases
from deciban.questions.compare_sequential.schema import (
    MonitorAnswer,
    MonitorLook,
    MonitorRequest,
    OddsRatioInterval,
    Totals,
)
from deciban.schemas.answers import Caveat

_LARGEST_LOG = 700.0

_CAUTIONS = {
    "evidence_fell_back": "the latest look no longer shows this, so the effect may have changed",
    "split_changed": "the split changed, so this holds only if each success was counted in its own trial's look",
    "empty_arm": "looks in which one arm had no new trials were not used",
}
_NO_DATA = Caveat("no_data", "There are no trials, so there is no evidence.")
_EVIDENCE_FELL_BACK = Caveat(
    "evidence_fell_back",
    "The last look alone would not give this verdict. The verdict keeps its guarantee, but check whether the "
    "effect has changed.",
)


def answer(request: MonitorRequest) -> MonitorAnswer:
    counts, limit = request.new_counts(), request.odds_ratio_limit
    course = monitor(
        counts, limit, request.logit_sd_scale, request.expected_effect(), request.significance_level
    )
    is_enough = course.log_e_value >= -np.log(request.significance_level) - TIE
    decided_at = int(is_enough.argmax()) if is_enough.any() else None

    b_successes, b_failures, a_successes, a_failures = counts.astype(np.int64).cumsum(0).T
    lowers = [lower or 0.0 for lower in _odds_ratios(course.lower, limit)]
    looks = [
        MonitorLook(
            Totals(a, a_trials), Totals(b, b_trials), log, p_value, best, OddsRatioInterval(lower, upper)
        )
        for a, a_trials, b, b_trials, log, p_value, best, lower, upper in zip(
            a_successes.tolist(),
            (a_successes + a_failures).tolist(),
            b_successes.tolist(),
            (b_successes + b_failures).tolist(),
            course.log_e_value.tolist(),
            np.exp(-np.maximum.accumulate(np.maximum(course.log_e_value, 0))).tolist(),
            _odds_ratios(course.likeliest, limit),
            lowers,
            _odds_ratios(course.upper, limit),
            strict=True,
        )
    ]
    found = MonitorAnswer(
        summary="",
        warnings=_about_split(counts),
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
        is_enough[-1] and course.likeliest[-1] * course.likeliest[decided_at] > 0
    ):
        found.warnings.insert(0, _EVIDENCE_FELL_BACK)
    found.summary = wording.sentences(
        phrases.decision(found), phrases.size(found), caveats.caution(found.warnings, _CAUTIONS)
    )
    return found


def _odds_ratios(effects: Column, limit: float) -> list[float | None]:
    logs = effects + np.log(limit)
    ratios = np.exp(np.minimum(logs, _LARGEST_LOG)).tolist()
    return [
        ratio if is_known else None
        for ratio, is_known in zip(ratios, (logs < _LARGEST_LOG).tolist(), strict=True)
    ]


def _about_split(counts: Table) -> list[Caveat]:
    trials = counts[:, ::2] + counts[:, 1::2]
    if not trials.any():
        return [_NO_DATA]
    warnings = []
    if (changed_at := split.changed_at(counts)) >= 0:
        detail = (
            f"The split between the arms changed, most clearly at look {changed_at + 1:,}. The verdict holds only "
            "if each success was counted in the look of its own trial. Late conversions then cause false alarms."
        )
        warnings.append(Caveat("split_changed", detail))
    if len(one_sided := np.flatnonzero((trials[:, 0] == 0) != (trials[:, 1] == 0))):
        detail = (
            f"A look in which one arm has no new trials carries no evidence. That is so of {len(one_sided):,} of "
            f"{len(trials):,}, first of look {one_sided[0] + 1:,}. Look less often to use those trials."
        )
        warnings.append(Caveat("empty_arm", detail))
    return warnings
