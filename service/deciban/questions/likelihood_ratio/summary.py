"""The words of an answer. A ratio is always said of the results, since as odds of the claim it is a fallacy."""

import math
from collections.abc import Sequence

from deciban.core.likelihood_ratio.study import LogRatio
from deciban.questions.common import caveats, wording
from deciban.questions.likelihood_ratio.schema import LikelihoodRatioRequest, WeighedTest
from deciban.schemas.answers import Caveat, Evidence

_MOST_NAMED = 3
_CAUTIONS = {
    "outcome_left_out": "a result is left out because the study never saw it on the side that it would favour",
    "no_error_seen": "the ratio depends on the pseudocount because the study never saw such a result in error",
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


def finding(together: LogRatio, found: Evidence, level: float, results: str = "the results are") -> str:
    """It leads with the favoured side, so that the figure is at least 1."""
    if found.favors is None:
        return f"{results} as probable if the claim is true as if it is false"
    sign, other = (1, "false") if found.favors == "true" else (-1, "true")
    lower, upper = sorted((sign * together.lower, sign * together.upper))
    return (
        f"{results} {wording.factor(together.factor)} times as probable if the claim is {found.favors} as if it is "
        f"{other} ({wording.stated_percent(level)} credible interval {ratio(lower)} to {ratio(upper)})"
    )


def write(
    request: LikelihoodRatioRequest,
    together: LogRatio,
    found: Evidence,
    posterior: float | None,
    tests: Sequence[WeighedTest],
    warnings: Sequence[Caveat],
) -> str:
    is_single = sum(len(test.observed) for test in request.tests) == 1
    first = finding(
        together, found, request.level, "the result is" if is_single else "together, the results are"
    )
    if posterior is None or request.prior_probability is None:
        meaning = "how likely the claim is also depends on its prior probability"
    else:
        before, after = wording.stated_rate(request.prior_probability), wording.percent(posterior)
        meaning = f"from a prior probability of {before}, the claim is now {after} likely"
    caution = caveats.caution(warnings, _CAUTIONS)
    if is_single:
        return wording.sentences(first, meaning, caution)
    return wording.sentences(first, _independence(tests), f"{meaning}; {caution}" if caution else meaning)


def _independence(tests: Sequence[WeighedTest]) -> str:
    assumption = "that takes tests and repeats to err independently"
    counted = [
        (test, each) for test in tests for each in test.outcomes if each.observed and not each.left_out
    ]
    if not counted:
        return assumption
    test, strongest = max(counted, key=lambda pair: abs(pair[1].evidence.log_bayes_factor or 0))
    alone = strongest.evidence
    says = (
        f"favours {alone.favors} by {wording.factor(alone.log_bayes_factor or 0)}"
        if alone.favors
        else "gives 1"
    )
    return f"{assumption}: the strongest single result, '{strongest.outcome}' from {test.name}, {says} to 1"


def warnings(request: LikelihoodRatioRequest, tests: Sequence[WeighedTest]) -> list[Caveat]:
    left_out: list[str] = []
    never_wrong: list[str] = []
    for asked, test in zip(request.tests, tests, strict=True):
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
            f"{request.pseudocount:g}. The end of the interval that is nearer to 1 is the safer figure."
        )
        found.append(Caveat("no_error_seen", detail))
    return [*found, _REPEATS] if any(len(test.observed) > 1 for test in request.tests) else found


def _listed(results: Sequence[str]) -> str:
    more = len(results) - _MOST_NAMED
    return ", ".join(results[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
