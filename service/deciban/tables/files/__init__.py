"""Reading a table's cells in parts. A file's first bytes say what it is, whatever its name or media type."""

import contextlib
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

import pyarrow as pa

from deciban.tables.errors import bad_table
from deciban.tables.files import columnar, text
from deciban.tables.files.reading import Reading
from deciban.tables.sending import Source, to_arrow, to_body
from deciban.tables.sheet import Sheet
lazy from deciban.tables.files import workbook

_NOT_TABLES = {
    (b"\xd0\xcf\x11\xe0",): "This is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.",
    (
        b"%PDF",
        b"\x89PNG",
        b"\xff\xd8\xff",
    ): "This is a PDF or a picture. Send the table as CSV, .xlsx or Parquet.",
    (
        b"\x28\xb5\x2f\xfd",
        b"\xfd7zXZ",
        b"BZh9",
        b"7z\xbc\xaf",
    ): "This file is compressed. Unpack it, or use gzip.",
    (b'{"', b"{\n", b"{\r", b"{ ", b"{}", b"[{", b"[\n", b"[\r"): (
        "This is JSON. Send a table here, and send JSON to the question's own path, without /table."
    ),
    (
        b"-" * 24,
    ): "This is a form upload. Send the file itself as the body: `curl --data-binary @file`, not `-F`.",
}


@contextlib.contextmanager
def parts_of(source: Source, reading: Reading) -> Iterator[Iterator[Sheet]]:
    """Each part has at least one row, and all have the same columns."""
    if isinstance(source, io.IOBase):
        source = to_body(source)
    if not isinstance(source, bytes | str | os.PathLike):
        yield columnar.read_frame(to_arrow(source), reading)
        return
    with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
        yield _read_file(file if file.seekable() else io.BytesIO(file.read()), reading)


def _read_file(file: IO[bytes], reading: Reading) -> Iterator[Sheet]:
    start, size = file.read(32), file.seek(0, os.SEEK_END)
    file.seek(0)
    for signatures, detail in _NOT_TABLES.items():
        if start.startswith(signatures):
            raise bad_table(detail)
    try:
        if start.startswith(b"PAR1\x15"):
            yield from columnar.read_parquet(file, reading)
        elif start.startswith(b"PK\x03\x04"):
            yield from workbook.read_workbook(file, reading)
        else:
            if start.startswith((b"ARROW1\0", b"\xff\xff\xff\xff")):
                parts = columnar.read_arrow(file, reading)
            elif start.startswith(b"\x1f\x8b"):
                parts = text.read_text(cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb")), reading)
            else:
                parts = text.read_text(file, reading)
            for part in parts:
                reading.show_progress(file.tell() / size)
                yield part
    except (pa.ArrowException, OSError, EOFError, zlib.error, UnicodeError) as error:
        cause = str(error).partition("\n")[0][:200].rstrip(".")
        raise bad_table(
            f"The file is damaged or cut short: {cause}. With curl, use `--data-binary @file`."
        ) from None
