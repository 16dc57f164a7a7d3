"""Batches split themselves, and nothing in the answer shows it."""

import numpy as np
import pytest

from deciban import Client
from deciban.client import InvalidRequestError

SUCCESSES = [8, 7, 15, None, 3, "four", 0, 30, 5]
TRIALS = np.array([10, 10, 20, 5, np.nan, 9, 0, 20, 10**15])
COLUMNS = {"successes": SUCCESSES, "trials": TRIALS}


@pytest.fixture
def connect(server_url):
    """`connect(**options)` gives a client, and the list of the requests that it sends."""
    clients = []

    def connect(**options):
        sent = []
        clients.append(Client(server_url, trust_env=False, event_hooks={"request": [sent.append]}, **options))
        return clients[-1], sent

    yield connect
    for client in clients:
        client.close()


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("posterior_batch", COLUMNS),
        ("posterior_batch", COLUMNS | {"prior": {"type": "beta", "alpha": 500, "beta": 500}}),
        ("bias_probability_batch", COLUMNS),
        ("bias_probability_batch", COLUMNS | {"threshold": 0.9, "prior": {"type": "point", "value": 0.5}}),
        ("model_comparison_batch", COLUMNS),
        (
            "multinomial_batch",
            {
                "counts": [[1, 2], np.array([3, 4]), (5, 6), None, [1, np.nan], [1], [0, 0], 7, [9, 9]],
                "expected": np.array([1, 2]),
            },
        ),
    ],
)
def test_a_split_batch_equals_the_whole(connect, method, arguments):
    (whole, _), (split, sent) = connect(), connect(batch_rows=2)
    answer = getattr(split, method)(**arguments)
    assert len(sent) == 5
    assert [error.row for error in answer.errors] == [3, 4, 5, 7]
    assert answer == getattr(whole, method)(**arguments)


def test_a_caution_from_a_later_part_reaches_the_summary(connect):
    (whole, _), (split, _) = connect(), connect(batch_rows=1)
    answer = split.posterior_batch([8, 1], [10, 1])
    assert "the prior outweighs the data" in answer.summary
    assert answer == whole.posterior_batch([8, 1], [10, 1])


def test_a_batch_past_the_row_limit(connect):
    client, sent = connect()
    trials = np.full(1_000_002, 20)
    trials[-1] = 1
    answer = client.bias_probability_batch(np.full(len(trials), 15), trials)
    assert len(sent) == 2
    assert answer.probability_biased[-2:] == [pytest.approx(0.9051, abs=5e-5), None]
    assert answer.summary.startswith("Answered 1,000,001 of 1,000,002 rows")


COSTLY = {"type": "mixture", "components": [{"weight": 1, "prior": {"type": "logistic"}}] * 64}


@pytest.mark.parametrize(
    ("method", "assumptions", "rows"),
    [
        ("posterior_batch", {"prior": COSTLY}, 4_000),
        ("bias_probability_batch", {"prior": COSTLY}, 16_000),
        (
            "model_comparison_batch",
            {"hypotheses": [{"name": name, "prior": COSTLY} for name in "ab"]},
            10_000,
        ),
        (
            "model_comparison_batch",
            {"hypotheses": [{"name": str(index), "prior": {"type": "uniform"}} for index in range(64)]},
            63_000,
        ),
    ],
)
def test_costly_priors_make_smaller_parts(connect, refuse, method, assumptions, rows):
    # Rows that are all bad count against the limit, but take no time.
    columns = {"successes": [None] * rows, "trials": [1] * rows}
    path = "/" + method.replace("_batch", "/batch").replace("_", "-")
    assert "at most" in refuse(path, columns | assumptions)["detail"]
    client, sent = connect()
    assert getattr(client, method)(**columns, **assumptions).rows == rows
    assert len(sent) == 2


def test_wide_rows_make_smaller_parts(connect):
    client, sent = connect()
    answer = client.multinomial_batch(np.ones((201, 10_000), int), concentration=1)
    assert len(sent) == 2
    assert len(answer.log_bayes_factor) == 201


def test_empty_masked_and_unequal_columns(connect):
    client, _ = connect()
    assert client.posterior_batch([], []).mean == client.multinomial_batch([]).log_bayes_factor == []
    assert client.posterior_batch(np.ma.array([8, 1], mask=[0, 1]), range(10, 12)).mean == [0.75, None]
    with pytest.raises(ValueError, match="has 2 rows"):
        client.posterior_batch([1, 2], [3])
    with pytest.raises(InvalidRequestError, match="/prior/type"):
        client.posterior_batch([1], [3], prior={"type": "flat"})
