"""What a report says of the method."""

from deciban.questions.bias_probability.schema import (
    BiasProbabilityAnswer,
    BiasProbabilityRequest,
    FairnessOptions,
)
from deciban.questions.common import other_priors, references
from deciban.questions.common.account import (
    ONE_LOOK,
    REPRESENTATIVE,
    VERDICT_RULE,
    Account,
    Variation,
    about_drawing,
    about_population,
)
from deciban.questions.common.default_prior import middle_of
from deciban.schemas.common import FairInterval

LIMITS_FIRST = "The fair range, and any threshold, were chosen without regard to these results."
_FAIRNESS = (
    "A rate is called fair if it lies in the stated range, and biased if not. The Bayes factor is the odds of bias "
    "after the data, divided by the odds before them."
)
_CENTRED_PRIOR = (
    "No prior was stated, so the one for the figures on bias is centred on the question: on the middle of the fair "
    "range, or on its limit if it has only one. It is logistic on the logit scale, and uniform if that centre is 50%."
)
_CLASSICAL_RULE = (
    "Against a one-sided limit, a verdict under the default prior must also pass a classical test, so that it never "
    "comes sooner than under the usual sampling plan. A stated prior gets no such check, and neither do the other "
    "priors in this report."
)


def about_bias(fair: FairInterval, threshold: float | None, *, is_centred: bool) -> list[str]:
    """The paragraphs of any question that judges a rate against a fair range."""
    is_checked = threshold and is_centred and FairnessOptions(fair_interval=fair).has_off_centre_limit()
    return [
        _FAIRNESS,
        *([_CENTRED_PRIOR] if is_centred else []),
        *([VERDICT_RULE] if threshold else []),
        *([_CLASSICAL_RULE] if is_checked else []),
    ]


def bias_conclusion(threshold: float | None) -> dict[str, str]:
    figures = {"Probability of bias": "probability_biased", "Evidence": "evidence"}
    return figures | ({"Verdict": "verdict"} if threshold else {})


def account(request: BiasProbabilityRequest, answer: BiasProbabilityAnswer) -> Account:
    variations = other_priors.for_test(answer.prior, middle_of(request.fair_interval))
    if answer.evidence and abs(answer.prior_probability_biased - 0.5) > 0.01:
        variations.append(Variation("Even odds of bias before the data", {"prior_probability_biased": 0.5}))
    return Account(
        data=("successes", "trials"),
        model=[
            "The number of successes is binomial, with one unknown rate.",
            *about_population(request.population),
            *about_bias(request.fair_interval, request.threshold, is_centred=request.prior is None),
        ],
        assumptions=[about_drawing(request.population), REPRESENTATIVE, ONE_LOOK, LIMITS_FIRST],
        references=[references.KASS_RAFTERY, references.GELMAN_ET_AL],
        variations=variations,
        conclusion={"Before the data": "prior_probability_biased", **bias_conclusion(request.threshold)},
        omitted=("probability_below", "probability_above") if _is_one_sided(request.fair_interval) else (),
    )


def _is_one_sided(fair: FairInterval) -> bool:
    return (fair.lower == 0) != (fair.upper == 1)
