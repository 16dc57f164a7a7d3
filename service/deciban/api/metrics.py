"""Prometheus metrics, kept in memory that all workers share, so any worker reports the whole service.

Each worker writes only its own row, which needs no lock and no file.
"""

import enum
import itertools
import multiprocessing
import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence

import psutil
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

OTHER = "other"
STATUSES = (200, 307, 400, 401, 404, 405, 408, 413, 415, 422, 431, 499, 500, 503)
BUCKET_SECONDS = (0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0)


class Gauge(enum.IntEnum):
    HEAVY_REQUESTS = 0
    BUFFERED_BYTES = 1


_MEANINGS = ("Heavy requests that are running or waiting.", "Bytes of requests and answers in transit.")

# A row is the gauges, then a block for each path: counts by status, counts by duration, total duration.
_STATUS_CELLS = {status: cell for cell, status in enumerate(STATUSES)}
_OTHER_STATUS = len(STATUSES)
_BUCKETS = _OTHER_STATUS + 1
_SECONDS = _BUCKETS + len(BUCKET_SECONDS) + 1
_BLOCK = _SECONDS + 1


def _row_width(paths: int) -> int:
    return len(Gauge) + (paths + 1) * _BLOCK


class Counters:
    """The rows of several workers. They get it when they are spawned."""

    def __init__(self, paths: int, workers: int) -> None:
        spawn = multiprocessing.get_context("spawn")
        # Spare rows are for the workers that uvicorn adds, on SIGHUP or SIGTTIN.
        self.owners = spawn.Array("q", 2 * workers)
        self.rows = [spawn.RawArray("d", _row_width(paths)) for _ in range(2 * workers)]

    def claim_row(self) -> int:
        """A new worker goes on from the counts of a dead one."""
        with self.owners.get_lock():
            free = (
                row for row, owner in enumerate(self.owners[:]) if not (owner and psutil.pid_exists(owner))
            )
            row = next(free, -1)
            self.owners[row] = os.getpid()
        self.rows[row][: len(Gauge)] = [0.0] * len(Gauge)
        return row


class Metrics(Collector):
    def __init__(self, paths: Sequence[str], shared: Counters | None) -> None:
        self._blocks = {path: len(Gauge) + index * _BLOCK for index, path in enumerate([*paths, OTHER])}
        self._other_block = self._blocks[OTHER]
        memory = shared.rows if shared else [bytearray(8 * _row_width(len(paths)))]
        self._rows = [memoryview(row).cast("B").cast("d") for row in memory]
        self._row = self._rows[shared.claim_row() if shared else 0]

    def observe(self, path: str, status: int, seconds: float) -> None:
        row, block = self._row, self._blocks.get(path, self._other_block)
        row[block + _STATUS_CELLS.get(status, _OTHER_STATUS)] += 1.0
        row[block + _BUCKETS + bisect_left(BUCKET_SECONDS, seconds)] += 1.0
        row[block + _SECONDS] += seconds

    def add_to_gauge(self, gauge: Gauge, amount: int) -> None:
        self._row[gauge] += amount

    def collect(self) -> Iterator[Metric]:
        totals = [sum(cells) for cells in zip(*self._rows, strict=True)]
        for gauge in Gauge:
            yield GaugeMetricFamily(f"deciban_{gauge.name.lower()}", _MEANINGS[gauge], totals[gauge])

        requests = CounterMetricFamily("deciban_requests", "Requests finished.", labels=["path", "status"])
        durations = HistogramMetricFamily(
            "deciban_request_duration_seconds", "Time from headers to answer.", labels=["path"]
        )
        bounds = [*map(str, BUCKET_SECONDS), "+Inf"]
        for path, start in self._blocks.items():
            block = totals[start : start + _BLOCK]
            for status, count in zip([*STATUSES, OTHER], block[:_BUCKETS], strict=True):
                if count:
                    requests.add_metric([path, str(status)], count)
            if any(block):
                buckets = zip(bounds, itertools.accumulate(block[_BUCKETS:_SECONDS]), strict=True)
                durations.add_metric([path], list(buckets), block[_SECONDS])
        yield requests
        yield durations
