"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import MACHINES, counts, example

_COIN = {"fair_interval": {"lower": 0.4, "upper": 0.6}, "threshold": 0.9}

EXAMPLES = {
    "first_test": example(
        "Is this coin biased? 8 heads in 10",
        "A coin counts as fair if it lands heads 40% to 60% of the time. This one is 88.7% likely to be biased, "
        "which is short of the 90% asked for.",
        **counts(8, 10),
        **_COIN,
    ),
    "second_test": example(
        "A second test of the coin: 7 heads in 10",
        "By itself this makes the coin 73.3% likely to be biased, which is less than the 80.0% it started at.",
        **counts(7, 10),
        **_COIN,
    ),
    "both_tests": example(
        "Both tests of the coin: 15 heads in 20",
        "Neither 8 in 10 nor 7 in 10 reaches 90%. Together they give 90.5%, and the verdict is `biased`.",
        **counts(15, 20),
        **_COIN,
    ),
    "miscounted_sum": example(
        "One head more: 16 in 20",
        "A single toss moves the probability of bias from about 90% to 96.3%.",
        **counts(16, 20),
        **_COIN,
    ),
    "even_odds": example(
        "15 heads in 20, starting from even odds",
        "By default a coin starts 80% likely to be biased. Starting from 50%, these tosses give only 70.5%.",
        **counts(15, 20),
        **_COIN,
        prior_probability_biased=0.5,
    ),
    "one_sided": example(
        "Is the defect rate over 1%? 19 in 1,200",
        "A fair interval that starts at 0 is a limit. The rate is 96.2% likely to be over it.",
        **counts(19, 1200),
        fair_interval={"lower": 0, "upper": 0.01},
        threshold=0.95,
    ),
    "audit": example(
        "An audit: no errors in 100 of 200 invoices",
        "Do more than 5 of the 200 have errors? Half have been checked, so it is 98.6% likely that they do not.",
        **counts(0, 100),
        population=200,
        fair_interval={"lower": 0, "upper": 0.025},
        prior={"type": "uniform"},
        threshold=0.95,
    ),
}
BATCH_EXAMPLES = {
    "court_tests": example(
        "Two tests of a coin, and their sum",
        "Only the sum is 90% likely to be biased.",
        successes=[8, 7, 15],
        trials=[10, 10, 20],
        **_COIN,
    ),
    "discoveries": example(
        "Which of 60 machines make over 3% defects?",
        "Among so many, some look bad by chance. `discovery` marks as many as it can while at most 5% of those "
        "marked are expected to be fine.",
        **MACHINES,
        fair_interval={"lower": 0, "upper": 0.03},
        false_discovery_rate=0.05,
    ),
}
