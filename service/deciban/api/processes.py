"""Compute processes, seen from the worker. Compiled code cannot be interrupted, but its process can be killed.

loky spawns them. Unlike `multiprocessing`, it does not import the host's main script again, so that needs no guard.
"""

import contextlib
import logging
import os
import socket
import threading
import time
from collections.abc import Callable

import loky  # type: ignore[import-untyped]
import numpy as np
import psutil

from deciban.api import job as child
from deciban.api.bodies import SMALL_ANSWER_BYTES, Buffers, Parcel
from deciban.api.problems import overloaded, too_large
from deciban.api.settings import MEBIBYTE, Settings
from deciban.problems import ProblemError

WATCH_SECONDS = 0.01
RESTART_SECONDS = 2
"""A job that nobody waits for may run this long, since a new process would cost as much."""
BLOATED_BYTES = 640 * MEBIBYTE
"""A process that is left this large by its job is stopped, which gives the memory back."""
_LEAN_BYTES = 400 * MEBIBYTE
"""A job that runs out of memory in a process that began larger than this gets another try, in a new one."""
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # The service scales by processes, which BLAS's threads would only hinder.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # loky would end a process that has grown, while its answer is being sent.
}

logger = logging.getLogger(__name__)


class CrowdedError(Exception):
    """The job was stopped because it and others together ran out of memory."""


def resident_bytes(process: psutil.Process | None) -> int:
    with contextlib.suppress(psutil.Error):
        return process.memory_info().rss if process else 0
    return 0


def worker_bytes() -> int:
    return resident_bytes(psutil.Process())


class ComputeProcess:
    """Starts on first need, and leaves after `idle_seconds`. One thread at a time runs jobs in it."""

    def __init__(
        self, settings: Settings, buffers: Buffers, idle_seconds: float, family: list[ComputeProcess]
    ) -> None:
        self.process: psutil.Process | None = None
        self.busy = threading.Lock()
        self._settings, self._buffers, self._idle_seconds = settings, buffers, idle_seconds
        self._family = family
        self._executor: loky.ProcessPoolExecutor | None = None
        self._same_until = 0.0
        family.append(self)

    def run(self, job: child.Job, body: Parcel, answer: Parcel) -> str:
        """Fill `answer`, and return its media type. Closing `answer` from another thread stops the job."""
        self.busy.acquire()
        self._answer, self._started = answer, time.monotonic()
        self._next_check = self._started + WATCH_SECONDS
        self._began_lean = resident_bytes(self.process) <= _LEAN_BYTES
        try:
            try:
                self._wake()
            except loky.BrokenProcessPool:  # It died while idle, which is no fault of this job.
                self.stop()
                self._wake()
            return self._exchange(job, body, answer)
        except (loky.BrokenProcessPool, psutil.NoSuchProcess) as error:
            self.stop()
            logger.error("A compute process was lost on %s: %s", job.path, error)
            raise ProblemError(503, "compute_lost", "The computation was interrupted. Try again.") from None
        finally:
            if resident_bytes(self.process) > BLOATED_BYTES:
                self.stop()
            self._same_until = time.monotonic() + self._idle_seconds / 2
            self.busy.release()

    def _wake(self) -> None:
        """See that there is a process, and know which: loky replaces one that was idle."""
        if self._started < self._same_until and resident_bytes(self.process):
            return
        if self._executor is None:
            self._link, self._their_link = socket.socketpair()
            self._link.settimeout(WATCH_SECONDS)
            for end in (self._link, self._their_link):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MEBIBYTE)
            self._executor = loky.ProcessPoolExecutor(
                max_workers=1,
                timeout=self._idle_seconds,
                initializer=child.begin,
                initargs=(self._their_link, self._settings, os.getpid()),
                env=_ENVIRONMENT,
            )
        self.process = psutil.Process(self._watch(self._executor.submit(os.getpid).result, WATCH_SECONDS))

    def _exchange(self, job: child.Job, body: Parcel, answer: Parcel) -> str:
        assert self._executor
        chunks = body.chunks
        if body.is_closed:
            raise overloaded("The request was given up.")
        outcome = self._executor.submit(child.run, job)
        for chunk in chunks:
            unsent = memoryview(chunk)
            while unsent:
                unsent = unsent[self._watch(self._link.send, unsent) :]
        answered: child.Answered = self._watch(outcome.result, WATCH_SECONDS)
        chunks.clear()
        body.close()
        try:
            if answered.size > SMALL_ANSWER_BYTES:
                self._buffers.check_room()
        except ProblemError:
            answer.close()
            raise
        finally:
            # Even an answer that nobody wants is read, which leaves the process fit for the next job.
            self._receive(answered.size, answer)
        return answered.media_type

    def _receive(self, size: int, answer: Parcel) -> None:
        """NumPy asks for huge pages, which spares a large answer most of its page faults."""
        content = np.empty(size, np.uint8).data
        for start in range(0, size, MEBIBYTE):
            place = 0 if answer.is_closed else start  # An unwanted answer takes up no memory.
            chunk = unread = content[place : place + min(MEBIBYTE, size - start)]
            while unread:
                unread = unread[self._watch(self._link.recv_into, unread) :]
            answer.add(chunk)

    def _watch[Argument, Result](self, step: Callable[[Argument], Result], argument: Argument) -> Result:
        """Repeat a step that times out, and meanwhile stop the process if it must not go on."""
        while True:
            if (now := time.monotonic()) > self._next_check:
                self._next_check = now + WATCH_SECONDS
                if error := self._reason_to_stop(now):
                    self.stop()
                    raise error
            with contextlib.suppress(TimeoutError):
                return step(argument)
            if (
                step in (self._link.send, self._link.recv_into)
                and self.process
                and not self.process.is_running()
            ):
                raise psutil.NoSuchProcess(self.process.pid)

    def _reason_to_stop(self, now: float) -> Exception | None:
        if self._answer.is_closed and now > self._started + RESTART_SECONDS:
            return overloaded("The request was given up.")
        if now > self._started + (seconds := self._settings.compute_seconds):
            detail = f"The answer was not ready within {seconds:g} s. Ask for less at once."
            return ProblemError(503, "deadline_exceeded", detail)
        sizes = {each: size for each in self._family if (size := resident_bytes(each.process))}
        if worker_bytes() + sum(sizes.values()) <= self._settings.max_memory_bytes:
            return None
        if idle := [each for each in sizes if not each.busy.locked()]:
            idle[0].kill()
        elif sizes and max(sizes, key=sizes.__getitem__) is self:
            is_alone = len(sizes) == 1 and self._buffers.held_bytes <= 2 * self._settings.max_body_bytes
            if not (is_alone and self._began_lean):
                return CrowdedError()
            return too_large("The request needs more memory than the service may use.")
        return None

    def kill(self) -> None:
        if process := self.process:
            self.process = None
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()

    def stop(self) -> None:
        self.kill()
        if executor := self._executor:
            self._executor = None
            executor.shutdown(kill_workers=True)
            self._link.close()
            self._their_link.close()
