"""The endpoint of each operation, with all its guards. Every way of serving comes through here."""

import asyncio
import contextlib
import re
from collections.abc import Awaitable
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from deciban.api.bodies import GZIP_MARK, SMALL_BODY_BYTES, Parcel, check_size
from deciban.api.job import Job, check_work, seconds_to_parse
from deciban.api.lanes import LOOP_SECONDS, THREAD_SECONDS
from deciban.api.metrics import Gauge
from deciban.api.problems import problem_response
from deciban.api.service import Headers, Service
from deciban.engine import Content, Operation
from deciban.problems import ProblemError

_is_no_json = re.compile(rb"(\xef\xbb\xbf)?+\s*[^\s{\[]").match

REFUSAL_PAUSE_SECONDS = 0.5
"""Clients that retry at once would otherwise keep the worker so busy refusing that it answered less."""


class Route:
    def __init__(self, operation: Operation[Any], service: Service) -> None:
        self.operation, self._service, self._settings = operation, service, service.settings
        # A file can unpack to many times its size, so it is never opened on the event loop.
        self.small_bytes = min(SMALL_BODY_BYTES, self._settings.max_body_bytes) if operation.form else -1

    def answer_if_light(self, headers: Headers, body: bytes) -> Content | None:
        """What `answer` gives for a small body that is all here, if that takes no waiting."""
        self._service.check_headers(headers)
        operation = self.operation
        task = operation.parse(body, b"")
        return operation.respond(task) if operation.seconds(task) <= LOOP_SECONDS else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The endpoint as an ASGI app."""
        await (await self.answer(Request(scope, receive)))(scope, receive, send)

    async def endpoint(self, request: Request, response: Response) -> Response:
        """For FastAPI, whose `response` holds the headers that dependencies have set."""
        answer = await self.answer(request)
        answer.raw_headers += response.raw_headers
        return answer

    async def answer(self, request: Request) -> Response:
        try:
            headers = dict(request.scope["headers"])
            self._service.check_headers(headers)
            with contextlib.closing(Parcel(self._service.buffers)) as body:
                await self._read(request, headers, body)
                await self._service.load()
                try:
                    return await self._compute(request, body)
                except ProblemError as error:
                    raise self._with_advice(error, body) from None
        except ProblemError as error:
            response, code = problem_response(error), error.problem.code
        if code == "overloaded":
            await asyncio.sleep(REFUSAL_PAUSE_SECONDS)
        return response

    def _with_advice(self, error: ProblemError, body: Parcel) -> ProblemError:
        table = f"{self.operation.question.path}/table"
        is_no_json = error.problem.code == "invalid_json" and _is_no_json(body.chunks[0])
        if not (is_no_json and table in self._service.operations):
            return error
        advice = (
            f"If it is a table (CSV, .xlsx, Parquet), send it to {table}, with `curl --data-binary @file`."
        )
        return ProblemError(400, "invalid_json", f"{error} {advice}")

    async def _read(self, request: Request, headers: Headers, body: Parcel) -> None:
        # HTTP allows more leading zeros than `int` does.
        declared = int(headers.get(b"content-length", b"").lstrip(b"0") or 0)
        seconds = self._settings.transfer_seconds
        check_size(declared, self._settings.max_body_bytes)
        try:
            async with asyncio.timeout(seconds):
                async for chunk in request.stream():
                    check_size(body.size + len(chunk), self._settings.max_body_bytes)
                    if chunk and body.size + len(chunk) > SMALL_BODY_BYTES:
                        self._service.buffers.check_room(len(chunk))
                    body.add(chunk)
        except TimeoutError:
            detail = f"The body did not arrive within {seconds:g} s. Check Content-Length, and resend."
            raise ProblemError(408, "body_timeout", detail) from None
        if declared and not body.size and b"upgrade" in headers:
            detail = "The HTTP server dropped the body on `Upgrade`. Use HTTP/1.1, or run uvicorn with `--http h11`."
            raise ProblemError(400, "body_dropped", detail)

    async def _compute(self, request: Request, body: Parcel) -> Response:
        operation, lanes, query = self.operation, self._service.lanes, request.scope["query_string"]
        seconds, answer = seconds_to_parse(body.size), Parcel(self._service.buffers)
        if body.size <= self.small_bytes and not (content := b"".join(body.chunks)).startswith(GZIP_MARK):
            task = operation.parse(content, query)
            seconds = operation.seconds(task)
            if seconds <= LOOP_SECONDS:
                media_type, answered = operation.respond(task)
                answer.add(answered)
                return ParcelResponse(answer, media_type, self._settings.transfer_seconds)
            check_work(seconds, self._settings)
            if seconds <= THREAD_SECONDS:
                return await self._wait(request, lanes.in_thread(operation, task, seconds, answer), answer)
        job = Job(self._service.catalogue, operation.path, query, body.size)
        return await self._wait(request, lanes.in_process(job, seconds, body, answer), answer)

    async def _wait(self, request: Request, work: Awaitable[str], answer: Parcel) -> Response:
        """Wait for the work to fill `answer`, or give it up when the client hangs up."""
        self._service.metrics.add_to_gauge(Gauge.HEAVY_REQUESTS, 1)
        try:
            async with asyncio.timeout(None) as patience:

                async def await_hang_up() -> None:
                    if (await request.receive())["type"] == "http.disconnect":
                        patience.reschedule(0)

                watch = asyncio.create_task(await_hang_up())
                try:
                    return ParcelResponse(answer, await work, self._settings.transfer_seconds)
                finally:
                    watch.cancel()
        except BaseException:
            answer.close()
            if patience.expired():
                raise ClientDisconnect from None
            raise
        finally:
            self._service.metrics.add_to_gauge(Gauge.HEAVY_REQUESTS, -1)


class ParcelResponse(Response):
    """Sends a parcel chunk by chunk, and gives up on a client that stops reading."""

    def __init__(self, parcel: Parcel, media_type: str, seconds: float) -> None:
        self.status_code, self.background = 200, None
        self.raw_headers = [(b"content-type", media_type.encode()), (b"content-length", b"%d" % parcel.size)]
        self._parcel, self._seconds = parcel, seconds

    def __del__(self) -> None:
        """A dependency that fails on its way out leaves the response unsent."""
        self._parcel.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with contextlib.closing(self._parcel), contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._seconds) as patience:
                await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
                for chunk in self._parcel.chunks:
                    await send({"type": "http.response.body", "body": chunk, "more_body": True})
                    patience.reschedule(asyncio.get_running_loop().time() + self._seconds)
                # The server holds this back until it has passed on the last chunk.
                await send({"type": "http.response.body"})
        if self.background:
            await self.background()
