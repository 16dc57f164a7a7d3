"""Which of two systems does better on the same items?"""

from deciban.questions.compare_paired import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/compare/paired",
    group=Group.FOLLOW_UP,
    you_have="Two systems run on the same items",
    you_ask="Which does better?",
    single=Form(
        request=schema.PairedRequest,
        answer=schema.PairedAnswer,
        summary="Which of two systems does better on the same items?",
        description=(
            "Compares two systems item by item. Only the items on which they disagree say which is better."
        ),
        examples=examples.EXAMPLES,
        positional=(),
    ),
    picture_summary="Two systems, their difference and the lift",
    picture_description="The posterior of each system's rate, and of b − a, which pairing can make much narrower.",
)
