"""How long must this A/B test run?"""

import math

from deciban.core.experiments.plan import Design, outlook
from deciban.core.experiments.sample_size import Truth, monitored_trials
from deciban.errors import RefusalError
from deciban.questions.common import wording
from deciban.questions.compare_plan.schema import ComparePlanAnswer, ComparePlanRequest
from deciban.schemas.answers import Caveat
from deciban.schemas.common import MAX_TRIALS

_SMALLEST_EFFECT = 1e-9
# Past this many times the prior's scale, the monitor's boundary is too far out for a normal approximation.
_MOST_SURPRISE = 30
_FEW_OUTCOMES = 10
# Looks of a few trials lose evidence about a large effect, which the theory does not see.
_FEW_TRIALS_A_LOOK, _LARGE_EFFECT = 5, 0.5

_ROUGH = Caveat(
    "small_sample",
    "An arm expects fewer than 10 successes or failures, or a look has only a few trials, so the power may be "
    "off by several points.",
)


def truth_and_design(request: ComparePlanRequest) -> tuple[Truth, Design]:
    truth = Truth(
        request.baseline, request.baseline * request.ratio, request.share_b, request.odds_ratio_limit
    )
    if abs(truth.effect) < _SMALLEST_EFFECT:
        detail = (
            "These rates are at `odds_ratio_limit`, so there is nothing to find. A lift of 10% is a "
            "`ratio` of 1.1."
        )
        raise RefusalError("no_effect", detail, "/ratio")
    if abs(truth.effect) > _MOST_SURPRISE * request.logit_sd_scale:
        detail = (
            "The monitor would expect far smaller effects than this one, and could not be planned for. "
            f"Raise `logit_sd_scale` to about {abs(truth.effect):.2g}."
        )
        raise RefusalError("effect_beyond_prior", detail, "/logit_sd_scale")
    return truth, truth.design(
        request.logit_sd_scale, request.expected_effect(), request.significance_level, request.looks
    )


def answer(request: ComparePlanRequest) -> ComparePlanAnswer:
    truth, design = truth_and_design(request)
    trials = monitored_trials(design, request.power)
    trials_a, trials_b = math.ceil(trials * (1 - request.share_b)), math.ceil(trials * request.share_b)
    if max(trials_a, trials_b) > MAX_TRIALS:
        detail = "So small a difference needs more than 10^15 trials in an arm. Plan for a larger one."
        raise RefusalError("too_many_trials", detail, "/ratio")
    if (smaller := min(trials_a, trials_b)) < request.looks:
        detail = (
            f"Each look needs a trial in both arms, and one arm needs only about {smaller:,} in all. Look "
            "less often."
        )
        raise RefusalError("too_many_looks", detail, "/looks")
    is_rough = trials * min(truth.cells) < _FEW_OUTCOMES or (
        smaller < _FEW_TRIALS_A_LOOK * request.looks and abs(truth.effect) > _LARGE_EFFECT
    )
    found = ComparePlanAnswer(
        summary="",
        warnings=[_ROUGH] if is_rough else [],
        trials_per_arm=math.ceil(trials / 2),
        expected_trials_per_arm=math.ceil(trials / 2 * outlook(design, trials).share_used),
        fixed_trials_per_arm=math.ceil(truth.fixed_trials(request.power, request.significance_level) / 2),
        trials_a=trials_a,
        trials_b=trials_b,
        odds_ratio=request.odds_ratio_limit * math.exp(truth.effect),
        method="large_sample",
        **vars(request),
    )
    found.summary = _summary(found)
    return found


def size(answer: ComparePlanAnswer, per_arm: int) -> str:
    return f"{per_arm:,} trials an arm" if answer.share_b == 0.5 else f"{2 * per_arm:,} trials in all"


def _goal(answer: ComparePlanAnswer) -> str:
    """Such as 'finding a change from 5% to 5.5%'."""
    a_rate, b_rate = map(wording.stated_rate, (answer.baseline, answer.baseline * answer.ratio))
    if answer.odds_ratio_limit == 1:
        return f"finding a change from {a_rate} to {b_rate}"
    side = "above" if answer.odds_ratio > answer.odds_ratio_limit else "below"
    return (
        f"showing that b's odds are {side} {wording.stated_percent(answer.odds_ratio_limit)} of a's, "
        f"if a's rate is {a_rate} and b's {b_rate},"
    )


def _advice(answer: ComparePlanAnswer) -> str:
    """Unless the monitor already expects about the planned effect."""
    planned, expected = (
        math.log((ratio or answer.odds_ratio_limit) / answer.odds_ratio_limit)
        for ratio in (answer.odds_ratio, answer.expected_odds_ratio)
    )
    if 0.5 < expected / planned < 2:
        return ""
    digits = 3 + max(-math.ceil(math.log10(abs(planned))), 0)
    return f"; with an `expected_odds_ratio` of {answer.odds_ratio:.{digits}g} the monitor would need fewer trials"


def _summary(answer: ComparePlanAnswer) -> str:
    planned = size(answer, answer.trials_per_arm)
    if answer.share_b != 0.5:
        planned = f"{answer.trials_a:,} trials in a and {answer.trials_b:,} in b"
    usual = (
        f"with {answer.looks:,} looks it stops after {size(answer, answer.expected_trials_per_arm)} on average"
        if answer.looks > 1
        else "that allows for looking as often as you like"
    )
    rough = ", and rough for counts this small" if answer.warnings else ""
    level = wording.stated_percent(answer.significance_level)
    return wording.sentences(
        f"plan {planned}: the chance of {_goal(answer)} is then {wording.stated_percent(answer.power)}, "
        "using /compare/sequential",
        f"{usual}, while the classical test needs {size(answer, answer.fixed_trials_per_arm)} but allows only one look",
        f"these are large-sample figures at the {level} level{rough}{_advice(answer)}",
    )
