"""What do these test results show, given how often the tests err?"""

import math

import numpy as np

from deciban.core.likelihood_ratio.study import weigh
from deciban.core.numerics.special import from_log_odds
from deciban.questions.common.evidence import evidence
from deciban.questions.likelihood_ratio import summary
from deciban.questions.likelihood_ratio.schema import (
    LikelihoodRatioAnswer,
    LikelihoodRatioRequest,
    RatioInterval,
    WeighedOutcome,
    WeighedTest,
)
from deciban.schemas.answers import Evidence

_LOG_TEN = math.log(10)
_LARGEST_LOG10 = 308.25


def answer(request: LikelihoodRatioRequest) -> LikelihoodRatioAnswer:
    cells: list[int] = []
    for number, test in enumerate(request.tests):
        for index, outcome in enumerate(test.outcomes):
            cells += number, test.if_true[index], test.if_false[index], test.observed.count(outcome)
    figures = weigh(np.array(cells, float).reshape(-1, 4), request.pseudocount, request.level)
    weighed = iter([_on_the_wire(*each, request.evidence_scale) for each in figures])
    tests = []
    for number, test in enumerate(request.tests, start=1):
        outcomes = [WeighedOutcome(each, test.observed.count(each), *next(weighed)) for each in test.outcomes]
        _, found, interval = next(weighed)
        tests.append(WeighedTest(test.name or f"test {number}", found, interval, outcomes))
    _, found, interval = next(weighed)
    posterior, warnings = None, summary.warnings(request, tests)
    if prior := request.prior_probability:
        posterior = from_log_odds(math.log(prior) - math.log1p(-prior) + figures[-1][0]).probability
    return LikelihoodRatioAnswer(
        summary=summary.write(request, found, interval, posterior, tests, warnings),
        warnings=warnings,
        evidence=found,
        equal_tailed_interval=interval,
        posterior_probability=posterior,
        tests=tests,
        prior_probability=prior,
        pseudocount=request.pseudocount,
        level=request.level,
        evidence_scale=request.evidence_scale,
    )


def _on_the_wire(
    log_factor: float, log_lower: float, log_upper: float, left_out: float, scale: str
) -> tuple[bool, Evidence, RatioInterval]:
    lower, upper = log_lower / _LOG_TEN, log_upper / _LOG_TEN
    interval = RatioInterval(
        10.0**lower if lower < _LARGEST_LOG10 else None,
        10.0**upper if upper < _LARGEST_LOG10 else None,
        lower,
        upper,
    )
    return left_out > 0, evidence(log_factor, "true", "false", scale), interval
