"""Refusals of a table, which quote the user's text only in part."""

from collections.abc import Sequence

from deciban.problems import ProblemError

_MOST_CHARACTERS = 60
_MOST_LISTED = 30


def bad_table(detail: str) -> ProblemError:
    return ProblemError(422, "invalid_table", detail)


def bad_query(detail: str) -> ProblemError:
    return ProblemError(422, "invalid_query", detail)


def too_large(detail: str) -> ProblemError:
    return ProblemError(413, "table_too_large", detail)


def quoted(cell: object) -> str:
    text = "" if cell is None else str(cell)
    return repr(text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "…")


def listed(cells: Sequence[object], most: int = _MOST_LISTED) -> str:
    shown = ", ".join(map(quoted, cells[:most]))
    return shown if len(cells) <= most else f"{shown} and {len(cells) - most:,} more"
