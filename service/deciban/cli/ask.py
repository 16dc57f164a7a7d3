"""`deciban ask`: a question answered in this process, from options, a JSON request or a table."""

import codecs
import contextlib
import io
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, cast

import orjson
lazy import pyarrow as pa
lazy from rich.progress import Progress

from deciban.cli import gate
from deciban.cli.arguments import Arguments, flag, read_arguments, table_of
from deciban.cli.findings import Findings
from deciban.engine import Answering, to_json
from deciban.operations import OPERATIONS
from deciban.problems import ProblemError
from deciban.schemas.answers import Answer
from deciban.schemas.batch import BatchAnswer
from deciban.tables import figures
from deciban.tables.errors import bad_query
from deciban.tables.fields import read_fields
from deciban.tables.query import PAGE_FORMATS, TABLE_FORMATS, read_query
lazy from deciban.cli import printing
lazy from deciban.cli.preview import Preview
lazy from deciban.tables import steps, writing

ANSWERED, NOT_AS_REQUIRED, BAD_INPUT = 0, 1, 2
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def run(words: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        return _ask(read_arguments(words))
    except ProblemError as error:
        faults = [f"{_option_at(fault.pointer)}{fault.detail}" for fault in error.problem.errors]
        return _complain("\ndeciban: ".join(faults or [error.problem.detail]), BAD_INPUT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains as it exits.
        return _PIPE_CLOSED
    except OSError as error:
        return _complain(f"{error.filename}: {error.strerror}." if error.filename else str(error), BAD_INPUT)
    except KeyboardInterrupt:
        return _INTERRUPTED


def _ask(arguments: Arguments) -> int:
    if arguments.require:
        gate.check_required(arguments.require, arguments.question.single.answer)
    if arguments.format in ("png", "parquet", "arrow") and not arguments.output and sys.stdout.isatty():
        raise bad_query(f"{arguments.format} is not text. Give --output a file to write it to.")
    findings = Findings()
    with _input(arguments.file) as path, _output(arguments.output) as sink:
        if path is None or _is_json(path):
            _answer_request(arguments, path, sink, findings)
        else:
            _answer_table(arguments, path, sink, findings)
    if arguments.output:
        printing.print_words(printing.console_for(sys.stdout), findings)
    elif arguments.format in TABLE_FORMATS:
        printing.print_cautions(printing.console_for(sys.stderr), findings)
    if arguments.require and (
        reason := gate.shortfall(arguments.require, findings.verdicts, findings.bad_rows)
    ):
        return _complain(reason, NOT_AS_REQUIRED)
    return ANSWERED


def _answer_request(arguments: Arguments, path: Path | None, sink: IO[bytes], findings: Findings) -> None:
    question, format = arguments.question, arguments.format
    stated = _read_json(path) if path else {}
    answering = cast(Answering, OPERATIONS[question.path])
    fields = stated | read_fields(answering.form.request, arguments.fields)
    if question.batch and _is_batch(fields):
        answering = cast(Answering, OPERATIONS[f"{question.path}/batch"])
        fields = stated | read_fields(answering.form.request, arguments.fields)
        if format in PAGE_FORMATS:
            raise bad_query("A picture or a report is of one question, and this request is a batch.")
    if not fields:
        raise bad_query(
            f"Give a FILE, or the question's fields. For examples: deciban ask {question.path[1:]} --help"
        )
    body = json.dumps(fields).encode()
    request = answering.read(body)
    answer = answering.answer(request)
    findings.add(answer)
    if format in PAGE_FORMATS:
        page = OPERATIONS[f"{question.path}/{'report' if format == 'html' else 'plot'}"]
        sink.write(
            page.respond(page.parse(body, b"" if format == "html" else f"format={format}".encode()))[1]
        )
    elif format == "json":
        sink.write(to_json(answer) + b"\n")
    elif format == "text" and isinstance(answer, BatchAnswer):
        preview = Preview()
        preview.add(answer.to_arrow())
        printing.print_answer(sink, findings, request, answer, preview.columns(), preview.rows)
    elif format == "text":
        rows = figures.rows_in(figures.as_json(answer))
        printing.print_answer(sink, findings, request, answer, figures.columns_of(rows), len(rows))
    else:
        sink.write(writing.to_bytes(_as_table(answer), format, answer))


def _as_table(answer: Answer) -> pa.Table:
    if isinstance(answer, BatchAnswer):
        return answer.to_arrow()
    whole = figures.as_json(answer)
    return pa.table(figures.columns_of(figures.rows_in(whole) or [whole]))


def _answer_table(arguments: Arguments, path: Path, sink: IO[bytes], findings: Findings) -> None:
    table, format = table_of(arguments.question), arguments.format
    if table is None:
        raise bad_query(
            "This question takes no table. Give its fields as options, or its request as a JSON file."
        )
    query = read_query(arguments.fields | ({} if format == "text" else {"format": format}), table.parameters)
    in_parts, preview = format == "text" or format in TABLE_FORMATS, Preview()
    with _progress() as show_progress, writing.writer_to(sink, format) as write:
        for asked in steps.read_requests(
            table.layouts, path, query, in_parts=in_parts, show_progress=show_progress
        ):
            answer = asked.answer()
            findings.add(answer)
            if not in_parts:
                steps.refuse_if_unanswered(findings.rows, findings.bad_rows, findings.errors)
                sink.write(to_json(answer) + b"\n" if format == "json" else table.page(asked, format))
            elif format in TABLE_FORMATS:
                write(asked.beside(answer, format))
            elif asked.layout.has_rows:
                preview.add(asked.beside(answer, format, is_brief=True))
    steps.refuse_if_unanswered(findings.rows, findings.bad_rows, findings.errors)
    if format == "text":
        columns = preview.columns() if preview.rows else {}
        printing.print_answer(sink, findings, asked.request, answer, columns, preview.rows)


def _is_batch(fields: dict[str, Any]) -> bool:
    counts = fields.get("counts")
    has_rows = isinstance(counts, list) and any(isinstance(row, list) for row in counts)
    return has_rows or isinstance(fields.get("successes"), list)


def _is_json(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(1024).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return cast(dict[str, Any], orjson.loads(path.read_bytes().removeprefix(codecs.BOM_UTF8)))
    except orjson.JSONDecodeError as error:
        raise bad_query(f"The file is not valid JSON: {error}.") from None


@contextlib.contextmanager
def _input(file: str | None) -> Iterator[Path | None]:
    """A pipe is copied to disk, since Parquet and workbooks are read from their end."""
    if file is None or (file != "-" and Path(file).is_file()):
        yield Path(file) if file else None
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with (
            contextlib.nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as pipe,
            copy.open("wb") as sink,
        ):
            shutil.copyfileobj(pipe, sink)
        yield copy


@contextlib.contextmanager
def _output(path: Path | None) -> Iterator[IO[bytes]]:
    """A file appears only when it is whole, so a refusal halfway leaves the old one as it was."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.flush()
    elif path.is_symlink() or (path.exists() and not path.is_file()):
        with path.open("wb") as device:
            yield device
    else:
        if not path.parent.is_dir():
            raise bad_query(f"--output: there is no folder {path.parent}.")
        partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
        try:
            with partial.open("wb") as file:
                yield file
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[float], None]]:
    if not sys.stderr.isatty():
        yield lambda _share: None
        return
    with Progress(
        console=printing.console_for(sys.stderr), transient=True, redirect_stdout=False
    ) as progress:
        task = progress.add_task("Reading and scoring", total=1)
        yield lambda share: progress.update(task, completed=share)


def _option_at(pointer: str) -> str:
    name, _, inner = pointer.removeprefix("/").partition("/")
    return f"{flag(name)}{f' ({inner})' * bool(inner)}: " if name else ""


def _complain(message: str, status: int) -> int:
    print(f"deciban: {message}", file=sys.stderr)
    return status
