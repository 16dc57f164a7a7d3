"""What the OpenAPI document and the command's help say of a question's table."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field, create_model

from deciban.tables.fields import is_model, kinds_of
from deciban.tables.layouts.layout import Layout
from deciban.tables.query import Options

COLUMN = "Column. "
"""How the description of a parameter starts if it names a column."""
_SCHEMAS = "#/components/schemas/"


def description(layouts: Sequence[Layout]) -> str:
    return (
        "Send CSV or other delimited text, cells pasted from a spreadsheet, .xlsx, Parquet or Arrow. "
        f"A row is {main_layout(layouts).a_row_is}. Name your columns in the query: one that has the parameter's own "
        "name needs no mention. Write nested fields as JSON."
    )


def main_layout(layouts: Sequence[Layout]) -> Layout:
    """The one that most tables have: the question's own, unless that has only one row."""
    own = [layout for layout in layouts if layout.answering.form is layout.answering.question.single]
    return own[0] if own[0].most_rows > 1 else layouts[0]


def parameters(layouts: Sequence[Layout]) -> dict[str, str]:
    """Columns first, then `format`, the question's fields, and how to read the file."""
    layouts = [main_layout(layouts), *layouts]
    options = {name: " ".join(str(field.description).split()) for name, field in Options.model_fields.items()}
    entries = [(name, COLUMN + role.description) for layout in layouts for name, role in layout.roles.items()]
    entries += [entry for layout in layouts for entry in layout.settings.items()]
    entries.append(("format", options["format"]))
    entries += [
        (name, (field.description or "") + " As JSON." * any(map(is_model, kinds_of(field.annotation))))
        for layout in layouts
        for name, field in layout.request_type.model_fields.items()
        if name not in layout.filled
    ]
    described: dict[str, str] = {}
    for name, text in [*entries, *options.items()]:
        described.setdefault(name, text)
    return described


def query_model(name: str, described: Mapping[str, str]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (option.annotation, option)
        if (option := Options.model_fields.get(name))
        else (str | None, Field(None, description=text))
        for name, text in described.items()
    }
    return create_model(f"{name}_query", **fields)


def example(layouts: Sequence[Layout]) -> tuple[str, dict[str, str]]:
    """A table whose columns need no mention, and the fields that the query must add. Both come from an example."""
    layout = main_layout(layouts)
    body = next(iter(layout.answering.form.examples.values()))["value"]
    rows, text = layout.example(body), io.StringIO()
    names = [name for name in layout.roles if any(name in row for row in rows)]
    names.sort(key=lambda name: not isinstance(rows[0].get(name), str))
    writer = csv.DictWriter(text, names, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    fields = {
        name: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        for name, value in body.items()
        if name not in layout.filled and layout.request_type.model_fields[name].is_required()
    }
    return text.getvalue(), fields


def openapi(layouts: Sequence[Layout]) -> dict[str, Any]:
    table, fields = example(layouts)
    needs = ", ".join(f"`{name}` to `{value}`" for name, value in fields.items())
    shown = {
        "summary": "A small table",
        "description": f"Set {needs}." if needs else "It needs no query.",
        "value": table,
    }
    names = dict.fromkeys(layout.answering.form.answer.__name__ for layout in layouts)
    answers = {"anyOf": [{"$ref": _SCHEMAS + name} for name in names]}
    return {
        "requestBody": {
            "required": True,
            "content": {
                "text/csv": {"schema": {"type": "string"}, "examples": {"table": shown}},
                "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
            },
        },
        "responses": {"200": {"content": {"application/json": {"schema": answers}}}},
    }
