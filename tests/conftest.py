import contextlib

import pytest

from tests.harness import InProcess, Server


@pytest.fixture(scope="session")
def service():
    """The whole service in this process, compiling only what is asked. `service.post(path, body)` is the response."""
    with contextlib.closing(InProcess()) as service:
        yield service


@pytest.fixture(scope="session")
def ask(service):
    """`ask(path, body)` gives the answer, which must be a 200 that matches the OpenAPI document."""

    def ask(path, body):
        response = service.post(path, body)
        assert response.status_code == 200, response.text
        return response.json()

    return ask


@pytest.fixture(scope="session")
def refuse(service):
    """`refuse(path, body)` gives the problem, which must be a 4xx that matches the OpenAPI document."""

    def refuse(path, body):
        response = service.post(path, body)
        assert response.is_client_error, response.text
        return response.json()

    return refuse


@pytest.fixture(scope="session")
def server_url():
    """The address of a real `deciban serve` on loopback."""
    with Server() as server:
        yield server.url
