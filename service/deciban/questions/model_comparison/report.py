"""What a report says of the method."""

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import INDEPENDENT_TRIALS, REPRESENTATIVE, Account, Variation, Words
from deciban.questions.model_comparison.schema import ModelComparisonAnswer, ModelComparisonRequest

RIVALS_COMPLETE = "One of the hypotheses is true. The comparison says nothing of any that was not listed."
RIVALS_FIRST = "The hypotheses were stated without regard to these results."


def account(request: ModelComparisonRequest, answer: ModelComparisonAnswer) -> Account:
    chances = [each.posterior_probability for each in answer.hypotheses]
    leader = chances.index(max(chances))
    doubted = [each.model_dump(exclude_unset=True) for each in request.hypotheses]
    doubted[leader]["weight"] = request.hypotheses[leader].weight / 10
    name = answer.hypotheses[leader].name
    return Account(
        data=("successes", "trials"),
        model=[
            "The number of successes is binomial. Each hypothesis is a prior for the rate, and is scored by the "
            "probability that it gave these counts, averaged over the rates that it allows. The ratio of two such "
            "scores is their Bayes factor. Bayes' rule combines the scores with the hypotheses' weights to give "
            "their probabilities.",
        ],
        assumptions=[INDEPENDENT_TRIALS, REPRESENTATIVE, RIVALS_COMPLETE, RIVALS_FIRST],
        references=[references.KASS_RAFTERY],
        variations=[
            *other_priors.for_hypotheses(request.hypotheses),
            Variation(f"The odds of ‘{name}’ before the data are a tenth as high", {"hypotheses": doubted}),
        ],
        conclusion={
            f"Probability of ‘{name}’": f"hypotheses/{leader}/posterior_probability",
            "Evidence": f"hypotheses/{leader}/evidence",
        },
        words={
            "best": "Most probable hypothesis",
            "averaged": "Over all hypotheses",
            "averaged/mean": "Rate, over all hypotheses",
            "hypotheses/mean": "Rate, if it is true",
            "hypotheses": "Hypotheses",
            "sensitivity/max_log_bayes_factor": "Most that any rival could beat the first hypothesis by",
            "p_value": Words("P-value", "Of the exact two-sided binomial test of the first hypothesis."),
            "deviance/mean": "Deviance",
            "deviance/pd": "Deviance: pD",
            "deviance/dic": "Deviance: DIC",
        },
        omitted=("include", "alternatives"),
    )
