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
        description=(
            "Gives the overall rate, whether the samples differ, and an estimate for each that borrows from the "
            "others. The more they disagree, the less their sum counts for.\n\n"
            "For repeats of one source, such as tosses of one coin, set `model` to `common`."
        ),
        examples=examples.EXAMPLES,
        positional=("samples",),
    ),
    picture_summary="A forest plot of the samples",
    picture_description=(
        "Each sample's observed and estimated rate, sorted. With `fair_interval` or `threshold`, also the "
        "probability of bias as the samples accumulate."
    ),
)
