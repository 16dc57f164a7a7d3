"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import example

EXAMPLES = {
    "four_weeks": example(
        "A 10% lift on a 5% conversion rate, checked daily for four weeks",
        "Plan for more visitors than a single look needs. If the lift is real you will usually stop "
        "well before the end.",
        baseline=0.05,
        ratio=1.1,
        looks=28,
    ),
    "expected_lift": example(
        "The same test, with the monitor told what to expect",
        "It needs fewer visitors. Send the same `expected_odds_ratio` to `/compare/sequential`.",
        baseline=0.05,
        ratio=1.1,
        looks=28,
        expected_odds_ratio=1.1,
    ),
    "guardrail": example(
        "Show that a change does no harm, on a tenth of the traffic",
        "The two are expected to be equal, and the test must rule out a fall of 10% in the odds of a sale.",
        baseline=0.05,
        ratio=1.0,
        looks=14,
        share_b=0.1,
        odds_ratio_limit=0.9,
        expected_odds_ratio=1.0,
    ),
}
