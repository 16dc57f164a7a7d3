"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import (
    FAIR_OR_ANY_COIN,
    FAIR_OR_SEVENTY_PERCENT,
    SHARED_ERRORS,
    UNRELIABLE_TEST,
    counts,
    example,
    point,
)

EXAMPLES = {
    "unreliable_test": example(
        "How often to repeat a test with 20% errors",
        "Four results that agree would reach 99 to 1. But results may disagree, so a 90% chance of getting "
        "there takes 12 repeats.",
        hypotheses=UNRELIABLE_TEST,
        target_bayes_factor=99,
        power=0.9,
    ),
    "retest": example(
        "Are ten more tosses worth it, after 9 heads in 10?",
        "The coin is either fair or lands heads 70% of the time. Here are the chances that ten more tosses "
        "settle which, that they mislead, and that they leave it open.",
        **counts(9, 10),
        hypotheses=FAIR_OR_SEVENTY_PERCENT,
        target_bayes_factor=99,
        additional_trials=10,
    ),
    "fair_or_any_coin": example(
        "How many tosses tell a fair coin from any other?",
        "An 80% chance of evidence of 10 to 1 takes 744 tosses. `curve` shows the chances on the way there.",
        hypotheses=FAIR_OR_ANY_COIN,
        target_bayes_factor=10,
        power=0.8,
        curve_points=21,
    ),
    "shared_errors": example(
        "A target that no number of repeats can reach",
        "The test is wrong 20% of the time on average, but more often on some specimens than on others. "
        "Even endless repeats then reach 99 to 1 only 79.5% of the time.",
        hypotheses=SHARED_ERRORS,
        target_bayes_factor=99,
        power=0.9,
    ),
    "supposed_truth": example(
        "What 100 tosses of a 60% coin would show",
        "`forecast` gives each hypothesis's chance of winning if the coin really lands heads 60% of the time.",
        hypotheses=FAIR_OR_ANY_COIN,
        target_bayes_factor=10,
        additional_trials=100,
        truth=point(0.6),
    ),
}
