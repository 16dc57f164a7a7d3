"""What do several samples say together?"""

from deciban.core.design_effect import design_effect
from deciban.questions.common import caveats
from deciban.questions.pool.hierarchy import OwnRates
from deciban.questions.pool.schema import PoolAnswer, PoolRequest, Summed
from deciban.questions.pool.summary import summary
from deciban.questions.pool.summed import OneRate
from deciban.schemas.answers import Caveat


def answer(request: PoolRequest) -> PoolAnswer:
    counts = [(sample.successes, sample.trials) for sample in request.samples]
    successes, trials = map(sum, zip(*counts, strict=True))
    one_rate = OneRate(request)
    headline = summed = one_rate.score(successes, trials)

    effect = 1.0 if request.model == "common" else design_effect(counts)
    own_rates = OwnRates(request, one_rate.prior, counts) if request.uses_hierarchy() else None
    is_typical = request.model == "hierarchical"
    summed_verdict = summed.judged.verdict
    if own_rates:
        if is_typical:
            headline = own_rates.score_typical(summed)
        elif effect > 1:
            headline = one_rate.score(successes / effect, trials / effect)
        own_rates.check_next_sample(headline.judged)
    rate, judged = headline.rate, headline.judged

    warnings = caveats.about_data(trials if is_typical else trials / effect, headline.log_marginal)
    warnings += caveats.about_weight(trials / effect, one_rate.prior_size) + judged.caveats
    if own_rates:
        warnings += own_rates.caveats(is_summed=headline is summed)
    if judged.verdict != summed_verdict:
        detail = f"The summed counts give the verdict '{summed_verdict}', which holds only for repeats of one source."
        warnings.append(Caveat("summed_decides_otherwise", detail))

    pooled = PoolAnswer(
        summary="",
        warnings=warnings,
        successes=successes,
        trials=trials,
        model="common" if headline is summed else "hierarchical",
        mean=rate.mean,
        median=rate.median,
        equal_tailed_interval=rate.equal_tailed_interval,
        probability_biased=judged.biased,
        prior_probability_biased=judged.prior_biased,
        evidence=judged.evidence,
        verdict=judged.verdict,
        design_effect=None if is_typical else effect,
        effective_successes=None if is_typical else successes / effect,
        effective_trials=None if is_typical else trials / effect,
        summed=Summed(
            summed.judged.biased, summed.judged.evidence, summed.rate.mean, summed.rate.equal_tailed_interval
        ),
        heterogeneity=None,
        typical_rate=None,
        logit_sd=None,
        next_sample_interval=None,
        next_sample_prior=None,
        samples=one_rate.samples(counts, summed),
        prior=one_rate.spec,
        bias_prior=one_rate.bias_spec,
        fair_interval=request.fair_interval,
        logit_sd_scale=request.logit_sd_scale,
        threshold=request.threshold,
        level=request.level,
        evidence_scale=request.evidence_scale,
    )
    if own_rates:
        own_rates.fill_in(pooled)
    pooled.summary = summary(request, pooled, judged)
    return pooled
