"""Which of two rates is higher?"""

from deciban.questions.compare import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/compare",
    group=Group.FOLLOW_UP,
    you_have="Two samples",
    you_ask="Which rate is higher, and by how much?",
    single=Form(
        request=schema.CompareRequest,
        answer=schema.CompareAnswer,
        summary="Which of two rates is higher?",
        description=(
            "Compares two independent samples. If both systems ran on the same items, use `/compare/paired`."
        ),
        examples=examples.EXAMPLES,
        positional=("a", "b"),
    ),
    picture_summary="Two rates and their difference",
    picture_description="The posterior of each rate, and of b − a with its credible interval.",
)
