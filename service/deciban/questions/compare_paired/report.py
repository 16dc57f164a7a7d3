"""What a report says of the method."""

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import ONE_LOOK, VERDICT_RULE, Account, Words
from deciban.questions.compare.report import WORDS, ratio_conclusion, repeated_figures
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
            *([VERDICT_RULE] if request.threshold else []),
        ],
        assumptions=[
            "The items are independent of one another, and both systems were run on every one.",
            "The items represent the cases of interest, and neither system was tuned on them.",
            ONE_LOOK,
        ],
        references=[references.ALTHAM, references.KASS_RAFTERY],
        variations=other_priors.for_pseudocount(request.pseudocount),
        conclusion=ratio_conclusion(request.ratio_limit, request.threshold),
        words={
            **WORDS,
            "a": "System a",
            "b": "System b",
            "a/mean": "System a: rate",
            "b/mean": "System b: rate",
            "both": "Both succeeded",
            "only_a": "Only a succeeded",
            "only_b": "Only b succeeded",
            "neither": "Neither succeeded",
            "pseudocount": Words(
                "Pseudocount", "The prior: imagined items added to each of the four counts."
            ),
        },
        omitted=[*repeated_figures(request.ratio_limit), "prior"],
    )
