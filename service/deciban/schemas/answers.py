"""Parts that many answers share. Answers are plain dataclasses, since one is built for every request."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from deciban.version import VERSION

Verdict = Literal["biased", "fair", "undecided"]


class Output:
    """An answer, or a part of one."""

    __pydantic_config__ = ConfigDict(use_attribute_docstrings=True)


@dataclass
class Interval(Output):
    """An interval, ends included."""

    lower: float
    """The lower end."""
    upper: float
    """The upper end."""


@dataclass
class Evidence(Output):
    """How much better the first of two sides predicted the data than the second."""

    bayes_factor: float | None
    """The Bayes factor; null if it is too large for a float."""
    log_bayes_factor: float | None
    """Its natural log; null if the data rule one side out."""
    log10_bayes_factor: float | None
    """Its log to base 10; null if the data rule one side out."""
    favors: str | None
    """The side that predicted the data better; null at a factor of 1."""
    strength: str
    """The factor, or its inverse if it is below 1, in the words of `evidence_scale`."""


@dataclass
class Caveat(Output):
    """Something to know before relying on the answer."""

    code: str
    """A stable name for programs to match."""
    detail: str
    """What it means here."""


@dataclass
class Answer(Output):
    # Pydantic does not read the docstrings of a dataclass's inherited fields.
    summary: Annotated[str, Field(description="The result and what it assumes, in up to three sentences.")]
    warnings: Annotated[list[Caveat], Field(description="What to know before relying on the answer.")]
    version: Annotated[str, Field(description="The release that computed the answer.")] = field(
        default=VERSION, kw_only=True
    )


@dataclass
class CountedAnswer(Answer):
    successes: Annotated[int, Field(description="The successes that were scored.")]
    trials: Annotated[int, Field(description="The trials that were scored.")]
