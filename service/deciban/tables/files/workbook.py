"""Excel's .xlsx."""

import contextlib
import datetime
import warnings
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import openpyxl

from deciban.problems import ProblemError
from deciban.tables.errors import bad_table, listed, quoted
from deciban.tables.files.grid import Header, Row, find_header, read_grid
from deciban.tables.files.reading import MEBIBYTE, Reading
from deciban.tables.roles import fold
from deciban.tables.sheet import Sheet

# Its XML takes far longer to read, byte for byte, than any other format.
MAX_WORKBOOK_BYTES = 32 * MEBIBYTE


def read_workbook(file: IO[bytes], reading: Reading) -> Iterator[Sheet]:
    reading.usual_decimal = "point"
    with _naming_damage():
        # `zipfile` never unpacks more than these stated sizes.
        reading.check_bytes(
            sum(part.file_size for part in zipfile.ZipFile(file).infolist()), MAX_WORKBOOK_BYTES
        )
        with warnings.catch_warnings(action="ignore"):  # They are about styles.
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        title, header = _choose_worksheet(book, reading)
        yield from read_grid(_rows(book[title], reading), header, reading, is_aligned=True)


@contextlib.contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except ProblemError:
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file.
        raise bad_table(
            "This zip file is not an .xlsx workbook, or it is damaged. Save the table as .xlsx or CSV. "
            "With curl, use `--data-binary @file`."
        ) from None


def _choose_worksheet(book: Any, reading: Reading) -> tuple[str, Header]:
    stated = reading.options.sheet
    titles = [
        sheet.title
        for sheet in book.worksheets
        if (fold(sheet.title) == fold(stated) if stated else sheet.sheet_state == "visible")
    ]
    if not titles:
        raise bad_table(f"No sheet is named {quoted(stated)}. The workbook has {listed(book.sheetnames)}.")
    headers = {title: find_header(_rows(book[title], reading), reading) for title in titles}
    best = max(headers, key=headers.__getitem__)
    rivals = [title for title in titles if headers[title].names_found == headers[best].names_found > 0]
    if len(rivals) > 1:
        raise bad_table(f"Several sheets have these columns: {listed(rivals)}. Set `sheet` to one of them.")
    return best, headers[best]


def _rows(worksheet: Any, reading: Reading) -> Iterator[Row]:
    # Some programs state a size that leaves rows out.
    worksheet.reset_dimensions()
    cells = size = 0
    for values in worksheet.iter_rows(values_only=True):
        row = ["" if value is None else _text(value) for value in values]
        # One stored string may fill any number of cells.
        cells, size = cells + len(row) + 1, size + sum(map(len, row))
        reading.check_cells(cells)
        reading.check_bytes(size)
        yield row


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}" if value % 1 else f"{value:.0f}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)
