"""Replies, and the problem+json form that every error takes."""

from deciban.problems import ProblemError
from deciban.schemas.problem import API_KEY_HEADER, PROBLEM_MEDIA_TYPE

Headers = list[tuple[bytes, bytes]]
Reply = tuple[int, Headers, bytes]
"""Status, headers and body. A plain tuple, because one is built for every request."""

RETRY_AFTER_SECONDS = 1

STATUS_MEANINGS = {
    400: "The body is not JSON.",
    401: "The service has API keys, and the request has none of them.",
    408: "The body took too long to arrive.",
    413: "The body is too large.",
    422: "A field is wrong, or the question has no answer. `errors` says what to change.",
    503: "The service is overloaded. Try again after `Retry-After` seconds.",
}
_STATUS_HEADERS = {
    401: [(b"www-authenticate", f'ApiKey header="{API_KEY_HEADER}"'.encode())],
    408: [(b"connection", b"close")],
    503: [(b"retry-after", b"%d" % RETRY_AFTER_SECONDS)],
}


def reply(error: ProblemError) -> Reply:
    status, body = error.problem.status, error.problem.model_dump_json().encode()
    headers = [(b"content-type", PROBLEM_MEDIA_TYPE.encode()), (b"content-length", b"%d" % len(body))]
    return status, headers + _STATUS_HEADERS.get(status, []), body


class ClientGoneError(Exception):
    """The client hung up, so there is nobody to answer."""


def overloaded(reason: str) -> ProblemError:
    return ProblemError(503, "overloaded", f"{reason} Try again shortly.")


def internal_error() -> ProblemError:
    detail = "The service failed, through no fault of the request. Its log has the cause."
    return ProblemError(500, "internal_error", detail)
