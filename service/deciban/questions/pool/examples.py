"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import counts, example

# Tumours in 71 control groups of rats: Tarone 1982, Biometrics 38, as given in Stan's example models.
RAT_TUMOURS = """
0/20 0/20 0/20 0/20 0/20 0/20 0/20 0/19 0/19 0/19 0/19 0/18 0/18 0/17 1/20 1/20 1/20 1/20 1/19 1/19 1/18
1/18 3/27 2/25 2/24 2/23 2/20 2/20 2/20 2/20 2/20 2/20 1/10 5/49 2/19 5/46 2/17 7/49 7/47 3/20 3/20 2/13
9/48 10/50 4/20 4/20 4/20 4/20 4/20 4/20 4/20 10/48 4/19 4/19 4/19 5/22 11/46 12/49 5/20 5/20 6/23 5/19 6/22
6/20 6/20 6/20 16/52 15/46 15/47 9/24 4/14
"""

# Deaths in infant heart surgery at 12 hospitals: Spiegelhalter et al. 1996, as given in Stan's example models.
HOSPITALS = "0/47 18/148 8/119 46/810 8/211 13/196 9/148 31/215 14/207 8/97 29/256 24/360"


def _samples(fractions: str, noun: str) -> list[dict[str, object]]:
    return [
        {"label": f"{noun} {number}", **counts(*map(int, fraction.split("/")))}
        for number, fraction in enumerate(fractions.split(), start=1)
    ]


EXAMPLES = {
    "court_tests": example(
        "Two weak tests of one coin, together",
        "Neither test alone makes the coin 90% likely to be biased. Together they give 90.5%.",
        samples=_samples("8/10 7/10", "Test"),
        fair_interval={"lower": 0.4, "upper": 0.6},
        threshold=0.9,
    ),
    "hospitals": example(
        "Deaths at twelve hospitals",
        "The overall death rate is about 7.4%. The hospitals differ, and the eighth is the likeliest to be the worst.",
        samples=_samples(HOSPITALS, "Hospital"),
    ),
    "opposed_samples": example(
        "Two samples that contradict each other",
        "Added up, 9 in 10 and 1 in 10 look like a fair coin. But they disagree, so the sum counts for little.",
        samples=_samples("9/10 1/10", "Test"),
        fair_interval={"lower": 0.4, "upper": 0.6},
        threshold=0.9,
    ),
    "rat_tumours": example(
        "Tumours in 71 groups of rats",
        "About 15.4% of the rats had tumours. Each group is small, so its estimate borrows from the others.",
        samples=_samples(RAT_TUMOURS, "Group"),
    ),
    "next_study": example(
        "Turn past studies into a prior for the next",
        "Send `next_sample_prior.prior` as the `prior` of the next study. A fifth of it is left open, in case "
        "that study is unlike these.",
        samples=_samples("12/60 9/55 31/120 7/48 22/90", "Study"),
        include=["next_sample_prior"],
        robust_weight=0.2,
    ),
}
