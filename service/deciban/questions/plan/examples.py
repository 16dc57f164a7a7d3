"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import counts, example, hypotheses, point

EXAMPLES = {
    "unreliable_test": example(
        "How often to repeat a test with 20% errors",
        "Four agreeing results reach 99 to 1, yet a 90% chance of getting there takes 12 repeats.",
        hypotheses=hypotheses(absent=point(0.2), present=point(0.8)),
        target_bayes_factor=99,
        power=0.9,
    ),
    "retest": example(
        "Are ten more tosses worth it, after 9 heads in 10?",
        "The chances that they settle it, that they mislead, and that they leave it open.",
        **counts(9, 10),
        hypotheses=hypotheses(fair=point(0.5), seventy_percent=point(0.7)),
        target_bayes_factor=99,
        additional_trials=10,
    ),
    "fair_or_any_coin": example(
        "A fair coin or any coin, from scratch",
        "An 80% chance of a Bayes factor of 10 takes 744 tosses. The curve shows the way there.",
        curve_points=21,
    ),
    "shared_errors": example(
        "A target that no number of repeats can reach",
        "If the errors have a correlation of 0.1, even endless repeats reach 99 to 1 only 79.5% of the time.",
        hypotheses=hypotheses(
            absent={"type": "beta_mean", "mean": 0.2, "concentration": 9},
            present={"type": "beta_mean", "mean": 0.8, "concentration": 9},
        ),
        target_bayes_factor=99,
        power=0.9,
    ),
    "supposed_truth": example(
        "What 100 tosses of a 60% coin would show",
        "`forecast` supposes `truth`, which need not be either hypothesis.",
        additional_trials=100,
        truth=point(0.6),
    ),
}
