"""A row for each arm, from a table that has a row for each experiment and lists its arms' counts in one cell."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deciban.tables.files.reading import Reading
from deciban.tables.numbers import hold_several
from deciban.tables.sheet import Sheet, as_text, is_text


def spread_lists(sheet: Sheet, roles: Sequence[str], reading: Reading) -> Sheet:
    """The `roles` are those of numbers. A table with no lists comes back as it is."""
    names = list(dict.fromkeys(sheet.columns[role][0] for role in roles))
    columns = [sheet.cells[name] for name in names]
    if not all(map(_has_lists, columns)):
        return sheet
    lists = [pc.utf8_split_whitespace(as_text(cells)) if is_text(cells.type) else cells for cells in columns]
    lengths = np.column_stack([pc.list_value_length(cells).fill_null(0).to_numpy() for cells in lists])
    is_uneven = (lengths != lengths[:, :1]) | (lengths == 0)
    sheet.refuse_first(is_uneven, roles, "These cells must each list one number for every arm.")
    reading.check_bytes(sheet.cells.nbytes * float(lengths.max()))
    spread = sheet[np.repeat(np.arange(len(sheet)), lengths[:, 0])]
    for name, values in zip(names, lists, strict=True):
        spread = spread.with_column(name, pc.list_flatten(values))
    return spread


def _has_lists(cells: pa.ChunkedArray) -> bool:
    if is_text(cells.type):
        return bool(pc.any(hold_several(as_text(cells))).as_py())
    return bool(pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type))
