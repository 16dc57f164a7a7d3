"""The questions in this process: the client's arguments, answers and errors, with no server."""

import datetime
import decimal
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import deciban
from deciban import schemas
from deciban.catalogue import QUESTIONS
from deciban.client import InvalidRequestError
from write_stubs import stubs


def read_only(values):
    array = np.array(values, float)
    array.flags.writeable = False
    return array


# Each holds 8, a gap and 1.
COLUMNS = {
    "list": [8, None, 1],
    "list with NA": [8, pd.NA, 1],
    "list with NaT": [decimal.Decimal(8), pd.NaT, np.int8(1)],
    "list with a date": [8, datetime.date(2020, 1, 1), "1"],
    "read-only": read_only([8, np.nan, 1]),
    "strided": np.array([[8, 0], [np.nan, 0], [1, 0]], np.float32)[:, 0],
    "big-endian": np.array([8, np.nan, 1], ">f8"),
    "masked": np.ma.array([8, 5, 1], mask=[0, 1, 0]),
    "pandas": pd.Series([8, np.nan, 1], index=[5, 3, 9]),
    "pandas, nullable": pd.Series([8, pd.NA, 1], dtype="Int64"),
    "pandas, objects": pd.Series([8, pd.NA, 1], dtype=object),
    "pandas, text": pd.Series(["8", None, "1"], dtype="string"),
    "pandas, Arrow": pd.Series([8, None, 1], dtype="int64[pyarrow]"),
    "polars": pl.Series([8, None, 1]),
    "polars, unsigned": pl.Series([8, None, 1], dtype=pl.UInt8),
    "Arrow": pa.array([8, None, 1]),
    "Arrow, chunked": pa.chunked_array([[8, None], [1]]),
    "Arrow, decimal": pa.array([8, None, 1], pa.decimal128(20, 0)),
}


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_any_column_is_read_alike_by_the_library_and_the_client(column, server_url):
    answer = deciban.posterior_batch(column, 10)
    assert answer.mean == [pytest.approx(9 / 12), None, pytest.approx(2 / 12)]
    assert [(error.row, error.code) for error in answer.errors] == [(1, "missing")]
    with deciban.Client(server_url, trust_env=False) as client:
        assert client.posterior_batch(column, 10) == answer


def test_columns_that_would_be_misread_are_refused():
    tosses = pd.DataFrame({"coin": list("abb"), "heads": [1, 0, 0]})
    heads, trials = tosses.groupby("coin").heads.sum(), tosses.coin.value_counts()
    with pytest.raises(ValueError, match="different orders"):
        deciban.posterior_batch(heads, trials)
    for aligned in (trials.reindex(heads.index), trials.sort_index().reset_index(drop=True)):
        assert deciban.posterior_batch(heads, aligned).mean == pytest.approx([2 / 3, 1 / 4])
    with pytest.raises(ValueError, match="`successes` must be one column"):
        deciban.posterior_batch(tosses[["heads"]], 1)


def test_the_callers_arrays_are_left_alone():
    successes, trials = np.array([8.0, 11.0]), np.array([10.0, 10.0])
    assert deciban.bias_probability_batch(successes, trials).errors[0].code == "successes_exceed_trials"
    assert (successes.tolist(), trials.tolist()) == ([8, 11], [10, 10])


def test_a_batch_answer_becomes_a_dataframe():
    answer = deciban.bias_probability_batch([15, 30], [20, 20], threshold=0.9)
    for frame in (answer.to_arrow().to_pydict(), pl.DataFrame(answer).to_dict(as_series=False)):
        assert frame["probability_biased"] == [pytest.approx(0.9051, abs=5e-5), None]
        assert (frame["verdict"], frame["error"]) == (["biased", None], [None, "successes_exceed_trials"])
    frame = deciban.model_comparison_batch([9], [10]).to_pandas()
    assert frame["biased_posterior_probability"].tolist() == [pytest.approx(512 / 567)]


def test_errors_are_the_clients(refuse):
    impossible = {"successes": 1, "trials": 2, "prior": {"type": "point", "value": 0}}
    for body in ({"successes": 11, "trials": 10}, impossible):
        with pytest.raises(InvalidRequestError) as raised:
            deciban.posterior(**body)
        assert raised.value.problem.model_dump() == refuse("/posterior", body)
    with pytest.raises(InvalidRequestError, match="/threshold"):
        deciban.bias_probability(8, 10, threshold=pd.NA)
    with pytest.raises(ValueError, match="Choose from: posterior"):
        deciban.plot("posterior_batch")


def test_a_wrong_name_is_named_before_the_one_that_it_leaves_missing():
    with pytest.raises(TypeError, match=r"posterior\(\) .* 'k'. Did you mean 'successes'\?"):
        deciban.posterior(k=8, n=10)


def test_threads_may_ask_and_draw_at_once():
    def ask(successes):
        return deciban.posterior(successes, 10).mean, deciban.plot("posterior", successes=8, trials=10)

    with ThreadPoolExecutor(3) as threads:
        means, pictures = zip(*threads.map(ask, range(3)), strict=True)
    assert means == pytest.approx([1 / 12, 2 / 12, 3 / 12])
    assert len(set(pictures)) == 1


def test_functions_and_answers_can_go_to_another_process():
    assert pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(deciban.posterior))(8, 10))).mean == 0.75


def test_every_model_has_one_name(service):
    assert schemas.Sample(successes=1, trials=2).trials == 2
    names = service.document["components"]["schemas"]
    assert [name for name in names if "__" in name] == []
    assert {name for name in names if name.endswith("Prior")} <= schemas.models().keys()


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
def test_no_part_of_a_question_is_forgotten(question):
    assert question.single.examples
    assert callable(question.load("answer").answer)
    assert hasattr(question.load("answer"), "answer_batch") == bool(question.batch)
    assert callable(question.load("picture").draw)
    assert callable(question.load("report").account)


def test_the_stubs_are_current():
    for path, text in stubs().items():
        assert path.read_text(encoding="utf-8") == text, "run `make generated`"
