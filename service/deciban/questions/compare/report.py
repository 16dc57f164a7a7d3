"""What a report says of the method."""

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import INDEPENDENT_SAMPLES, ONE_LOOK, REPRESENTATIVE, Account
from deciban.questions.compare.schema import CompareAnswer, CompareRequest


def account(request: CompareRequest, answer: CompareAnswer) -> Account:
    return Account(
        data=("a", "b"),
        model=["Each sample's successes are binomial."],
        assumptions=[INDEPENDENT_SAMPLES, REPRESENTATIVE, ONE_LOOK],
        references=[references.GELMAN_VARIANCE, references.KASS_RAFTERY],
        variations=other_priors.for_estimate(answer.prior),
        conclusion={
            "Probability that b is higher": "probability_b_greater",
            "Difference, b − a": "difference",
        },
    )
