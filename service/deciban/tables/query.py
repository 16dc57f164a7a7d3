"""A table's query: which columns to use, how to read the file, and the question's other fields."""

import io
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from deciban.field_errors import nearest
from deciban.tables.errors import bad_query, quoted

TABLE_FORMATS = ("csv", "parquet", "arrow")
PAGE_FORMATS = ("svg", "png", "html")


class Options(BaseModel):
    """What every table takes."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    format: Literal["json", "csv", "parquet", "arrow", "svg", "png", "html"] = "json"
    """`json` is the usual answer. `csv`, `parquet` and `arrow` are your columns, then the answer's. `svg` and `png`
    are the picture, and `html` is the report."""
    decimal: Literal["point", "comma"] | None = None
    """The file's decimal mark. Needed only where a number such as 1.200 can be read in two ways."""
    encoding: str | None = None
    """The text's encoding, if it is not Unicode or Windows-1252: `cp1251`, `shift_jis`."""
    sheet: str | None = None
    """The name of a workbook's sheet. Needed only if several have the columns."""
    keep_totals: bool = False
    """Whether a row that sums other rows is data. By default it is left out, with a warning."""

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str) -> str:
        try:
            return io.TextIOWrapper(io.BytesIO(), encoding).encoding
        except LookupError:
            raise ValueError("no text encoding has this name") from None


@dataclass(frozen=True)
class Query:
    options: Options
    given: Mapping[str, str]
    """The other parameters. The table's layout decides which name columns, and which are the question's fields."""


def split_query(query: bytes) -> dict[str, str]:
    parameters: dict[str, str] = {}
    for name, value in parse_qsl(query.decode(errors="replace"), keep_blank_values=True):
        if name in parameters:
            raise bad_query(f"{quoted(name)} is given twice. Separate several values with commas.")
        parameters[name] = value
    return parameters


def read_query(parameters: Mapping[str, str], known: Collection[str]) -> Query:
    """An empty parameter counts as left out, as a form sends it."""
    for name in parameters:
        if name not in known:
            raise bad_query(
                f"Unknown parameter {quoted(name)}. The nearest is `{nearest(name, list(known))}`, "
                f"of: {', '.join(known)}."
            )
    given = {name: value for name, value in parameters.items() if value}
    try:
        options = Options.model_validate(
            {name: given.pop(name) for name in Options.model_fields if name in given}
        )
    except ValidationError as error:
        fault = error.errors()[0]
        raise bad_query(f"`{fault['loc'][0]}`: {fault['msg'].removeprefix('Value error, ')}.") from None
    return Query(options, given)
