"""Long JSON lists of plain counts, read straight into arrays.

A JSON parser makes an object of each number, which takes longer than scoring its row. This takes only what is beyond
doubt, and leaves all else in the body for that parser.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deciban.core.jit import Column, entry, inlined

type Text = np.ndarray[tuple[int], np.dtype[np.uint8]]

_OPEN, _CLOSE, _COMMA, _POINT, _ZERO, _NINE, _SPACE = b"[],.09 "
_SPACES = sum(1 << byte for byte in b" \t\n\r")
_NULL = tuple(b"null")
_MOST_DIGITS = 16
_END = bytes(len(_NULL))  # It fits nowhere in a list, so reading stops at it.
_ESCAPED_LETTER = re.compile(rb"\\u00[67]")


class _Place(NamedTuple):
    at: int  # In the text. It is 0 once something else than counts was met.
    cells: int


def lift(body: bytes, dimensions: Mapping[str, int]) -> tuple[bytes, dict[str, NDArray[np.float64]]]:
    """The body with the named lists emptied, and their arrays. A list of lists must have rows of one length."""
    text, arrays, cuts = np.frombuffer(bytearray().join([body, _END]), np.uint8), {}, []
    for name, depth in dimensions.items():
        if key := re.search(rb'"%b"\s*:\s*(?=\[)' % name.encode(), body):
            cells = np.empty(len(body) // 2)
            (end, count), width = _read(text, key.end(), cells, depth == 2)
            if end:
                arrays[name] = cells[:count].reshape(-1, width) if depth == 2 else cells[:count]
                cuts.append((key.end(), end))
    kept, start = [], 0
    for first, last in sorted(cuts):
        kept.append(body[start:first])
        start = last
    rest = b"[]".join([*kept, body[start:]])
    # If a name stands twice, perhaps in disguise, the list that was read may not be the one that counts.
    if _ESCAPED_LETTER.search(rest) or any(rest.count(b'"%b"' % name.encode()) > 1 for name in arrays):
        return body, {}
    return rest, arrays


@inlined
def _byte(text: Text, at: int) -> int:
    return int(np.int64(text[np.uint64(at)]))


@inlined
def _past_spaces(text: Text, at: int) -> int:
    while _byte(text, at) <= _SPACE and _SPACES >> _byte(text, at) & 1:
        at += 1
    return at


@inlined
def _read_count(text: Text, start: int) -> tuple[int, float]:
    """Digits, perhaps with ".0", or null. Returns their end, or 0, and their value."""
    at, value = start, 0
    while _ZERO <= _byte(text, at) <= _NINE:
        at, value = at + 1, 10 * value + (_byte(text, at) - _ZERO)
    if at == start:
        while at - start < len(_NULL) and _byte(text, at) == _NULL[at - start]:
            at += 1
        return at if at - start == len(_NULL) else 0, np.nan
    if at - start > _MOST_DIGITS or (at - start > 1 and _byte(text, start) == _ZERO):
        return 0, np.nan
    return at + 2 if _byte(text, at) == _POINT and _byte(text, at + 1) == _ZERO else at, float(value)


@inlined
def _read_list(text: Text, at: int, cells: Column, count: int) -> _Place:
    expected = _OPEN
    while _byte(text, at) == expected:
        at, value = _read_count(text, _past_spaces(text, at + 1))
        if at == 0:
            break
        cells[np.uint64(count)] = value
        at, count, expected = _past_spaces(text, at), count + 1, _COMMA
        if _byte(text, at) == _CLOSE:
            return _Place(at + 1, count)
    return _Place(0, 0)


@entry
def _read(text: Text, at: int, cells: Column, has_rows: bool) -> tuple[_Place, int]:
    """The end of the list that opens at `at`, and the length of its rows."""
    if not has_rows:
        return _read_list(text, at, cells, 0), 1
    count, width, expected = 0, 0, _OPEN
    while _byte(text, at) == expected:
        at, grown = _read_list(text, _past_spaces(text, at + 1), cells, count)
        width = width or grown
        if at == 0 or grown != count + width:
            break
        at, count, expected = _past_spaces(text, at), grown, _COMMA
        if _byte(text, at) == _CLOSE:
            return _Place(at + 1, count), width
    return _Place(0, 0), 0
