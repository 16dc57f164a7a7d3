"""What a report says of the method."""

from deciban.questions.common import references
from deciban.questions.common.account import Account, Variation, Words
from deciban.questions.compare_plan.schema import ComparePlanAnswer, ComparePlanRequest
from deciban.questions.compare_sequential.report import monitor_variations


def account(request: ComparePlanRequest, answer: ComparePlanAnswer) -> Account:
    planned = float(f"{answer.odds_ratio:.6g}")
    expecting = Variation(f"Expecting the planned odds ratio, {planned:g}", {"expected_odds_ratio": planned})
    return Account(
        data=(),
        model=[
            "The plan is for the monitor of `/compare/sequential`, which may stop at any look. The evidence is treated "
            "as a random walk with normal steps, and its chance of crossing the monitor's boundary is carried from "
            "look to look. This is large-sample theory, so the power is approximate.",
            "The fixed size is that of the classical two-sided test of two proportions, which allows only one look.",
        ],
        assumptions=[
            "The true rates are the baseline and the baseline times the ratio. A smaller difference needs more trials.",
            "The trials are independent, the rates stay constant, and the looks are evenly spaced.",
            "The test will be monitored with the settings below.",
        ],
        references=[references.ARMITAGE_ET_AL, references.HOWARD_ET_AL],
        variations=[*monitor_variations(request), expecting],
        conclusion={"Most trials in each arm": "trials_per_arm", "On average": "expected_trials_per_arm"},
        words={
            "trials_per_arm": Words("Most trials in each arm", "With an unequal split, the mean of the two."),
            "expected_trials_per_arm": Words(
                "Trials in each arm, on average", "If the test stops at its verdict."
            ),
            "fixed_trials_per_arm": Words(
                "Trials in each arm for a classical test", "With one look, at the end."
            ),
            "trials_a": "Most trials in a",
            "trials_b": "Most trials in b",
            "baseline": "Rate of the control",
            "looks": "Looks planned",
            "share_b": "Share of the trials for b",
        },
        omitted=("method", *(("trials_a", "trials_b") if request.share_b == 0.5 else ())),
    )
