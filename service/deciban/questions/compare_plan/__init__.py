"""How long must this A/B test run?"""

from deciban.questions.compare_plan import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/compare/plan",
    group=Group.EXPERIMENTS,
    you_have="A baseline rate, and the smallest lift that matters",
    you_ask="How long must this A/B test run?",
    single=Form(
        request=schema.ComparePlanRequest,
        answer=schema.ComparePlanAnswer,
        summary="How long must this A/B test run?",
        description=(
            "Gives the trials that `/compare/sequential` needs to find a stated lift, how many it uses on average, "
            "and what the classical test needs at a single look. It uses large-sample theory."
        ),
        examples=examples.EXAMPLES,
        positional=("baseline", "ratio"),
    ),
    picture_summary="The chance of finding the lift against the size of the test",
    picture_description="For the monitor and for the classical test, with the size that each needs.",
)
