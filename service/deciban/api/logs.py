"""JSON logs: events on standard error, one line a request on standard output. Bodies are never logged."""

import atexit
import collections
import contextlib
import functools
import logging
import os
import threading
from datetime import UTC, datetime

import orjson

MAX_PENDING_LINES = 50_000
MAX_LOGGED_PATH = 64
_FLUSH_SECONDS = 0.05
_ATOMIC_BYTES = 4096
"""A write to a pipe of up to this size does not mix with another worker's."""


class LogStream:
    """Lines wait in a bounded buffer for a thread, so a stalled reader loses old lines and blocks nothing."""

    def __init__(self, descriptor: int, most_lines: int = MAX_PENDING_LINES) -> None:
        self._descriptor = descriptor
        self._pending = collections.deque[bytes](maxlen=most_lines)
        self.add = self._pending.append
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._write, name="deciban-log", daemon=True)
        self._writer.start()
        atexit.register(self.close)

    def write(self, text: str) -> None:
        self.add(text.encode())

    def close(self) -> None:
        self._closing.set()
        self._writer.join(timeout=1)

    def _write(self) -> None:
        pending, is_last = self._pending, False
        while not is_last:
            is_last = self._closing.wait(_FLUSH_SECONDS)
            # Only the lines that are here now: chasing new ones would cost a write for each.
            lines = len(pending)
            while lines:
                block = bytearray()
                while lines and (not block or len(block) + len(pending[0]) <= _ATOMIC_BYTES):
                    block += pending.popleft()
                    lines -= 1
                with contextlib.suppress(OSError):
                    while block:
                        del block[: os.write(self._descriptor, block)]


@functools.cache
def access_log() -> LogStream:
    """One for all the apps of a process."""
    return LogStream(descriptor=1)


def access_line(request_id: bytes, method: str, path: str, status: int, seconds: float) -> bytes:
    line = {
        "time": datetime.now(UTC),
        "request_id": request_id.decode(),
        "method": method,
        "path": path[:MAX_LOGGED_PATH],
        "status": status,
        "duration_us": int(seconds * 1e6),
    }
    # Joining copies the line out of orjson's buffer, which is many times its size.
    return orjson.dumps(line) + b"\n"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "process": record.process,
            "message": super().format(record),
        }
        return orjson.dumps(line).decode()


def configure_logging() -> None:
    """For deciban's own processes. A host keeps its own configuration."""
    if not logging.root.handlers:
        handler = logging.StreamHandler(LogStream(descriptor=2, most_lines=2000))
        handler.setFormatter(JsonFormatter())
        logging.basicConfig(level=logging.WARNING, handlers=[handler])
        logging.getLogger("deciban").setLevel(logging.INFO)
        logging.captureWarnings(True)
