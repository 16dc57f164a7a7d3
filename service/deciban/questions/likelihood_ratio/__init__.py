"""What do these test results show, given how often the tests err?"""

from deciban.questions.likelihood_ratio import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/likelihood-ratio",
    group=Group.UNRELIABLE_TESTS,
    you_have="Test results, and a validation study of each test",
    you_ask="What do these results show, alone and together?",
    single=Form(
        request=schema.LikelihoodRatioRequest,
        answer=schema.LikelihoodRatioAnswer,
        summary="What do these test results show, given how often the tests err?",
        description=(
            "Gives how many times as probable the results are if a claim is true as if it is false, with an "
            "interval that allows for the size of each validation study. List every outcome that a test can give, "
            "inconclusive ones too.\n\n"
            "The ratio is not the odds that the claim is true. Give a `prior_probability` to get those."
        ),
        examples=examples.EXAMPLES,
        positional=("tests",),
    ),
    picture_summary="Each test's ratio, and all of them together",
    picture_description="On a log scale, each with its credible interval.",
)
