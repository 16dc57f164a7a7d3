"""What runs inside a compute process. Bodies and answers cross on a socket, which spares pickle's copies."""

import gc
import os
import pkgutil
import signal
import socket
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import psutil

from deciban.api.bodies import check_density, unpacked
from deciban.api.logs import configure_logging
from deciban.api.settings import MEBIBYTE, Settings
from deciban.engine import Content, Operation
from deciban.problems import ProblemError

SHORT_SECONDS = 1.0
SHORT_BYTES = 4 * MEBIBYTE
"""A job within both of these may use the process that is kept for short jobs."""
ROOM_TO_SPARE = 2
"""An estimate must fit this many times into the deadline, so that a slower machine finishes too."""

_link: socket.socket
_settings: Settings


class Job(NamedTuple):
    catalogue: str
    """The import path of the operations."""
    path: str
    query: bytes
    size: int
    must_be_short: bool = False


class Answered(NamedTuple):
    media_type: str
    size: int


class NotShortError(Exception):
    """Once parsed, the job turned out to belong in the long lane."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


def seconds_to_parse(size: int) -> float:
    """The estimate for a body that has not been parsed yet."""
    return 0.002 + 5e-8 * size


def check_work(seconds: float, settings: Settings) -> None:
    if seconds > (most := settings.compute_seconds / ROOM_TO_SPARE):
        detail = f"This would take about {seconds:.3g} s, and the limit is {most:g} s. Ask for less at once."
        raise ProblemError(422, "too_much_work", detail)


def when_orphaned(act: Callable[[], object], parent: int) -> None:
    """Call `act` from a thread, once this process has lost its parent."""

    def watch() -> None:
        while os.getppid() == parent and psutil.pid_exists(parent):
            time.sleep(0.5)
        act()

    threading.Thread(target=watch, daemon=True).start()


def begin(link: socket.socket, settings: Settings, worker: int) -> None:
    global _link, _settings
    _link, _settings = link, settings
    # A signal to the whole process group must not cut short the work in flight.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    when_orphaned(lambda: os._exit(1), worker)
    configure_logging()
    tune_memory(block_bytes=31 * MEBIBYTE)


def tune_memory(block_bytes: int) -> None:
    # By default the collector scans what is loaded for good, and a large answer's objects, again and again.
    gc.freeze()
    gc.set_threshold(20_000)
    # glibc reuses blocks up to the largest freed so far (mallopt(3)), which saves a batch thousands of page faults.
    bytes(block_bytes)


def run(job: Job) -> Answered:
    with _link.makefile("rb") as incoming:
        media_type, answer = respond(job, incoming.read(job.size), _settings)
    # The worker starts to read once it has the size.
    threading.Thread(target=_link.sendall, args=[answer], daemon=True).start()
    return Answered(media_type, len(answer))


def respond(job: Job, body: bytes, settings: Settings) -> Content:
    body = unpacked(body, settings.max_body_bytes)
    if job.must_be_short and len(body) > SHORT_BYTES:
        raise NotShortError(seconds_to_parse(len(body)))
    operation: Operation[Any] = pkgutil.resolve_name(job.catalogue)[job.path]
    if operation.form:
        check_density(body)
    task = operation.parse(body, job.query)
    del body
    check_work(seconds := operation.seconds(task), settings)
    if job.must_be_short and seconds > SHORT_SECONDS:
        raise NotShortError(seconds)
    return operation.respond(task)
