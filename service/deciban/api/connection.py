"""One connection of `deciban serve`: uvicorn's HTTP protocol with limits, and a shortcut for light requests.

The shortcut calls the route as the request is parsed, with no task and no ASGI messages. It sends only a 200.
Anything else goes on to the same route over ASGI, so the two cannot differ.
"""

import math
from collections.abc import Mapping
from time import monotonic
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from deciban.api.problems import problem_response
from deciban.api.processes import worker_bytes
from deciban.api.route import Route
from deciban.api.service import Recorded, Service
from deciban.problems import ProblemError

MAX_HEAD_BYTES, MAX_HEADERS = 32 * 1024, 128
MAX_HEAD_SECONDS = 10
MAX_PIPELINED = 256
_ANSWER = b"HTTP/1.1 200 OK\r\n%bcontent-type: %b\r\ncontent-length: %d\r\nx-request-id: %b\r\n\r\n%b"


class HeadTooLargeError(Exception):
    pass


class Connection(HttpToolsProtocol):
    def __init__(self, service: Service, routes: Mapping[bytes, Route], most: int, **options: Any) -> None:
        super().__init__(**options)
        self._service, self._routes, self._most_connections = service, routes, most
        self._head_seconds = min(MAX_HEAD_SECONDS, service.settings.transfer_seconds)
        self._held: Route | None = None
        """The route of a request that is kept from ASGI while its small body arrives."""
        self._unsent = b""
        """A light answer waits until the loop has read every ready connection. Sending between two requests would
        push the interpreter out of the CPU's caches, which costs a sixth more."""
        self._head_bytes = 0
        self._defaults: object = None
        self.waiting_since, self._patience = monotonic(), self._head_seconds

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._timer = self.loop.call_later(1, self._check)
        if len(self.connections) > self._most_connections:
            # Making room keeps a crowd of silent connections from locking others out.
            ours = [each for each in self.connections if isinstance(each, Connection)]
            idlest = min(ours, key=lambda each: math.inf if each.is_busy() else each.waiting_since)
            self.connections.discard(idlest)
            idlest.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def eof_received(self) -> None:
        self._send()

    def _send(self) -> None:
        if self._unsent and not self.transport.is_closing():
            self.transport.write(self._unsent)
        self._unsent = b""

    def is_busy(self) -> bool:
        return bool(self.cycle) and not self.cycle.response_complete and not self.transport.is_closing()

    def _check(self) -> None:
        """Once a second, which costs less than a timer for each request."""
        self._timer = self.loop.call_later(1, self._check)
        self._release()
        if self._is_hoarding():
            self.transport.abort()
        elif self.is_busy():
            self.waiting_since, self._patience = monotonic(), self._service.settings.transfer_seconds
        elif monotonic() > self.waiting_since + self._patience:
            self.transport.abort()

    def _is_hoarding(self) -> bool:
        """Pipelined requests and unread light answers wait in uvicorn's buffers, which nothing else bounds."""
        if not (self.pipeline or self.flow.write_paused):
            return False
        uncounted = worker_bytes() - self._service.buffers.held_bytes
        return len(self.pipeline) > MAX_PIPELINED or uncounted > self._service.settings.max_memory_bytes / 2

    def data_received(self, data: bytes | memoryview) -> None:
        self._unset_keepalive_if_required()
        self._head_bytes += len(data)
        try:
            while self.parser and not self.transport.is_closing():
                try:
                    self.parser.feed_data(data)
                    break
                except httptools.HttpParserUpgrade as upgrade:
                    data = self._head_without_upgrade() + data[upgrade.args[0] :]
            # Counted by the read, since the parser gathers a header before it reports it.
            if self._head_bytes > MAX_HEAD_BYTES and self.parser:
                self._refuse_head()
        except httptools.HttpParserError as error:
            if isinstance(error.__context__, HeadTooLargeError):
                self._refuse_head()
            else:
                self._refuse(ProblemError(400, "invalid_http", "The request is not valid HTTP/1.1."))

    def _head_without_upgrade(self) -> bytes:
        """httptools skips the body of a request that offers an upgrade, so a new parser reads it without the offer."""
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        if method == b"CONNECT":
            raise httptools.HttpParserError
        self.parser = httptools.HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)
        fields = b"".join(b"%b: %b\r\n" % field for field in self.headers if field[0] != b"upgrade")
        return b"%b %b HTTP/%b\r\n%b\r\n" % (method, self.url, version, fields)

    def _refuse_head(self) -> None:
        detail = f"The URL and headers are over {MAX_HEAD_BYTES:,} bytes or {MAX_HEADERS} fields."
        self._refuse(ProblemError(431, "headers_too_large", detail))

    def _refuse(self, error: ProblemError) -> None:
        """Then ignore the rest for a while: closing on a client that is still sending would lose the error."""
        self._send()
        if self.pipeline or (self.is_busy() and self.cycle.response_started):
            self.transport.abort()
            return
        response = problem_response(error)
        fields = b"".join(b"%b: %b\r\n" % field for field in response.raw_headers)
        head = b"%b%bconnection: close\r\n\r\n" % (STATUS_LINE[response.status_code], fields)
        self.transport.write(head + response.body)
        self._service.record(self._service.request_id({}), "", "", response.status_code, 0)
        if self.is_busy():
            self.cycle.disconnected = True
            self.transport.close()
            return
        self.transport.write_eof()
        self.parser, self._held, self.headers = None, None, []  # type: ignore[assignment]
        self.waiting_since, self._patience = monotonic(), 1

    def on_message_begin(self) -> None:
        if self._unsent:
            self._send()
        self.url, self.headers, self.expect_100_continue = b"", [], False
        self.waiting_since, self._patience = monotonic(), self._head_seconds

    def on_headers_complete(self) -> None:
        parser, fields = self.parser, self.headers
        if len(fields) > MAX_HEADERS or (
            self._head_bytes > MAX_HEAD_BYTES
            and len(self.url) + sum(len(name) + len(value) for name, value in fields) > MAX_HEAD_BYTES
        ):
            raise HeadTooLargeError
        if parser.should_upgrade():
            return
        self._fields = headers = dict(fields)
        route = self._routes.get(self.url)
        # A browser's request needs the CORS middleware.
        if route is None or parser.get_method() != b"POST" or b"origin" in headers:
            self._start(None)
        elif (
            int(headers.get(b"content-length", 1 << 62)) <= route.small_bytes
            and b"host" in headers
            and len(headers) == len(fields)
            and parser.should_keep_alive()
            and parser.get_http_version() == "1.1"
            and self.waiting_since < self.deadline
            and not (self.expect_100_continue or self.flow.write_paused)
            and (self.cycle is None or self.cycle.response_complete)
        ):
            self._held, self._body = route, b""
        else:
            self._start(route)

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        if self._held:
            self._body += body
        else:
            super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        if route := self._held:
            try:
                content = route.answer_if_light(self._fields, self._body)
            except Exception:  # The route meets it again, and words it.
                content = None
            if content:
                if self._defaults is not (defaults := self.server_state.default_headers):
                    self._defaults, self._date = defaults, b"".join(b"%b: %b\r\n" % each for each in defaults)
                (media_type, body), request_id = content, self._service.request_id(self._fields)
                self._unsent = _ANSWER % (self._date, media_type.encode(), len(body), request_id, body)
                self.loop.call_soon(self._send)
                seconds = monotonic() - self.waiting_since
                self._service.record(request_id, "POST", route.operation.path, 200, seconds)
                self._held, self._patience = None, self.timeout_keep_alive
                return
            self._release()
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def _release(self) -> None:
        """Leave nothing with the shortcut: send its answer, and pass a held request on to ASGI."""
        self._send()
        if route := self._held:
            self._held = None
            self._start(route)
            if self._body:
                super().on_body(self._body)

    def _start(self, route: Route | None) -> None:
        if self.pipeline and self._is_hoarding():
            raise httptools.HttpParserError
        head = self.url, self.headers, self.expect_100_continue
        super().on_message_begin()
        self.url, self.headers, self.expect_100_continue = head
        self.scope["headers"] = self.headers
        self.app = Recorded(route, self._service) if route else self.config.loaded_app
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        self.waiting_since, self._patience = monotonic(), self.timeout_keep_alive
        super().on_response_complete()

    def retire(self, within: float) -> None:
        self._release()
        super().retire(within)

    def shutdown(self) -> None:
        self._release()
        super().shutdown()
