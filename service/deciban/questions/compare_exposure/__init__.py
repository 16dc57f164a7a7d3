"""Which of two rates of events is higher?"""

from deciban.questions.compare_exposure import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/compare/exposure",
    group=Group.FOLLOW_UP,
    you_have="Events over hours, miles or patient-years, for two groups",
    you_ask="Which has events more often?",
    single=Form(
        request=schema.ExposureRequest,
        answer=schema.ExposureAnswer,
        summary="Which has events more often?",
        description=(
            "`/compare` for events that have no count of trials: crashes per hour, accidents per mile. It takes "
            "events to occur independently, so count a burst with one cause as one event."
        ),
        examples=examples.EXAMPLES,
        positional=("a", "b"),
    ),
    picture_summary="The two rates, and their ratio",
    picture_description="Each with its credible interval, beside the observed figure and the limit.",
)
