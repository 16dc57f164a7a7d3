"""The arguments of `deciban ask`, and its help. Both come from the question's own request and examples."""

import argparse
import json
import shlex
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from deciban.catalogue import QUESTIONS
from deciban.cli.gate import verdicts_of
from deciban.field_errors import nearest
from deciban.operations import OPERATIONS
from deciban.questions.question import Question
from deciban.tables import describing
from deciban.tables.errors import bad_query, quoted
from deciban.tables.operation import MEDIA_TYPES, Tabling

FORMATS = ("text", *MEDIA_TYPES)
_SUFFIXES = {f".{format}": format for format in MEDIA_TYPES} | {
    ".txt": "text",
    ".feather": "arrow",
    ".htm": "html",
}
_MOST_EXAMPLES, _LONGEST_EXAMPLE = 3, 400
_EXIT_CODES = (
    "exit status:\n  0  answered\n  1  the verdict is not the one that --require names\n  2  bad input"
)


@dataclass(frozen=True)
class Arguments:
    question: Question
    file: str | None
    fields: dict[str, str]
    format: str
    output: Path | None
    require: str | None


def read_arguments(words: Sequence[str]) -> Arguments:
    if not words or words[0].startswith("-"):
        _overview().parse_args(words[:1] or ["--help"])
    question = _question(words[0])
    parser, names = _parser(question)
    found, unknown = parser.parse_known_intermixed_args([_with_hyphens(word) for word in words[1:]])
    if unknown:
        options = [word for word in unknown if word.startswith("-")]
        if not options:
            raise bad_query(
                f"{quoted(unknown[0])} is one argument too many. Put quotes around a name with spaces."
            )
        meant = nearest(
            options[0].partition("=")[0], [flag(name) for name in (*names, "format", "output", "require")]
        )
        raise bad_query(f"Unknown option {quoted(options[0])}. The nearest is {meant}. See --help.")
    fields = {name: text for name in names if (text := getattr(found, name)) is not None}
    format = found.format or (_SUFFIXES.get(found.output.suffix.lower()) if found.output else "text")
    if format is None:
        raise bad_query(f"End --output with one of {', '.join(_SUFFIXES)}, or give --format.")
    return Arguments(question, found.file, fields, format, found.output, found.require)


def table_of(question: Question) -> Tabling | None:
    return cast(Tabling | None, OPERATIONS.get(f"{question.path}/table"))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _with_hyphens(word: str) -> str:
    name, equals, value = word.partition("=")
    return name.replace("_", "-") + equals + value if word.startswith("--") else word


def _command_name(question: Question) -> str:
    return question.name.replace("_", "-")


def _question(word: str) -> Question:
    name = (
        word.lower()
        .strip("/")
        .replace("/", "_")
        .replace("-", "_")
        .removesuffix("_table")
        .removesuffix("_batch")
    )
    if name not in QUESTIONS:
        names = [_command_name(question) for question in QUESTIONS.values()]
        raise bad_query(
            f"No question is named {quoted(word)}. The nearest is {nearest(word, names)}, of: {', '.join(names)}."
        )
    return QUESTIONS[name]


def _overview() -> argparse.ArgumentParser:
    questions = "\n".join(
        f"  {_command_name(question):<20}{question.you_have}.\n{'':<22}{question.you_ask}"
        for question in QUESTIONS.values()
    )
    parser = argparse.ArgumentParser(
        prog="deciban ask",
        usage="%(prog)s QUESTION [FILE] [--field value ...]",
        description=f"Answer a question here, with no server.\n\nquestions:\n{questions}",
        epilog=(
            "examples:\n"
            "  deciban ask posterior --successes 8 --trials 10\n"
            "  deciban ask pool hospitals.csv --successes deaths --trials operations --label hospital\n"
            f"  deciban ask pool --help\n\n{_EXIT_CODES}"
        ),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("question", metavar="QUESTION", help="one of the questions above, before any option")
    return parser


def _parser(question: Question) -> tuple[argparse.ArgumentParser, list[str]]:
    table, form = table_of(question), question.single
    paragraphs = [question.you_ask, *form.description.split("\n\n")]
    parser = argparse.ArgumentParser(
        prog=f"deciban ask {_command_name(question)}",
        usage="%(prog)s [FILE] [--field value ...]",
        description="\n\n".join(map(textwrap.fill, paragraphs)),
        epilog=f"examples:\n{_examples(question, table)}\n\n{_EXIT_CODES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    holds = "the request as JSON"
    if table:
        row = describing.main_layout(table.layouts).a_row_is
        holds = f"a table (CSV, .xlsx, Parquet, Arrow) whose row is {row}; or {holds}"
    parser.add_argument("file", nargs="?", metavar="FILE", help=f"{holds}; - for standard input")
    parser.add_argument("--format", choices=FORMATS, metavar="FORMAT", help=f"one of {', '.join(FORMATS)}")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="PATH", help="write this file, in its suffix's format"
    )
    verdicts = ", ".join(verdicts_of(form.answer))
    helps = f"exit with 1 unless every verdict is this one: {verdicts}" if verdicts else argparse.SUPPRESS
    parser.add_argument("--require", metavar="VERDICT", help=helps)

    fields = {name: field.description or "" for name, field in form.request.model_fields.items()}
    of_table = {name: text for name, text in table.parameters.items() if name != "format"} if table else {}
    own = parser.add_argument_group(
        "the question's fields", "Write lists and objects as JSON, or with commas: 0.4,0.6"
    )
    for_table = parser.add_argument_group("with a table")
    for name, text in (of_table | fields).items():
        is_column = of_table.get(name, "").startswith(describing.COLUMN)
        if name in fields and is_column:
            text += " With a table, its column."
        metavar = "COLUMN" if is_column and name not in fields else "VALUE"
        switch: dict[str, Any] = (
            {"action": "store_const", "const": "true"} if name == "keep_totals" else {"metavar": metavar}
        )
        (own if name in fields else for_table).add_argument(
            flag(name), help=text.removeprefix(describing.COLUMN).replace("%", "%%"), **switch
        )
    return parser, list(of_table | fields)


def example_commands(question: Question) -> dict[str, list[str]]:
    """The arguments for each of the question's examples, by its summary."""
    return {
        example["summary"]: [
            word
            for name, value in example["value"].items()
            for word in (
                flag(name),
                value if isinstance(value, str) else json.dumps(value, separators=(",", ":")),
            )
        ]
        for example in question.single.examples.values()
    }


def _examples(question: Question, table: Tabling | None) -> str:
    command = f"deciban ask {_command_name(question)}"
    examples = {summary: shlex.join(words) for summary, words in example_commands(question).items()}
    short = [each for each in examples.items() if len(each[1]) <= _LONGEST_EXAMPLE] or list(examples.items())[
        :1
    ]
    blocks = [f"# {summary}\n{command} {words}" for summary, words in short[:_MOST_EXAMPLES]]
    if table:
        text, fields = describing.example(table.layouts)
        needs = "".join(f" {flag(name)} {shlex.quote(value)}" for name, value in fields.items())
        shown = textwrap.indent(text.rstrip(), "#   ")
        blocks.append(
            f"# From a table like this. Name any column that differs.\n{shown}\n{command} counts.csv{needs}"
        )
    return textwrap.indent("\n\n".join(blocks).replace("%(", "% ("), "  ")
