"""The report's sections, and the page that holds them."""

import base64
import functools
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any, NamedTuple

import jinja2
import orjson
from markupsafe import Markup, escape
from pydantic import TypeAdapter

from deciban.plots.text import printable
from deciban.questions.common.account import Account, Variation
from deciban.questions.question import Question
from deciban.reports import values
from deciban.reports.fields import Json, Layout, Section
from deciban.reports.names import terms_in
from deciban.reports.source import one_line, source
from deciban.schemas.answers import Caveat
from deciban.schemas.base import Request

_MOST_PRINTED_LINES = 300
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
    outcomes: Sequence[Outcome]


class Comparison(NamedTuple):
    name: str
    figures: list[str]
    reason: str = ""


def page(findings: Findings) -> bytes:
    form, account = findings.question.single, findings.account
    request, answer = findings.request.model_dump(), orjson.loads(findings.answer)
    asked = Layout(_schema(form.request), account, is_request=True)
    answered = Layout(_schema(form.answer), account, threshold=request.get("threshold"))

    settings = _settings(request, answer, account)
    figures = {
        key: value
        for key, value in answer.items()
        if key not in _IN_WORDS and value not in (request.get(key), settings.get(key))
    }
    if "successes" not in figures or "trials" not in figures:
        figures = {key: value for key, value in figures.items() if key not in ("successes", "trials")}
    given = findings.request.model_fields_set
    sections = {
        "figures": answered.section(figures),
        "data": asked.section(_data(request, account)),
        "stated": asked.section({key: value for key, value in settings.items() if key in given}),
        "defaults": asked.section({key: value for key, value in settings.items() if key not in given}),
    }
    text = source(findings.request.model_dump(exclude_unset=True))
    html = _template().render(
        question=findings.question,
        answer=answer,
        caveats=findings.caveats,
        picture=base64.b64encode(findings.picture).decode(),
        account=account,
        comparisons=_comparisons(findings, answer, answered),
        changes=[(each.variation.name, one_line(each.variation.changes)) for each in findings.outcomes],
        terms=terms_in(_words(answer["summary"], account, list(sections.values()))),
        source=Markup(escape(text)),
        is_printable=text.count("\n") <= _MOST_PRINTED_LINES,
        digest=hashlib.sha256(findings.answer).hexdigest(),
        **sections,
    )
    return html.encode()


def _data(request: Json, account: Account) -> Json:
    """Lists that run side by side, such as labels and counts, become the rows of one table."""
    data = {key: request[key] for key in account.data if request[key] is not None}
    if not data or not all(isinstance(value, list) and values.is_whole(value) for value in data.values()):
        return data
    keys = [key.removesuffix("s") for key in data]
    return {"observations": [dict(zip(keys, row, strict=True)) for row in zip(*data.values(), strict=True)]}


def _settings(request: Json, answer: Json, account: Account) -> Json:
    """The request's fields that are not data. A prior is the one that the answer says it used."""
    settings = {key: value for key, value in request.items() if key not in account.data}
    return settings | {
        key: answer[key] for key in ("prior", "bias_prior") if values.is_prior(answer.get(key))
    }


def _comparisons(findings: Findings, answer: Json, layout: Layout) -> list[Comparison]:
    def figures(answer: Json) -> list[str]:
        return [layout.figure(answer, path) for path in findings.account.conclusion.values()]

    return [
        Comparison("As reported above", figures(answer)),
        *(
            Comparison(variation.name, figures(orjson.loads(other)) if other else [], reason)
            for variation, other, reason in findings.outcomes
        ),
    ]


def _words(summary: str, account: Account, sections: Sequence[Section]) -> str:
    rows = [f"{row.name} {row.meaning}" for section in sections for row in section.rows]
    headings = [heading for section in sections for table in section.tables for heading in table.headings]
    return " ".join([summary, *account.model, *rows, *headings])


@functools.cache
def _schema(model: Any) -> Json:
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
