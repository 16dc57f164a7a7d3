"""Writes the type stubs of the names that are built from the catalogue. `make generated` runs it."""

import subprocess
import sys
import typing
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel

from deciban import schemas
from deciban.catalogue import QUESTIONS
from deciban.client.methods import method_names
from deciban.client.questions import forms, signature
from deciban.questions.question import Form
from deciban.schemas.batch import BatchRequest

PACKAGE = Path(__file__).with_name("deciban")
HEADER = "# Written from the catalogue by `make generated`.\n"

QUESTIONS_PREAMBLE = """
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from inspect import Signature
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from deciban import schemas
from deciban.client.calls import Call
from deciban.client.method import Method, Sender
from deciban.questions.question import Form

type Number = float | np.integer[Any] | np.floating[Any]
type Column = ArrayLike | Iterable[Any]
type Plain = Mapping[str, Any]
type Prior = schemas.priors.PriorSpec | Plain

def forms() -> Iterator[tuple[str, str, Form]]: ...
def signature(form: Form) -> Signature: ...

class QuestionMethods(Sender):
    @abstractmethod
    def send(self, call: Call[Any]) -> Any: ...
"""


def alternatives(annotation: Any) -> list[str]:
    """What a caller may pass for a field: its own models, or the plain values that stand for them."""
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, typing.TypeAliasType):
        return alternatives(annotation.__value__)
    if origin is Annotated:
        return alternatives(parts[0])
    if origin is typing.Union:
        return list(dict.fromkeys(each for part in parts for each in alternatives(part)))
    if origin is Literal:
        return [f"Literal[{', '.join(map(repr, parts))}]"]
    if origin is list:
        items = alternatives(parts[0])
        return ["Column"] if "Number" in items else [f"Iterable[{' | '.join(items)}]"]
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if annotation in set(_models_in(schemas.priors.PriorSpec)):
            return ["Prior"]
        intervals = ["schemas.Interval"] if annotation.model_fields.keys() == {"lower", "upper"} else []
        return [f"schemas.{annotation.__name__}", *intervals, "Plain"]
    return {int: ["Number"], float: ["Number"], str: ["str"], bool: ["bool"], type(None): []}[annotation]


def _models_in(annotation: Any) -> list[Any]:
    annotation = getattr(annotation, "__value__", annotation)
    parts = typing.get_args(annotation)
    return [model for part in parts for model in _models_in(part)] if parts else [annotation]


def method(name: str, form: Form) -> str:
    columns = form.request.columns if issubclass(form.request, BatchRequest) else ()
    parameters = ["self"]
    for parameter in list(signature(form).parameters.values())[1:]:
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parameters:
            parameters.append("*")
        field = form.request.model_fields[parameter.name]
        kinds = "Column" if parameter.name in columns else " | ".join(alternatives(field.annotation))
        parameters.append(f"{parameter.name}: {kinds}{'' if field.is_required() else ' | None = None'}")
    head = f"def {name}({', '.join(parameters)}) -> Call[schemas.{form.answer.__name__}]"
    return f'    @Method\n    {head}:\n        """{form.summary}"""\n'


def stubs() -> dict[Path, str]:
    names = ", ".join(map(repr, QUESTIONS))
    methods = "".join(method(name, form) for name, _, form in forms())
    texts = {
        "client/questions.pyi": (f"{QUESTIONS_PREAMBLE}{methods}\ntype QuestionName = Literal[{names}]\n"),
        "schemas/__init__.pyi": "from deciban.schemas import priors as priors\n"
        + "".join(
            f"from {model.__module__} import {name} as {name}\n" for name, model in schemas.models().items()
        )
        + "def models() -> dict[str, type]: ...\n",
        "__init__.pyi": (
            "from deciban.api.app import create_app as create_app\n"
            "from deciban.client.clients import AsyncClient as AsyncClient, Client as Client\n"
            "from deciban.library import LIBRARY\n\n__version__: str\n"
            + "".join(f"{name} = LIBRARY.{name}\n" for name in method_names())
        ),
    }
    return {PACKAGE / name: _tidied(PACKAGE / name, HEADER + text) for name, text in texts.items()}


def _tidied(path: Path, text: str) -> str:
    for step in (["check", "--fix-only", "--quiet"], ["format"]):
        command = [sys.executable, "-m", "ruff", *step, f"--stdin-filename={path}"]
        text = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True).stdout
    return text


if __name__ == "__main__":
    for path, text in stubs().items():
        path.write_text(text, encoding="utf-8")
