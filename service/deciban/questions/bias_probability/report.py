"""What a report says of the method."""

from deciban.questions.bias_probability.schema import BiasProbabilityAnswer, BiasProbabilityRequest
from deciban.questions.common import other_priors, references
from deciban.questions.common.account import (
    INDEPENDENT_TRIALS,
    ONE_LOOK,
    REPRESENTATIVE,
    VERDICT_RULE,
    Account,
    Variation,
)

CONCLUSION = {
    "Probability of bias before the data": "prior_probability_biased",
    "Probability of bias": "probability_biased",
    "Evidence": "evidence",
    "Verdict": "verdict",
}
FAIRNESS = (
    "A rate is called fair if it lies in the stated range, and biased if not. The Bayes factor is the odds of bias "
    "after the data, divided by the odds before them."
)
CENTRED_PRIOR = (
    "No prior was stated, so the one for the figures on bias is centred on the question: on the middle of the fair "
    "range, or on its limit if it has only one. It is logistic on the logit scale, and uniform if that centre is 50%."
)
CLASSICAL_RULE = (
    "Against a one-sided limit, a verdict under the default prior must also reach the threshold under a uniform "
    "prior, so it never comes sooner than under the classical sampling plan. A stated prior is used as stated, "
    "and that includes the other priors in this report."
)
LIMITS_FIRST = "The fair range and the threshold were chosen without regard to these results."


def account(request: BiasProbabilityRequest, answer: BiasProbabilityAnswer) -> Account:
    is_stated = "prior" in request.model_fields_set
    variations = other_priors.for_test(answer.prior, is_stated=is_stated)
    if len(variations) < 3 and answer.evidence and abs(answer.prior_probability_biased - 0.5) > 0.01:
        variations.append(Variation("Even odds of bias before the data", {"prior_probability_biased": 0.5}))
    return Account(
        data=("successes", "trials"),
        model=[
            f"The number of successes is binomial, with one unknown rate. {FAIRNESS}",
            *([] if is_stated else [CENTRED_PRIOR]),
            *([VERDICT_RULE] if request.threshold else []),
        ],
        assumptions=[INDEPENDENT_TRIALS, REPRESENTATIVE, ONE_LOOK, LIMITS_FIRST],
        references=[references.KASS_RAFTERY, references.GELMAN_ET_AL],
        variations=variations,
        conclusion=CONCLUSION,
        names={
            "probability_below": "Probability of a rate below the fair range",
            "probability_above": "Probability of a rate above the fair range",
        },
    )
