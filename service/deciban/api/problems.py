"""The problem+json form that every error takes."""

from starlette.responses import Response

from deciban.problems import ProblemError
from deciban.schemas.problem import API_KEY_HEADER, PROBLEM_MEDIA_TYPE

STATUS_MEANINGS = {
    400: "The body is not JSON, or is damaged gzip.",
    401: "The service has API keys, and the request has none of them.",
    408: "The body took too long to arrive.",
    413: "The body is too large, or its answer needs too much memory.",
    415: "The body is compressed, and not with gzip.",
    422: "A field is wrong, or the question has no answer. `errors` says what to change.",
    503: "The service is overloaded. Try again after `Retry-After` seconds.",
}
_STATUS_HEADERS = {
    401: {"WWW-Authenticate": f'ApiKey header="{API_KEY_HEADER}"'},
    408: {"Connection": "close"},
    415: {"Accept-Encoding": "gzip"},
    503: {"Retry-After": "1"},
}


def problem_response(error: ProblemError) -> Response:
    status = error.problem.status
    return Response(error.problem.model_dump_json(), status, _STATUS_HEADERS.get(status), PROBLEM_MEDIA_TYPE)


def overloaded(reason: str) -> ProblemError:
    return ProblemError(503, "overloaded", f"{reason} Try again shortly.")


def too_large(reason: str) -> ProblemError:
    return ProblemError(413, "body_too_large", f"{reason} Split it into smaller requests.")
