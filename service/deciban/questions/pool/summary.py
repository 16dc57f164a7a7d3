"""`/pool`'s answer in three sentences: the rate, whether the samples differ, and what their counts are worth."""

from deciban.questions.common import caveats, fairness, wording
from deciban.questions.pool.hierarchy import LOG_FACTOR_TO_DIFFER
from deciban.questions.pool.schema import NextSamplePrior, PoolAnswer, PoolRequest


def summary(request: PoolRequest, answer: PoolAnswer, judged: fairness.Judgement) -> str:
    is_about_bias = request.asks_about_bias()
    interval, subject = answer.equal_tailed_interval, f"the {rate_name(request)}"
    rate = wording.estimate(leading_rate(request, answer), interval.lower, interval.upper, answer.level)
    lead = f"{subject} is about {rate}"
    if is_about_bias:
        lead, middle = judged.finding(subject), f"it is about {rate}"
        if answer.heterogeneity:
            middle += f"; {_differences(answer)}"
    else:
        middle = _differences(answer) if answer.heterogeneity else ""
    basis, caution = _basis(request, answer, judged), caveats.caution(answer.warnings)
    if answer.next_sample_prior:
        middle = "; ".join(filter(None, [middle, _next_sample(answer.next_sample_prior)]))
    if is_about_bias and judged.evidence and judged.evidence.favors not in (None, judged.leader):
        caution = "that probability comes from the prior, since the data point the other way"
    return wording.sentences(lead, middle, f"{basis}; {caution}" if caution else basis)


def leads_with_observed(request: PoolRequest, answer: PoolAnswer) -> bool:
    """Discounting can leave so few counts that the uniform prior's two trials move `mean` by half of itself."""
    return request.prior is None and (answer.design_effect or 1) > 1


def leading_rate(request: PoolRequest, answer: PoolAnswer) -> float:
    """The rate that people are shown first."""
    if not leads_with_observed(request, answer):
        return answer.mean
    interval = answer.equal_tailed_interval
    return min(max(answer.successes / answer.trials, interval.lower), interval.upper)


def rate_name(request: PoolRequest) -> str:
    return "median sample's rate" if request.model == "hierarchical" else "overall rate"


def samples_differ(answer: PoolAnswer) -> bool:
    return bool(answer.heterogeneity and (answer.heterogeneity.log_bayes_factor or 0) >= LOG_FACTOR_TO_DIFFER)


def _differences(answer: PoolAnswer) -> str:
    assert answer.heterogeneity
    samples, log_factor = answer.samples, answer.heterogeneity.log_bayes_factor or 0.0
    subject = f"the {len(samples):,} samples"
    if not samples_differ(answer):
        if -log_factor >= LOG_FACTOR_TO_DIFFER:
            return f"{subject} look alike, by {wording.factor(log_factor)} to 1"
        return f"it is not clear whether {subject} share one rate"
    standings = [(each.probability_highest or 0.0, each.shrunken_mean) for each in samples]
    place = standings.index(max(standings))
    top = samples[place]
    name = f"{wording.named('sample', top.label, place)} ({wording.counts(top.successes, top.trials)})"
    if top.probability_highest is None:
        return f"{subject} differ, and {name} has the highest estimate"
    chance = wording.percent(top.probability_highest)
    if top.probability_highest < 0.5:
        return f"{subject} differ, but none is clearly the highest: the likeliest is {name}, at {chance}"
    return f"{subject} differ, and {name} is {chance} likely to be the highest"


def _next_sample(fitted: NextSamplePrior) -> str:
    size = fitted.effective_sample_size
    return "the next sample's prior " + (
        f"is worth about {wording.amount(size)} trials" if size else "is included"
    )


def _basis(request: PoolRequest, answer: PoolAnswer, judged: fairness.Judgement) -> str:
    counts, is_about_bias = wording.counts(answer.successes, answer.trials), request.asks_about_bias()
    prior = fairness.prior_phrase(request.prior, answer.bias_prior if is_about_bias else answer.prior)
    if answer.effective_successes is None or answer.effective_trials is None:
        observed = f", or {wording.rate(answer.successes / answer.trials)}" if answer.trials else ""
        return f"the observed rate over all samples is {counts}{observed}, and this assumes {prior}"
    if answer.model == "common":
        return f"the counts are summed to {counts} as those of one rate, assuming {prior}"
    summed = answer.summed
    if is_about_bias:
        chance = summed.probability_biased if judged.leader == "biased" else 1 - summed.probability_biased
        shown = f"a probability of {wording.percent(chance, answer.threshold)}"
    else:
        shown = wording.interval(summed.equal_tailed_interval.lower, summed.equal_tailed_interval.upper)
    variation = "variation" if samples_differ(answer) else "possible variation"
    worth = f"{wording.amount(answer.effective_successes)} of {wording.amount(answer.effective_trials)}"
    return (
        f"to allow for {variation} between samples, {counts} count as {worth}"
        f"{f', under {prior}' if request.prior else ''}; "
        f"as repeats of one source (model: common) they would give {shown}"
    )
