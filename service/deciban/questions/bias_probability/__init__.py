"""Is the rate outside the fair interval?"""

from deciban.questions.bias_probability import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/bias-probability",
    group=Group.MAIN,
    you_have="Successes and trials",
    you_ask="Is a coin fair? Is a rate within its limit?",
    single=Form(
        request=schema.BiasProbabilityRequest,
        answer=schema.BiasProbabilityAnswer,
        summary="Is the rate outside the fair interval?",
        description=(
            "Gives the probability that the rate is outside `fair_interval`, and how much of that comes from the "
            "data. For a limit, start the interval at 0; for a minimum, end it at 1.\n\n"
            "Give a `threshold` to get a verdict. A verdict needs that probability, and data that support it: "
            "a prior never decides alone."
        ),
        examples=examples.EXAMPLES,
        positional=("successes", "trials"),
    ),
    batch=Form(
        request=schema.BiasProbabilityBatchRequest,
        answer=schema.BiasProbabilityBatchAnswer,
        summary="The bias of each row",
        description="`/bias-probability` for up to 1,000,000 rows, as columns. "
        "With `false_discovery_rate` it finds the biased rows, allowing for how many there are.",
        examples=examples.BATCH_EXAMPLES,
        positional=("successes", "trials"),
    ),
    picture_summary="The posterior against the fair interval",
    picture_description="The fair and the biased side are shaded, each with its probability.",
)
