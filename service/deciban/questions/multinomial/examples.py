"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import example

EXAMPLES = {
    "die": example(
        "A die rolled 60 times",
        "Ten of each face are expected. Fifteen ones are too few to count against a fair die.",
        counts=[15, 9, 9, 9, 9, 9],
        expected=[1, 1, 1, 1, 1, 1],
        labels=["1", "2", "3", "4", "5", "6"],
    ),
    "sample_ratio": example(
        "Did the traffic split 50 : 25 : 25?",
        "The last arm got 24.26% of the visitors, not a quarter. With so many, that cannot be chance.",
        counts=[100_400, 50_100, 48_200],
        expected=[50, 25, 25],
        labels=["control", "new headline", "new image"],
    ),
    "disabled_arm": example(
        "A disabled arm gets traffic",
        "One count where none was expected rules the expected shares out.",
        counts=[50, 49, 1],
        expected=[1, 1, 0],
        labels=["control", "treatment", "disabled"],
    ),
}
BATCH_EXAMPLES = {
    "experiments": example(
        "Three experiments with equal splits",
        "Rows may have different numbers of arms. The last split is faulty.",
        counts=[[5012, 4988], [2629, 2661, 2539, 2551], [3400, 3350, 2900]],
    ),
    "own_splits": example(
        "Three experiments, each with its own split",
        "`expected` has a list for each row. The second experiment should have sent 10% to its last arm, and sent 8%.",
        counts=[[5012, 4988], [9200, 800], [5030, 2480, 2490]],
        expected=[[50, 50], [90, 10], [50, 25, 25]],
    ),
}
