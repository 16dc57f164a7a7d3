"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import counts, example

EXAMPLES = {
    "running_totals": example(
        "A coin, checked after every ten tosses",
        "The third look rejects a fair coin at the 5% level.",
        looks=[counts(8, 10), counts(15, 20), counts(24, 30)],
        counting="cumulative",
    ),
    "daily_batches": example(
        "Three batches of 100",
        "The second look rejects 0.5. The third readmits it to the interval, and a warning says so.",
        looks=[counts(60, 100), counts(65, 100), counts(40, 100)],
        counting="incremental",
    ),
    "error_rate_alarm": example(
        "Has an error rate risen above 1%?",
        "A prior on the higher rates makes the test one-sided.",
        looks=[counts(12, 1000), counts(19, 1000), counts(27, 1000)],
        counting="incremental",
        null_value=0.01,
        prior={"type": "logistic", "center": 0.01, "lower": 0.01},
        significance_level=0.01,
    ),
}
