"""The words of an answer. A ratio is always said of the results, since as odds of the claim it is a fallacy."""

import math
from collections.abc import Sequence

from deciban.core.evidence import TIE
from deciban.questions.common import caveats, wording
from deciban.questions.likelihood_ratio.schema import LikelihoodRatioRequest, RatioInterval, WeighedTest
from deciban.schemas.answers import Caveat, Evidence

_MOST_NAMED = 3
_LOG_TEN = math.log(10)
_CAUTIONS = {
    "outcome_left_out": "a result is left out because the study never saw it on the side that it would favour",
    "no_error_seen": "the study saw such a result on one side only, so a larger study could change the ratio a lot",
}
_REPEATS = Caveat(
    "repeats_taken_as_independent",
    "Repeats of a test are taken to err independently. If they share a sample, an instrument or an examiner, they "
    "may all be wrong together, and show little more than one of them does.",
)


def ratio(log_ratio: float) -> str:
    """A ratio on either side of 1."""
    if log_ratio >= 0:
        return wording.factor(log_ratio)
    return f"{math.exp(log_ratio):.3g}" if log_ratio > math.log(0.01) else f"1/{wording.factor(log_ratio)}"


def write(
    request: LikelihoodRatioRequest,
    found: Evidence,
    interval: RatioInterval,
    posterior: float | None,
    tests: Sequence[WeighedTest],
    warnings: Sequence[Caveat],
) -> str:
    if posterior is None or request.prior_probability is None:
        meaning = "how likely the claim is also depends on its prior probability"
    else:
        before, after = wording.stated_rate(request.prior_probability), wording.percent(posterior)
        meaning = f"from a prior probability of {before}, the claim is now {after} likely"
    caution, is_single = (
        caveats.caution(warnings, _CAUTIONS),
        len(tests) == len(request.tests[0].observed) == 1,
    )
    strongest = _strongest(tests)
    if not strongest:
        nothing = "the result counts" if is_single else "the results count"
        return wording.sentences(f"{nothing} for neither side", caution, meaning)
    finding = f"{_as_probable(found)} ({_doubt(found, interval, request.level)})"
    if is_single:
        return wording.sentences(f"the result is {finding}", meaning, caution)
    return wording.sentences(
        f"together, the results are {finding}",
        f"that assumes that tests and repeats err independently; alone, the strongest result, {strongest}",
        f"{meaning}; {caution}" if caution else meaning,
    )


def _as_probable(found: Evidence) -> str:
    """It leads with the favoured side, so that the figure is at least 1."""
    times = f"{wording.factor(found.log_bayes_factor or 0)} times" if found.favors else "just"
    favoured, other = ("false", "true") if found.favors == "false" else ("true", "false")
    return f"{times} as probable if the claim is {favoured} as if it is {other}"


def _doubt(found: Evidence, interval: RatioInterval, level: float) -> str:
    """The ratio averages each side over the error rates, so with many results it may lie outside its interval."""
    lower, upper = _LOG_TEN * interval.log10_lower, _LOG_TEN * interval.log10_upper
    is_inside = lower - TIE <= (found.log_bayes_factor or 0) <= upper + TIE
    if found.favors == "false":
        lower, upper = -upper, -lower
    ends = f"{wording.stated_percent(level)} credible interval {ratio(lower)} to {ratio(upper)}"
    return (
        ends if is_inside else f"allowing for uncertain error rates; for the ratio at the true ones, {ends}"
    )


def _strongest(tests: Sequence[WeighedTest]) -> str:
    """What the strongest single result shows. Empty if all are left out."""
    size, best = -1.0, None
    for test in tests:
        for each in test.outcomes:
            if each.observed and not each.left_out and abs(each.evidence.log_bayes_factor or 0) > size:
                size, best = abs(each.evidence.log_bayes_factor or 0), (test.name, each)
    return f"'{best[1].outcome}' from {best[0]}, is {_as_probable(best[1].evidence)}" if best else ""


def warnings(request: LikelihoodRatioRequest, tests: Sequence[WeighedTest]) -> list[Caveat]:
    left_out: list[str] = []
    never_wrong: list[str] = []
    for asked, test in zip(request.tests, tests, strict=True):
        if all(asked.if_true) and all(asked.if_false):
            continue
        for each, if_true, if_false in zip(test.outcomes, asked.if_true, asked.if_false, strict=True):
            if each.observed and not (if_true and if_false):
                (left_out if each.left_out else never_wrong).append(f"'{each.outcome}' from {test.name}")
    found = []
    if left_out:
        detail = (
            f"Left out, as a ratio of 1: {_listed(left_out)}. "
            "A result never favours a side on which the study never saw it."
        )
        found.append(Caveat("outcome_left_out", detail))
    if never_wrong:
        detail = (
            f"The study never saw {_listed(never_wrong)} on one side, so the ratio rests on the pseudocount of "
            f"{request.pseudocount:g}. Its interval shows how far a larger study could move it."
        )
        found.append(Caveat("no_error_seen", detail))
    return [*found, _REPEATS] if any(len(test.observed) > 1 for test in request.tests) else found


def _listed(results: Sequence[str]) -> str:
    more = len(results) - _MOST_NAMED
    return ", ".join(results[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
