"""Which arm is best, and by how much?"""

import math

import numpy as np

from deciban.core.hierarchy.experiments import Analysis, analyse
from deciban.questions.common import caveats, priors
from deciban.questions.common.evidence import evidence
from deciban.questions.compare.schema import Difference, LimitVerdict, Ratio
from deciban.questions.experiment import phrases
from deciban.questions.experiment.arms import BROKEN_SPLIT_P_VALUE, Arms, judge, prior_of
from deciban.questions.experiment.batch import answer_batch
from deciban.questions.experiment.schema import ExperimentAnswer, ExperimentArmAnswer, ExperimentRequest
from deciban.questions.multinomial import answer as multinomial
from deciban.questions.multinomial.schema import MultinomialAnswer, MultinomialRequest
from deciban.schemas.answers import Caveat, Interval

__all__ = ["answer", "answer_batch"]

_CONVINCING = 0.95

_BROKEN_SPLIT = Caveat(
    "split_mismatch",
    "The trials do not fit the weights, so assignment or logging is probably broken and the arms may not be "
    "comparable. No verdict is given.",
)
_MAY_BE_SAME = Caveat(
    "direction_without_difference",
    "The chance that an arm is the highest assumes that the arms differ, yet the evidence favours equal rates.",
)


def answer(request: ExperimentRequest) -> ExperimentAnswer:
    prior, control, scale = prior_of(request), request.control_index(), request.logit_sd_scale
    successes, trials = [arm.successes for arm in request.arms], [arm.trials for arm in request.arms]
    arms = Arms(
        np.array(successes, float), np.array(trials, float), np.array([0, len(trials)]), np.array([control])
    )
    found = analyse(prior, *arms, scale, request.level, request.ratio_limit)
    split = _split(request)
    is_trusted = split is None or split.anytime_p_value >= BROKEN_SPLIT_P_VALUE
    verdicts, withheld = judge(request, prior, arms, found, np.array([is_trusted]), scale)
    different = evidence(found.log_factor.item(), "different", "same", request.evidence_scale)

    warnings = [] if is_trusted else [_BROKEN_SPLIT]
    warnings += caveats.about_data(sum(trials), priors.update(prior, sum(successes), sum(trials))[1])
    if any(trials) and not all(trials):
        empty = phrases.listed([arm.label for arm in request.arms if not arm.trials])
        warnings.append(
            Caveat(
                "empty_arm",
                f"There are no trials for {empty}, so those figures are guesses from the other arms.",
            )
        )
    if withheld:
        names = phrases.listed([request.arms[index].label for index in withheld])
        first = next(iter(withheld.values()))
        warnings.append(Caveat(first.code, f"For {names}: {first.detail}"))
    if found.probability_highest.max() >= _CONVINCING and different.favors == "same":
        warnings.append(_MAY_BE_SAME)

    result = ExperimentAnswer(
        summary="",
        warnings=warnings,
        evidence=different if np.count_nonzero(trials) > 1 else None,
        arms=_arms(request, found, verdicts),
        split=split,
        control=request.arms[control].label,
        prior=request.prior,
        logit_sd_scale=scale,
        ratio_limit=request.ratio_limit,
        threshold=request.threshold,
        level=request.level,
        evidence_scale=request.evidence_scale,
    )
    result.summary = phrases.summary(result)
    return result


def _split(request: ExperimentRequest) -> MultinomialAnswer | None:
    if request.arms[0].weight is None:
        return None
    return multinomial.answer(
        MultinomialRequest(
            counts=[arm.trials for arm in request.arms],
            expected=[arm.weight for arm in request.arms if arm.weight],
            labels=[arm.label for arm in request.arms],
            level=request.level,
            evidence_scale=request.evidence_scale,
        )
    )


def _arms(
    request: ExperimentRequest, found: Analysis, verdicts: list[LimitVerdict | None]
) -> list[ExperimentArmAnswer]:
    answers, control = [], request.control_index()
    for row, arm in enumerate(request.arms):
        ratio = Ratio(
            found.ratio_median.item(row), Interval(found.ratio_lower.item(row), found.ratio_upper.item(row))
        )
        difference = Difference(
            found.difference_mean.item(row),
            Interval(found.difference_lower.item(row), found.difference_upper.item(row)),
        )
        answers.append(
            ExperimentArmAnswer(
                label=arm.label,
                successes=arm.successes,
                trials=arm.trials,
                mean=found.mean.item(row),
                equal_tailed_interval=Interval(found.lower.item(row), found.upper.item(row)),
                probability_highest=found.probability_highest.item(row),
                probability_lowest=found.probability_lowest.item(row),
                expected_loss=found.expected_loss.item(row),
                ratio=ratio if math.isfinite(ratio.equal_tailed_interval.upper) else None,
                difference=None if row == control else difference,
                probability_above_limit=None if row == control else found.probability_above.item(row),
                verdict=verdicts[row],
            )
        )
    return answers
