"""May I stop this A/B test now?"""

from deciban.questions.compare_sequential import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/compare/sequential",
    group=Group.EXPERIMENTS,
    you_have="An A/B test that you check as it runs",
    you_ask="May I stop this A/B test now?",
    single=Form(
        request=schema.MonitorRequest,
        answer=schema.MonitorAnswer,
        summary="May I stop this A/B test now?",
        description=(
            "Gives a verdict, a p-value and an interval for the odds ratio that stay valid however often you "
            "look, even if the baseline drifts. Count each success in the look that holds its trial. Strata, "
            "such as countries, may be sent as looks. `/compare/plan` says how long the test must run."
        ),
        examples=examples.EXAMPLES,
        positional=("looks",),
    ),
    picture_summary="The lift's interval and the evidence over the looks",
    picture_description="With the limit, the evidence needed to stop, and the first look that reached it.",
)
