"""What a column can be to a question, and finding the columns that the query names."""

import contextlib
import enum
import json
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from deciban.tables.errors import bad_table, quoted


class Kind(enum.Enum):
    COUNT = enum.auto()
    AMOUNT = enum.auto()
    """A number that need not be whole, such as a weight or an exposure."""
    TEXT = enum.auto()


@dataclass(frozen=True)
class Role:
    name: str
    kind: Kind
    description: str
    is_required: bool = False
    is_many: bool = False
    """Whether it may name several columns."""


type Columns = dict[str, list[str]]
"""For each role that the table fills, the names of its columns as the file spells them."""


def fold(text: str) -> str:
    """The form in which names and outcomes are compared: whatever their case, spacing or accents' encoding."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\ufeff", "").casefold().split())


def split_names(text: str) -> list[str]:
    """Several columns are named with commas between them, or as a JSON list."""
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(names := json.loads(text), list):
            return list(map(str, names))
    return text.split(",")


def find_columns(role: Role, wanted: str, names: Sequence[str]) -> list[str]:
    """The columns that `wanted` names, or none if any is missing."""
    if found := _find(wanted, names):
        return [found]
    several = [_find(name, names) for name in split_names(wanted)] if role.is_many else []
    return list(filter(None, several)) if all(several) else []


def _find(wanted: str, names: Iterable[str]) -> str | None:
    folded = fold(wanted)
    alike = [name for name in names if fold(name) == folded]
    found = [name for name in alike if name.strip() == wanted.strip()] or alike
    if len(found) > 1:
        raise bad_table(f"{len(found)} columns are named {quoted(wanted)}. Rename all but one.")
    return found[0] if found else None
