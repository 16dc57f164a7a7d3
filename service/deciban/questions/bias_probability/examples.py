"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import counts, example

EXAMPLES = {
    "first_test": example(
        "8 heads in 10", "88.70% likely biased: short of 90%.", **counts(8, 10), threshold=0.9
    ),
    "second_test": example("7 heads in 10", "73.30% likely biased.", **counts(7, 10), threshold=0.9),
    "both_tests": example(
        "Both tests: 15 in 20", "90.51% likely biased: enough for 90%.", **counts(15, 20), threshold=0.9
    ),
    "miscounted_sum": example(
        "The sum miscounted: 16 in 20",
        "A well-known write-up adds 8 and 7 to 16, which gives 96.32%.",
        **counts(16, 20),
        threshold=0.9,
    ),
    "even_odds": example(
        "15 in 20, from even odds",
        "The uniform prior starts at 80% biased. From 50%, the same data give 70.45%.",
        **counts(15, 20),
        prior_probability_biased=0.5,
    ),
    "one_sided": example(
        "Is the defect rate above 1%?",
        "An end at 0 makes the question one-sided.",
        **counts(19, 1200),
        fair_interval={"lower": 0, "upper": 0.01},
        prior_probability_biased=0.5,
    ),
}
BATCH_EXAMPLES = {
    "court_tests": example(
        "Two tests and their sum",
        "Only the sum reaches the threshold.",
        successes=[8, 7, 15],
        trials=[10, 10, 20],
        threshold=0.9,
    )
}
