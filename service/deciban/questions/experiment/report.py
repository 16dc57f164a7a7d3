"""What a report says of the method."""

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import INDEPENDENT_SAMPLES, ONE_LOOK, VERDICT_RULE, Account, Words
from deciban.questions.compare.report import SUPPOSES_A_DIFFERENCE, WORDS
from deciban.questions.experiment.schema import ExperimentAnswer, ExperimentRequest

_SPLIT = (
    "The arms' trials are checked against their intended shares by a multinomial Bayes factor. An anytime p-value "
    "under 0.001 suggests that the assignment is broken, and withholds every verdict."
)


def account(request: ExperimentRequest, answer: ExperimentAnswer) -> Account:
    rivals = [index for index in range(len(answer.arms)) if index != request.control_index()]
    best = max(rivals, key=lambda index: answer.arms[index].mean)
    label = answer.arms[best].label
    return Account(
        data=("arms",),
        model=[
            "Each arm's successes are binomial. The arms' logits are normal about that of a typical rate, with a "
            "half-normal prior on their spread. So each estimate is drawn towards the others as far as the data "
            "warrant, which tempers the luck that goes into looking best.",
            SUPPOSES_A_DIFFERENCE,
            *([VERDICT_RULE] if request.threshold else []),
            *([_SPLIT] if answer.split else []),
        ],
        assumptions=[
            "The trials were assigned to the arms at random.",
            INDEPENDENT_SAMPLES,
            ONE_LOOK,
            "Every arm that was run is included.",
        ],
        references=[
            references.GELMAN_VARIANCE,
            references.KASS_RAFTERY,
            *([references.LINDON_MALEK] if answer.split else []),
        ],
        variations=[
            *other_priors.for_spread(request.logit_sd_scale),
            *other_priors.for_estimate(request.prior),
        ],
        conclusion={
            f"‘{label}’ over the control": f"arms/{best}/ratio",
            "Probability that it is the highest": f"arms/{best}/probability_highest",
            "Do the arms differ?": "evidence",
            **({"Its verdict": f"arms/{best}/verdict"} if request.threshold else {}),
        },
        words={
            **WORDS,
            "control": "Control",
            "arms": "Arms",
            "arms/mean": Words("Estimated rate", "Given all the arms."),
            "arms/expected_loss": Words("Expected loss", "The rate given up on average by choosing it."),
            "arms/ratio": "Ratio to the control",
            "arms/difference": "Difference from the control",
            "arms/weight": "Intended weight",
            "split/evidence": "Did the traffic split as intended?",
            "split/anytime_p_value": "Anytime p-value of the split",
        },
        omitted=[
            f"split/{name}"
            for name in vars(answer.split or answer)
            if name not in ("evidence", "anytime_p_value")
        ],
    )
