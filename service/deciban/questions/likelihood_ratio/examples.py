"""The named examples that Swagger UI and the command's help offer. Their counts are made up."""

from deciban.questions.common.examples import example

_FINGERPRINT = {
    "name": "fingerprint",
    "outcomes": ["match", "inconclusive", "no match"],
    "if_true": [3660, 1860, 450],
    "if_false": [6, 450, 3620],
    "observed": ["match"],
}
_FIBRE = {
    "name": "fibre",
    "outcomes": ["match", "no match"],
    "if_true": [90, 10],
    "if_false": [5, 95],
    "observed": ["match"],
}

EXAMPLES = {
    "one_test": example(
        "A fingerprint match",
        "In a study, examiners reported a match for 3,660 of 5,970 prints from the same finger, and for 6 of 4,076 "
        "from different fingers. A match is 357 times as probable if the print is the suspect's.",
        tests=[_FINGERPRINT],
    ),
    "two_tests": example(
        "Two different tests together",
        "The fingerprint gives 357 and the fibre 15, so together they give 5,416. A suspect who was 1 of 1,000 "
        "possible sources is now 84% likely to be the source.",
        tests=[_FINGERPRINT, _FIBRE],
        prior_probability=0.001,
    ),
    "repeated_test": example(
        "The same test twice",
        "One match gives 15. Two give 199, not 15 × 15 = 230, because both rest on the same small study.",
        tests=[_FIBRE | {"observed": ["match", "match"]}],
    ),
    "no_error_seen": example(
        "A test that has never been wrong",
        "It was right in all 65 cases of a small study. That is worth a ratio of 26, not certainty.",
        tests=[
            {
                "outcomes": ["positive", "negative"],
                "if_true": [40, 0],
                "if_false": [0, 25],
                "observed": ["positive"],
            }
        ],
    ),
}
