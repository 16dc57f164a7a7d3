"""`deciban serve`: listening, uvicorn's workers, and shutdown."""

import functools
import logging
import math
import multiprocessing
import os
import pkgutil
import signal
import socket
import sys
from types import FrameType
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from deciban.api.app import app_of
from deciban.api.connection import Connection
from deciban.api.job import tune_memory, when_orphaned
from deciban.api.logs import configure_logging
from deciban.api.metrics import Counters
from deciban.api.route import Route
from deciban.api.service import CATALOGUE, PAGE_PATHS, Service
from deciban.api.settings import MEBIBYTE, Settings, SettingsError

BACKLOG = 4096
MAX_CONNECTIONS = 4096
SPARE_DESCRIPTORS = 192
KEEP_ALIVE_SECONDS = 75
"""Longer than the 60 s after which common load balancers drop an idle connection, so they close first."""

logger = logging.getLogger(__name__)


def serve(settings: Settings, catalogue: str = CATALOGUE) -> None:
    configure_logging()
    with _listen(settings) as listener:
        host, port = listener.getsockname()[:2]
        config = _Config(
            settings, catalogue, f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        )
        if settings.workers == 1:
            uvicorn.Server(config).run([listener])
        else:
            _Supervisor(config, [listener]).run()
    logger.info("Stopped.")


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=BACKLOG)
    except OSError as error:
        place = f"{settings.host} port {settings.port}"
        raise SettingsError(f"Cannot listen on {place}: {error.strerror}. Change --host or --port.") from None


def _most_connections() -> int:
    """Raise the limit on descriptors, which is often 1,024, as far as is needed and allowed."""
    if sys.platform == "win32":
        return MAX_CONNECTIONS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = min(MAX_CONNECTIONS + SPARE_DESCRIPTORS, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    return max(allowed - SPARE_DESCRIPTORS, allowed // 4)


class _Config(uvicorn.Config):
    """uvicorn sends this to each worker, which calls `load`."""

    def __init__(self, settings: Settings, catalogue: str, url: str) -> None:
        super().__init__(
            "",
            workers=settings.workers,
            ws="none",
            lifespan="on",
            log_config=None,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            backlog=BACKLOG,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_lame_duck=settings.drain_seconds,
            timeout_graceful_shutdown=math.ceil(settings.queue_seconds + settings.compute_seconds),
            timeout_worker_healthcheck=30,
        )
        self._settings, self._catalogue, self._url, self._supervisor = settings, catalogue, url, os.getpid()
        paths = len(pkgutil.resolve_name(catalogue)) + len(PAGE_PATHS)
        self._counters = Counters(paths, self.workers) if self.workers > 1 else None
        self.interrupted = multiprocessing.RawValue("b") if self.workers > 1 else None

    def load(self) -> None:
        configure_logging()
        service = Service(self._settings, self._catalogue, self._counters)
        routes = {path.encode(): Route(operation, service) for path, operation in service.operations.items()}
        self.app = app_of(service)
        self.http = functools.partial(Connection, service, routes, _most_connections())  # type: ignore[assignment]
        super().load()
        self._handle_signals(service, signal.getsignal(signal.SIGTERM).__self__)  # type: ignore[union-attr]
        if self.workers > 1:
            when_orphaned(lambda: signal.raise_signal(signal.SIGTERM), self._supervisor)
        service.load_now()
        tune_memory(block_bytes=16 * MEBIBYTE)
        logger.info("Listening on %s", self._url)

    def _handle_signals(self, service: Service, server: uvicorn.Server) -> None:
        """In place of uvicorn's handler, which fails no probe and ends the process by the signal."""

        def stop(received: int, _: FrameType | None) -> None:
            is_forced = received == signal.SIGINT and service.is_draining and self.workers == 1
            if is_forced or not service.is_loaded:
                os._exit(128 + received)
            if received == signal.SIGINT or self.interrupted:
                # Someone at a terminal has no load balancer to wait for.
                self.timeout_lame_duck = 0
            service.is_draining = server.should_exit = True

        for each in uvicorn.server.HANDLED_SIGNALS:
            signal.signal(each, stop)


class _Supervisor(Multiprocess):
    def __init__(self, config: _Config, sockets: list[socket.socket]) -> None:
        super().__init__(config, sockets)
        self._interrupted: Any = config.interrupted
        signal.signal(signal.SIGINT, self._interrupt)

    def _interrupt(self, *_: object) -> None:
        if self._interrupted or self.should_exit.is_set():
            for worker in self.processes:
                worker.process.kill()
            os._exit(128 + signal.SIGINT)
        self._interrupted.value = True
        self.signal_queue.append(signal.SIGINT)

    def terminate_all(self) -> None:
        """Its own copy of the socket would take connections that no worker will answer."""
        self.sockets[0].close()
        super().terminate_all()
