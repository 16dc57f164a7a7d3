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
            "Gives the probability of a biased rate, beside its prior probability and the Bayes factor.\n\n"
            "There is a verdict only if you give a `threshold`. A prior never decides alone: the Bayes "
            "factor must also\nreach max(2, threshold / (4 × (1 − threshold)))."
        ),
        examples=examples.EXAMPLES,
        positional=("successes", "trials"),
    ),
    batch=Form(
        request=schema.BiasProbabilityBatchRequest,
        answer=schema.BiasProbabilityBatchAnswer,
        summary="The bias of each row",
        description="`/bias-probability` for up to 1,000,000 rows, as columns.",
        examples=examples.BATCH_EXAMPLES,
        positional=("successes", "trials"),
    ),
    picture_summary="The posterior against the fair interval",
    picture_description="The fair and the biased side are shaded, each with its probability.",
)
