"""What a report says of the method."""

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import VERDICT_RULE, Account, Variation, Words
from deciban.questions.compare.report import (
    EFFECT_PRIOR,
    SUPPOSES_A_DIFFERENCE,
    WORDS,
    ratio_conclusion,
    repeated_figures,
)
from deciban.questions.compare_exposure.schema import ExposureAnswer, ExposureRequest


def account(request: ExposureRequest, answer: ExposureAnswer) -> Account:
    widest = 8 * request.logit_sd_scale
    return Account(
        data=("a", "b"),
        model=[
            "Each group's events are Poisson, at a rate for each unit of exposure. Given their total, b's share of "
            "them depends only on the two exposures and the ratio of the rates. The log of that ratio is "
            f"{EFFECT_PRIOR}. The expected total is Gamma(total + ½), and is divided between the groups by the ratio.",
            SUPPOSES_A_DIFFERENCE,
            *([VERDICT_RULE] if request.threshold else []),
        ],
        assumptions=[
            "Events occur independently, not in bursts, and each group's rate is constant.",
            "Both exposures are in one unit, and events were as likely to be noticed in one group as in the other.",
            "The exposures did not depend on how the results looked along the way.",
        ],
        references=[references.GELMAN_ET_AL, references.KASS_RAFTERY],
        variations=[
            *other_priors.for_spread(request.logit_sd_scale),
            Variation(f"Allowing almost any difference: a scale of {widest:g}", {"logit_sd_scale": widest}),
        ],
        conclusion=ratio_conclusion(request.ratio_limit, request.threshold),
        words={
            **WORDS,
            **{name: f"Group {name}" for name in "ab"},
            **{f"{name}/events": f"Group {name}: events" for name in "ab"},
            **{f"{name}/exposure": f"Group {name}: exposure" for name in "ab"},
            **{
                f"{name}/mean": Words(f"Group {name}: rate", "Events for each unit of exposure.")
                for name in "ab"
            },
        },
        omitted=[*repeated_figures(request.ratio_limit), "expected_loss"],
        has_shares=False,
    )
