"""What is the true rate, seen through an imperfect test or judge?"""

import math

from deciban.core.numerics.special import from_log_odds
from deciban.core.prevalence.likelihood import Likelihood
from deciban.core.prevalence.model import TrueRate
from deciban.core.prevalence.usefulness import chance_of_no_use
from deciban.core.priors.moments import effective_sample_size
from deciban.errors import RefusalError
from deciban.questions.bias_probability.odds import prior_in_words
from deciban.questions.common import caveats, priors, wording
from deciban.questions.common.evidence import finite
from deciban.questions.prevalence import accuracy
from deciban.questions.prevalence.judgement import Judged, judge_rate
from deciban.questions.prevalence.schema import PrevalenceAnswer, PrevalenceRequest
from deciban.schemas.answers import Caveat, Interval

_WORRYING_CHANCE = 0.025
_CAUTIONS = caveats.CAUTIONS | {
    "prior_data_conflict": "the counts are hard to square with that accuracy and prior",
    "no_better_than_chance": "the test may be no better than chance",
}


def answer(request: PrevalenceRequest) -> PrevalenceAnswer:
    data, fair = accuracy.likelihood_of(request), request.fair_interval
    rate = true_rate(request, data)
    (mean, sd), (lower, upper) = rate.mean_and_sd(), rate.equal_tailed(request.level)
    median, log_marginal = min(max(rate.median(), lower), upper), min(rate.sides.total, 0.0)
    judged = judge_rate(request, data, rate) if fair else None
    bias = judged.judgement if judged else None
    below, above = from_log_odds(judged.log_odds_below)[:2] if judged and judged.judgement.biased else (0, 0)
    # A rare trait surprises the uniform priors of a flawless study and of the rate, but nobody stated those.
    is_in_order = request.prior is None and accuracy.studies_allow_the_counts(request)
    warnings = [
        *_about_test(data),
        *caveats.about_prior(
            request.trials, 0.0 if is_in_order else log_marginal, effective_sample_size(rate.prior)
        ),
        *(bias.caveats if bias else ()),
    ]
    return PrevalenceAnswer(
        summary=_summary(request, wording.estimate(mean, lower, upper, request.level), judged, warnings),
        warnings=warnings,
        successes=request.successes,
        trials=request.trials,
        mean=mean,
        median=median,
        sd=sd,
        equal_tailed_interval=Interval(lower, upper),
        highest_density_region=[Interval(*ends) for ends in rate.highest_density_region()],
        uncorrected_rate=request.successes / request.trials if request.trials else None,
        log_marginal_likelihood=log_marginal,
        probability_biased=bias.biased if bias else None,
        prior_probability_biased=request.prior_probability_biased or bias.prior_biased if bias else None,
        evidence=bias.evidence if bias else None,
        verdict=bias.verdict if bias else None,
        probability_fair=bias.fair if bias else None,
        probability_below=bias.biased * below if bias else None,
        probability_above=bias.biased * above if bias else None,
        log_probability_biased=finite(bias.log_biased) if bias else None,
        log_probability_fair=finite(bias.log_fair) if bias else None,
        sensitivity=request.sensitivity,
        specificity=request.specificity,
        prior=request.estimate_prior(),
        bias_prior=judged.prior if judged else None,
        fair_interval=fair,
        level=request.level,
        threshold=request.threshold,
        evidence_scale=request.evidence_scale,
    )


def true_rate(request: PrevalenceRequest, data: Likelihood) -> TrueRate:
    fair = request.fair_interval
    ends = (fair.lower, fair.upper) if fair else (0.0, 1.0)
    rate = TrueRate(priors.resolve(request.estimate_prior()), data, request.level, ends)
    if rate.sides.total == -math.inf:
        detail = (
            "These counts cannot happen with this sensitivity and specificity at any true rate that the prior "
            "allows. Check them, or give the test's validation counts in place of exact numbers."
        )
        raise RefusalError("impossible_data", detail, "/successes")
    return rate


def _about_test(data: Likelihood) -> list[Caveat]:
    chance = chance_of_no_use(data.sensitivity, data.specificity, _WORRYING_CHANCE)
    if chance < _WORRYING_CHANCE:
        return []
    odds = "almost surely" if chance > 0.99 else f"with a probability of about {chance:.0%}"
    detail = (
        f"Sensitivity and specificity sum to 1 or less {odds}. A positive is then no sign of the trait, or a sign "
        "against it. Check that both count the test's right answers, or validate it on more items."
    )
    return [Caveat("no_better_than_chance", detail)]


def _summary(request: PrevalenceRequest, estimate: str, judged: Judged | None, warnings: list[Caveat]) -> str:
    counts, caution = wording.counts(request.successes, request.trials), caveats.caution(warnings, _CAUTIONS)
    seen = f"{counts} ({wording.rate(request.successes / request.trials)})" if request.trials else counts
    finding = f"the true rate is about {estimate}, where {seen} tested positive"
    assumed = (
        f"that allows for {accuracy.in_words('sensitivity', request.sensitivity)} and "
        f"{accuracy.in_words('specificity', request.specificity)}, under {wording.prior(request.estimate_prior())}"
    )
    if judged is None:
        return wording.sentences(finding, assumed, caution)
    verdict = judged.judgement.finding("the true rate")
    if request.prior_probability_biased or judged.prior != request.estimate_prior():
        verdict += (
            f", under {prior_in_words(judged.assumptions, judged.prior, is_default=request.prior is None)}"
        )
    finding = finding.replace("the true rate is", "it is", 1)
    return wording.sentences(verdict, finding, f"{assumed}; {caution}" if caution else assumed)
