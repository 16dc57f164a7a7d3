"""The named examples that Swagger UI and the command's help offer."""

from typing import Any

from deciban.questions.common.examples import counts, example


def _arms(weight: float | None = None, **arms: tuple[int, int]) -> list[dict[str, Any]]:
    weighted = {"weight": weight} if weight else {}
    return [{"label": label, **counts(*pair), **weighted} for label, pair in arms.items()]


EXAMPLES = {
    "four_headlines": example(
        "Which of four headlines gets the most clicks?",
        "`question` leads, with 34% more clicks than `plain`. Part of a leader's margin is luck, so "
        "the estimate is lower.",
        arms=_arms(plain=(49, 2539), question=(68, 2629), number=(63, 2661), quote=(39, 2551)),
    ),
    "guardrail": example(
        "Does a cheaper page keep at least 95% of the sales?",
        "The verdict `above` says that it does. The weights say that visitors were meant to be split equally.",
        arms=_arms(1, current=(5120, 100_210), cheaper=(5151, 99_790)),
        ratio_limit=0.95,
        threshold=0.95,
    ),
    "broken_split": example(
        "A winner that cannot be trusted",
        "Visitors were meant to be split equally, but the new page logged 8% fewer. So no verdict is given.",
        arms=_arms(1, old=(2500, 50_000), new=(2520, 46_000)),
        threshold=0.95,
    ),
}

# The sales that the old page and the new one made in each of 24 tests, from 10,000 visitors each.
_SALES = [
    512, 498, 487, 505, 503, 641, 476, 490, 521, 507, 498, 480, 467, 492, 509, 371,
    530, 519, 491, 503, 484, 470, 515, 528, 502, 612, 479, 468, 493, 511, 526, 502,
    488, 497, 507, 489, 471, 660, 499, 514, 518, 509, 482, 476, 505, 522, 495, 484,
]  # fmt: skip

BATCH_EXAMPLES = {
    "two_experiments": example(
        "Two experiments, with a row for each arm",
        "The first row of each experiment is its control.",
        experiment=["button", "button", "headline", "headline", "headline"],
        label=["blue", "green", "plain", "question", "number"],
        successes=[512, 587, 49, 68, 63],
        trials=[10_000, 10_000, 2539, 2629, 2661],
    ),
    "a_years_tests": example(
        "Which of 24 tests really changed anything?",
        "Most changes do nothing, and the service learns that from the table. Four tests are discoveries.",
        experiment=[f"test {number}" for number in range(1, 25) for _ in range(2)],
        label=["old", "new"] * 24,
        successes=_SALES,
        trials=10_000,
        false_discovery_rate=0.05,
    ),
}
