"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import MACHINES, counts, example

EXAMPLES = {
    "eight_heads": example(
        "8 heads in 10",
        "With every rate equally likely beforehand, the coin's chance of heads is about 75.0%, "
        "and could be anything from 48.2% to 94.0%.",
        **counts(8, 10),
        prior={"type": "uniform"},
        level=0.95,
    ),
    "rare_event": example(
        "999 failures in a billion",
        "The rate is close to one in a million. `tails` gives the chances that it is below and above that.",
        **counts(999, 10**9),
        tails=[1e-6],
    ),
    "finite_population": example(
        "3 faulty parts in 80 drawn from a lot of 200",
        "Only 120 parts are unseen, so the lot's rate is known better than 80 trials would otherwise allow.",
        **counts(3, 80),
        population=200,
    ),
    "robust_mixture": example(
        "Trust past results, unless the new ones disagree",
        "Past studies say about 23%, and we allow a 20% chance that they do not apply. 14 of 20 overrules them.",
        **counts(14, 20),
        prior={
            "type": "mixture",
            "components": [
                {"weight": 0.8, "prior": {"type": "beta", "alpha": 15, "beta": 50}},
                {"weight": 0.2, "prior": {"type": "uniform"}},
            ],
        },
    ),
    "elicited_prior": example(
        "Start from an expert's guess, and forecast",
        "The expert gives even odds that the rate is under 20%, and 3 to 1 that it is under 28%. "
        "`predictive` says what ten more trials will show.",
        **counts(7, 20),
        prior={
            "type": "beta_quantiles",
            "quantiles": [{"probability": 0.5, "value": 0.2}, {"probability": 0.75, "value": 0.28}],
        },
        future_trials=10,
    ),
}
BATCH_EXAMPLES = {
    "three_rows": example(
        "Three rows, one of them bad",
        "The last row has more successes than trials, so it is null and listed in `errors`. The others are answered.",
        successes=[8, 999, 11],
        trials=[10, 10**9, 10],
    ),
    "learned_prior": example(
        "Let the rows inform each other",
        "Defects in 200 parts from each of 60 machines. The prior is learned from all of them, so a lucky or "
        "unlucky count is pulled towards the rest.",
        **MACHINES,
        prior={"type": "learned"},
    ),
}
