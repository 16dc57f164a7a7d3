"""Batches that learn their prior from their rows."""

import numpy as np
import pytest
from pytest import approx

from deciban.questions.common.examples import MACHINES
from tests.priors import UNIFORM

LEARNED = {"prior": {"type": "learned"}}
LIMIT = {"fair_interval": {"lower": 0, "upper": 0.03}}
WITH_ODD_ROWS = {"successes": [*MACHINES["successes"], None, 300, 0], "trials": [200] * 62 + [0]}


@pytest.mark.parametrize(
    ("path", "options", "figure"),
    [("/posterior/batch", {}, "upper"), ("/bias-probability/batch", LIMIT, "probability_biased")],
)
def test_the_learned_prior_can_be_sent_again(ask, path, options, figure):
    learned = ask(path, WITH_ODD_ROWS | options | LEARNED)
    again = ask(path, WITH_ODD_ROWS | options | {"prior": learned["prior"]})
    assert (learned[figure], learned["errors"]) == (again[figure], again["errors"])
    assert [error["row"] for error in learned["errors"]] == [60, 61]
    assert "learned from all the rows" in learned["assumptions"]


def test_learning_estimates_better_than_each_row_alone(ask):
    random = np.random.default_rng(1)
    rates = random.beta(8, 192, 300)
    rows = {"successes": random.binomial(50, rates).tolist(), "trials": 50}
    alone, learned = (
        np.mean((ask("/posterior/batch", body)["mean"] - rates) ** 2) for body in (rows, rows | LEARNED)
    )
    assert learned < alone / 3


def test_discoveries_are_the_rows_that_are_far_off(ask):
    answer = ask("/bias-probability/batch", WITH_ODD_ROWS | LIMIT | {"false_discovery_rate": 0.05})
    found = [row for row, is_found in enumerate(answer["discovery"]) if is_found]
    assert [MACHINES["successes"][row] for row in found] == [19, 24, 16]
    assert answer["discovery"][-3:] == [None, None, False]
    wrong = [1 - answer["probability_biased"][row] for row in found]
    assert max(answer["q_value"][row] for row in found) == approx(np.mean(wrong))
    assert answer["summary"].startswith("Found 3 rows over the limit of 3%")


def test_many_verdicts_without_learning_name_the_options(ask):
    many = ask("/bias-probability/batch", MACHINES | LIMIT | {"threshold": 0.9})
    assert "judged alone" in many["summary"]
    assert "false_discovery_rate" in many["assumptions"]
    assert "false_discovery_rate" not in ask("/bias-probability/batch", MACHINES | LIMIT)["summary"]


@pytest.mark.parametrize("path", ["/posterior/batch", "/bias-probability/batch"])
@pytest.mark.parametrize("successes", [[], [1, 2, 3]])
def test_too_few_rows_are_refused(refuse, path, successes):
    assert refuse(path, {"successes": successes, "trials": 10} | LEARNED)["code"] == "too_few_rows"


@pytest.mark.parametrize("fields", [{"prior": UNIFORM}, {"prior_probability_biased": 0.5}])
def test_what_learning_would_ignore_is_refused(refuse, fields):
    problem = refuse("/bias-probability/batch", MACHINES | {"false_discovery_rate": 0.05} | fields)
    assert problem["errors"][0]["pointer"] == f"/{next(iter(fields))}"
