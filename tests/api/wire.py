"""Requests to a real server, a step at a time."""

import contextlib
import http.client
import json
import resource

from tests.harness import eventually


def begin(server, body=b"", headers=None, path="/work"):
    """Send a request, or the start of one, without waiting for the answer."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("POST", path, body if isinstance(body, bytes) else json.dumps(body), headers or {})
    return contextlib.closing(connection)


def finish(connection):
    response = connection.getresponse()
    return response.status, json.load(response)


def await_heavy_requests(server, count):
    eventually(lambda: server.metric("deciban_heavy_requests") == count)


def allow_descriptors(count):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, count), hard))
