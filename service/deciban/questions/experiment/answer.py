"""Which arm is best, and by how much?"""

import math

import numpy as np

from deciban.core.experiments.arms import Arms
from deciban.core.hierarchy.experiments import Analysis, analyse
from deciban.questions.common import caveats
from deciban.questions.common.evidence import evidence
from deciban.questions.compare.caveats import about_direction, about_noise, about_prior_fit
from deciban.questions.compare.schema import Difference, LimitVerdict, Ratio
from deciban.questions.experiment import phrases
from deciban.questions.experiment.batch import answer_batch
from deciban.questions.experiment.schema import ExperimentAnswer, ExperimentArmAnswer, ExperimentRequest
from deciban.questions.experiment.verdicts import BROKEN_SPLIT_P_VALUE, Model, judge, prior_of
from deciban.questions.multinomial import answer as multinomial
from deciban.questions.multinomial.schema import MultinomialAnswer, MultinomialRequest
from deciban.schemas.answers import Caveat, Interval

__all__ = ["answer", "answer_batch"]

_BROKEN_SPLIT = Caveat(
    "split_mismatch",
    "The trials do not fit the weights, so assignment or logging is probably broken and the arms may not be "
    "comparable. No verdict is given.",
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
    verdicts, withheld = judge(request, Model(prior, scale), arms, found, np.array([is_trusted]))
    log_factor, counts = found.log_factor.item(), list(zip(successes, trials, strict=True))
    has_two = len(trials) - trials.count(0) > 1
    different = evidence(log_factor, "different", "same", request.evidence_scale) if has_two else None

    warnings = about_prior_fit(counts, prior, scale, log_factor) if any(trials) else [caveats.NO_DATA]
    if has_two and not warnings:
        noises = sorted([1 / (hits + 0.5) + 1 / (size - hits + 0.5) for hits, size in counts])
        warnings += about_noise(noises[0] + noises[1], scale, log_factor)
    if not is_trusted:
        warnings.insert(0, _BROKEN_SPLIT)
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
    warnings += about_direction(found.probability_highest.max(), different)

    result = ExperimentAnswer(
        summary="",
        warnings=warnings,
        evidence=different,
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
