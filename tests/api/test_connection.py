"""HTTP as clients really speak it, against a real server on loopback."""

import contextlib
import http.client
import json
import re
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.request

import httpx
import pytest

from tests.api.toy import TOY
from tests.api.wire import allow_descriptors
from tests.harness import Server, environment, eventually

KEY = "a-key-of-16-characters"
LIMIT = 100_000
H2C = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\n"


@pytest.fixture(scope="module")
def server():
    settings = {"api_keys": KEY, "cors_origins": "https://app.example", "max_body_bytes": LIMIT}
    with Server(TOY, transfer_seconds=2, **settings) as server:
        yield server


def request(body, extra="", path="/work"):
    content = json.dumps(body)
    length = "" if "chunked" in extra else f"Content-Length: {len(content)}\r\n"
    content = f"{len(content):x}\r\n{content}\r\n0\r\n\r\n" if not length else content
    return f"POST {path} HTTP/1.1\r\nHost: test\r\nX-API-Key: {KEY}\r\n{length}{extra}\r\n{content}".encode()


def connect(port):
    link = socket.create_connection(("127.0.0.1", port), timeout=30)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return link


def responses(link):
    """The status, headers and body of each."""
    with link.makefile("rb") as incoming:
        while line := incoming.readline():
            headers = http.client.parse_headers(incoming)
            yield int(line.split()[1]), headers, incoming.read(int(headers.get("content-length", 0)))


def is_closed(link):
    with contextlib.suppress(ConnectionResetError):
        return link.recv(1) == b""
    return True


@pytest.mark.parametrize("framing", ["", "Transfer-Encoding: chunked\r\n"])
@pytest.mark.parametrize("padding", ["a", "a" * 50_000], ids=["small", "large"])
@pytest.mark.parametrize("is_split", [False, True])
def test_an_offer_to_upgrade_is_ignored_and_the_connection_lives_on(server, framing, padding, is_split):
    sent = request({"padding": padding}, H2C + framing)
    cut = sent.index(b"\r\n\r\n") + 4 if is_split else len(sent)
    with connect(server.port) as link:
        answers = responses(link)
        for _ in range(2):
            link.sendall(sent[:cut])
            time.sleep(0.02)
            link.sendall(sent[cut:])
            assert json.loads(next(answers)[2])["padding"] == padding


@pytest.mark.parametrize("body", [{"padding": "a"}, {"trails": 1}, {"fault": "refuse"}, []])
def test_the_shortcut_and_fastapi_give_the_same_response(server, body):
    # An empty query keeps a request off the shortcut.
    with connect(server.port) as link:
        link.sendall(b"".join(request(body, "X-Request-ID: same\r\n", path) for path in ("/work", "/work?")))
        answers = responses(link)
        short, long = [
            (status, set(dict(headers, date="").items()), body)
            for status, headers, body in (next(answers), next(answers))
        ]
    assert short[::2] == long[::2]
    assert short[1] == long[1] - {("vary", "Origin")}


def test_the_shortcut_asks_for_the_key_and_leaves_browsers_to_cors(server):
    assert server.client.post("/work", json={}).status_code == 401
    response = server.client.post(
        "/work", json={}, headers={"x-api-key": KEY, "origin": "https://app.example"}
    )
    assert response.headers["access-control-allow-origin"] == "https://app.example"


def test_pipelined_requests_are_answered_in_order(server):
    bodies = [
        {"padding": str(n), "estimate": 0.005 * (n % 3 == 1), "sleep": 0.01 * (n == 1)} for n in range(9)
    ]
    with connect(server.port) as link:
        link.sendall(b"".join(map(request, bodies)))
        answers = responses(link)
        assert [json.loads(next(answers)[2])["padding"] for _ in bodies] == [
            each["padding"] for each in bodies
        ]


def test_a_light_answer_comes_before_the_end_of_its_connection(server):
    with connect(server.port) as link:
        link.sendall(request({}))
        link.shutdown(socket.SHUT_WR)
        assert [status for status, _, _ in responses(link)] == [200]
    with connect(server.port) as link:
        link.sendall(request({}) + b"\0")
        assert [status for status, _, _ in responses(link)] == [200, 400]


def test_an_endless_pipeline_is_dropped(server):
    with connect(server.port) as link:
        link.sendall(request({"estimate": 0.005, "sleep": 0.5}) + request({}) * 300)
        assert is_closed(link)


def test_a_request_may_come_a_byte_at_a_time(server):
    with connect(server.port) as link:
        for byte in request({"padding": "slow"}):
            link.sendall(bytes([byte]))
            time.sleep(0.001)
        assert json.loads(next(responses(link))[2])["padding"] == "slow"


def test_a_length_with_thousands_of_leading_zeros_is_no_fault_of_ours(server):
    with connect(server.port) as link:
        link.sendall(request({}, path="/work?").replace(b"Length: ", b"Length: " + b"0" * 5000))
        assert next(responses(link))[0] == 200


def test_a_small_body_that_stalls_times_out(server):
    with connect(server.port) as link:
        link.sendall(request({})[:-1])
        assert next(responses(link))[0] == 408


@pytest.mark.parametrize(
    "sent",
    [
        request({}, f"Cookie: {'x' * 40_000}\r\n"),
        request({}, "A: b\r\n" * 200),
        request({}, path="/work?" + "x" * 40_000),
        b"POST /work HTTP/1.1\r\nEndless: " + b"x" * 20_000_000,
        request({}, "Transfer-Encoding: chunked\r\n")[:-2] + b"Trailer: b\r\n" * 30_000,
    ],
    ids=["one", "many", "url", "endless", "trailers"],
)
def test_large_headers_get_a_431(server, sent):
    with connect(server.port) as link:
        link.sendall(sent)
        status, _, body = next(responses(link))
    assert (status, json.loads(body)["code"]) == (431, "headers_too_large")


@pytest.mark.parametrize(
    "sent",
    [
        b"\x16\x03\x01 no HTTP",
        b"CONNECT test:1 HTTP/1.1\r\nHost: test\r\n\r\n",
        request({}).replace(b"Host: test\r\n", b""),
        request({}, "Host: other\r\n"),
        request({}, "Content-Length: 3\r\n"),
    ],
    ids=range(5),
)
def test_malformed_http_gets_a_400(server, sent):
    with connect(server.port) as link:
        link.sendall(sent)
        [(status, _, body)] = responses(link)
    assert (status, json.loads(body)["code"]) == (400, "invalid_http")


def test_silent_and_unfinished_heads_are_dropped(server):
    with connect(server.port) as silent, connect(server.port) as unfinished:
        unfinished.sendall(b"POST /work HTTP/1.1\r\nHo")
        assert is_closed(silent)
        assert is_closed(unfinished)


@pytest.mark.parametrize(
    ("path", "key", "status"), [("/work", KEY, 413), ("/work", "", 401), ("/no", KEY, 404)]
)
def test_an_early_error_reaches_a_client_that_sends_everything_first(server, path, key, status):
    sent = urllib.request.Request(server.url + path, b" " * 30_000_000, {"X-API-Key": key})
    with pytest.raises(urllib.error.HTTPError) as raised:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sent)
    with raised.value as response:
        assert json.load(response)["status"] == status


def test_more_silent_connections_than_descriptors_lock_nobody_out():
    allow_descriptors(2000)
    with (
        Server(("sh", "-c", 'ulimit -n 1024; exec "$@"', "sh", *TOY)) as server,
        contextlib.ExitStack() as stack,
    ):
        crowd = [stack.enter_context(connect(server.port)) for _ in range(1100)]
        for body in ({}, {"estimate": 2}):
            assert httpx.post(f"{server.url}/work", json=body, timeout=60, trust_env=False).status_code == 200
        assert is_closed(crowd[0])


def test_a_stalled_log_pipe_blocks_neither_requests_nor_the_exit():
    options = {
        "env": environment(port=0, drain_seconds=0),
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
    }
    with subprocess.Popen([*TOY, "serve"], **options) as process:
        try:
            port = int(re.search(rb"127.0.0.1:(\d+)", process.stdout.readline())[1])
            with connect(port) as link:
                answers = responses(link)
                # Each logs a traceback, and together they fill the pipe several times over.
                for _ in range(150):
                    link.sendall(request({"fault": "crash"}))
                    assert next(answers)[0] == 500
                    with connect(port) as malformed:
                        malformed.sendall(b"no HTTP")
            process.send_signal(signal.SIGTERM)
            assert eventually(lambda: process.poll() is not None)
            assert process.returncode == 0
        finally:
            process.kill()
