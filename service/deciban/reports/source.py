"""A request as JSON that survives being printed, copied and sent again."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

_WIDTH = 100
_SPACE_IN_A_RUN = re.compile(r"(?<= ) ")


def source(value: Any, indent: str = "", lead: str = "") -> str:
    """Lines end only between values, since a line end inside a string would spoil it."""
    line = f"{indent}{lead}{_one_line(value)}"
    if len(line) <= _WIDTH or not isinstance(value, dict | list):
        return line
    inner = f"{indent}  "
    if isinstance(value, dict):
        fields = [source(each, inner, f"{_one_line(key)}: ") for key, each in value.items()]
        return f"{indent}{lead}{{\n" + ",\n".join(fields) + f"\n{indent}}}"
    items = _filled(source(each, inner) for each in value)
    return f"{indent}{lead}[\n" + ",\n".join(items) + f"\n{indent}]"


def _one_line(value: Any) -> str:
    """A font, a clipboard or a PDF could change anything but visible ASCII, and could shorten a run of spaces."""
    return _SPACE_IN_A_RUN.sub(r"\\u0020", json.dumps(value))


def _filled(items: Iterable[str]) -> Iterator[str]:
    """Short items share a line."""
    line = ""
    for item in items:
        if line and len(line) + len(item) > _WIDTH:
            yield line
            line = ""
        line = f"{line}, {item.lstrip()}" if line else item
    yield line
