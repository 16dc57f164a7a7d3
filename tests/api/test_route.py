"""The routes' answers and problems. `InProcess` holds each of them to the OpenAPI document."""

import codecs
import contextlib
import gzip
import os
import zlib

import pytest

from deciban.field_errors import MAX_ERRORS
from tests.api.toy import CATALOGUE
from tests.harness import InProcess

BETA = {"type": "beta", "alpha": 2.0, "beta": 3.0}
KEYS = ("first-key-0123456789", "second-key-0123456789")


def toy_with(**settings):
    return contextlib.closing(InProcess(CATALOGUE, **settings))


def mixture(*priors):
    return {"prior": {"type": "mixture", "components": [{"prior": prior} for prior in priors]}}


@pytest.fixture(scope="module")
def toy():
    with toy_with() as toy:
        yield toy


def test_light_work_runs_on_the_event_loop_and_echoes_request_parts(toy):
    expected = {"process": os.getpid(), "thread": "MainThread", "prior": BETA, "padding": ""}
    assert toy.post("/work", {"prior": BETA}).json() == expected


def test_work_of_some_milliseconds_runs_in_a_thread(toy):
    answer = toy.post("/work", {"estimate": 0.005}).json()
    assert (answer["process"], answer["thread"]) == (os.getpid(), "deciban_0")


@pytest.mark.parametrize("padding", ["", "x" * 100_000], ids=["small", "large"])
def test_work_that_could_not_finish_with_room_to_spare_is_refused(toy, padding):
    assert toy.post("/work", {"estimate": 30, "padding": padding}).status_code == 200
    problem = toy.post("/work", {"estimate": 31, "padding": padding}).json()
    assert (problem["status"], problem["code"]) == (422, "too_much_work")


@pytest.mark.parametrize("headers", [{"content-encoding": "gzip"}, {}])
def test_a_gzip_body_is_unpacked_within_the_size_limit(headers):
    with toy_with(max_body_bytes=2000) as toy:

        def post(body):
            return toy.post("/work", body, headers=headers).json()

        body = b'{"padding": "a"}'
        assert post(gzip.compress(body.ljust(2000)))["padding"] == "a"
        assert post(gzip.compress(body[:5]) + gzip.compress(body[5:]))["padding"] == "a"
        assert post(gzip.compress(body.ljust(2001)))["code"] == "body_too_large"
        assert post(gzip.compress(body)[:-9])["code"] == "invalid_gzip"
        assert post(gzip.compress(body)[:10] + b"\xff" * 20)["code"] == "invalid_gzip"


def test_another_compression_is_named(toy):
    response = toy.post("/work", zlib.compress(b"{}"), headers={"content-encoding": "deflate"})
    assert (response.status_code, response.headers["accept-encoding"]) == (415, "gzip")


def test_a_body_that_the_http_server_dropped_is_explained(toy):
    response = toy.post("/work", b"", headers={"upgrade": "h2c", "content-length": "2"})
    assert "--http h11" in response.json()["detail"]


@pytest.mark.parametrize(
    "content_type", [None, "application/json; charset=utf-8", "application/x-www-form-urlencoded"]
)
def test_any_content_type_and_a_byte_order_mark_work(toy, content_type):
    headers = {"content-type": content_type} if content_type else {}
    assert toy.post("/work", codecs.BOM_UTF8 + b'{"padding": "a"}', headers=headers).json()["padding"] == "a"


@pytest.mark.parametrize(
    ("body", "pointer", "hint"),
    [
        ({"piror": {}}, "/piror", "'prior'"),
        ({"a/b~": 1}, "/a~1b~0", "Unknown field"),
        ({"successes": True}, "/successes", "integer, not true or false"),
        ({"prior": "beta"}, "/prior", '{"type": "beta"}'),
        ({"prior": {"type": None}}, "/prior/type", "beta, uniform"),
        ({"prior": {"type": "beta", "a": 1}}, "/prior/a", "'alpha'"),
        ({"successes": 2, "trials": 1}, "/successes", "at most as many"),
        ({"prior": BETA | {"beta": -1}}, "/prior/beta", "greater than 0. A shape."),
        ({"prior": {"type": "beta", "alpha": 1}}, "/prior/beta", "required"),
        ({"prior": {"type": "jefreys"}}, "/prior/type", "'jeffreys'"),
        ({"prior": {}}, "/prior/type", "beta, uniform, jeffreys, mixture"),
        (mixture(BETA, BETA | {"beta": "1"}), "/prior/components/1/prior/beta", "number, not text"),
        (mixture({"type": "beta", "alpah": 1, "beta": 1}), "/prior/components/0/prior/alpah", "'alpha'"),
        (mixture({"type": "mixture"}), "/prior/components/0/prior/type", "beta, uniform, jeffreys."),
        (b'{"sleep": NaN}', "/sleep", "finite"),
        (b'{"sleep": -Infinity}', "/sleep", "finite"),
        (b'{"sleep": 1e999}', "/sleep", "finite"),
        ([], "", "object"),
    ],
)
def test_a_bad_field_is_named_with_its_fix(toy, body, pointer, hint):
    problem = toy.post("/work", body).json()
    assert (problem["status"], problem["code"]) == (422, "invalid_request")
    assert problem["errors"][0]["pointer"] == pointer
    assert hint in problem["errors"][0]["detail"]
    assert hint in problem["detail"]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"{'a': 1}",
        b"\xff\xfe{\x00}\x00",
        b'{"padding": "\\ud800"}',
        b"[" * 202 + b"]" * 202,
        b"[" * 10**5,
    ],
    ids=range(7),
)
def test_a_body_that_is_not_json_is_a_400(toy, body):
    assert toy.post("/work", body).json()["code"] == "invalid_json"


@pytest.mark.parametrize(
    "body", [{"z" * 9000: 1}, {"prior": {"type": "z" * 9000}}, {"fault": "z" * 9000}, {"trials": "z" * 9000}]
)
def test_input_is_not_echoed(toy, body):
    response = toy.post("/work", body)
    assert response.status_code == 422
    assert "z" * 100 not in response.text


def test_the_list_of_errors_is_bounded(toy):
    assert len(toy.post("/work", {f"field{i}": 1 for i in range(5000)}).json()["errors"]) == MAX_ERRORS


@pytest.mark.parametrize(
    ("part", "count", "name"),
    [
        (b"0,", 6_500_001, "values"),
        (b"[],", 1_100_000, "lists"),
        (b"{},", 250_001, "objects"),
        (b'{"a":1,"b":1},', 125_001, "fields"),
    ],
)
def test_a_body_of_countless_tiny_parts_is_refused(toy, part, count, name):
    problem = toy.post("/work", b"[" + part * count + b"0]").json()
    assert problem["status"] == 413
    assert name in problem["detail"]


@pytest.mark.parametrize("estimate", [0, 0.005, 0.5])
def test_a_refusal_is_a_422(toy, estimate):
    problem = toy.post("/work", {"fault": "refuse", "estimate": estimate}).json()
    assert (problem["status"], problem["code"]) == (422, "impossible_data")
    assert problem["errors"] == [{"pointer": "/prior", "detail": "Widen the prior."}]


def test_plots_take_a_format(toy):
    assert toy.post("/work/plot", {}).headers["content-type"] == "image/svg+xml"
    response = toy.post("/work/plot?format=png", {})
    assert response.headers["content-type"] == "image/png"


@pytest.mark.parametrize(("query", "hint"), [("format=gif", "'svg' or 'png'"), ("fromat=png", "format")])
def test_a_bad_query_is_a_problem(toy, query, hint):
    problem = toy.post(f"/work/plot?{query}", {}).json()
    assert problem["code"] == "invalid_query"
    assert hint in problem["detail"]


def test_wrong_paths_and_methods_are_problems(toy):
    missing, wrong = toy.post("/wrok", {}), toy.request("GET", "/work")
    assert (missing.status_code, wrong.status_code) == (404, 405)
    assert {each.headers["content-type"] for each in (missing, wrong)} == {"application/problem+json"}
    assert "nearest is /work." in missing.json()["detail"]
    assert wrong.headers["allow"] == "POST"


def test_a_plain_request_id_is_kept_and_any_other_replaced(toy):
    def returned(given):
        return toy.post("/work", {}, headers={"x-request-id": given}).headers["x-request-id"]

    assert returned("trace-7") == "trace-7"
    assert len({'"a b"', returned('"a b"'), returned('"a b"')}) == 3


def test_api_keys_guard_questions_and_not_probes():
    with toy_with(api_keys=KEYS) as toy:
        for path in ("/work", "/work/plot"):
            assert toy.post(path, {}).status_code == 401
            for key, status in [(KEYS[0], 200), (KEYS[1], 200), (KEYS[0][:-1], 401), ("", 401)]:
                assert toy.post(path, {}, headers={"X-API-Key": key}).status_code == status
        assert toy.post("/work/", {}).status_code == 404
        for path in ("/healthz", "/readyz", "/metrics", "/docs", "/openapi.json"):
            assert toy.request("GET", path).status_code == 200


def test_cors_is_off_unless_configured(toy):
    allowed, header = {"origin": "https://app.example"}, "access-control-allow-origin"
    assert header not in toy.post("/work", {}, headers=allowed).headers
    with toy_with(cors_origins="https://app.example") as shared:
        assert shared.post("/work", {}, headers=allowed).headers[header] == "https://app.example"
        assert header not in shared.post("/work", {}, headers={"origin": "https://other.example"}).headers
        preflight = {"access-control-request-method": "POST", "access-control-request-headers": "x-api-key"}
        assert shared.request("OPTIONS", "/work", headers=allowed | preflight).status_code == 200
