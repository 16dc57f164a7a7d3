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
            "Gives the chance that b's rate is higher than a's, and the lift with its interval. Add `ratio_limit` "
            "and `threshold` for a guardrail's verdict. The figures are for one look at the data: to watch a running "
            "test and stop early, use `/compare/sequential`. If both systems ran on the same items, use "
            "`/compare/paired`."
        ),
        examples=examples.EXAMPLES,
        positional=("a", "b"),
    ),
    picture_summary="Two rates, their difference and the lift",
    picture_description="The posterior of each rate and of b − a, and the lift against its limit.",
)
