"""An answer's nested figures as flat, named columns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from deciban.engine import to_json
from deciban.schemas.answers import Answer

_NOT_FIGURES = {"summary", "warnings", "version", "prior", "bias_prior", "posterior", "next_sample_prior"}
_NOT_ROWS = {"warnings", "highest_density_region"}


def as_json(answer: Answer) -> dict[str, Any]:
    whole: dict[str, Any] = orjson.loads(to_json(answer))
    return whole


def rows_in(whole: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The answer's samples, looks, arms or the like: its first list of objects."""
    lists = (value for name, value in whole.items() if isinstance(value, list) and name not in _NOT_ROWS)
    return next((rows for rows in lists if rows and isinstance(rows[0], dict)), [])


def columns_of(objects: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Less those that are null throughout."""
    rows = [dict(flatten(each)) for each in objects]
    fullest_first = sorted(rows, key=len, reverse=True)
    names = dict.fromkeys(name for row in fullest_first for name, value in row.items() if value is not None)
    return {name: [row.get(name) for row in rows] for name in names}


def flatten(value: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each single figure, named as in a batch: `ratio.equal_tailed_interval.lower` is `ratio_lower`."""
    for name, part in value.items():
        if name in _NOT_FIGURES or isinstance(part, list):
            continue
        if isinstance(part, dict):
            yield from flatten(part, prefix if name == "equal_tailed_interval" else f"{prefix}{name}_")
        else:
            yield prefix + name, part
