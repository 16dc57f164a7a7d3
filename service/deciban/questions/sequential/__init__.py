"""May I stop now, having looked many times?"""

from deciban.questions.question import Form, Group, Question
from deciban.questions.sequential import examples, schema

QUESTION = Question(
    folder=__name__,
    path="/sequential",
    group=Group.FOLLOW_UP,
    you_have="Counts that keep arriving",
    you_ask="May I stop now?",
    single=Form(
        request=schema.SequentialRequest,
        answer=schema.SequentialAnswer,
        summary="May I stop now, having looked many times?",
        description=(
            "Gives an e-value, a p-value and a confidence interval at each look, all valid however often "
            "one looks."
        ),
        examples=examples.EXAMPLES,
        positional=("looks",),
    ),
    picture_summary="The e-value and its interval over the looks",
    picture_description="With the threshold, the null, and the first look that rejects it.",
)
