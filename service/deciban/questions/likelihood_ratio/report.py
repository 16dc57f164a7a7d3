"""What a report says of the method."""

from typing import Any

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import Account, Variation, Words
from deciban.questions.likelihood_ratio.schema import (
    LikelihoodRatioAnswer,
    LikelihoodRatioRequest,
    ValidatedTest,
)

_RATIO = Words(
    "Likelihood ratio",
    "How many times as probable the results are on that side as on the other. It is not the odds on the claim.",
)
_INTERVAL = Words(
    "Its credible interval", "For true against false, over the error rates that the study leaves possible."
)


def account(request: LikelihoodRatioRequest, answer: LikelihoodRatioAnswer) -> Account:
    variations = other_priors.for_pseudocount(request.pseudocount)
    if any(len(test.observed) > len(set(test.observed)) for test in request.tests):
        once = [
            test.model_dump(exclude_unset=True) | {"observed": list(dict.fromkeys(test.observed))}
            for test in request.tests
        ]
        variations.append(
            Variation("Repeats share their errors: a repeated result counts once", {"tests": once})
        )
    return Account(
        data=("tests",),
        rearranged={
            "tests": [
                {"name": weighed.name, "outcomes": _study(test)}
                for test, weighed in zip(request.tests, answer.tests, strict=True)
            ]
        },
        model=[
            "Each test has a validation study, which counted its outcomes when the claim was known to be true and "
            "when it was known to be false. On each side, the outcomes' shares are Dirichlet, with the study's counts "
            "plus the pseudocount. So an error that the study never saw is still possible.",
            "The likelihood ratio is the probability of all this case's results if the claim is true, over their "
            "probability if it is false. Each is averaged over the uncertain shares. An outcome never favours a side "
            "on which the study never saw it: it is then left out, as a ratio of 1.",
            "The probability of the claim follows only from a probability before the tests, which is for whoever "
            "decides the case to supply.",
        ],
        assumptions=[
            "Given the truth, the tests err independently, and so do repeats of one test. If they share a cause of "
            "error, the combined ratio is too strong.",
            "The studies' cases and conditions are like this one's, and each test has a study of its own.",
            "Every result is included, and each was reached without knowledge of the others.",
        ],
        references=[references.AITKEN_TARONI, references.GELMAN_ET_AL],
        variations=variations,
        conclusion={
            _RATIO.name: "evidence",
            _INTERVAL.name: "equal_tailed_interval",
            **({"Probability of the claim": "posterior_probability"} if request.prior_probability else {}),
        },
        words={
            **{f"{path}evidence": _RATIO for path in ("", "tests/", "tests/outcomes/")},
            **{f"{path}equal_tailed_interval": _INTERVAL for path in ("", "tests/", "tests/outcomes/")},
            "posterior_probability": Words(
                "Probability of the claim", "Given the stated probability before the tests."
            ),
            "prior_probability": "Probability of the claim before the tests",
            "tests": "Each test, with all its results",
            "tests/outcomes": "each outcome",
            "tests/outcomes/observed": "Times seen in this case",
            "tests/outcomes/if_true": "In the study, when true",
            "tests/outcomes/if_false": "In the study, when false",
            "tests/outcomes/left_out": "Left out",
        },
        has_shares=False,
    )


def _study(test: ValidatedTest) -> list[dict[str, Any]]:
    return [
        {
            "outcome": outcome,
            "if_true": if_true,
            "if_false": if_false,
            "observed": test.observed.count(outcome),
        }
        for outcome, if_true, if_false in zip(test.outcomes, test.if_true, test.if_false, strict=True)
    ]
