"""`/<question>/report`."""

from typing import Any

from deciban.engine import Operation, Plotting


def report_operations(plot: Plotting) -> list[Operation[Any]]:
    return []
