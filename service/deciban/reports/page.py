"""The report's sections, and the page that holds them."""

import base64
import functools
import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import resources
from typing import NamedTuple

import jinja2
import orjson
from markupsafe import Markup, escape
from pydantic import TypeAdapter

from deciban.plots.text import printable
from deciban.questions.common.account import Account, Variation
from deciban.questions.question import Question
from deciban.reports.fields import AnswerLayout, Json, RequestLayout, Section
from deciban.reports.names import terms_in
from deciban.reports.source import source
from deciban.schemas.answers import Caveat
from deciban.schemas.base import Request

_MOST_PRINTED_LINES = 300
_RESOLVED = ("prior", "bias_prior", "control")
_IN_WORDS = ("summary", "warnings", "version")


class Outcome(NamedTuple):
    """What came of one other prior: an answer, or else the reason that there is none."""

    variation: Variation
    answer: bytes | None
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Findings:
    question: Question
    request: Request
    answer: bytes
    """The JSON, exactly as the question's own path gives it."""
    account: Account
    caveats: Sequence[Caveat]
    picture: bytes
    outcomes: Iterable[Outcome]
    """Computed one at a time as they are read, since each may be large."""


class Comparison(NamedTuple):
    name: str
    figures: list[str]
    reason: str = ""
    change: Markup | None = None


def page(findings: Findings) -> bytes:
    form, account = findings.question.single, findings.account
    answer_type: type = form.answer  # mypy takes a dataclass's own class for unhashable.
    answered = AnswerLayout(_schema(answer_type), account, vars(findings.request))
    others = [_comparison(outcome, account, answered) for outcome in findings.outcomes]
    text = source(findings.request.model_dump(exclude_unset=True))
    request, answer = findings.request.model_dump(), orjson.loads(findings.answer)
    asked = RequestLayout(_schema(form.request), account)

    settings = _settings(request, answer, account)
    given = {key for key in findings.request.model_fields_set if request[key] is not None}
    sections = {
        "figures": answered.section(_figures(answer, request | settings)),
        "data": asked.section(account.rearranged or {key: request[key] for key in account.data}),
        "stated": asked.section({key: value for key, value in settings.items() if key in given}),
        "defaults": asked.section({key: value for key, value in settings.items() if key not in given}),
    }
    html = _template().render(
        question=findings.question,
        answer=answer,
        caveats=findings.caveats,
        picture=base64.b64encode(findings.picture).decode(),
        account=account,
        own=Comparison("As reported above", _conclusion(answer, account, answered)),
        others=others,
        terms=terms_in(_words(answer["summary"], account, list(sections.values()))),
        source=escape(text),
        is_printable=text.count("\n") <= _MOST_PRINTED_LINES,
        digest=hashlib.sha256(findings.answer).hexdigest(),
        **sections,
    )
    return html.encode()


def _figures(answer: Json, request: Json) -> Json:
    """What the answer adds to the request."""
    added = {
        key: value for key, value in answer.items() if key not in _IN_WORDS and value != request.get(key)
    }
    for key, value in added.items():
        if isinstance(value, dict) and isinstance(request.get(key), dict) and "trials" not in value:
            added[key] = _figures(value, request[key])
    return added


def _settings(request: Json, answer: Json, account: Account) -> Json:
    """The request's fields that are not data. Some defaults are known only from the answer."""
    settings = {key: value for key, value in request.items() if key not in account.data}
    return settings | {key: answer[key] for key in _RESOLVED if answer.get(key)}


def _conclusion(answer: Json, account: Account, layout: AnswerLayout) -> list[str]:
    return [layout.figure(answer, path) for path in account.conclusion.values()]


def _comparison(outcome: Outcome, account: Account, layout: AnswerLayout) -> Comparison:
    figures = _conclusion(orjson.loads(outcome.answer), account, layout) if outcome.answer else []
    return Comparison(
        outcome.variation.name, figures, outcome.reason, escape(source(outcome.variation.changes))
    )


def _words(summary: str, account: Account, sections: Sequence[Section]) -> str:
    rows = [f"{row.name} {row.note}" for section in sections for row in section.rows]
    headings = [heading for section in sections for table in section.tables for heading in table.headings]
    return " ".join([summary, *account.model, *rows, *headings])


@functools.cache
def _schema(model: type) -> Json:
    return TypeAdapter(model).json_schema()


def _with_code(text: str) -> Markup:
    """For our own sentences, in which backticks mark a field's name."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)))


def _tamed(value: object) -> object:
    """A label cannot break a line, or reverse the text after it."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_tamed,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["code"] = _with_code
    files = resources.files("deciban.reports")
    style = Markup(files.joinpath("page.css").read_text("utf-8"))
    return environment.from_string(files.joinpath("page.html").read_text("utf-8"), globals={"style": style})
