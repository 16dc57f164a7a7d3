"""Where a request that is too costly for the event loop waits and runs, by its estimated seconds.

Each lane is a queue in front of threads. Nothing here belongs to one event loop or needs a lifespan.
"""

import asyncio
import contextlib
import queue
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from deciban.api.bodies import SMALL_ANSWER_BYTES, Buffers, Parcel
from deciban.api.job import SHORT_BYTES, SHORT_SECONDS, Job, NotShortError
from deciban.api.problems import overloaded
from deciban.api.processes import ComputeProcess, CrowdedError
from deciban.api.settings import Settings
from deciban.engine import Operation

LOOP_SECONDS = 0.001
"""Up to this estimate a request is answered on the event loop."""
THREAD_SECONDS = 0.025
"""Up to this it is answered in a thread of the worker, which works because kernels release the GIL."""
SHORT_IDLE_SECONDS, LONG_IDLE_SECONDS = 60, 5


class Lane:
    """Admits a job if the work that waits before it fits into the longest wait."""

    def __init__(self, width: int, settings: Settings) -> None:
        self.threads = ThreadPoolExecutor(width, "deciban")
        self._width, self._settings = width, settings
        self._jobs, self._waiting_seconds = 0, 0.0
        self._lock = threading.Lock()

    def is_free(self) -> bool:
        return self._jobs < self._width

    async def run[Result](self, seconds: float, work: Callable[[], Result]) -> Result:
        is_full = self._jobs >= self._width + self._settings.queue_length
        if is_full or self._waiting_seconds > self._width * self._settings.queue_seconds:
            raise overloaded("Too much work is waiting.")

        def start() -> Result:
            self._count(0, -seconds)
            try:
                return work()
            finally:
                self._count(-1, 0)

        self._count(1, seconds)
        job = self.threads.submit(start)
        job.add_done_callback(lambda job: self._count(-1, -seconds) if job.cancelled() else None)
        # Cancelling a job that has started does nothing, so this ends only the wait for a turn.
        timer = asyncio.get_running_loop().call_later(self._settings.queue_seconds, job.cancel)
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise overloaded("The request waited too long for its turn.") from None
        finally:
            timer.cancel()

    def _count(self, jobs: int, seconds: float) -> None:
        with self._lock:
            self._jobs += jobs
            self._waiting_seconds += seconds


class Lanes:
    """A thread, a process that is kept for short jobs, and processes for the rest."""

    def __init__(self, settings: Settings, buffers: Buffers) -> None:
        self.thread = Lane(1, settings)
        self._short, self._long = Lane(1, settings), Lane(settings.compute_processes, settings)
        self._buffers = buffers
        self._family: list[ComputeProcess] = []
        # The process that was used last goes first, so that the others can leave.
        self._free = {lane: queue.LifoQueue[ComputeProcess]() for lane in (self._short, self._long)}
        self._free[self._short].put(ComputeProcess(settings, buffers, SHORT_IDLE_SECONDS, self._family))
        for _ in range(settings.compute_processes):
            self._free[self._long].put(ComputeProcess(settings, buffers, LONG_IDLE_SECONDS, self._family))

    async def in_thread(self, operation: Operation[Any], task: object, seconds: float, answer: Parcel) -> str:
        """Fill `answer`, and return its media type."""
        media_type, content = await self.thread.run(seconds, lambda: operation.respond(task))
        if len(content) > SMALL_ANSWER_BYTES:
            self._buffers.check_room()
        answer.add(content)
        return media_type

    async def in_process(self, job: Job, seconds: float, body: Parcel, answer: Parcel) -> str:
        is_short = seconds <= SHORT_SECONDS and job.size <= SHORT_BYTES
        if is_short and (self._short.is_free() or not self._long.is_free()):
            try:
                return await self._run(self._short, job._replace(must_be_short=True), seconds, body, answer)
            except NotShortError as error:
                seconds = error.seconds
        return await self._run(self._long, job, seconds, body, answer)

    async def _run(self, lane: Lane, job: Job, seconds: float, body: Parcel, answer: Parcel) -> str:
        def work() -> str:
            process = self._free[lane].get()
            try:
                with contextlib.suppress(CrowdedError):
                    return process.run(job, body, answer)
                # One more try, when the jobs that shared the memory with it have ended.
                for other in self._family:
                    with other.busy:
                        pass
                return process.run(job, body, answer)
            except CrowdedError:
                raise overloaded("Memory is short.") from None
            finally:
                self._free[lane].put(process)

        return await lane.run(seconds, work)

    def close(self) -> None:
        for process in self._family:
            process.stop()
