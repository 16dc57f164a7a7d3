"""What a report says of the method."""

from deciban.questions.common import references
from deciban.questions.common.account import Account
from deciban.questions.compare_paired.schema import PairedAnswer, PairedRequest


def account(request: PairedRequest, answer: PairedAnswer) -> Account:
    return Account(
        data=("both", "only_a", "only_b", "neither"),
        model=[
            "Each item has one of four outcomes: both systems succeed, only a does, only b does, or neither. The "
            "counts are multinomial, with a Dirichlet prior that treats the four alike. Only the items on which "
            "the systems disagree bear on which is better.",
            "The Bayes factor asks whether they differ at all: it compares that model with one in which each "
            "system wins exactly half of the disagreements. The other figures suppose that they differ.",
        ],
        assumptions=[
            "The items are independent of one another, and both systems were run on every one.",
            "The items represent the cases of interest, and neither system was tuned on them.",
        ],
        references=[references.ALTHAM, references.KASS_RAFTERY],
        variations=[],
        conclusion={
            "Probability that b is higher": "probability_b_greater",
            "Difference, b − a": "difference",
        },
    )
