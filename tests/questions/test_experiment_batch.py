"""Many experiments at once: rows against single answers, bad rows, and what is learned."""

import math

import numpy as np
import pytest
from scipy import optimize, special

from deciban.core.experiments.scale import learn
from deciban.questions.experiment.examples import BATCH_EXAMPLES
from tests.questions.test_experiment import codes

PATH = "/experiment/batch"
A_YEAR = BATCH_EXAMPLES["a_years_tests"]["value"]


def table(*rows, **options):
    names = ("experiment", "label", "successes", "trials", "weight")
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=False)) | options


def test_a_small_table_is_as_accurate_as_single_answers(ask):
    arms = [{"label": "a", "successes": 21, "trials": 300}, {"label": "b", "successes": 44, "trials": 280}]
    batch, single = (
        ask(PATH, table(*(("x", *arm.values()) for arm in arms))),
        ask("/experiment", {"arms": arms}),
    )
    assert batch["log_bayes_factor"][0] == pytest.approx(single["evidence"]["log_bayes_factor"], abs=1e-9)


def test_a_prior_that_outweighs_an_experiment_is_named(ask):
    rows = ("x", "a", 8, 10), ("x", "b", 7, 10)
    answer = ask(PATH, table(*rows, prior={"type": "beta", "alpha": 500, "beta": 500}))
    assert codes(answer) == ["prior_dominates"]
    assert "the prior outweighs the data" in answer["summary"]
    assert codes(ask(PATH, table(*rows))) == []


def test_mingled_rows_give_each_experiments_own_answer(ask):
    rows = [
        (7, "new", 90, 1000, 1),
        ("x", "old", 2500, 50_000, 1),
        (7, "old", 50, 1100, 1),
        ("x", "new", 2520, 46_000, 1),
        (7, "odd", 0, 3, 0.003),
    ]
    options = {"control": "old", "threshold": 0.9, "ratio_limit": 0.98, "level": 0.9}
    batch = ask(PATH, table(*rows, **options))
    assert (batch["experiments"], batch["verdict"]) == (2, ["above", None, None, "undecided", "undecided"])
    assert "split_mismatch" in codes(batch)
    assert "broken in 1 experiment" in batch["summary"]
    for name in (7, "x"):
        places = [place for place, row in enumerate(rows) if row[0] == name]
        arms = [
            dict(zip(("label", "successes", "trials", "weight"), rows[place][1:], strict=True))
            for place in places
        ]
        single = ask("/experiment", {"arms": arms, **options})
        for place, arm in zip(places, single["arms"], strict=True):
            ratio, difference = (
                (arm[part] or {}).get("equal_tailed_interval", {}) for part in ("ratio", "difference")
            )
            expected = {
                **{
                    key: arm[key]
                    for key in (
                        "mean",
                        "probability_highest",
                        "probability_lowest",
                        "probability_above_limit",
                    )
                },
                **arm["equal_tailed_interval"],
                **{f"ratio_{end}": ratio.get(end) for end in ("lower", "upper")},
                **{f"difference_{end}": difference.get(end) for end in ("lower", "upper")},
                "log_bayes_factor": single["evidence"]["log_bayes_factor"],
                "split_anytime_p_value": single["split"]["anytime_p_value"],
            }
            for key, figure in expected.items():
                assert batch[key][place] == (figure and pytest.approx(figure, rel=1e-4, abs=1e-6)), key


def test_a_bad_row_fails_only_its_own_experiment(ask):
    rows = [
        ("sound", "a", 5, 50, None), ("sound", "b", 9, 50, None),
        (None, "a", 1, 2, None), ([], "b", 1, 2, None),
        ("counts", "a", 1, 2, None), ("counts", "b", 3, 2, None),
        ("alone", "a", 1, 2, None),
        ("twice", "a", 1, 2, None), ("twice", "a", 1, 2, None),
        ("no control", "b", 1, 2, None), ("no control", "c", 1, 2, None),
        ("weights", "a", 1, 2, 1), ("weights", "b", 1, 2, None),
        ("huge", "a", 1, 10**15, None), ("huge", "b", 1, 2, None),
        *[("crowd", f"{index}", 1, 2, None) for index in range(101)],
    ]  # fmt: skip
    answer = ask(PATH, table(*rows, control="a", threshold=0.9))
    pairs = [code for code in ("repeated_label", "no_control", "bad_weight", "too_large") for _ in range(2)]
    assert [error["code"] for error in answer["errors"]] == [
        *["no_experiment"] * 2, "bad_arm", "successes_exceed_trials", "too_few_arms", *pairs, *["too_many_arms"] * 101,
    ]  # fmt: skip
    assert [row for row, mean in enumerate(answer["mean"]) if mean is not None] == [0, 1]
    assert answer["verdict"][:3] == [None, "undecided", None]


@pytest.mark.parametrize("rows", [0, 1])
def test_a_table_with_no_experiment_is_answered(ask, rows):
    answer = ask(PATH, {"experiment": ["x"] * rows, "successes": [1] * rows, "trials": 2, "threshold": 0.9})
    assert (answer["experiments"], answer["mean"]) == (0, [None] * rows)


def test_the_fit_is_that_of_a_general_optimiser():
    random = np.random.default_rng(6)
    scores = random.normal(0, np.where(random.random(2000) < 0.3, math.sqrt(1 + 3.0**2), 1))

    def log_factors(scale):
        return 0.5 * (scores**2 * scale**2 / (1 + scale**2) - math.log1p(scale**2))

    def loss(point):
        share = special.expit(point[1])
        return -np.log(share + (1 - share) * np.exp(log_factors(math.exp(point[0])))).sum()

    best, found = (
        optimize.minimize(loss, [1, 0], method="Nelder-Mead", tol=1e-9),
        learn(log_factors, 1e-2, 30),
    )
    assert found == pytest.approx((math.exp(best.x[0]), special.expit(best.x[1]), -best.fun), rel=1e-4)


def test_learning_finds_the_few_real_effects(ask):
    answer = ask(PATH, A_YEAR)
    found = [
        name for name, is_found in zip(A_YEAR["experiment"], answer["discovery"], strict=True) if is_found
    ]
    assert found == ["test 3", "test 8", "test 13", "test 19"]
    assert answer["discovery"][::2] == answer["q_value"][::2] == [None] * 24
    assert answer["share_same"] > 0.3
    assert answer["probability_same"][0] > 0.5 > answer["probability_same"][4]
    assert (answer["ratio_median"][1], answer["ratio_lower"][5] > 1) == (1, True)
    assert "control: 4" in answer["summary"]


def test_without_learning_the_summary_names_the_options(ask):
    answer = ask(PATH, A_YEAR | {"false_discovery_rate": None, "threshold": 0.95})
    assert all(
        words in answer["summary"] for words in ("judged alone", "`learned`", "`false_discovery_rate`")
    )
    assert (answer["share_same"], answer["q_value"], answer["logit_sd_scale"]) == (None, None, 0.5)


def test_a_broken_split_teaches_nothing_and_is_no_discovery(ask):
    sound = A_YEAR | {"trials": [10_000] * 48, "weight": [1] * 48}
    broken = table(("broken", "old", 100, 10_000, 1), ("broken", "new", 900, 8000, 1))
    before, after = (
        ask(PATH, sound),
        ask(PATH, sound | {name: sound[name] + cells for name, cells in broken.items()}),
    )
    assert (after["logit_sd_scale"], after["share_same"]) == (before["logit_sd_scale"], before["share_same"])
    assert (after["discovery"][-1], after["q_value"][-1]) == (False, None)


@pytest.mark.parametrize(
    ("changes", "pointer"),
    [
        ({"logit_sd_scale": "learned"}, "/logit_sd_scale"),
        ({"false_discovery_rate": 0.1}, "/false_discovery_rate"),
        ({"false_discovery_rate": 0.1, "logit_sd_scale": 1}, "/logit_sd_scale"),
        ({"logit_sd_scale": "learnt"}, "/logit_sd_scale"),
        ({"experiment": ["x"]}, "/experiment"),
        ({"label": None, "control": "a"}, "/label"),
    ],
)
def test_bad_requests_name_their_field(refuse, changes, pointer):
    body = table(("x", "a", 1, 2), ("x", "b", 1, 2)) | changes
    assert refuse(PATH, body)["errors"][0]["pointer"] == pointer
