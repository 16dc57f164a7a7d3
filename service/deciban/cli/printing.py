"""An answer for a person at a terminal."""

import io
import math
import re
import sys
from collections.abc import Mapping, Sequence
from typing import IO, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from deciban.cli.findings import Findings
from deciban.schemas.answers import Answer
from deciban.schemas.base import Request
from deciban.schemas.batch import BatchAnswer
from deciban.tables.figures import as_json, flatten

_WIDEST_CELL = 40
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# The summary gives these in words, or they repeat another figure on another scale.
_LEFT_OUT = re.compile(r"log_(posterior_)?probability|log10_|^evidence_scale$|ed_at$")
_OF_BIAS = re.compile(r"biased|^fair_interval|^(summed_)?evidence")

type Columns = Mapping[str, Sequence[Any]]


def console_for(file: IO[str]) -> Console:
    """Away from a terminal, lines are as long as they need to be."""
    return Console(
        file=file, width=None if file.isatty() else 10_000, highlight=False, markup=False, emoji=False
    )


def print_answer(
    sink: IO[bytes], findings: Findings, request: Request, answer: Answer, columns: Columns, rows: int
) -> None:
    """The words, the figures of the whole, and then the rows. `columns` may hold only some of the `rows`."""
    console = console_for(sys.stdout if sink is sys.stdout.buffer else io.StringIO())
    figures = {} if isinstance(answer, BatchAnswer) else dict(flatten(as_json(answer)))
    # An estimate also holds figures of bias, against a coin's interval if none was given. Those would mislead here.
    is_bias_unasked = {
        "mean",
        "probability_biased",
    } <= figures.keys() and request.model_fields_set.isdisjoint({"fair_interval", "threshold"})

    def shown[Value](named: Mapping[str, Value]) -> dict[str, Value]:
        hidden = [_LEFT_OUT, _OF_BIAS] if is_bias_unasked else [_LEFT_OUT]
        return {name: value for name, value in named.items() if not any(each.search(name) for each in hidden)}

    with console.capture() as captured:
        print_words(console, findings)
        if figures:
            _print_figures(console, shown(figures))
        if columns:
            _print_rows(console, shown(columns), rows)
    text = "".join(line.rstrip(" ") + "\n" for line in captured.get().splitlines())
    sink.write(text.encode(console.encoding, "replace"))


def print_words(console: Console, findings: Findings) -> None:
    console.print(Text(plain(findings.summary), "bold"))
    if findings.rows and findings.verdicts:
        console.print(
            "Verdicts: " + ", ".join(f"{count:,} {name}" for name, count in findings.verdicts.most_common())
        )
    print_cautions(console, findings)


def print_cautions(console: Console, findings: Findings) -> None:
    for caution in findings.cautions():
        console.print(Text(plain(caution), "yellow"))


def _print_figures(console: Console, figures: Mapping[str, Any]) -> None:
    table = Table(box=None, show_header=False, pad_edge=False)
    for name, value in figures.items():
        if value is not None:
            table.add_row(_heading(name), _cell(value))
    console.print()
    console.print(table)


def _print_rows(console: Console, columns: Columns, rows: int) -> None:
    """As many columns as fit the terminal."""
    shown = {name: values for name, values in columns.items() if any(value is not None for value in values)}
    table, room = (
        Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True),
        console.width,
    )
    cells: list[list[str]] = []
    for name, values in shown.items():
        texts = [_cell(value) for value in values]
        width = max(Text(text).cell_len for text in [*texts, *_heading(name).split(), " "])
        if (room := room - width - 2) < -2:
            break
        is_text = any(isinstance(value, str) for value in values)
        table.add_column(_heading(name), justify="left" if is_text else "right", width=width)
        cells.append(texts)
    for row in zip(*cells, strict=True):
        table.add_row(*row)
    console.print()
    console.print(table)
    hidden = {"rows": rows - table.row_count, "columns": len(shown) - len(cells)}
    if more := " and ".join(f"{count:,} more of the {what}" for what, count in hidden.items() if count):
        console.print(f"For {more}, add --output answers.csv.", style="dim")


def plain(text: str) -> str:
    """A label must not be able to steer the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def _heading(name: str) -> str:
    return _cell(name.replace("_", " "), 200)


def _cell(value: Any, widest: int = _WIDEST_CELL) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return _number(value)
    text = "" if value is None else plain(str(value))
    # Long names, such as those of tests, differ at their end.
    return text if len(text) <= widest else f"{text[: widest // 4]}…{text[widest // 4 + 1 - widest :]}"


def _number(value: float) -> str:
    """Four figures, and near 1 enough to show how near."""
    if 0.999 < value < 1:
        places = 1 - math.floor(math.log10(1 - value))
        return f"{value:.{places}f}" if places <= 9 else ">0.99999999"
    return f"{value:,.0f}" if 1e4 <= abs(value) <= 1e15 else f"{value:.4g}"
