"""Is the die fair? Did the traffic split as configured?"""

from deciban.questions.multinomial import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/multinomial",
    group=Group.FOLLOW_UP,
    you_have="Counts in several categories",
    you_ask="Is the die fair? Did the traffic split as set?",
    single=Form(
        request=schema.MultinomialRequest,
        answer=schema.MultinomialAnswer,
        summary="Is the die fair? Did the traffic split as configured?",
        description="Weighs the expected shares against different ones, and estimates each category's share.",
        examples=examples.EXAMPLES,
        positional=("counts",),
    ),
    batch=Form(
        request=schema.MultinomialBatchRequest,
        answer=schema.MultinomialBatchAnswer,
        summary="The split of each row",
        description="The evidence of `/multinomial` for up to 1,000,000 rows, as columns.",
        examples=examples.BATCH_EXAMPLES,
        positional=("counts",),
    ),
    picture_summary="Observed against expected shares",
    picture_description="Beside them, each category's departure with its credible interval.",
)
