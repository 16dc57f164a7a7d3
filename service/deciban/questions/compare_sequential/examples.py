"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import counts, example


def _looks(trials: int, *successes: tuple[int, int]) -> list[dict[str, dict[str, int]]]:
    return [{"a": counts(a, trials), "b": counts(b, trials)} for a, b in successes]


EXAMPLES = {
    "three_days": example(
        "A new checkout page, checked every day",
        "Each day 2,000 visitors see the old page (a) and 2,000 the new (b). On the third day you "
        "may stop: b sells more.",
        looks=_looks(2000, (98, 121), (104, 133), (95, 139)),
        counting="incremental",
    ),
    "guardrail": example(
        "Is a cheaper design no more than 10% worse?",
        "The two convert alike. By the third week the test shows that b keeps over 90% of a's odds of a sale.",
        looks=_looks(15_000, (761, 742), (738, 751), (766, 770)),
        counting="incremental",
        odds_ratio_limit=0.9,
        expected_odds_ratio=1.0,
    ),
    "ramp_up": example(
        "A release that went from 1% of users to half",
        "Adding up the two days would make b look worse, since sales fell for everyone on the second. "
        "Each day is compared by itself, and b is better. A warning says what a changed split requires.",
        looks=[
            {"a": counts(20_000, 990_000), "b": counts(230, 10_000)},
            {"a": counts(5000, 500_000), "b": counts(6000, 500_000)},
        ],
        counting="incremental",
    ),
}
