"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import example

EXAMPLES = {
    "die": example(
        "A die rolled 60 times",
        "Fifteen ones are no evidence against a fair die.",
        counts=[15, 9, 9, 9, 9, 9],
        labels=["1", "2", "3", "4", "5", "6"],
    ),
    "sample_ratio": example(
        "Did the traffic split 50 : 25 : 25?",
        "The last arm is 4% short, which at this size is extreme evidence of a fault.",
        counts=[100_400, 50_100, 48_200],
        expected=[50, 25, 25],
        labels=["control", "new headline", "new image"],
    ),
    "disabled_arm": example(
        "A disabled arm gets traffic",
        "One count where none was expected rules the expected shares out.",
        counts=[50, 49, 1],
        expected=[1, 1, 0],
    ),
}
BATCH_EXAMPLES = {
    "experiments": example(
        "Three experiments with equal splits",
        "Rows may have different numbers of arms. The last split is faulty.",
        counts=[[5012, 4988], [2629, 2661, 2539, 2551], [3400, 3350, 2900]],
    )
}
