"""The two clients. They differ only in how they wait."""

import asyncio
import email.utils
import itertools
import random
import time
from typing import Any, ClassVar, Self

import httpx
from pydantic import ValidationError

from deciban.client.calls import Call, Fields, Upload, decode, encode
from deciban.client.errors import DecibanError, NoResponseError, ServiceError, UnavailableError, error_for
from deciban.client.methods import Methods
from deciban.schemas.batch import MAX_ROWS
from deciban.schemas.problem import API_KEY_HEADER, Problem
from deciban.version import VERSION
lazy from deciban.tables.sending import to_body, to_query

_FIRST_WAIT_SECONDS = 0.25


class _BaseClient[Http: (httpx.Client, httpx.AsyncClient)](Methods):
    _http_type: ClassVar[Any]

    def __init__(
        self,
        base_url: str = "http://127.0.0.1:8000",
        *,
        api_key: str | None = None,
        timeout: float | httpx.Timeout | None = 90,
        retries: int = 3,
        max_wait: float = 30,
        batch_rows: int = MAX_ROWS,
        **httpx_options: Any,
    ) -> None:
        """`timeout` and `max_wait`, the longest wait before a retry, are in seconds."""
        if not 1 <= batch_rows <= MAX_ROWS:
            raise ValueError(f"`batch_rows` must be from 1 to {MAX_ROWS:,}.")
        self.retries, self.max_wait, self.batch_rows = retries, max_wait, batch_rows
        self._http: Http = self._http_type(base_url=base_url, timeout=timeout, **httpx_options)
        self._http.headers["User-Agent"] = f"deciban/{VERSION}"
        if api_key:
            self._http.headers[API_KEY_HEADER] = api_key

    def _request(self, call: Call[Any], body: Fields | Upload) -> httpx.Request:
        if isinstance(body, Upload):
            content, kind, query = to_body(body.source), "application/octet-stream", to_query(call.query)
        else:
            content, kind, query = encode(body), "application/json", dict(call.query)
        headers = {"Content-Type": kind}
        return self._http.build_request(
            "POST", call.path, content=content, params=query or None, headers=headers
        )

    def _wait_or_raise(self, outcome: httpx.Response | httpx.RequestError, attempt: int) -> float:
        """The seconds until the next attempt. The service keeps no state, so any request may be sent again."""
        error: DecibanError
        if isinstance(outcome, httpx.Response):
            error, asked = _error(outcome), _retry_after(outcome)
            # A request that ran out of time would do so again, and hold up others meanwhile.
            may_pass = isinstance(error, UnavailableError) and error.code != "deadline_exceeded"
        else:
            error, asked = NoResponseError(f"No response from {self._http.base_url.host}: {outcome!r}"), 0.0
            error.__cause__ = outcome
            # A timeout has used up the time that the caller allowed.
            may_pass = isinstance(outcome, httpx.NetworkError | httpx.RemoteProtocolError)
        if not may_pass or attempt >= self.retries or asked > self.max_wait:
            raise error
        # The random share keeps clients that were refused together from returning together.
        return min(
            asked + _FIRST_WAIT_SECONDS * (1 << min(attempt, 16)) * random.uniform(0.5, 1), self.max_wait
        )


def _is_answer(call: Call[Any], response: httpx.Response) -> bool:
    return response.is_success and response.headers.get("Content-Type", "").startswith(call.media_type)


def _error(response: httpx.Response) -> ServiceError:
    try:
        problem = Problem.model_validate_json(response.content)
    except ValidationError:
        problem = Problem(
            type="about:blank",
            title=response.reason_phrase,
            status=response.status_code,
            detail="The response is not from deciban. Check the address, and any proxy on the way.",
            code="unexpected_response",
        )
    return error_for(problem)


def _retry_after(response: httpx.Response) -> float:
    """The header holds seconds or a date (RFC 9110, section 10.2.3)."""
    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    date = email.utils.parsedate_tz(value)
    return max(email.utils.mktime_tz(date) - time.time(), 0) if date else 0.0


class Client(_BaseClient[httpx.Client]):
    """Asks a deciban service. Threads may share one. Further keyword arguments go to `httpx.Client`."""

    _http_type = httpx.Client

    def send[Result](self, call: Call[Result]) -> Result:
        return call.join([decode(call.result, self._post(call, body)) for body in call.bodies])

    def _post(self, call: Call[Any], body: Fields | Upload) -> bytes:
        request, attempts = self._request(call, body), itertools.count()
        while True:
            try:
                response = self._http.send(request)
            except httpx.RequestError as error:
                time.sleep(self._wait_or_raise(error, next(attempts)))
            else:
                if _is_answer(call, response):
                    return response.content
                time.sleep(self._wait_or_raise(response, next(attempts)))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_BaseClient[httpx.AsyncClient]):
    """`Client` for asyncio: the same methods, awaited."""

    _http_type = httpx.AsyncClient

    async def send[Result](self, call: Call[Result]) -> Result:
        return call.join([decode(call.result, await self._post(call, body)) for body in call.bodies])

    async def _post(self, call: Call[Any], body: Fields | Upload) -> bytes:
        request, attempts = self._request(call, body), itertools.count()
        while True:
            try:
                response = await self._http.send(request)
            except httpx.RequestError as error:
                await asyncio.sleep(self._wait_or_raise(error, next(attempts)))
            else:
                if _is_answer(call, response):
                    return response.content
                await asyncio.sleep(self._wait_or_raise(response, next(attempts)))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
