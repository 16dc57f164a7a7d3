"""Heavy work, in child processes behind a bounded queue.

Compiled code holds the GIL and cannot be interrupted, so a thread would stall the event loop and outlive its
deadline. A child is forked on first need: it starts in milliseconds and shares the worker's imports.
"""

import asyncio
import gc
import logging
import os
import pickle
import signal
import socket
import struct
import traceback
from collections.abc import Mapping
from typing import Any, NoReturn

from deciban.api.bodies import check_density
from deciban.api.problems import Headers, Reply, overloaded, reply
from deciban.api.route import QuestionRoute
from deciban.api.settings import MEBIBYTE, Settings
from deciban.problems import ProblemError

ChunkedReply = tuple[int, Headers, list[bytes]]

# A message is these two lengths, a pickled head, and a body that is passed on untouched.
_LENGTHS = struct.Struct("QQ")
_CHUNK_BYTES = MEBIBYTE
_ORPHAN_GRACE_SECONDS = 1
_WORKER_BLOCK_BYTES = 8 * MEBIBYTE
_CHILD_BLOCK_BYTES = 31 * MEBIBYTE
_FAILED = 0
"""In place of a status: the body is a traceback, for the log."""

logger = logging.getLogger(__name__)


class ComputePool:
    def __init__(self, routes: Mapping[str, QuestionRoute], settings: Settings) -> None:
        self.jobs = 0
        """Running and waiting."""
        self._routes = routes
        self._settings = settings
        self._turns = asyncio.Semaphore(settings.compute_processes)
        self._idle: list[_Child] = []
        _reuse_memory(_WORKER_BLOCK_BYTES)

    async def run(self, path: str, query: bytes, body: list[bytes]) -> ChunkedReply:
        if self.jobs >= self._settings.compute_processes + self._settings.queue_length:
            raise overloaded("The queue for heavy requests is full.")
        self.jobs += 1
        try:
            try:
                async with asyncio.timeout(self._settings.queue_seconds):
                    await self._turns.acquire()
            except TimeoutError:
                raise overloaded("The request waited too long for its turn.") from None
            try:
                return await self._run_in_child(path, query, body)
            finally:
                self._turns.release()
        finally:
            self.jobs -= 1

    async def _run_in_child(self, path: str, query: bytes, body: list[bytes]) -> ChunkedReply:
        seconds = self._settings.compute_seconds
        self.reap()
        try:
            child = self._idle.pop() if self._idle else _Child(self._routes, seconds)
            try:
                async with asyncio.timeout(seconds):
                    (status, headers), chunks = await child.exchange((path, query), body)
            except BaseException:
                child.kill()
                raise
        except TimeoutError:
            detail = f"The answer was not ready within {seconds:g} s. Try again, or ask for less at once."
            raise ProblemError(503, "deadline_exceeded", detail) from None
        except OSError as error:
            logger.error("A compute process was lost on %s: %r", path, error)
            raise ProblemError(503, "compute_lost", "The computation was interrupted. Try again.") from None
        self._idle.append(child)
        if status == _FAILED:
            raise RuntimeError(f"In the compute process:\n{b''.join(chunks).decode()}")
        return status, headers, chunks

    def reap(self) -> None:
        """Forget the children that died while idle."""
        self._idle = [child for child in self._idle if not child.has_exited()]

    def close(self) -> None:
        while self._idle:
            self._idle.pop().kill()


class _Child:
    def __init__(self, routes: Mapping[str, QuestionRoute], seconds: float) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            for end in (self._socket, theirs):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _CHUNK_BYTES)
            self._pid = os.fork()
            if self._pid == 0:
                _serve(theirs, routes, seconds)
        self._socket.setblocking(False)

    async def exchange(self, head: object, body: list[bytes]) -> tuple[Any, list[bytes]]:
        loop = asyncio.get_running_loop()
        for chunk in (_frame(head, sum(map(len, body))), *body):
            await loop.sock_sendall(self._socket, chunk)
        head_bytes, body_bytes = _LENGTHS.unpack(b"".join(await self._receive(_LENGTHS.size)))
        return pickle.loads(b"".join(await self._receive(head_bytes))), await self._receive(body_bytes)

    async def _receive(self, size: int) -> list[bytes]:
        chunks = []
        while size:
            chunk = await asyncio.get_running_loop().sock_recv(self._socket, min(size, _CHUNK_BYTES))
            if not chunk:
                raise ConnectionResetError("the process ended")
            chunks.append(chunk)
            size -= len(chunk)
        return chunks

    def has_exited(self) -> bool:
        exited, _ = os.waitpid(self._pid, os.WNOHANG)
        if exited:
            self._socket.close()
        return bool(exited)

    def kill(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        self._socket.close()


def _reuse_memory(block_bytes: int) -> None:
    """Have malloc keep freed blocks up to this size, which saves a batch thousands of page faults.

    glibc raises its thresholds to the largest block freed so far, up to 32 MiB: see mallopt(3).
    """
    bytes(block_bytes)


def _frame(head: object, body_bytes: int) -> bytes:
    pickled = pickle.dumps(head)
    return _LENGTHS.pack(len(pickled), body_bytes) + pickled


def _serve(link: socket.socket, routes: Mapping[str, QuestionRoute], seconds: float) -> NoReturn:
    """The child's life: answer requests until the worker closes the link."""
    try:
        _leave_worker(link.fileno())
        _reuse_memory(_CHILD_BLOCK_BYTES)
        incoming = link.makefile("rb")
        while lengths := incoming.read(_LENGTHS.size):
            head_bytes, body_bytes = _LENGTHS.unpack(lengths)
            path, query = pickle.loads(incoming.read(head_bytes))
            # The worker enforces the deadline. The alarm ends a child whose worker has died.
            signal.setitimer(signal.ITIMER_REAL, seconds + _ORPHAN_GRACE_SECONDS)
            status, headers, body = _answer(routes[path], query, incoming.read(body_bytes))
            link.sendall(_frame((status, headers), len(body)))
            link.sendall(body)
            del body
            signal.setitimer(signal.ITIMER_REAL, 0)
    finally:
        os._exit(0)


def _leave_worker(link: int) -> None:
    """Let go of the worker's signals and sockets: a connection stays open while any process holds it."""
    gc.freeze()
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    # A signal to the whole process group must not cut short the work in flight.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.closerange(3, link)
    os.closerange(link + 1, os.sysconf("SC_OPEN_MAX"))


def _answer(route: QuestionRoute, query: bytes, body: bytes) -> Reply:
    try:
        check_density(body)
        return route.answer(route.operation.parse(body, query))
    except ProblemError as error:
        return reply(error)
    except Exception:
        return _FAILED, [], traceback.format_exc().encode()
