import json
from urllib.parse import urlencode

import pytest

from deciban.operations import OPERATIONS
from deciban.problems import ProblemError
from deciban.tables.sending import to_query


@pytest.fixture(scope="session")
def send():
    """`send(path, body, **query)` is what the service answers for a table: JSON decoded, and the rest as bytes."""

    def send(path, body, **query):
        operation = OPERATIONS[f"{path}/table"]
        content = body.encode() if isinstance(body, str) else body
        media_type, answer = operation.respond(operation.parse(content, urlencode(to_query(query)).encode()))
        return json.loads(answer) if media_type == "application/json" else bytes(answer)

    return send


@pytest.fixture(scope="session")
def refusal(send):
    """`refusal(path, body, **query)` is the detail of the problem that must come back."""

    def refusal(path, body, **query):
        with pytest.raises(ProblemError) as raised:
            send(path, body, **query)
        assert 400 <= raised.value.problem.status < 500
        return raised.value.problem.detail

    return refusal


@pytest.fixture(scope="session")
def as_json():
    """`as_json(path, request)` is the answer to the same question sent as JSON."""

    def as_json(path, request):
        operation = OPERATIONS[path]
        return json.loads(operation.respond(operation.parse(json.dumps(request).encode(), b""))[1])

    return as_json
