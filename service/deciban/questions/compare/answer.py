"""Which of two rates is higher?"""

from deciban.core.hierarchy.model import Hierarchy
from deciban.core.priors.component import Prior
from deciban.core.priors.moments import effective_sample_size
from deciban.core.two_rates import comparison
from deciban.questions.common import caveats, priors
from deciban.questions.common.evidence import evidence
from deciban.questions.compare import verdict
from deciban.questions.compare.caveats import about_noise, about_prior_fit
from deciban.questions.compare.schema import ArmAnswer, CompareAnswer, CompareRequest
from deciban.questions.compare.two_rates import Findings, arm_answer, ratio_answer, two_rates
from deciban.schemas.answers import Caveat, Interval

_REPEATED_LOOKS = "if you check repeatedly, use /compare/sequential"


def answer(request: CompareRequest) -> CompareAnswer:
    found = _independent(request) if request.has_own_priors() else _related(request)
    return CompareAnswer(
        **vars(two_rates(request, found, _REPEATED_LOOKS)),
        model="independent" if request.has_own_priors() else "hierarchical",
        odds_ratio=ratio_answer(found.contrast.odds_ratio),
        evidence=found.evidence,
        prior=request.prior,
        logit_sd_scale=request.logit_sd_scale,
    )


def _related(request: CompareRequest) -> Findings:
    """The arms are two samples of the hierarchy."""
    prior, scale, counts = priors.resolve(request.prior), request.logit_sd_scale, request.counts()
    successes, trials = map(sum, zip(*counts, strict=True))
    priors.update(prior, successes, trials)  # Refuses counts that the prior rules out.
    hierarchy = Hierarchy(prior, counts, scale, request.level)
    contrast, log_factor = hierarchy.contrast(0, 1, request.ratio_limit), hierarchy.log_heterogeneity
    a, b = (
        ArmAnswer(*pair, request.prior, rate.mean, Interval(rate.lower, rate.upper))
        for pair, rate in zip(counts, hierarchy.rates, strict=True)
    )
    above, below = contrast.probability_above, contrast.probability_below
    return Findings(
        contrast,
        a,
        b,
        evidence(log_factor, "different", "same", request.evidence_scale) if a.trials and b.trials else None,
        verdict.limit_verdict(prior, *counts, scale, request.ratio_limit, above, below, request.threshold),
        _about_related(request, prior, log_factor),
    )


def _about_related(request: CompareRequest, prior: Prior, log_factor: float) -> list[Caveat]:
    counts, scale = request.counts(), request.logit_sd_scale
    empty = [
        _naming(name, caveats.NO_DATA) for name, (_, trials) in zip("ab", counts, strict=True) if not trials
    ]
    variance = sum(1 / (successes + 0.5) + 1 / (trials - successes + 0.5) for successes, trials in counts)
    return empty + about_prior_fit(counts, prior, scale, log_factor) or about_noise(
        variance, scale, log_factor
    )


def _independent(request: CompareRequest) -> Findings:
    arms, before, after, warnings = [], [], [], []
    for name, arm in (("a", request.a), ("b", request.b)):
        spec, pointer = (request.prior, "/prior") if arm.prior is None else (arm.prior, f"/{name}/prior")
        before.append(priors.resolve(spec, pointer))
        posterior, log_marginal = priors.update(before[-1], arm.successes, arm.trials, pointer)
        after.append(posterior)
        arms.append(arm_answer(arm.successes, arm.trials, spec, posterior, request.level))
        about = caveats.about_prior(arm.trials, log_marginal, effective_sample_size(before[-1]))
        warnings += [_naming(name, each) for each in about]
    contrast = comparison.unpaired(after[0], after[1], request.level, request.ratio_limit)
    above, below = contrast.probability_above, contrast.probability_below
    ruling = verdict.foregone(above, below, min(request.a.trials, request.b.trials) > 0, request.threshold)
    if ruling is None:
        without_b = comparison.independent_pairs(after[0], before[1], request.level)
        ruling = verdict.rule(
            above, below, *comparison.chances(without_b, request.ratio_limit), request.threshold
        )
    return Findings(contrast, arms[0], arms[1], None, ruling, warnings)


def _naming(name: str, caveat: Caveat) -> Caveat:
    return Caveat(caveat.code, f"For {name}: {caveat.detail}")
