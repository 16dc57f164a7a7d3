"""Which hypothesis explains the counts?"""

from deciban.questions.model_comparison import examples, schema
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/model-comparison",
    group=Group.MAIN,
    you_have="Rival hypotheses",
    you_ask="Which one explains the counts?",
    single=Form(
        request=schema.ModelComparisonRequest,
        answer=schema.ModelComparisonAnswer,
        summary="Which hypothesis explains the counts?",
        description=(
            "Gives each hypothesis's probability and the Bayes factors between them, and averages the "
            "rate over all."
        ),
        examples=examples.EXAMPLES,
        positional=("successes", "trials"),
    ),
    batch=Form(
        request=schema.ModelComparisonBatchRequest,
        answer=schema.ModelComparisonBatchAnswer,
        summary="The hypotheses on each row",
        description="`/model-comparison` for up to 1,000,000 rows, as columns.",
        examples=examples.BATCH_EXAMPLES,
        positional=("successes", "trials"),
    ),
    picture_summary="What each hypothesis predicted",
    picture_description=(
        "With the observed count, the probabilities before and after, and `sensitivity` if you include it."
    ),
)
