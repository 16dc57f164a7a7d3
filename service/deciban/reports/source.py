"""A request as JSON that survives being printed, copied and sent again."""

import json
import re
from collections.abc import Iterator
from typing import Any

_WIDTH = 100
# Anything but visible ASCII could be changed by a font, a clipboard or a PDF, and so could a run of spaces.
_SPACE_IN_A_RUN = re.compile(r"(?<= ) ")


def one_line(value: Any) -> str:
    return _SPACE_IN_A_RUN.sub(r"\\u0020", json.dumps(value))


def source(request: dict[str, Any]) -> str:
    """A field a line, and a long list's items filled into lines."""
    return "{\n" + ",\n".join(_field(key, value) for key, value in request.items()) + "\n}"


def _field(key: str, value: Any) -> str:
    line = f"  {one_line(key)}: {one_line(value)}"
    if len(line) <= _WIDTH or not isinstance(value, list):
        return line
    return f"  {one_line(key)}: [\n" + ",\n".join(_filled(value)) + "\n  ]"


def _filled(items: list[Any]) -> Iterator[str]:
    line = ""
    for item in map(one_line, items):
        if line and len(line) + len(item) + 6 > _WIDTH:
            yield f"    {line}"
            line = ""
        line = f"{line}, {item}" if line else item
    yield f"    {line}"
