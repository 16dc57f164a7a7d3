"""What do several samples say together?"""

from deciban.questions.pool import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/pool",
    group=Group.MAIN,
    you_have="Counts for several groups",
    you_ask="Do my groups differ? What is the overall rate?",
    single=Form(
        request=schema.PoolRequest,
        answer=schema.PoolAnswer,
        summary="What do several samples say together?",
        description="Combines samples. Their counts are summed only if they look like draws from one rate.",
        examples=examples.EXAMPLES,
        positional=("samples",),
    ),
    picture_summary="A forest plot of the samples",
    picture_description=(
        "Each sample's raw and shrunken estimate, and the probability of bias as the samples accumulate."
    ),
)
