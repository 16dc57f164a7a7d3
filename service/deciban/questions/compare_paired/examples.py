"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import example

EXAMPLES = {
    "two_models": example(
        "Two models on the same items",
        "Of 164 tasks, only the new model passed 17, and only the old one 7. It is 98% likely to be better.",
        both=102,
        only_a=7,
        only_b=17,
        neither=38,
    ),
    "no_worse": example(
        "Is a cheaper model no worse?",
        "It must keep over 98% of the old model's pass rate, on the same 2,000 tasks.",
        both=1700,
        only_a=42,
        only_b=35,
        neither=223,
        ratio_limit=0.98,
        threshold=0.95,
    ),
}
