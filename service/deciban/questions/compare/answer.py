"""Which of two rates is higher?"""

import math

from deciban.core.estimate import estimate
from deciban.core.hierarchy.model import DEFAULT_SCALE, Hierarchy
from deciban.core.priors import algebra
from deciban.core.priors.component import Prior
from deciban.core.two_rates import comparison
from deciban.core.two_rates.comparison import Comparison
from deciban.questions.common import caveats, priors, wording
from deciban.questions.common.evidence import evidence
from deciban.questions.compare.schema import (
    Arm,
    ArmAnswer,
    CompareAnswer,
    CompareRequest,
    Difference,
    ExpectedLoss,
    TwoRatesAnswer,
)
from deciban.questions.compare_paired.schema import PairedRequest
from deciban.schemas.answers import Caveat, Evidence, Interval
from deciban.schemas.priors import PriorSpec

_CONVINCING = 0.95

_MAY_BE_SAME = Caveat(
    "direction_without_difference",
    "The chance that one rate is higher assumes that they differ, yet the evidence favours equal rates.",
)


def answer(request: CompareRequest) -> CompareAnswer:
    (a, a_posterior, a_caveats), (b, b_posterior, b_caveats) = (
        arm_answer(name, arm, request.prior, request.level)
        for name, arm in (("a", request.a), ("b", request.b))
    )
    result = comparison.unpaired(a_posterior, b_posterior, request.level)
    heterogeneity = None
    if request.a.prior is None and request.b.prior is None and a.trials and b.trials:
        prior = priors.resolve(request.prior)
        counts = [(a.successes, a.trials), (b.successes, b.trials)]
        # Only points at 0 and 1 can allow each arm yet rule out both models of the pair.
        if algebra.update(prior, a.successes + b.successes, a.trials + b.trials)[1] > -math.inf:
            log_factor = Hierarchy(prior, counts).log_heterogeneity()
            heterogeneity = evidence(log_factor, "different", "same", request.evidence_scale)
    assumed = f"{wording.prior(a.prior)} for " + (
        "each" if a.prior == b.prior else f"a and {wording.prior(b.prior)} for b"
    )
    data = f"{wording.counts(a.successes, a.trials)} for a and {wording.counts(b.successes, b.trials)} for b"
    shared = two_rates(
        request, result, heterogeneity, (a, b), f"With {data}, under {assumed}", a_caveats + b_caveats
    )
    return CompareAnswer(
        **vars(shared), evidence=heterogeneity, prior=request.prior, logit_sd_scale=DEFAULT_SCALE
    )


def arm_answer(name: str, arm: Arm, shared: PriorSpec, level: float) -> tuple[ArmAnswer, Prior, list[Caveat]]:
    """One rate's summary, its posterior, and warnings that name it."""
    spec, pointer = (shared, "/prior") if arm.prior is None else (arm.prior, f"/{name}/prior")
    posterior, log_marginal = priors.update(priors.resolve(spec, pointer), arm.successes, arm.trials, pointer)
    mean, _, _, lower, upper = estimate(posterior, level)
    warnings = [
        Caveat(one.code, f"For {name}: {one.detail}") for one in caveats.about_data(arm.trials, log_marginal)
    ]
    return ArmAnswer(arm.successes, arm.trials, spec, mean, Interval(lower, upper)), posterior, warnings


def two_rates(
    request: CompareRequest | PairedRequest,
    result: Comparison,
    factor: Evidence | None,
    arms: tuple[ArmAnswer, ArmAnswer],
    opening: str,
    warnings: list[Caveat],
) -> TwoRatesAnswer:
    """What the paired and unpaired answers have in common. `opening` starts the summary."""
    chance = wording.percent(result.probability_b_greater)
    difference = wording.rate_with_interval(result.mean, result.lower, result.upper, request.level)
    closing = f"; on whether the rates differ at all, {wording.data_say(factor)}" if factor else ""
    is_convincing = max(result.probability_a_greater, result.probability_b_greater) >= _CONVINCING
    finding = f"b's rate is {chance} likely to be the higher, and b − a is {difference}"
    return TwoRatesAnswer(
        summary=f"{opening}, {finding}{closing}.",
        warnings=warnings + ([_MAY_BE_SAME] if is_convincing and factor and factor.favors == "same" else []),
        probability_b_greater=result.probability_b_greater,
        probability_a_greater=result.probability_a_greater,
        difference=Difference(result.mean, Interval(result.lower, result.upper)),
        expected_loss=ExpectedLoss(result.loss_a, result.loss_b),
        a=arms[0],
        b=arms[1],
        level=request.level,
        evidence_scale=request.evidence_scale,
    )
