"""Limits, overload, faults and shutdown, against real processes on loopback."""

import contextlib
import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from tests.api.toy import TOY
from tests.api.wire import allow_descriptors, await_heavy_requests, begin, finish
from tests.harness import Server, eventually

SHORT, HEAVY = {"estimate": 0.1}, {"estimate": 2}
ENDLESS = HEAVY | {"sleep": 600}
LIMIT = 100_000
MEBIBYTE = 2**20


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def compute_process(server, body=HEAVY):
    return psutil.Process(server.client.post("/work", json=body).json()["process"])


@pytest.fixture(scope="module")
def shared():
    limits = {"max_body_bytes": LIMIT, "max_buffered_bytes": LIMIT, "transfer_seconds": 1}
    with Server(TOY, compute_processes=1, queue_length=1, **limits) as server:
        yield server


@pytest.fixture
def server(shared):
    """A server with small limits, which each test must leave healthy and with nothing leaked."""
    yield shared
    await_heavy_requests(shared, 0)
    eventually(lambda: shared.metric("deciban_buffered_bytes") == 0)
    assert compute_process(shared) in shared.process.children()
    assert sum("popen_loky" in " ".join(each.cmdline()) for each in shared.process.children()) <= 2


def test_it_listens_on_loopback(server):
    assert server.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize("body", [SHORT, HEAVY, {"padding": "é" * 10_000}])
def test_heavy_work_and_large_bodies_go_to_another_process(server, body):
    answer = server.client.post("/work", json=body | {"answer_bytes": 3_000_000}).json()
    assert answer["process"] != server.process.pid
    assert answer["padding"] == body.get("padding", "") + "x" * 3_000_000


def test_a_plot_never_runs_in_the_worker(server):
    assert int(server.client.post("/work/plot", json={}).text) != server.process.pid


def test_a_declared_body_past_the_limit_is_refused_before_it_is_sent(server):
    with begin(server, headers={"Content-Length": 10**12}) as connection:
        status, problem = finish(connection)
    assert (status, problem["code"]) == (413, "body_too_large")
    assert "100,000 bytes" in problem["detail"]


def test_a_chunked_body_is_refused_as_it_passes_the_limit(server):
    with begin(server, headers={"Transfer-Encoding": "chunked"}) as connection:
        connection.send(b"%x\r\n%s\r\n" % (LIMIT + 1, b" " * (LIMIT + 1)))
        assert finish(connection)[0] == 413


def test_a_body_at_the_limit_is_answered_declared_or_chunked(server):
    body = b"{}".ljust(LIMIT)
    assert server.client.post("/work", content=body).status_code == 200
    assert server.client.post("/work", content=iter([body[:1], body[1:]])).status_code == 200


@pytest.mark.parametrize("sent", [b"", b" " * (LIMIT // 2)], ids=["nothing", "half"])
def test_a_stalled_body_times_out_and_holds_no_slot(server, sent):
    with begin(server, sent, {"Content-Length": LIMIT}) as connection:
        assert server.client.post("/work", json=HEAVY).status_code == 200
        status, problem = finish(connection)
    assert (status, problem["code"]) == (408, "body_timeout")


def test_large_bodies_share_a_memory_limit_that_spares_small_ones(server):
    with begin(server, json.dumps(ENDLESS).encode().ljust(LIMIT)):
        await_heavy_requests(server, 1)
        assert server.client.post("/work", content=b"{}".ljust(LIMIT // 2)).json()["code"] == "overloaded"
        assert server.client.post("/work", json={}).status_code == 200


def test_a_client_that_leaves_mid_body_is_counted_as_gone(server):
    before = server.metric("deciban_requests_total", status="499")
    with begin(server, b"{", {"Content-Length": 100}):
        eventually(lambda: server.metric("deciban_buffered_bytes") == 1)
    eventually(lambda: server.metric("deciban_requests_total", status="499") == before + 1)


def test_a_client_that_never_reads_its_answer_is_dropped(server):
    with begin(server, HEAVY | {"answer_bytes": 50_000_000}) as connection:
        eventually(lambda: server.metric("deciban_buffered_bytes") > 50_000_000)
        eventually(lambda: server.metric("deciban_buffered_bytes") == 0)
        ours = connection.sock.getsockname()
        eventually(lambda: ours not in [each.raddr for each in server.process.net_connections()])


def test_overload_is_refused_while_probes_and_cheap_requests_are_answered(server):
    with begin(server, ENDLESS), begin(server, ENDLESS):
        await_heavy_requests(server, 2)
        refused = server.client.post("/work", json=HEAVY)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert refused.headers["content-type"] == "application/problem+json"
        assert server.client.get("/healthz").status_code == 200
        assert server.client.get("/readyz").status_code == 200
        for cheap in ({}, {"estimate": 0.005}, SHORT, {"padding": "x" * 20_000}):
            assert server.client.post("/work", json=cheap).status_code == 200
        assert server.client.post("/work/plot", json={}).status_code == 200
        # A body that is too large to parse in the worker is found out in the short lane, and moved.
        assert server.client.post("/work", json=HEAVY | {"padding": "x" * 20_000}).status_code == 503


def test_a_client_that_hangs_up_ends_its_work(server):
    child = compute_process(server)
    with begin(server, ENDLESS):
        await_heavy_requests(server, 1)
    eventually(lambda: is_gone(child))


def test_a_compute_process_killed_at_work_costs_only_its_request(server):
    child = compute_process(server)
    with begin(server, ENDLESS) as running:
        await_heavy_requests(server, 1)
        with begin(server, HEAVY) as waiting:
            await_heavy_requests(server, 2)
            child.kill()
            assert finish(running)[1]["code"] == "compute_lost"
            assert finish(waiting)[0] == 200


def test_a_compute_process_killed_while_idle_costs_nothing(server):
    child = compute_process(server)
    child.kill()
    eventually(lambda: not child.is_running())
    assert server.client.post("/work", json=HEAVY).status_code == 200


def test_a_compute_process_holds_no_connection_open(server):
    child = compute_process(server)
    assert child.net_connections("tcp") == []


@pytest.mark.parametrize("estimate", [0, 0.005, 2])
def test_a_crash_is_a_problem_whose_cause_is_only_in_the_log(server, estimate):
    response = server.client.post("/work", json={"fault": "crash", "estimate": estimate})
    assert (response.status_code, response.json()["code"]) == (500, "internal_error")
    assert "secret" not in response.text
    request_id = f"{response.headers['x-request-id']} to /work"
    eventually(lambda: request_id in server.event_log.read_text())
    events = [json.loads(line)["message"] for line in server.event_log.read_text().splitlines()]
    [event] = [event for event in events if request_id in event]
    assert "ZeroDivisionError: an inner secret" in event


def test_the_access_log_is_json_with_the_request_id_and_no_body(server):
    server.client.get('/%0A"odd"')
    request_id = server.client.post("/work", json={"padding": "private"}).headers["x-request-id"]
    eventually(lambda: request_id in server.access_log.read_text())
    odd, line = map(json.loads, server.access_log.read_text().splitlines()[-2:])
    assert {
        "request_id": request_id,
        "method": "POST",
        "path": "/work",
        "status": 200,
    }.items() <= line.items()
    assert odd["path"] == '/\n"odd"'
    assert "private" not in server.access_log.read_text() + server.event_log.read_text()


def test_waiting_and_running_both_have_deadlines():
    with Server(TOY, compute_processes=1, queue_seconds=0.2, compute_seconds=6) as server:
        child = compute_process(server)
        with begin(server, ENDLESS) as running:
            await_heavy_requests(server, 1)
            assert "waited too long" in server.client.post("/work", json=HEAVY).json()["detail"]
            assert finish(running)[1]["code"] == "deadline_exceeded"
        assert is_gone(child)
        assert server.client.post("/work", json=HEAVY).status_code == 200


def test_admission_goes_by_the_estimated_work_that_waits():
    with Server(TOY, compute_processes=1, queue_seconds=50) as server, contextlib.ExitStack() as stack:
        for count in (1, 2, 3):
            stack.enter_context(begin(server, ENDLESS | {"estimate": 26}))
            await_heavy_requests(server, count)
        assert "Too much work is waiting" in server.client.post("/work", json=HEAVY).json()["detail"]


def test_a_burst_of_a_thousand_is_answered():
    allow_descriptors(2000)
    with Server(TOY) as server, contextlib.ExitStack() as stack:
        body = {"estimate": 0.004, "sleep": 0.001}
        burst = [stack.enter_context(begin(server, body)) for _ in range(1000)]
        assert {finish(each)[0] for each in burst} == {200}


def test_unread_answers_stay_within_the_buffers():
    size = 20 * MEBIBYTE
    limits = {"max_buffered_bytes": 2 * size, "max_body_bytes": size, "compute_processes": 1}
    with Server(TOY, **limits) as server, contextlib.ExitStack() as stack:
        unread = [stack.enter_context(begin(server, HEAVY | {"answer_bytes": size})) for _ in range(4)]
        eventually(lambda: server.metric("deciban_requests_total", status="503") == 2, seconds=60)
        assert server.metric("deciban_buffered_bytes") < 2.1 * size
        assert server.client.post("/work", json=SHORT).status_code == 200
        assert sorted(finish(each)[0] for each in unread) == [200, 200, 503, 503]


def test_memory_stays_within_its_limit_and_is_given_back():
    limit = 768 * MEBIBYTE
    with Server(TOY, max_memory_bytes=limit) as server, ThreadPoolExecutor(2) as threads:
        problem = server.client.post("/work", json=ENDLESS | {"hold_mebibytes": 768}).json()
        assert (problem["status"], "more memory" in problem["detail"]) == (413, True)

        # A process that has grown still delivers its answer. It is replaced once that crowds another job out.
        grown = HEAVY | {"keep_mebibytes": 400, "sleep": 1.1, "answer_bytes": 20 * MEBIBYTE}
        requests = [grown, HEAVY, HEAVY | {"hold_mebibytes": 400, "sleep": 0.3}]
        first, second, third = (server.client.post("/work", json=each).json()["process"] for each in requests)
        assert first == second != third

        # These fit only one at a time.
        large = HEAVY | {"hold_mebibytes": 400, "sleep": 3}
        responses = list(threads.map(lambda _: server.client.post("/work", json=large), range(2)))
        assert [each.status_code for each in responses] == [200, 200]
        for each in responses:
            eventually(lambda each=each: not psutil.pid_exists(each.json()["process"]))


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_fails_readiness_finishes_work_and_exits(workers):
    with (
        Server(TOY, workers=workers, drain_seconds=2) as server,
        begin(server, HEAVY | {"sleep": 3}) as slow,
    ):
        await_heavy_requests(server, 1)
        eventually(lambda: server.event_log.read_text().count("Listening") == workers)
        family = server.family()
        # As systemd does, signal every process.
        for process in family:
            process.terminate()
        eventually(lambda: server.client.get("/readyz").status_code == 503)
        assert server.client.get("/healthz").status_code == 200
        assert server.client.post("/work", json={}).status_code == 200
        assert finish(slow)[0] == 200
        assert server.process.wait(20) == 0
        eventually(lambda: all(map(is_gone, family)))


def test_an_interrupt_does_not_wait_for_a_load_balancer():
    with Server(TOY, workers=2, drain_seconds=600) as server:
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_a_second_interrupt_exits_at_once(workers):
    with Server(TOY, workers=workers) as server, begin(server, ENDLESS):
        await_heavy_requests(server, 1)
        eventually(lambda: any("popen_loky" in " ".join(each.cmdline()) for each in server.family()))
        family = server.family()
        server.process.send_signal(signal.SIGINT)
        time.sleep(0.3)
        assert server.process.poll() is None
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 130
        eventually(lambda: all(map(is_gone, family)))


def test_workers_share_metrics_are_replaced_and_die_with_their_supervisor():
    with Server(TOY, workers=2) as server, ThreadPoolExecutor(4) as threads:
        server.client.headers["connection"] = "close"
        responses = []

        def answering_processes():
            batch = list(threads.map(lambda _: server.client.post("/work", json={}), range(20)))
            responses.extend(batch)
            found = {response.json()["process"] for response in batch}
            return len(found) == 2 and found

        server.client.get("/unknown-path")
        first = eventually(answering_processes, seconds=60)
        orphan = compute_process(server)
        family, victim = server.family(), orphan.parent()
        victim.kill()
        eventually(lambda: is_gone(victim) and is_gone(orphan))
        assert first - eventually(answering_processes, seconds=60) == {victim.pid}

        count = len(responses) + 1
        assert len({response.headers["x-request-id"] for response in responses}) == len(responses)
        eventually(lambda: server.metric("deciban_requests_total", path="/work") == count)
        assert server.metric("deciban_request_duration_seconds_count", path="/work") == count
        assert server.metric("deciban_requests_total", path="other", status="404") == 1

        family += server.family()
        server.process.kill()
        eventually(lambda: all(map(is_gone, family)))
        with pytest.raises(httpx.ConnectError):
            server.client.get("/healthz")
