"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import counts, example

EXAMPLES = {
    "running_totals": example(
        "A coin, checked after every ten tosses",
        "Each look holds the totals so far. The third shows that the coin is not fair, so you may stop.",
        looks=[counts(8, 10), counts(15, 20), counts(24, 30)],
        counting="cumulative",
        null_value=0.5,
        significance_level=0.05,
    ),
    "daily_batches": example(
        "Three days of 100 trials each",
        "Each look holds one day's counts. The second rules out a rate of a half. The third day goes the other "
        "way, and a warning says that the rate may have drifted.",
        looks=[counts(60, 100), counts(65, 100), counts(40, 100)],
        counting="incremental",
        null_value=0.5,
        significance_level=0.05,
    ),
    "error_rate_alarm": example(
        "Has an error rate risen above 1%?",
        "The prior allows only rates over 1%, so only a rise can sound the alarm. It sounds at look 3.",
        looks=[counts(12, 1000), counts(19, 1000), counts(27, 1000)],
        counting="incremental",
        null_value=0.01,
        prior={"type": "logistic", "center": 0.01, "lower": 0.01},
        significance_level=0.01,
    ),
}
