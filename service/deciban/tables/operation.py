"""`/<question>/table`."""

from typing import Any

from deciban.engine import Answering, Operation, Plotting


def table_operations(single: Answering, batch: Answering | None, plot: Plotting) -> list[Operation[Any]]:
    return []
