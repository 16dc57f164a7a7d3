"""What a report says of the method."""

from deciban.questions.bias_probability.report import LIMITS_FIRST, about_bias, bias_conclusion
from deciban.questions.common import other_priors, references
from deciban.questions.common.account import INDEPENDENT_SAMPLES, REPRESENTATIVE, Account, Variation, Words
from deciban.questions.common.default_prior import middle_of
from deciban.questions.pool.schema import PoolAnswer, PoolRequest
from deciban.questions.pool.summary import leads_with_observed

EXCHANGEABLE = "Before the data, nothing marked out any sample as likely to be higher than another."
_HEADLINES = {
    "auto": (
        "The overall rate is that of all the trials together. If the samples disagree more than chance explains, "
        "their counts are worth less than their sum. So the summed successes and trials are both divided by a design "
        "effect, which is measured from that disagreement and leans safe when samples are few. The rate is the "
        "ordinary binomial posterior of the counts that remain."
    ),
    "common": "The samples are taken to share one rate, so their counts are summed and treated as binomial.",
    "hierarchical": "The rate reported is the median sample's. It can differ from the rate of all the trials together.",
}
_HIERARCHY = (
    "The samples are compared in a hierarchical model. Each has a rate of its own, and their logits are normal about "
    "that of a typical rate, with a half-normal prior on the spread. So a sample's estimate is drawn towards the "
    "others, and more so if it is small. The evidence that the samples differ is the Bayes factor of this model "
    "against one shared rate."
)
_OBSERVED_RATE = (
    "The answer leads with the observed overall rate. The posterior mean lies nearer to 50%, because the uniform prior "
    "adds a success and a failure to the counts that remain."
)
_NEXT_SAMPLE_RULE = (
    "If the samples differ, `fair` also needs the interval for a new sample to lie in the fair range."
)
_ON_BIAS = (
    *("probability_biased", "prior_probability_biased", "evidence", "fair_interval", "bias_prior"),
    "shrunken_probability_biased",
)
_ALWAYS_OMITTED = (
    *("cumulative_probability_biased", "leave_one_out_probability_biased", "typical_rate/median"),
    "effective_successes",
    "include",
)
_WORDS: dict[str, str | Words] = {
    "design_effect": Words("Design effect", "What the counts were divided by. 1 is no discount."),
    "effective_trials": "What the trials are worth",
    "summed": "If all share one rate",
    "summed/mean": Words("If all share one rate: rate", "It holds only for repeats of one source."),
    "heterogeneity": Words("Do the samples differ?", "The Bayes factor of different rates against one."),
    "typical_rate/mean": Words("Typical rate", "That of the median sample."),
    "logit_sd": Words("Spread between samples", "The standard deviation of their logits."),
    "next_sample_interval": Words("Range for a new sample", "The credible interval of its true rate."),
    "next_sample_prior": "Prior for a new sample",
    "next_sample_prior/prior": "Prior for a new sample",
    "samples": "Samples",
    "samples/shrunken_mean": Words("Estimated rate", "Given all the samples."),
    "samples/probability_biased": "Probability of bias, from its own counts",
    "samples/shrunken_probability_biased": "Probability of bias, given all samples",
}


def account(request: PoolRequest, answer: PoolAnswer) -> Account:
    on_bias, is_typical = request.asks_about_bias(), request.model == "hierarchical"
    model = [_HEADLINES[request.model], *([_HIERARCHY] if request.uses_hierarchy() else [])]
    rate = "Typical rate" if is_typical else "Overall rate"
    if leads_with_observed(request, answer):
        model.append(_OBSERVED_RATE)
        rate += ", posterior mean"
    conclusion, omitted = {rate: "mean"}, [*_ALWAYS_OMITTED, *(() if on_bias else _ON_BIAS)]
    if on_bias:
        model += about_bias(
            request.fair_interval, request.threshold, is_centred=not (request.prior or is_typical)
        )
        model += [_NEXT_SAMPLE_RULE] if request.threshold and request.uses_hierarchy() else []
        conclusion |= bias_conclusion(request.threshold)
    elif answer.heterogeneity:
        conclusion |= {
            "Do the samples differ?": "heterogeneity",
            "Range for a new sample": "next_sample_interval",
        }
    omitted += (
        [] if request.uses_hierarchy() else ["logit_sd_scale", "shrunken_mean", "shrunken_probability_biased"]
    )
    omitted += ["summed", "design_effect", "effective_trials"] if answer.model == "common" else []
    omitted += ["typical_rate"] if is_typical else []
    omitted += ["model"] if request.model == "auto" else []
    omitted += [] if request.include else ["robust_weight"]
    omitted += ["bias_prior"] if answer.bias_prior == answer.prior else []
    return Account(
        data=("samples",),
        model=model,
        assumptions=[
            INDEPENDENT_SAMPLES,
            REPRESENTATIVE,
            EXCHANGEABLE if request.uses_hierarchy() else "The samples are repeats of one source.",
            *([LIMITS_FIRST] if on_bias else []),
        ],
        references=[references.RAO_SCOTT, references.GELMAN_VARIANCE, references.KASS_RAFTERY],
        variations=_variations(request, answer),
        conclusion=conclusion,
        words=_WORDS | {"mean": rate, "model": "Model"},
        omitted=omitted,
    )


def _variations(request: PoolRequest, answer: PoolAnswer) -> list[Variation]:
    """Those that can move the headline come first."""
    spreads = other_priors.for_spread(request.logit_sd_scale) if request.uses_hierarchy() else []
    if request.asks_about_bias() and request.model != "hierarchical":
        return [*other_priors.for_test(answer.bias_prior, middle_of(request.fair_interval)), *spreads[::-1]]
    return [*spreads, *other_priors.for_estimate(answer.prior)]
