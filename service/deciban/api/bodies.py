"""Request and answer bodies in transit, bounded in size, in time and in the memory they hold together."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from typing import Any

from starlette.types import Receive

from deciban.api.problems import ClientGoneError, overloaded
from deciban.api.settings import Settings
from deciban.problems import ProblemError

SMALL_BODY_BYTES = 16 * 1024
"""Up to this size a body is parsed on the event loop, and is never refused for want of memory."""

# Parsed, each part takes up to a few hundred bytes. Counting the marks that come with them is quick and close.
PART_LIMITS = (
    ("values", b",", 6_500_000),
    ("lists", b"[", 1_100_000),
    ("objects", b"{", 250_000),
    ("fields", b":", 250_000),
)


class Bodies:
    def __init__(self, settings: Settings) -> None:
        self.held_bytes = 0
        self._max_bytes = settings.max_body_bytes
        self._max_held_bytes = settings.max_buffered_bytes
        self._seconds = settings.transfer_seconds
        self._deadlines: dict[asyncio.Task[Any] | None, float] = {}

    async def read(self, receive: Receive, declared_bytes: int) -> list[bytes]:
        """The body, in the chunks it came in."""
        if declared_bytes > self._max_bytes:
            raise self._too_large()
        chunks: list[bytes] = []
        size = 0
        # One sweep for all readers costs far less than a timer for each.
        task = asyncio.current_task()
        self._deadlines[task] = time.monotonic() + self._seconds
        try:
            while True:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ClientGoneError
                chunk = message.get("body", b"")
                size += len(chunk)
                self.held_bytes += len(chunk)
                if size > self._max_bytes:
                    raise self._too_large()
                if size > SMALL_BODY_BYTES and self.held_bytes > self._max_held_bytes:
                    raise overloaded("Too many large requests are in progress.")
                chunks.append(chunk)
                if not message.get("more_body"):
                    return chunks
        except asyncio.CancelledError:
            if task is None or task in self._deadlines:
                raise
            task.uncancel()
            detail = f"The body did not arrive within {self._seconds:g} s. Check Content-Length, and resend."
            raise ProblemError(408, "body_timeout", detail) from None
        finally:
            self._deadlines.pop(task, None)
            self.held_bytes -= size

    @contextlib.contextmanager
    def holding(self, chunks: list[bytes]) -> Iterator[None]:
        """Count the chunks against the memory limit, and free them at the end."""
        size = sum(map(len, chunks))
        self.held_bytes += size
        try:
            yield
        finally:
            self.held_bytes -= size
            chunks.clear()

    def expire_stalled(self) -> None:
        now = time.monotonic()
        for task, deadline in list(self._deadlines.items()):
            if task and deadline < now:
                del self._deadlines[task]
                task.cancel()

    def _too_large(self) -> ProblemError:
        detail = f"The body is over the limit of {self._max_bytes:,} bytes. Split it into smaller requests."
        return ProblemError(413, "body_too_large", detail)


def check_density(body: bytes) -> None:
    """Refuse, before parsing, a body whose many tiny parts would take many times its size in memory."""
    for parts, mark, limit in PART_LIMITS:
        if len(body) > limit and body.count(mark) > limit:
            detail = f"The body has over {limit:,} {parts}. Split it into smaller requests."
            raise ProblemError(413, "body_too_large", detail)
