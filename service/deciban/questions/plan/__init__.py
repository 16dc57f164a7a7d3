"""Is another test worth it, and how many?"""

from deciban.questions.plan import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/plan",
    group=Group.FOLLOW_UP,
    you_have="Evidence that falls short",
    you_ask="Is another test worth it, and how many?",
    single=Form(
        request=schema.PlanRequest,
        answer=schema.PlanAnswer,
        summary="Is another test worth it, and how many?",
        description=(
            "Plans a test of one rate against known values: the chances that more trials settle the question or "
            "mislead, or the fewest trials that will do. For an A/B test, which has two unknown rates, use "
            "`/compare/plan`.\n\nWinning is judged once, at the end. To look as the data arrive, use `/sequential`."
        ),
        examples=examples.EXAMPLES,
        positional=("successes", "trials"),
    ),
    picture_summary="The chances against the number of trials",
    picture_description=(
        "For each hypothesis, if it is true: how often it wins, how often the other does, and how "
        "often neither."
    ),
)
