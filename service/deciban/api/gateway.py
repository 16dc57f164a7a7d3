"""The request path. It serves questions itself, passes the rest to FastAPI, and logs and counts both."""

import asyncio
import hashlib
import hmac
import itertools
import logging
import re
import secrets
from collections.abc import Iterable, Mapping
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deciban.api.bodies import SMALL_BODY_BYTES, Bodies
from deciban.api.compute import ComputePool
from deciban.api.logs import AccessLog
from deciban.api.metrics import Metrics
from deciban.api.problems import ClientGoneError, internal_error, reply
from deciban.api.route import QuestionRoute
from deciban.api.settings import Settings
from deciban.problems import ProblemError
from deciban.schemas.problem import API_KEY_HEADER

CLIENT_GONE = 499
"""Not sent, only logged and counted. The number is nginx's."""
TICK_SECONDS = 0.02
MAX_LOGGED_PATH = 64

_REQUEST_ID = b"x-request-id"
_API_KEY = API_KEY_HEADER.lower().encode()
_is_plain_id = re.compile(rb"[\w.:=/+-]{1,128}").fullmatch

logger = logging.getLogger(__name__)


class Gateway:
    def __init__(
        self,
        pages: ASGIApp,
        routes: Mapping[str, QuestionRoute],
        other_paths: Iterable[str],
        settings: Settings,
    ) -> None:
        self.draining = False
        self.metrics = Metrics([*routes, *other_paths], settings.workers)
        self.pool = ComputePool(routes, settings)
        self._pages = pages
        self._routes = routes
        self._bodies = Bodies(settings)
        self._log = AccessLog() if settings.access_log else None
        self._key_digests = [hashlib.sha256(key.encode()).digest() for key in settings.api_keys]
        self.become_worker(0)

    def become_worker(self, index: int) -> None:
        """Take an identity of its own, as each forked worker must."""
        self.metrics.use_row(index)
        self._request_ids = map((secrets.token_hex(6).encode() + b"-%x").__mod__, itertools.count())

    async def keep_house(self) -> None:
        """Do the periodic chores until cancelled."""
        try:
            while True:
                self._bodies.expire_stalled()
                self.pool.reap()
                self.metrics.set_gauges(self.pool.jobs, self._bodies.held_bytes)
                if self._log:
                    self._log.flush()
                await asyncio.sleep(TICK_SECONDS)
        finally:
            self.pool.close()
            if self._log:
                self._log.flush()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._pages(scope, receive, send)
            return
        started = perf_counter()
        path, method, given = scope["path"], scope["method"], dict(scope["headers"])
        request_id = given.get(_REQUEST_ID)
        if request_id is None or not _is_plain_id(request_id):
            request_id = next(self._request_ids)

        route = self._routes.get(path)
        if route is None or method != "POST":
            status = await self._serve_page(scope, receive, send, request_id)
        else:
            body = None
            try:
                if self._key_digests:
                    self._check_key(given.get(_API_KEY, b""))
                chunks = await self._bodies.read(receive, int(given.get(b"content-length", 0)))
                request = (
                    route.operation.parse(b"".join(chunks), scope["query_string"])
                    if sum(map(len, chunks)) <= SMALL_BODY_BYTES
                    else None
                )
                if request is not None and route.operation.seconds(request) <= 0.001:
                    status, headers, body = route.answer(request)
                else:
                    status = await self._serve_heavy(scope, chunks, receive, send, request_id)
            except ProblemError as error:
                status, headers, body = reply(error)
            except ClientGoneError:
                status = CLIENT_GONE
            except Exception:
                logger.exception("Request %s to %s failed.", request_id.decode(), path)
                status, headers, body = reply(internal_error())
            if body is not None:
                headers.append((_REQUEST_ID, request_id))
                await send({"type": "http.response.start", "status": status, "headers": headers})
                await send({"type": "http.response.body", "body": body})

        seconds = perf_counter() - started
        self.metrics.observe(path, status, seconds)
        if self._log:
            self._log.add(request_id, method, path[:MAX_LOGGED_PATH], status, seconds)

    def _check_key(self, key: bytes) -> None:
        # Comparing digests, and all of them, hides the keys' lengths and which one matched.
        digest = hashlib.sha256(key).digest()
        if not sum(hmac.compare_digest(digest, known) for known in self._key_digests):
            raise ProblemError(401, "unauthorized", f"Send a valid API key in the {API_KEY_HEADER} header.")

    async def _serve_heavy(
        self, scope: Scope, body: list[bytes], receive: Receive, send: Send, request_id: bytes
    ) -> int:
        with self._bodies.holding(body):
            work = asyncio.create_task(self.pool.run(scope["path"], scope["query_string"], body))
            # With the body read, the only message left to receive is that the client has gone.
            hang_up = asyncio.ensure_future(receive())
            try:
                await asyncio.wait([work, hang_up], return_when=asyncio.FIRST_COMPLETED)
            finally:
                hang_up.cancel()
                abandoned = work.cancel()
        if abandoned:
            raise ClientGoneError
        status, headers, answer = work.result()
        headers.append((_REQUEST_ID, request_id))
        with self._bodies.holding(answer):
            await send({"type": "http.response.start", "status": status, "headers": headers})
            for chunk in answer:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await send({"type": "http.response.body"})
        return status

    async def _serve_page(self, scope: Scope, receive: Receive, send: Send, request_id: bytes) -> int:
        status = CLIENT_GONE

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (_REQUEST_ID, request_id)]
            await send(message)

        await self._pages(scope, receive, send_with_id)
        return status
