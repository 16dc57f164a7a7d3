"""Telling whoever waits that the compiler is at work."""

import sys
import time
from collections.abc import Callable

_SECONDS_BETWEEN_REPORTS = 4.0


def _print(message: str) -> None:
    print(f"deciban: {message}", file=sys.stderr, flush=True)


class Progress:
    def __init__(self) -> None:
        self.report: Callable[[str], object] = _print
        self.compiled = 0
        self._reported_at: float | None = None

    def begin_function(self) -> None:
        now = time.monotonic()
        if self._reported_at is None:
            self.report("Compiling the mathematics. This happens once, and the result is kept on disk.")
        elif now - self._reported_at > _SECONDS_BETWEEN_REPORTS:
            self.report(f"Still compiling. Functions done: {self.compiled}.")
        else:
            return
        self._reported_at = now


progress = Progress()


def report_progress_to(report: Callable[[str], object]) -> None:
    """Send the messages to this function, in place of stderr."""
    progress.report = report
