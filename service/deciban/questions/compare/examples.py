"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import counts, example

EXAMPLES = {
    "two_models": example(
        "Two models on different items",
        "119 passes of 164 against 109: b is 88% likely to be better, with no evidence that they differ.",
        a=counts(109, 164),
        b=counts(119, 164),
    ),
    "rare_events": example(
        "Rare failures",
        "10 against 30 in 100,000. Rates are compared on the logit scale, so a rare one is judged fairly.",
        a=counts(10, 100_000),
        b=counts(30, 100_000),
    ),
    "known_baseline": example(
        "A new variant against a well-known baseline",
        "The baseline has a prior of its own, worth 2,000 earlier trials.",
        a=counts(21, 400) | {"prior": {"type": "beta_mean", "mean": 0.05, "concentration": 2000}},
        b=counts(31, 400),
    ),
}
