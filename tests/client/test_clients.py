"""The clients against a real server."""

import asyncio
import dataclasses
import inspect
import subprocess
import sys

import numpy as np
import orjson
import pytest

import deciban
from deciban.client import AuthenticationError, InvalidRequestError
from deciban.client.questions import forms
from deciban.schemas.priors import BetaPrior
from tests.harness import ROOT, Server, environment


@pytest.fixture(scope="module")
def client(server_url):
    with deciban.Client(server_url, trust_env=False) as client:
        yield client


def as_json(answer):
    assert dataclasses.is_dataclass(answer)
    return orjson.loads(orjson.dumps(answer, vars))


def test_both_clients_and_the_library_give_every_example_its_answer(client, server_url, service):
    asked = [(name, path, each["value"]) for name, path, form in forms() for each in form.examples.values()]

    async def ask_all():
        async with deciban.AsyncClient(server_url, trust_env=False) as later:
            return await asyncio.gather(*(getattr(later, name)(**body) for name, _, body in asked))

    for (name, path, body), awaited in zip(asked, asyncio.run(ask_all()), strict=True):
        answer = getattr(client, name)(**body)
        assert as_json(answer) == service.post(path, body).json()
        assert awaited == answer
        assert getattr(deciban, name)(**body) == answer


def test_each_method_takes_the_fields_of_its_request(client):
    for name, _, form in forms():
        assert set(inspect.signature(getattr(client, name)).parameters) == set(form.request.model_fields)
    with pytest.raises(TypeError, match="levle"):
        client.posterior(8, 10, levle=0.9)


def test_numpy_values_and_earlier_answers_are_arguments(client):
    first = client.posterior(
        np.int64(8), np.uint8(10), level=np.float32(0.5), tails=np.linspace(0, 1, 5)[::2]
    )
    assert first.posterior == BetaPrior(type="beta", alpha=9, beta=3)
    assert [tail.value for tail in first.tails] == [0, 0.5, 1]
    assert client.posterior(7, 10, prior=first.posterior).mean == pytest.approx(16 / 22)
    fair = client.bias_probability(8, 10, fair_interval=first.equal_tailed_interval, prior=first.prior)
    assert fair.probability_fair == pytest.approx(0.5)
    assert client.pool({"successes": k, "trials": 10} for k in np.array([8, 7])).successes == 15


def test_a_bad_field_is_a_typed_error_that_names_it(client):
    with pytest.raises(InvalidRequestError, match="422 invalid_request") as raised:
        client.bias_probability(8, 10, threshold=np.nan)
    assert [error.pointer for error in raised.value.errors] == ["/threshold"]


@pytest.mark.parametrize(
    ("question", "fields"),
    [
        ("bias_probability", {"successes": 15, "trials": 20}),
        ("compare_paired", {"both": 1, "only_a": 2, "only_b": 3, "neither": 4}),
    ],
)
def test_a_plot_comes_back_as_bytes(client, question, fields):
    assert client.plot(question, **fields).startswith(b"<?xml")
    assert client.plot(question, format="png", **fields).startswith(b"\x89PNG")


def test_the_api_key_is_sent():
    key = "a-key-for-this-test"
    with Server(api_keys=key) as server:
        with deciban.Client(server.url, api_key=key, trust_env=False) as client:
            assert client.posterior(8, 10).mean == 0.75
        with deciban.Client(server.url, trust_env=False) as client, pytest.raises(AuthenticationError):
            client.posterior(8, 10)


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        (
            "import deciban; deciban.Client(); deciban.AsyncClient()",
            {"scipy", "numba", "fastapi", "matplotlib"},
        ),
        ("import deciban; deciban.create_app()", {"httpx", "matplotlib"}),
        ("import deciban; deciban.posterior(8, 10)", {"fastapi", "httpx", "matplotlib", "pyarrow"}),
    ],
)
def test_neither_side_loads_the_other(statement, unwanted):
    command = [sys.executable, "-c", f"{statement}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(
        command, env=environment(), capture_output=True, text=True, check=True
    ).stdout.split()
    assert "pydantic" in loaded
    assert unwanted.isdisjoint(loaded)


TYPED_USE = """
import numpy as np
from typing import assert_type
import deciban
from deciban import AsyncClient, Client
from deciban.schemas import PoolAnswer, Sample

assert_type(deciban.pool([Sample(successes=8, trials=10), {"successes": 7, "trials": 10}]), PoolAnswer)
deciban.posterior(8.0, 1e6, level=np.float32(0.9), quantiles=(tenth / 10 for tenth in range(10)))
deciban.posterior(8, 10, level="high")  # type: ignore[arg-type]
deciban.plot("no such question")  # type: ignore[arg-type]
assert_type(Client().posterior(np.int64(8), 10, prior={"type": "jeffreys"}).mean, float)
assert_type(Client().posterior_batch(np.arange(3), [3, None, 3]).mean, list[float | None])
Client().posterior(8, 10, levle=0.9)  # type: ignore[call-arg]

async def later() -> None:
    assert_type((await AsyncClient().plan()).additional_trials, int | None)
    AsyncClient().plan().summary  # type: ignore[attr-defined]
"""


@pytest.mark.system
def test_a_type_checker_sees_the_arguments_and_the_answers(tmp_path):
    (tmp_path / "use.py").write_text(TYPED_USE)
    command = [sys.executable, "-m", "mypy", tmp_path / "use.py"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
