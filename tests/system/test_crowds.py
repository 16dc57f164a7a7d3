"""The real questions under default settings: bursts, long batches, and bodies made to cost memory."""

import contextlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.costly import greedy_bodies
from benchmarks.limits import MOST_BYTES, peak_while
from tests.api.wire import allow_descriptors, await_heavy_requests, begin, finish
from tests.harness import Server, eventually, first_examples

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def server():
    with Server() as server:
        yield server


def test_a_thousand_simultaneous_pools_are_all_answered(server):
    allow_descriptors(2000)
    bodies = [
        {"samples": [{"successes": n % 40, "trials": 40}, {"successes": 7, "trials": 10}]}
        for n in range(1000)
    ]
    with contextlib.ExitStack() as stack:
        burst = [stack.enter_context(begin(server, body, path="/pool")) for body in bodies]
        assert {finish(each)[0] for each in burst} == {200}


def test_cheap_requests_pass_two_long_batches(server):
    examples = first_examples(server.client.get("/openapi.json").json())
    server.client.post("/pool/plot", json=examples["/pool/plot"])
    long = {"successes": list(range(100_000)), "trials": 10**6, "prior": {"type": "logit_normal", "scale": 1}}
    with begin(server, long, path="/posterior/batch"), begin(server, long, path="/posterior/batch"):
        await_heavy_requests(server, 2)
        for path in ("/pool", "/compare", "/plan", "/pool/plot"):
            assert server.client.post(path, json=examples[path]).status_code == 200
        assert server.metric("deciban_heavy_requests") == 2
    await_heavy_requests(server, 0)


def test_memory_is_bounded_whatever_is_sent_and_is_given_back(server):
    at_rest = server.process.memory_info().rss
    requests = [(path, body) for path, _, body in greedy_bodies()]

    def send_all():
        with ThreadPoolExecutor(4) as threads:
            return list(threads.map(lambda each: server.client.post(each[0], content=each[1]), requests))

    responses, peak = peak_while(server, send_all)
    print(f"{peak >> 20} MiB", [each.status_code for each in responses])
    assert peak < MOST_BYTES
    assert {each.status_code for each in responses} <= {200, 400, 413, 422, 503}
    assert "compute_lost" not in json.dumps([each.text[:500] for each in responses])
    # The worker, the process for short jobs, and two trackers.
    eventually(lambda: server.resident_bytes() < at_rest + 450 * 2**20, seconds=60)
