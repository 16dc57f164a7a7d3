"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import example

EXAMPLES = {
    "two_models": example(
        "Two models on the same items",
        "The same 119 against 109 passes of 164 give 98% when paired, and 88% when not.",
        both=102,
        only_a=7,
        only_b=17,
        neither=38,
    ),
}
