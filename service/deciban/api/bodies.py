"""Requests and answers in transit, bounded in size and in the memory that they hold together."""

import gzip
import io
import threading
import zlib

from deciban.api.metrics import Gauge, Metrics
from deciban.api.problems import overloaded, too_large
from deciban.count_lists import count_bytes
from deciban.problems import ProblemError

SMALL_BODY_BYTES = 16 * 1024
"""Up to this size a body is parsed on the event loop, and is never refused for want of memory."""
SMALL_ANSWER_BYTES = 128 * 1024
"""Nor is an answer up to this size, which a socket takes at once."""
GZIP_MARK = b"\x1f\x8b"

# Parsed, each part takes up to a few hundred bytes. Counting the marks that come with them is quick and close.
_PART_LIMITS = (
    ("values", b",", 6_500_000),
    ("lists", b"[", 1_100_000),
    ("objects", b"{", 250_000),
    ("fields", b":", 250_000),
)


class Buffers:
    """The bytes that all of a worker's parcels hold."""

    def __init__(self, most_bytes: int, metrics: Metrics) -> None:
        self.most_bytes, self.held_bytes = most_bytes, 0
        self.lock = threading.RLock()
        self._metrics = metrics

    def count(self, size: int) -> None:
        self.held_bytes += size
        self._metrics.add_to_gauge(Gauge.BUFFERED_BYTES, size)

    def check_room(self, size: int = 0) -> None:
        if self.held_bytes + size > self.most_bytes:
            raise overloaded("Too many large requests and answers are in transit.")


class Parcel:
    """A body or an answer, in chunks, which counts against the buffers until it is closed."""

    def __init__(self, buffers: Buffers) -> None:
        self.chunks: list[bytes | memoryview] = []
        self.size, self.is_closed = 0, False
        self._buffers = buffers

    def add(self, chunk: bytes | memoryview) -> None:
        with self._buffers.lock:
            if not self.is_closed:
                self.chunks.append(chunk)
                self.size += len(chunk)
                self._buffers.count(len(chunk))

    def close(self) -> None:
        with self._buffers.lock:
            self._buffers.count(-self.size)
            self.chunks, self.size, self.is_closed = [], 0, True


def check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise too_large(f"The body, unpacked, is over the limit of {most_bytes:,} bytes.")


def unpacked(body: bytes, most_bytes: int) -> bytes:
    """The bytes themselves say whether they are gzip, so a `.csv.gz` needs no header."""
    if not body.startswith(GZIP_MARK):
        return body
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(most_bytes + 1)
    except OSError, EOFError, zlib.error:
        raise ProblemError(400, "invalid_gzip", "The body is gzip, but damaged or cut short.") from None
    check_size(len(body), most_bytes)
    return body


def check_density(body: bytes) -> None:
    """Refuse, before parsing, JSON whose many tiny parts would take many times its size in memory."""
    for parts, mark, limit in _PART_LIMITS:
        if len(body) > limit and mark in body and count_bytes(body, mark) > limit:
            raise too_large(f"The body has over {limit:,} {parts}.")
