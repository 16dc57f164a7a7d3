"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import counts, example

# Tumours in 71 control groups of rats: Tarone 1982, Biometrics 38, as given in Stan's example models.
RAT_TUMOURS = """
0/20 0/20 0/20 0/20 0/20 0/20 0/20 0/19 0/19 0/19 0/19 0/18 0/18 0/17 1/20 1/20 1/20 1/20 1/19 1/19 1/18
1/18 3/27 2/25 2/24 2/23 2/20 2/20 2/20 2/20 2/20 2/20 1/10 5/49 2/19 5/46 2/17 7/49 7/47 3/20 3/20 2/13
9/48 10/50 4/20 4/20 4/20 4/20 4/20 4/20 4/20 10/48 4/19 4/19 4/19 5/22 11/46 12/49 5/20 5/20 6/23 5/19 6/22
6/20 6/20 6/20 16/52 15/46 15/47 9/24 4/14
"""

EXAMPLES = {
    "court_tests": example(
        "Two weak tests together",
        "Alone they give 88.70% and 73.30%. Together they give 90.51%, enough for a 90% threshold.",
        samples=[counts(8, 10) | {"label": "first test"}, counts(7, 10) | {"label": "second test"}],
        threshold=0.9,
    ),
    "opposed_samples": example(
        "Two samples that contradict each other",
        "Summed, 9/10 and 1/10 look fair. They differ by 68 to 1, so each keeps a rate of its own.",
        samples=[counts(9, 10), counts(1, 10)],
        threshold=0.9,
    ),
    "rat_tumours": example(
        "Tumours in 71 groups of rats",
        "The typical rate is 12.7%, 0 of 20 is shrunk to 7.5%, and a new group may have 3% to 37%.",
        samples=[counts(*map(int, group.split("/"))) for group in RAT_TUMOURS.split()],
        fair_interval={"lower": 0, "upper": 0.15},
    ),
}
