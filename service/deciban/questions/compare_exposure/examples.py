"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import example

EXAMPLES = {
    "errors_after_a_release": example(
        "Did a release raise the errors per hour?",
        "There were 120 errors in the 24 hours before, and 12 in the hour after. The rate has probably risen.",
        a={"events": 120, "exposure": 24},
        b={"events": 12, "exposure": 1},
    ),
    "crashes_per_million_miles": example(
        "Does a new driving system cut crashes by at least a fifth?",
        "Exposure is in millions of miles. The verdict `below` says that b's rate is under 80% of a's.",
        a={"events": 412, "exposure": 98.5},
        b={"events": 31, "exposure": 14.2},
        ratio_limit=0.8,
        threshold=0.95,
    ),
}
