"""An experiment's findings in words, for its summary and its picture."""

from collections.abc import Callable

from deciban.questions.common import caveats, wording
from deciban.questions.compare.wording import against_limit, lift_of
from deciban.questions.experiment.schema import ExperimentAnswer, ExperimentArmAnswer

_MOST_NAMES = 3
_CLEAR = 0.95
_CONTROLS = "the control's"
_CAUTIONS = caveats.CAUTIONS | {
    "verdict_withheld": "a verdict is withheld because it would rest on the prior",
    "empty_arm": "the figures of an arm with no trials are guesses from the others",
}
_ONE_LOOK = "these figures are for one look: to check a test as it runs, use /compare/sequential"


def listed(labels: list[str]) -> str:
    names = [f"'{label}'" for label in labels[:_MOST_NAMES]]
    *first, last = [*names, f"{len(labels) - _MOST_NAMES} more"] if len(labels) > _MOST_NAMES else names
    return f"{', '.join(first)} and {last}" if first else last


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
    return chance if best.probability_highest >= _CLEAR else f"no arm is clearly the best: {chance}"


def _rival(answer: ExperimentAnswer) -> ExperimentArmAnswer:
    """The best arm but for the control."""
    rivals = [arm for arm in answer.arms if arm.label != answer.control]
    return max(rivals, key=lambda arm: (arm.trials > 0, arm.probability_highest, arm.mean))


def _untried(answer: ExperimentAnswer) -> list[str]:
    """The arms whose lack of trials leaves nothing to compare with the control."""
    empty = [arm.label for arm in answer.arms if not arm.trials]
    return empty if answer.control in empty or len(empty) == len(answer.arms) - 1 else []


def headline(answer: ExperimentAnswer, shortened: Callable[[str], str] = str) -> str:
    """The answer to what was asked: the side of a limit if there is one, and otherwise which arm leads."""
    if is_broken(answer):
        return "do not rely on this experiment: its trials do not fit the intended split"
    if untried := _untried(answer):
        names = listed([shortened(label) for label in untried])
        return f"no arm can be compared with the control yet: there are no trials for {names}"
    if len(answer.arms) == 2 and (answer.threshold or answer.ratio_limit != 1):
        return _judgement(answer, shortened)
    return _lead(answer, shortened) if answer.ratio_limit == 1 else _sides(answer, shortened)


def summary(answer: ExperimentAnswer) -> str:
    opening, size = headline(answer), _size(answer)
    if is_broken(answer):
        size = f"no verdict is given, but taken as they are, {size}"
    elif _untried(answer):
        size = ""
    elif answer.ratio_limit == 1:
        if answer.evidence and answer.evidence.favors == "same":
            opening += ", but the arms may not differ at all"
        if len(answer.arms) > 2 and any(map(_side, answer.arms)):
            opening += f"; {_sides(answer)}"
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
    side = against_limit(above >= 0.5, answer.ratio_limit, _CONTROLS)
    chance = wording.percent(max(above, 1 - above), answer.threshold)
    claim = f"the rate of '{shortened(arm.label)}' is {chance} likely to be {side}"
    if answer.threshold is None:
        return claim
    return (
        f"the verdict is {arm.verdict} at a threshold of {wording.stated_percent(answer.threshold)}: {claim}"
    )


def _side(arm: ExperimentArmAnswer) -> str | None:
    """Its verdict, or without a threshold the side of the limit that is very likely."""
    above = arm.probability_above_limit
    if arm.verdict or above is None or not arm.trials:
        return arm.verdict
    return "above" if above >= _CLEAR else "below" if above <= 1 - _CLEAR else None


def _sides(answer: ExperimentAnswer, shortened: Callable[[str], str] = str) -> str:
    """Which of several arms are clearly on each side of the limit."""
    limit, claims = answer.ratio_limit, []
    how = "" if answer.threshold else f"at least {wording.stated_percent(_CLEAR)} likely to be "
    for side in ("above", "below"):
        if labels := [shortened(arm.label) for arm in answer.arms if _side(arm) == side]:
            subject = "the rate of {} is" if len(labels) == 1 else "the rates of {} are each"
            claims.append(
                f"{subject.format(listed(labels))} {how}{against_limit(side == 'above', limit, _CONTROLS)}"
            )
    either = f"{'higher' if limit == 1 else 'over'} or {against_limit(False, limit, _CONTROLS)}"
    found = ", and ".join(claims) or f"no arm's rate is clearly {either}"
    return (
        f"at a threshold of {wording.stated_percent(answer.threshold)}, {found}"
        if answer.threshold
        else found
    )
