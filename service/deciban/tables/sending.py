"""Turning what a Python caller has into a table's body and query."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pydantic_core
lazy import pyarrow as pa

from deciban.tables.errors import bad_table

type Source = str | os.PathLike[str] | bytes | io.IOBase | Mapping[str, Any] | Any
"""A file's path, its bytes or the open file, a dictionary of columns, or any dataframe."""


def to_body(source: Source) -> bytes:
    """A file as it is, and a dataframe as Arrow."""
    if isinstance(source, bytes):
        return source
    if isinstance(source, str | os.PathLike):
        return Path(source).read_bytes()
    if isinstance(source, io.IOBase):
        content: str | bytes = source.read()
        return content.encode() if isinstance(content, str) else content
    table, sink = to_arrow(source), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    return bytes(sink.getvalue())


def to_arrow(frame: Any) -> pa.Table:
    try:
        return pa.table(frame)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise bad_table(
            f"This {type(frame).__name__} cannot be read as a table: {error}. "
            "Give a path, or a dataframe with one type in each column."
        ) from None


def to_query(query: Mapping[str, Any]) -> dict[str, str]:
    """Text stays as it is, None is left out, and the rest is written as JSON."""
    return {
        name: value if isinstance(value, str) else _to_json(value)
        for name, value in query.items()
        if value is not None
    }


def _to_json(value: Any) -> str:
    return pydantic_core.to_json(value, fallback=lambda array: array.tolist()).decode()
