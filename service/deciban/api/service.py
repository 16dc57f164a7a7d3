"""What a worker's routes share: settings, keys, lanes, metrics and the access log."""

import asyncio
import contextlib
import functools
import hashlib
import hmac
import itertools
import logging
import pkgutil
import re
import secrets
from collections.abc import Mapping
from concurrent.futures import Future
from time import perf_counter, time
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deciban.api.bodies import Buffers
from deciban.api.lanes import Lanes
from deciban.api.loading import load
from deciban.api.logs import MAX_LOGGED_PATH, access_log
from deciban.api.metrics import Counters, Metrics
from deciban.api.problems import problem_response
from deciban.api.settings import Settings
from deciban.engine import Operation
from deciban.problems import ProblemError
from deciban.schemas.problem import API_KEY_HEADER

CATALOGUE = "deciban.operations:OPERATIONS"
PAGE_PATHS = ("/docs", "/openapi.json", "/healthz", "/readyz", "/metrics")
CLIENT_GONE = 499
"""Not sent, only logged and counted. The number is nginx's."""

type Headers = Mapping[bytes, bytes]

_API_KEY = API_KEY_HEADER.lower().encode()
_OTHER_ENCODINGS = (b"br", b"compress", b"deflate", b"zstd")
_is_plain_id = re.compile(rb"[\w.:=/+-]{1,128}").fullmatch

logger = logging.getLogger(__name__)


class Service:
    """`catalogue` is the import path of the operations, by which compute processes find them too."""

    def __init__(
        self, settings: Settings, catalogue: str = CATALOGUE, shared: Counters | None = None
    ) -> None:
        self.settings, self.catalogue = settings, catalogue
        self.operations: Mapping[str, Operation[Any]] = pkgutil.resolve_name(catalogue)
        self.metrics = Metrics([*self.operations, *PAGE_PATHS], shared)
        self.buffers = Buffers(settings.max_buffered_bytes, self.metrics)
        self.lanes = Lanes(settings, self.buffers)
        self.is_loaded = self.is_draining = False
        self._log = access_log() if settings.access_log else None
        self._key_digests = [hashlib.sha256(key.encode()).digest() for key in settings.api_keys]
        self._request_ids = map((secrets.token_hex(6).encode() + b"-%x").__mod__, itertools.count())

    @functools.cached_property
    def _loading(self) -> Future[None]:
        return self.lanes.thread.threads.submit(load, self.operations.values())

    async def load(self) -> None:
        """Wait for the mathematics, which loads once and off the event loop."""
        if not self.is_loaded:
            await asyncio.shield(asyncio.wrap_future(self._loading))
            self.is_loaded = True

    def load_now(self) -> None:
        self._loading.result()
        self.is_loaded = True

    def check_headers(self, headers: Headers) -> None:
        if self._key_digests:
            # Comparing digests, and all of them, hides the keys' lengths and which one matched.
            digest = hashlib.sha256(headers.get(_API_KEY, b"")).digest()
            if not sum(hmac.compare_digest(digest, known) for known in self._key_digests):
                detail = f"Send a valid API key in the {API_KEY_HEADER} header."
                raise ProblemError(401, "unauthorized", detail)
        if b"content-encoding" in headers and headers[b"content-encoding"].lower() in _OTHER_ENCODINGS:
            raise ProblemError(415, "unsupported_encoding", "Send the body as it is, or as gzip.")

    def request_id(self, headers: Headers) -> bytes:
        given = headers.get(b"x-request-id")
        return given if given and _is_plain_id(given) else next(self._request_ids)

    def record(self, request_id: bytes, method: str, path: str, status: int, seconds: float) -> None:
        self.metrics.observe(path, status, seconds)
        if self._log:
            self._log.write((time(), request_id, method, path[:MAX_LOGGED_PATH], status, seconds))


class Recorded:
    """Middleware that gives each request an id, logs and counts it, and sees that its error arrives."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, request_id = perf_counter(), self._service.request_id(dict(scope["headers"]))
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        status, is_read = CLIENT_GONE, False

        async def receive_and_note() -> Message:
            nonlocal is_read
            message = await receive()
            is_read = not message.get("more_body")
            return message

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id)]
            elif status >= 400 and status != 408 and not is_read and not message.get("more_body"):
                # Many clients send their whole body before they read. Closing on them would lose the error.
                await send({**message, "more_body": True})
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(self._service.settings.transfer_seconds):
                        while not is_read:
                            await receive_and_note()
                message = {"type": "http.response.body"}
            await send(message)

        try:
            await self._app(scope, receive_and_note, send_with_id)
        except ClientDisconnect:
            pass
        except Exception:
            logger.exception("Request %s to %s failed.", request_id.decode(), path)
            if status == CLIENT_GONE:
                detail = "The service failed, through no fault of the request. Its log has the cause."
                await problem_response(ProblemError(500, "internal_error", detail))(
                    scope, receive, send_with_id
                )
        finally:
            self._service.record(request_id, scope["method"], path, status, perf_counter() - started)
