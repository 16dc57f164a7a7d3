"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import counts, example

EXAMPLES = {
    "eight_heads": example(
        "8 heads in 10", "The mean is 0.75 under the default uniform prior.", **counts(8, 10)
    ),
    "rare_event": example(
        "999 in a billion", "The 95% interval is 9.39e-7 to 1.063e-6.", **counts(999, 10**9), tails=[1e-6]
    ),
    "robust_mixture": example(
        "A robust mixture prior",
        "History says about 23%, with a 20% chance that it does not apply. These data overrule it.",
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
        "A prior from two quantiles, and a forecast",
        "An expert's median is 0.2 and upper quartile 0.28. What will ten more trials show?",
        **counts(7, 20),
        prior={
            "type": "beta_quantiles",
            "quantiles": [{"probability": 0.5, "value": 0.2}, {"probability": 0.75, "value": 0.28}],
        },
        future_trials=10,
        support_factor=1,
    ),
}
BATCH_EXAMPLES = {
    "three_rows": example(
        "Three rows, one of them bad",
        "The last row is null and listed in `errors`. The others are answered.",
        successes=[8, 999, 11],
        trials=[10, 10**9, 10],
    )
}
