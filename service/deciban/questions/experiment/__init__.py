"""Which arm is best, and by how much?"""

from deciban.questions.experiment import examples, schema, schema_batch
from deciban.questions.question import Form, Group, Question

QUESTION = Question(
    folder=__name__,
    path="/experiment",
    group=Group.EXPERIMENTS,
    you_have="A finished experiment with two or more arms",
    you_ask="Which arm is best, and by how much?",
    single=Form(
        request=schema.ExperimentRequest,
        answer=schema.ExperimentAnswer,
        summary="Which arm is best, and by how much?",
        description=(
            "Gives each arm's chance of having the highest rate, and its lift over the control, corrected for the "
            "luck that flatters a winner. With weights it checks the split. It is for one look: while a test "
            "runs, use `/compare/sequential`."
        ),
        examples=examples.EXAMPLES,
        positional=("arms",),
    ),
    batch=Form(
        request=schema_batch.ExperimentBatchRequest,
        answer=schema_batch.ExperimentBatchAnswer,
        summary="Every arm of many experiments",
        description=(
            "`/experiment` for up to 100,000 experiments, with a row for each arm. It can learn from the whole "
            "table how much arms differ, and pick discoveries with their false share controlled."
        ),
        examples=examples.BATCH_EXAMPLES,
        positional=("successes", "trials", "experiment"),
    ),
    picture_summary="Each arm's lift, and its chance of being the highest",
    picture_description="With the credible intervals, and the observed lifts that they correct.",
)
