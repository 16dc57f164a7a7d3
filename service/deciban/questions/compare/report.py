"""What a report says of the method."""

from typing import Any

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import (
    INDEPENDENT_SAMPLES,
    ONE_LOOK,
    REPRESENTATIVE,
    VERDICT_RULE,
    Account,
    Variation,
    Words,
)
from deciban.questions.common.other_priors import JEFFREYS
from deciban.questions.compare.schema import CompareAnswer, CompareRequest
from deciban.schemas.priors import PriorSpec

EFFECT_PRIOR = (
    "normal about no difference, with a half-normal prior on its spread. That expects most differences to be modest, "
    "and allows for large ones"
)
SUPPOSES_A_DIFFERENCE = (
    "The Bayes factor compares this model with one in which the rates are exactly equal. The other figures suppose "
    "that they differ, if only slightly."
)
WORDS: dict[str, str | Words] = {
    "evidence": Words(
        "Do the rates differ at all?", "The Bayes factor of different rates against equal ones."
    ),
    "verdict": Words("Verdict", "Whether the ratio is above or below its limit."),
    "a/mean": "Sample a: rate",
    "b/mean": "Sample b: rate",
}
_HIERARCHY = (
    "Each sample's successes are binomial. The two rates lie about one typical rate, which has the stated prior, and "
    f"their log odds ratio is {EFFECT_PRIOR}. So each estimate is drawn a little towards the other."
)
_INDEPENDENT = (
    "Each sample's successes are binomial. The two rates have separate priors, and are estimated apart."
)


def ratio_conclusion(ratio_limit: float, threshold: float | None) -> dict[str, str]:
    chance = (
        "Probability that b is higher"
        if ratio_limit == 1
        else f"Probability of a ratio above {ratio_limit:g}"
    )
    figures = {"Ratio, b over a": "ratio", chance: "probability_above_limit", "Do they differ?": "evidence"}
    return figures | ({"Verdict": "verdict"} if threshold else {})


def repeated_figures(ratio_limit: float) -> list[str]:
    """Against a limit of 1, these are the probabilities that b and a are higher."""
    return ["probability_above_limit", "probability_below_limit"] if ratio_limit == 1 else []


def account(request: CompareRequest, answer: CompareAnswer) -> Account:
    is_joint = not request.has_own_priors()
    return Account(
        data=("a", "b"),
        model=[
            *([_HIERARCHY, SUPPOSES_A_DIFFERENCE] if is_joint else [_INDEPENDENT]),
            *([VERDICT_RULE] if request.threshold else []),
        ],
        assumptions=[
            INDEPENDENT_SAMPLES,
            REPRESENTATIVE,
            ONE_LOOK,
            "To read the difference as an effect, the trials must have been assigned to a and b at random.",
        ],
        references=[references.GELMAN_VARIANCE, references.KASS_RAFTERY],
        variations=_variations(request),
        conclusion=ratio_conclusion(request.ratio_limit, request.threshold),
        words=WORDS,
        omitted=[
            "model",
            *repeated_figures(request.ratio_limit),
            *(["a/prior", "b/prior"] if is_joint else ["logit_sd_scale"]),
        ],
    )


def _variations(request: CompareRequest) -> list[Variation]:
    def with_priors(a: PriorSpec | None, b: PriorSpec | None) -> dict[str, Any]:
        arms = {
            "a": request.a.model_copy(update={"prior": a}),
            "b": request.b.model_copy(update={"prior": b}),
        }
        return {name: arm.model_dump(exclude_defaults=True) for name, arm in arms.items()}

    apart = Variation("Unrelated rates, each with the Jeffreys prior", with_priors(JEFFREYS, JEFFREYS))
    if not request.has_own_priors():
        return [*other_priors.for_spread(request.logit_sd_scale), apart]
    priors = [arm.prior or request.prior for arm in (request.a, request.b)]
    return [
        Variation(
            "Wider priors for both", with_priors(*[other_priors.stretched(each, 2) for each in priors])
        ),
        *([apart] if priors != [JEFFREYS, JEFFREYS] else []),
        Variation("Related rates, as by default", with_priors(None, None)),
    ]
