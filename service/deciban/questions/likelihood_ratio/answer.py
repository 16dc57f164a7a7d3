"""What do these test results show, given how often the tests err?"""

import math
from collections import Counter

from deciban.core.likelihood_ratio.study import LogRatio, Study, combine, weigh
from deciban.core.numerics.special import from_log_odds
from deciban.questions.common.evidence import evidence
from deciban.questions.likelihood_ratio import summary
from deciban.questions.likelihood_ratio.schema import (
    LikelihoodRatioAnswer,
    LikelihoodRatioRequest,
    RatioInterval,
    ValidatedTest,
    WeighedOutcome,
    WeighedTest,
)
from deciban.schemas.answers import Evidence

_LOG_TEN = math.log(10)
_LARGEST_LOG10 = 308.25


class _Test:
    def __init__(self, request: LikelihoodRatioRequest, test: ValidatedTest, number: int) -> None:
        study, seen = Study(test.if_true, test.if_false, request.pseudocount), Counter(test.observed)
        repeats = {index: seen[outcome] for index, outcome in enumerate(test.outcomes) if outcome in seen}
        singly = [weigh(study.results({index: 1}), request.level) for index in range(len(test.outcomes))]
        self.results = study.results(repeats)
        self.ratio = (
            singly[next(iter(repeats))] if len(test.observed) == 1 else weigh(self.results, request.level)
        )
        outcomes = [
            WeighedOutcome(
                outcome,
                seen[outcome],
                study.is_left_out(index, seen[outcome] or 1),
                *_figures(request, ratio),
            )
            for index, (outcome, ratio) in enumerate(zip(test.outcomes, singly, strict=True))
        ]
        self.weighed = WeighedTest(test.name or f"test {number}", *_figures(request, self.ratio), outcomes)


def answer(request: LikelihoodRatioRequest) -> LikelihoodRatioAnswer:
    tests = [_Test(request, test, number) for number, test in enumerate(request.tests, start=1)]
    together = (
        weigh(combine([each.results for each in tests]), request.level) if tests[1:] else tests[0].ratio
    )
    weighed, posterior = [each.weighed for each in tests], None
    if prior := request.prior_probability:
        posterior = from_log_odds(math.log(prior) - math.log1p(-prior) + together.factor)[0]
    warnings = summary.warnings(request, weighed)
    found, interval = _figures(request, together)
    return LikelihoodRatioAnswer(
        summary=summary.write(request, together, found, posterior, weighed, warnings),
        warnings=warnings,
        evidence=found,
        equal_tailed_interval=interval,
        posterior_probability=posterior,
        tests=weighed,
        prior_probability=prior,
        pseudocount=request.pseudocount,
        level=request.level,
        evidence_scale=request.evidence_scale,
    )


def _figures(request: LikelihoodRatioRequest, ratio: LogRatio) -> tuple[Evidence, RatioInterval]:
    logs = ratio.lower / _LOG_TEN, ratio.upper / _LOG_TEN
    lower, upper = (10**log if log < _LARGEST_LOG10 else None for log in logs)
    return evidence(ratio.factor, "true", "false", request.evidence_scale), RatioInterval(lower, upper, *logs)
