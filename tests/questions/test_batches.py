"""A batch gives the single answers, to the last bit."""

import json

import pytest

from deciban.questions.posterior.schema import PosteriorBatchRequest
from tests import hard_inputs as hard
from tests.hard_inputs import seeded
from tests.priors import beta, hypotheses, mixture, point

PATHS = ["/posterior/batch", "/bias-probability/batch", "/model-comparison/batch"]


def both_ways(ask, path, rows, assumptions):
    columns = {field: [row[field] for row in rows] for field in ("successes", "trials")}
    batch = ask(f"{path}/batch", columns | assumptions)
    assert batch["errors"] == []
    return batch, [ask(path, row | assumptions) for row in rows]


@seeded(12)
def test_posterior(ask, rng):
    rows = [hard.counts(rng) for _ in range(5)]
    batch, singles = both_ways(
        ask, "/posterior", rows, {"prior": hard.prior(rng, rows[0]), "level": rng.random()}
    )
    for field in ("mean", "median", "sd", "lower", "upper"):
        assert batch[field] == [(each | each["equal_tailed_interval"])[field] for each in singles]


@seeded(12)
def test_bias_probability(ask, rng):
    rows = [hard.counts(rng) for _ in range(5)]
    assumptions = {
        "prior": hard.prior(rng, rows[0]),
        "fair_interval": hard.interval(rng, rows[0]),
        "threshold": 0.8,
    }
    if rng.random() < 0.3:
        assumptions = {"prior_probability_biased": rng.random(), "threshold": 0.9}
    batch, singles = both_ways(ask, "/bias-probability", rows, assumptions)
    for field in ("probability_biased", "log_probability_biased", "log_probability_fair", "verdict"):
        assert batch[field] == [each[field] for each in singles]
    assert batch["log_bayes_factor"] == [
        each["evidence"] and each["evidence"]["log_bayes_factor"] for each in singles
    ]


@seeded(12)
def test_model_comparison(ask, rng):
    rows = [hard.counts(rng) for _ in range(5)]
    rivals = hypotheses(*(hard.prior(rng, rows[0]) for _ in range(3)))
    batch, singles = both_ways(ask, "/model-comparison", rows, {"hypotheses": rivals})
    for index, columns in enumerate(batch["hypotheses"]):
        results = [each["hypotheses"][index] for each in singles]
        assert columns["posterior_probability"] == [each["posterior_probability"] for each in results]
        assert columns["log_bayes_factor"] == [each["evidence"]["log_bayes_factor"] for each in results]


@pytest.mark.parametrize("path", PATHS)
def test_a_bad_row_fails_alone(ask, path):
    rows = [(8.0, 1e1), (None, 10), ("NA", 10), (True, 10), (-1, 10), (8.5, 10), (1, 2e15), (11, 10), (0, 0)]
    answer = ask(path, {"successes": [row[0] for row in rows], "trials": [row[1] for row in rows]})
    expected = ["missing"] * 3 + ["negative", "not_whole", "too_large", "successes_exceed_trials"]
    assert [(error["row"], error["code"]) for error in answer["errors"]] == list(enumerate(expected, start=1))
    fields = answer.get("hypotheses", [answer])[0]
    columns = [values for values in fields.values() if isinstance(values, list) and len(values) == len(rows)]
    assert len(columns) >= 2
    for values in columns:
        assert [each is None for each in values] == [False, *[True] * 7, False]


def test_rows_that_the_prior_rules_out(ask):
    prior = mixture((1, point(0)), (1, point(1)))
    assumptions = {"prior": prior, "fair_interval": {"lower": 0, "upper": 0.5}, "threshold": 0.9}
    answer = ask("/bias-probability/batch", {"successes": [0, 1, 2], "trials": [2, 2, 2]} | assumptions)
    assert (answer["log_bayes_factor"], answer["verdict"]) == (
        [-1e308, None, 1e308],
        ["fair", None, "biased"],
    )
    assert [(error["row"], error["code"]) for error in answer["errors"]] == [(1, "impossible_data")]


@pytest.mark.parametrize("path", PATHS)
def test_columns_may_be_empty_but_not_uneven(ask, refuse, path):
    assert ask(path, {"successes": [], "trials": []})["rows"] == 0
    assert refuse(path, {"successes": [1, 2], "trials": [3]})["errors"][0]["pointer"] == "/trials"


@pytest.mark.parametrize(
    ("prior", "most"),
    [
        ({"type": "logistic"}, 1_000_000),
        ({"type": "jeffreys", "upper": 0.9}, 1_000_000),
        ({"type": "logistic", "scale": 30}, 200_000),
        (beta(1e-6, 1e-6), 200_000),
    ],
)
def test_only_the_costliest_priors_lower_the_row_limit(prior, most):
    request = PosteriorBatchRequest.model_validate_json(
        json.dumps({"successes": [], "trials": [], "prior": prior})
    )
    assert request.most_rows() == most
