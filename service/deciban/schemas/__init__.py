"""The wire contract. This folder has what questions share, and every question's own models import from here too."""

import functools
import importlib

from pydantic import BaseModel

lazy from deciban.catalogue import QUESTIONS
lazy from deciban.schemas.answers import Output

_SHARED = [
    *(f"{__name__}.{name}" for name in ("answers", "batch", "common", "priors", "problem")),
    "deciban.questions.common.learned_prior",
]


@functools.cache
def models() -> dict[str, type]:
    """Every public part of a request or an answer, by name."""
    forms = [form for each in QUESTIONS.values() for form in (each.single, each.batch) if form]
    names = _SHARED + [form.answer.__module__ for form in forms]
    return {
        name: value
        for module in map(importlib.import_module, names)
        for name, value in vars(module).items()
        if isinstance(value, type)
        and issubclass(value, BaseModel | Output)
        and value.__module__.startswith("deciban.")
        and not name.startswith("_")
    }


def __getattr__(name: str) -> type:
    if name[0].isupper() and name in models():
        return models()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
