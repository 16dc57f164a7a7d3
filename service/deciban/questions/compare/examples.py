"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import counts, example

EXAMPLES = {
    "conversion": example(
        "An A/B test",
        "120 of 10,000 visitors bought on the old page, and 150 on the new one. It is 93% likely to be better.",
        a=counts(120, 10_000),
        b=counts(150, 10_000),
    ),
    "guardrail": example(
        "A release must not lose more than 2%",
        "Checkouts that completed, before and after. `above` means that the new rate is over 98% of the old.",
        a=counts(18_400, 20_000),
        b=counts(4_590, 5_000),
        ratio_limit=0.98,
        threshold=0.95,
    ),
    "four_fifths_rule": example(
        "The four-fifths rule in hiring",
        "One group had 480 offers from 1,000 applications, and another 310 from 900: under 80% of the first's rate.",
        a=counts(480, 1000),
        b=counts(310, 900),
        ratio_limit=0.8,
        threshold=0.9,
    ),
    "two_models": example(
        "Two models on different items",
        "119 passes of 164 against 109: b is probably better, with no evidence that they differ.",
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
        "The baseline has a prior of its own, worth 2,000 earlier trials, so the two rates are independent.",
        a=counts(21, 400) | {"prior": {"type": "beta_mean", "mean": 0.05, "concentration": 2000}},
        b=counts(31, 400),
    ),
}
