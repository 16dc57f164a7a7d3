"""An experiment's findings in words, for its summary and its picture."""

from collections.abc import Callable

from deciban.questions.common import caveats, wording
from deciban.questions.compare.wording import against_limit
from deciban.questions.compare_sequential.phrases import lift_of
from deciban.questions.experiment.schema import ExperimentAnswer, ExperimentArmAnswer

_MOST_NAMES = 3
_CLEAR = 0.95
_CAUTIONS = caveats.CAUTIONS | {
    "verdict_withheld": "a verdict is withheld because it would rest on the prior",
    "empty_arm": "an arm has no trials",
}
_ONE_LOOK = "these figures are for one look: to check a test as it runs, use /compare/sequential"


def listed(labels: list[str]) -> str:
    rest = f" and {len(labels) - _MOST_NAMES} more" if len(labels) > _MOST_NAMES else ""
    return ", ".join([f"'{label}'" for label in labels[:_MOST_NAMES]]) + rest


def is_broken(answer: ExperimentAnswer) -> bool:
    return any(warning.code == "split_mismatch" for warning in answer.warnings)


def _leader(answer: ExperimentAnswer) -> ExperimentArmAnswer:
    """The arm likeliest to be the highest. One with no trials is likely only because nothing is known of it."""
    return max(answer.arms, key=lambda arm: (arm.trials > 0, arm.probability_highest))


def _lead(answer: ExperimentAnswer, shortened: Callable[[str], str]) -> str:
    best = _leader(answer)
    place = "the higher rate" if len(answer.arms) == 2 else f"the highest rate of the {len(answer.arms)} arms"
    chance = (
        f"'{shortened(best.label)}' is {wording.percent(best.probability_highest)} likely to have {place}"
    )
    return chance if best.probability_highest >= _CLEAR else f"no arm is clearly ahead: {chance}"


def _rival(answer: ExperimentAnswer) -> ExperimentArmAnswer:
    """The best arm but for the control."""
    rivals = [arm for arm in answer.arms if arm.label != answer.control]
    return max(rivals, key=lambda arm: (arm.trials > 0, arm.probability_highest, arm.mean))


def headline(answer: ExperimentAnswer, shortened: Callable[[str], str] = str) -> str:
    """The answer to what was asked: a limit's side for two arms, and otherwise which arm leads."""
    if is_broken(answer):
        return "do not rely on this experiment: its trials do not fit the intended split"
    if len(answer.arms) == 2 and (answer.threshold or answer.ratio_limit != 1):
        return _judgement(answer, shortened)
    return _lead(answer, shortened)


def summary(answer: ExperimentAnswer) -> str:
    opening, size = headline(answer), _size(answer)
    if is_broken(answer):
        size = f"no verdict is given, but taken as they are, {size}"
    elif len(answer.arms) > 2 and answer.threshold:
        opening += _tally(answer)
    elif answer.ratio_limit == 1 and answer.evidence and answer.evidence.favors == "same":
        opening += ", and the arms may not differ at all"
    return wording.sentences(
        opening, size, "; ".join(filter(None, [caveats.caution(answer.warnings, _CAUTIONS), _ONE_LOOK]))
    )


def _size(answer: ExperimentAnswer) -> str:
    arm = _rival(answer)
    if arm.ratio is None:
        interval = arm.equal_tailed_interval
        estimate = wording.estimate(arm.mean, interval.lower, interval.upper, answer.level)
        return f"the rate of '{arm.label}' is about {estimate}"
    subject = (
        f"'{arm.label}'"
        if arm is _leader(answer) or len(answer.arms) == 2
        else f"its best rival, '{arm.label}',"
    )
    return f"against the control '{answer.control}', {subject} is about {lift_of(arm.ratio, answer.level)}"


def _judgement(answer: ExperimentAnswer, shortened: Callable[[str], str]) -> str:
    arm = _rival(answer)
    above = arm.probability_above_limit or 0.0
    side = against_limit(above >= 0.5, answer.ratio_limit, "the control's")
    chance = wording.percent(max(above, 1 - above), answer.threshold)
    claim = f"the rate of '{shortened(arm.label)}' is {chance} likely to be {side}"
    if answer.threshold is None:
        return claim
    return (
        f"the verdict is {arm.verdict} at a threshold of {wording.stated_percent(answer.threshold)}: {claim}"
    )


def _tally(answer: ExperimentAnswer) -> str:
    assert answer.threshold
    verdicts = [arm.verdict for arm in answer.arms]
    return (
        f", and at a threshold of {wording.stated_percent(answer.threshold)} the verdicts against the control are "
        f"{verdicts.count('above')} above, {verdicts.count('below')} below and {verdicts.count('undecided')} undecided"
    )
