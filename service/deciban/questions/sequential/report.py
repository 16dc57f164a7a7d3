"""What a report says of the method."""

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import INDEPENDENT_TRIALS, REPRESENTATIVE, Account
from deciban.questions.sequential.schema import SequentialAnswer, SequentialRequest

PRIOR_FIRST = (
    "The prior and the significance level were chosen before the data. Choosing the most favourable of the other "
    "priors afterwards would void the guarantee."
)


def account(request: SequentialRequest, answer: SequentialAnswer) -> Account:
    return Account(
        data=("looks",),
        model=[
            "At each look, the e-value is the Bayes factor of the prior against the tested rate, on all the counts "
            "so far. That rate is rejected at the first look whose e-value reaches 1 divided by the significance "
            "level. If the rate is right, the chance that this ever happens is at most the significance level, "
            "however many looks there are and whenever they stop (Ville's inequality).",
            "A look's confidence interval holds the rates that it would not reject. A rate that is not rejected "
            "has not been shown to be right.",
        ],
        assumptions=[INDEPENDENT_TRIALS, REPRESENTATIVE, PRIOR_FIRST],
        references=[references.HOWARD_ET_AL],
        variations=other_priors.for_test(answer.prior, request.null_value),
        conclusion={
            "Rejected at": "rejected_at",
            "Anytime p-value": "looks/-1/anytime_p_value",
            "Confidence interval at the last look": "looks/-1/confidence_interval",
        },
        words={"rejected_at": "Rejected at", "looks": "Looks"},
    )
