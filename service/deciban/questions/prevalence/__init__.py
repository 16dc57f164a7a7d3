"""What is the true rate, seen through an imperfect test or judge?"""

from deciban.questions.prevalence import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/prevalence",
    group=Group.UNRELIABLE_TESTS,
    you_have="Positives from a test or judge that errs",
    you_ask="What is the true rate?",
    single=Form(
        request=schema.PrevalenceRequest,
        answer=schema.PrevalenceAnswer,
        summary="What is the true rate, seen through an imperfect test or judge?",
        description=(
            "Corrects a rate of positives for the test's errors, and widens its interval by how little is known "
            "of them. Give `sensitivity` and `specificity` as the counts of a validation study where you have one: "
            "a plain number is taken as exact.\n\n"
            "With a `fair_interval` it also judges the true rate, as `/bias-probability` does."
        ),
        examples=examples.EXAMPLES,
        positional=("successes", "trials"),
    ),
    picture_summary="The true rate, beside the uncorrected one",
    picture_description="The posterior with its credible interval, and what the counts would say of a perfect test.",
)
