"""What a report says of the method."""

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import Account, Variation, Words
from deciban.questions.compare.report import EFFECT_PRIOR
from deciban.questions.compare_sequential.schema import MonitorAnswer, MonitorAssumptions, MonitorRequest
from deciban.questions.sequential.report import PRIOR_FIRST


def monitor_variations(request: MonitorAssumptions) -> list[Variation]:
    unexpected = Variation("Expecting no particular odds ratio", {"expected_odds_ratio": None})
    return [
        *other_priors.for_spread(request.logit_sd_scale),
        *([unexpected] if request.expected_odds_ratio else []),
    ]


def account(request: MonitorRequest, answer: MonitorAnswer) -> Account:
    return Account(
        data=("looks",),
        model=[
            "Each look's new counts are taken given that look's total successes. How those divide between a and b "
            "then depends only on the odds ratio, so the baseline may drift between looks. The e-value is the "
            "likelihood of all the looks so far, averaged over a prior for the odds ratio, and divided by their "
            "likelihood at the tested odds ratio.",
            f"Measured from the tested value, the prior's log odds ratio is {EFFECT_PRIOR}."
            + (
                " Half of the prior is moved to near the expected odds ratio."
                if request.expected_odds_ratio
                else ""
            ),
            "There is a verdict at the first look whose e-value reaches 1 divided by the significance level. If the "
            "tested odds ratio is right, the chance that this ever happens is at most the significance level, however "
            "many looks there are (Ville's inequality). No verdict is not evidence of no difference.",
        ],
        assumptions=[
            "The trials are independent, and were assigned to a and b at random.",
            "One odds ratio holds throughout.",
            "Each success is counted in the look that holds its trial. Late successes with a changing split of the "
            "traffic break the guarantee.",
            PRIOR_FIRST,
        ],
        references=[references.HOWARD_ET_AL],
        variations=monitor_variations(request),
        conclusion={
            "Verdict": "verdict",
            "Decided at": "decided_at",
            "Anytime p-value": "anytime_p_value",
            "Odds ratios not rejected": "odds_ratio_interval",
        },
        words={
            "verdict": Words(
                "Verdict", "Whether the odds ratio of b over a is above or below the tested one."
            ),
            "decided_at": "Decided at",
            "looks": "Looks",
            "looks/odds_ratio": Words("Odds ratio that fits best", "Stopping early exaggerates it."),
        },
    )
