"""The monitor's findings in words, for its summary and its picture."""

from types import SimpleNamespace

from deciban.questions.common import wording
from deciban.questions.compare.schema import Ratio
from deciban.questions.compare.wording import change, lift
from deciban.questions.compare_sequential.schema import MonitorAnswer


def lift_of(ratio: Ratio, level: float) -> str:
    """`lift` of a ratio as an answer holds it."""
    return lift(SimpleNamespace(median=ratio.median, **vars(ratio.equal_tailed_interval)), level)


def claim(side: str, limit: float) -> str:
    if limit == 1:
        return f"b's rate is {'higher' if side == 'above' else 'lower'} than a's"
    return f"b's odds of success are {side} {wording.stated_percent(limit)} of a's"


def decision(answer: MonitorAnswer) -> str:
    risk = wording.stated_percent(answer.significance_level)
    if answer.decided_at is None:
        limit = answer.odds_ratio_limit
        unknown = "that b differs from a" if limit == 1 else f"that {claim('above or below', limit)}"
        return f"not yet: the test has not shown {unknown}, which does not rule it out"
    return (
        f"you may stop: {claim(answer.verdict, answer.odds_ratio_limit)}, first shown at look "
        f"{answer.decided_at + 1:,} of {len(answer.looks):,}, with at most a {risk} risk of a false alarm"
    )


def size(answer: MonitorAnswer) -> str:
    last, interval = answer.looks[-1], answer.odds_ratio_interval
    data = (
        f"with {wording.counts(last.b.successes, last.b.trials)} for b and "
        f"{wording.counts(last.a.successes, last.a.trials)} for a"
    )
    if interval.upper is None:
        if not interval.lower:
            return f"{data}, nothing can be said yet of the difference"
        span = f"{change(interval.lower, 1.0)} or above, compared with a's"
    else:
        width = interval.upper - interval.lower
        lower = change(interval.lower, width) if interval.lower else "100% lower"
        span = f"between {lower} and {change(interval.upper, width)}, compared with a's"
    return f"{data}, b's odds of success are {span} ({interval_name(answer)}, valid however often you look)"


def interval_name(answer: MonitorAnswer) -> str:
    return f"{100 - 100 * answer.significance_level:.12g}% interval"
