"""Retries and errors, against a scripted transport. Each test runs on both clients."""

import asyncio
import email.utils
import pickle
import time

import httpx
import pytest

from deciban import AsyncClient, Client
from deciban.client import InvalidRequestError, NoResponseError, ServiceError, UnavailableError

PICTURE = httpx.Response(200, headers={"Content-Type": "image/png"}, content=b"picture")


def busy(retry_after, code="overloaded"):
    problem = {"type": "t", "title": "Overloaded", "status": 503, "detail": "Full.", "code": code}
    return httpx.Response(503, headers={"Retry-After": retry_after}, json=problem)


@pytest.fixture
def waits(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr("deciban.client.clients.time.sleep", waits.append)
    monkeypatch.setattr("deciban.client.clients.asyncio.sleep", sleep)
    return waits


@pytest.fixture(params=[Client, AsyncClient])
def call(request, waits):
    """`call(*outcomes, **options)` makes one call, whose attempts meet these outcomes in turn."""

    def call(*outcomes, **options):
        script = iter(outcomes)

        def respond(sent):
            assert sent.url == "http://test/behind/a/proxy/plan/plot?format=svg"
            assert sent.extensions["timeout"]["read"] == options.get("timeout", 90)
            if isinstance(outcome := next(script), Exception):
                raise outcome
            return httpx.Response(outcome.status_code, headers=outcome.headers, content=outcome.content)

        client = request.param(
            "http://test/behind/a/proxy", transport=httpx.MockTransport(respond), **options
        )
        result = client.plot("plan")
        return asyncio.run(result) if request.param is AsyncClient else result

    return call


def test_retry_after_is_honoured_as_seconds_and_as_a_date(call, waits):
    date = email.utils.formatdate(time.time() + 20, usegmt=True)
    assert call(busy("7"), busy(date), busy("soon"), PICTURE) == b"picture"
    assert 7 <= waits[0] <= 7.25
    assert 15 <= waits[1] <= 20.5
    assert 0.5 <= waits[2] <= 1


def test_retries_are_bounded(call, waits):
    with pytest.raises(UnavailableError, match="503 overloaded: Full") as raised:
        call(*[busy("1")] * 3, PICTURE, retries=2)
    assert len(waits) == 2
    assert pickle.loads(pickle.dumps(raised.value)).code == "overloaded"


def test_a_lost_connection_or_a_bad_gateway_is_retried(call):
    failures = (
        httpx.ConnectError("refused"),
        httpx.RemoteProtocolError("closed"),
        httpx.Response(502, text="<html>"),
    )
    assert call(*failures, PICTURE) == b"picture"


@pytest.mark.parametrize(
    ("outcome", "kind"),
    [
        (busy("3600"), UnavailableError),
        (busy("1", "deadline_exceeded"), UnavailableError),
        (httpx.Response(413, text="Too large for the proxy"), InvalidRequestError),
        (httpx.Response(500), ServiceError),
        (httpx.Response(200, html="<p>Sign in</p>"), ServiceError),
        (httpx.ReadTimeout("slow"), NoResponseError),
    ],
)
def test_what_waiting_cannot_mend_is_raised_at_once(call, waits, outcome, kind):
    with pytest.raises(kind) as raised:
        call(outcome, PICTURE, timeout=5)
    assert type(raised.value) is kind
    assert waits == []
