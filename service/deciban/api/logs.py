"""JSON logs: events on standard error, one line a request on standard output. Bodies are never logged."""

import atexit
import collections
import contextlib
import functools
import logging
import os
import threading
from collections.abc import Callable
from datetime import UTC, datetime

import orjson

MAX_PENDING_LINES = 50_000
MAX_LOGGED_PATH = 64
_FLUSH_SECONDS = 0.05
_ATOMIC_BYTES = 4096
"""A write to a pipe of up to this size does not mix with another worker's."""

type Access = tuple[float, bytes, str, str, int, float]
"""A request's time, id, method, path, status and seconds."""


class LogStream[Entry]:
    """Entries wait in a bounded buffer for a thread, so a stalled reader loses old lines and blocks nothing."""

    def __init__(self, descriptor: int, to_line: Callable[[Entry], bytes], most_lines: int) -> None:
        self._descriptor, self._to_line = descriptor, to_line
        self._pending = collections.deque[Entry](maxlen=most_lines)
        self.write = self._pending.append
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._write, name="deciban-log", daemon=True)
        self._writer.start()
        atexit.register(self.close)

    def close(self) -> None:
        self._closing.set()
        self._writer.join(timeout=1)

    def _write(self) -> None:
        pending, is_last = self._pending, False
        while not is_last:
            is_last = self._closing.wait(_FLUSH_SECONDS)
            # Only the lines that are here now: chasing new ones would cost a write for each.
            block = bytearray()
            for _ in range(len(pending)):
                line = self._to_line(pending.popleft())
                if len(block) + len(line) > _ATOMIC_BYTES:
                    self._empty(block)
                block += line
            self._empty(block)

    def _empty(self, block: bytearray) -> None:
        with contextlib.suppress(OSError):
            while block:
                del block[: os.write(self._descriptor, block)]
        block.clear()


@functools.cache
def access_log() -> LogStream[Access]:
    """One for all the apps of a process."""
    return LogStream(1, _access_line, MAX_PENDING_LINES)


def _access_line(access: Access) -> bytes:
    time, request_id, method, path, status, seconds = access
    line = {
        "time": datetime.fromtimestamp(time, UTC),
        "request_id": request_id.decode(),
        "method": method,
        "path": path,
        "status": status,
        "duration_us": int(seconds * 1e6),
    }
    return orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)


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
        handler = logging.StreamHandler(LogStream(2, str.encode, most_lines=2000))
        handler.setFormatter(JsonFormatter())
        logging.basicConfig(level=logging.WARNING, handlers=[handler])
        logging.getLogger("deciban").setLevel(logging.INFO)
        logging.captureWarnings(True)
