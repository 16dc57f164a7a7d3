"""What is the rate?"""

from deciban.questions.posterior import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/posterior",
    group=Group.MAIN,
    you_have="Successes and trials",
    you_ask="What is the rate?",
    single=Form(
        request=schema.PosteriorRequest,
        answer=schema.PosteriorAnswer,
        summary="What is the rate?",
        description=(
            "Estimates the rate behind the counts, with credible intervals, and on request quantiles and "
            "a forecast."
        ),
        examples=examples.EXAMPLES,
        positional=("successes", "trials"),
    ),
    batch=Form(
        request=schema.PosteriorBatchRequest,
        answer=schema.PosteriorBatchAnswer,
        summary="The rate of each row",
        description="`/posterior` for up to 1,000,000 rows, as columns.",
        examples=examples.BATCH_EXAMPLES,
        positional=("successes", "trials"),
    ),
    picture_summary="The prior and the posterior",
    picture_description=(
        "With the credible interval and any point masses, and the forecast if you give `future_trials`."
    ),
)
