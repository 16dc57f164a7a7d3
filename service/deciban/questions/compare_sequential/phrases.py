"""The monitor's findings in words, for its summary and its picture."""

from deciban.questions.common import wording
from deciban.questions.compare.wording import change
from deciban.questions.compare_sequential.schema import MonitorAnswer

# Up to this rate, a change in the odds may be read as the same change in the rate.
_RARE = 0.1


def claim(side: str, limit: float) -> str:
    if limit == 1:
        return f"b's rate is {'higher' if side == 'above' else 'lower'} than a's"
    return f"b's odds of success are {side} {wording.stated_percent(limit)} of a's"


def has_warning(answer: MonitorAnswer, code: str) -> bool:
    return any(warning.code == code for warning in answer.warnings)


def permission(answer: MonitorAnswer) -> str:
    condition = "if each look holds only new data, " if has_warning(answer, "may_be_cumulative") else ""
    return f"{condition}you may stop: {claim(answer.verdict, answer.odds_ratio_limit)}"


def decision(answer: MonitorAnswer) -> str:
    if answer.decided_at is None:
        limit = answer.odds_ratio_limit
        unknown = "that b differs from a" if limit == 1 else f"that {claim('above or below', limit)}"
        return f"not yet: the test has not shown {unknown}, which does not rule it out"
    when = f"{answer.decided_at + 1:,} of {len(answer.looks):,}"
    if has_warning(answer, "evidence_fell_back"):
        shown = claim(answer.verdict, answer.odds_ratio_limit)
        return f"look {when} showed that {shown}, but the latest look no longer does"
    risk = wording.stated_percent(answer.significance_level)
    return f"{permission(answer)}, first shown at look {when}, with at most a {risk} risk of a false alarm"


def size(answer: MonitorAnswer) -> str:
    a, b, interval = answer.looks[-1].a, answer.looks[-1].b, answer.odds_ratio_interval
    # After a change of split, the totals can even point the wrong way.
    are_totals_fair = not has_warning(answer, "split_changed")
    data = (
        f"with {wording.counts(b.successes, b.trials)} for b and {wording.counts(a.successes, a.trials)} for a"
        if are_totals_fair
        else "comparing the arms within each look"
    )
    if interval.upper is None and not interval.lower:
        return f"{data}, nothing can be said yet of the difference"
    if interval.upper is None:
        span = f"at least {interval.lower:.3g} times a's"
    else:
        width = interval.upper - interval.lower
        lower = change(interval.lower, width) if interval.lower else "100% lower"
        span = f"between {lower} and {change(interval.upper, width)}, compared with a's"
    found = f"{data}, b's odds of success are {span} ({interval_name(answer)}, valid however often you look)"
    if interval.upper is None or not are_totals_fair or not _RARE * a.trials < a.successes < a.trials:
        return found
    ends = (
        ratio / (ratio + (a.trials - a.successes) / a.successes) for ratio in (interval.lower, interval.upper)
    )
    return (
        f"{found}, which would turn a's {wording.rate(a.successes / a.trials)} into {wording.interval(*ends)}"
    )


def interval_name(answer: MonitorAnswer) -> str:
    return f"{100 - 100 * answer.significance_level:.12g}% interval"
