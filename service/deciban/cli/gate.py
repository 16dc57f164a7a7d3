"""`--require`: whether an answer's verdicts are the one that a release needs."""

import dataclasses
import typing
from collections import Counter
from typing import Any

from deciban.schemas.answers import Answer
from deciban.tables.errors import bad_query, quoted
from deciban.tables.fields import item_kind, kinds_of


def verdicts_of(answer: Any) -> list[str]:
    """Those that an answer of this class may give, for itself or for each of its arms."""
    for field in dataclasses.fields(answer):
        if field.name == "verdict":
            return list(typing.get_args(kinds_of(field.type)[0]))
    parts = (item_kind(field.type) for field in dataclasses.fields(answer))
    return next(filter(None, map(verdicts_of, filter(dataclasses.is_dataclass, parts))), [])


def check_required(required: str, answer: type[Answer]) -> None:
    """A misspelt verdict would fail every release, so it is bad input."""
    verdicts = verdicts_of(answer)
    if not verdicts:
        raise bad_query("This question gives no verdict, so it takes no --require. bias-probability does.")
    if required not in verdicts:
        raise bad_query(f"--require takes one of {', '.join(verdicts)}, not {quoted(required)}.")


def count_verdicts(answer: Answer) -> Counter[str]:
    """A control arm has none, nor has a row that could not be answered."""
    if hasattr(answer, "verdict"):
        verdicts = [answer.verdict] if isinstance(answer.verdict, str | None) else answer.verdict
    else:
        lists = [value for value in vars(answer).values() if isinstance(value, list)]
        verdicts = [getattr(part, "verdict", None) for parts in lists for part in parts]
    return Counter(filter(None, verdicts))


def shortfall(required: str, verdicts: Counter[str], bad_rows: int) -> str | None:
    """Why the gate is shut, or None if it is open."""
    if not verdicts:
        raise bad_query("There is no verdict to require. Give --threshold, such as 0.95.")
    if verdicts.keys() == {required} and not bad_rows:
        return None
    if verdicts.total() == 1 and not bad_rows:
        return f"The verdict is {next(iter(verdicts))}, not {required}."
    counts = [f"{count:,} {verdict}" for verdict, count in verdicts.most_common()]
    counts += [f"{bad_rows:,} not answered"] * bool(bad_rows)
    return f"Not every verdict is {required}: {', '.join(counts)}."
