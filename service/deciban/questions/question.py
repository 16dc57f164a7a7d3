"""What a question declares. Its routes, library function, client method and command all come from this.

A question's folder holds:

    __init__.py   its `QUESTION`
    schema.py     the request, with its cost, and the answer
    answer.py     `answer(request)`, and `answer_batch(request)` if it has a batch
    picture.py    `draw(figure, request, answer)`, which returns the title
    report.py     what its report says of the method
    examples.py   the named examples

Only the schema and the examples load with it. The mathematics and matplotlib wait until they are needed.
"""

import enum
import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal, TypedDict

from deciban.schemas.answers import Answer
from deciban.schemas.base import Request


class Example(TypedDict):
    summary: str
    description: str
    value: dict[str, Any]


class Group(enum.StrEnum):
    """The sections of Swagger UI, in order."""

    MAIN = "Main questions"
    FOLLOW_UP = "Follow-up questions"
    UNRELIABLE_TESTS = "Unreliable tests"
    EXPERIMENTS = "Experiments"
    TABLES = "Tables"
    BATCHES = "Batches"
    PLOTS = "Plots"
    REPORTS = "Reports"


@dataclass(frozen=True, kw_only=True, eq=False)
class Form:
    """A request and its answer: the question itself, or its batch."""

    request: type[Request]
    answer: type[Answer]
    summary: str
    description: str
    examples: Mapping[str, Example]
    positional: tuple[str, ...] = ()
    """The fields that Python callers may pass without their names, in order."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Question:
    folder: str
    """The package's `__name__`. Its last part names the library's function and the client's method."""
    path: str
    group: Group
    you_have: str
    you_ask: str
    """In the words that users bring."""
    single: Form
    batch: Form | None = None
    picture_summary: str
    picture_description: str

    @property
    def name(self) -> str:
        return self.folder.rpartition(".")[2]

    def load(self, part: Literal["answer", "picture", "report"]) -> ModuleType:
        return importlib.import_module(f"{self.folder}.{part}")
