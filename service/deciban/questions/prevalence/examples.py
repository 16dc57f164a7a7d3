"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import counts, example

EXAMPLES = {
    "antibody_survey": example(
        "50 positives in a survey of 3,330",
        "The test found 103 of 122 known cases, and cleared 399 of 401 known non-cases. Those two false alarms "
        "mean that most of the 50 could be false too: the true rate is from 0.13% to 1.89%.",
        **counts(50, 3330),
        sensitivity=counts(103, 122),
        specificity=counts(399, 401),
    ),
    "model_judge": example(
        "A pass rate scored by a lenient judge",
        "An automatic judge passed 755 of 1,000 answers. Checked against known answers, it passed 95 of 100 good "
        "ones, but failed only 70 of 100 bad ones. The true pass rate is about 70.6%.",
        **counts(755, 1000),
        sensitivity=counts(95, 100),
        specificity=counts(70, 100),
    ),
    "known_accuracy": example(
        "A test whose accuracy is known exactly",
        "It finds 90% of cases and clears 80% of the rest, so 30 positives in 100 mean a true rate of about 15%.",
        **counts(30, 100),
        sensitivity=0.9,
        specificity=0.8,
    ),
    "within_a_limit": example(
        "Is the true defect rate within 5%?",
        "An inspection flagged 44 of 2,000 parts. In trials it caught 90 of 100 defects, and passed 495 of 500 good "
        "parts. The true rate is over 99.9% likely to be within the limit.",
        **counts(44, 2000),
        sensitivity=counts(90, 100),
        specificity=counts(495, 500),
        fair_interval={"lower": 0, "upper": 0.05},
        threshold=0.95,
    ),
}
