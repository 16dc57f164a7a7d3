"""A method for each question and batch in the catalogue. `questions.pyi` spells them out for editors and mypy."""

from collections.abc import Iterator
from inspect import Parameter, Signature
from typing import Any

from deciban.catalogue import QUESTIONS
from deciban.client import batches
from deciban.client.calls import Call, given
from deciban.client.method import Method, Sender
from deciban.field_errors import nearest
from deciban.questions.question import Form
from deciban.schemas.batch import BatchRequest

type QuestionName = str


def forms() -> Iterator[tuple[str, str, Form]]:
    """The name, path and form of each method."""
    for name, question in QUESTIONS.items():
        yield name, question.path, question.single
        if question.batch:
            yield f"{name}_batch", f"{question.path}/batch", question.batch


def signature(form: Form) -> Signature:
    """The request's fields: the positional ones, then the required, then those that have a default."""
    fields = form.request.model_fields
    named = sorted(
        (name for name in fields if name not in form.positional),
        key=lambda name: not fields[name].is_required(),
    )
    parameters = [
        Parameter(
            name,
            Parameter.POSITIONAL_OR_KEYWORD if name in form.positional else Parameter.KEYWORD_ONLY,
            default=Parameter.empty if fields[name].is_required() else None,
        )
        for name in [*form.positional, *named]
    ]
    return Signature(
        [Parameter("self", Parameter.POSITIONAL_ONLY), *parameters], return_annotation=form.answer
    )


def _method(name: str, path: str, form: Form) -> Method[..., Any]:
    request, binding = form.request, signature(form)

    def describe(sender: Sender, /, *arguments: Any, **named: Any) -> Call[Any]:
        if unknown := [each for each in named if each not in request.model_fields]:
            meant = nearest(unknown[0], list(request.model_fields))
            hint = f" Did you mean {meant!r}?" if meant else ""
            raise TypeError(f"{name}() got an unexpected keyword argument {unknown[0]!r}.{hint}")
        fields = given(binding.bind(None, *arguments, **named).arguments)
        if issubclass(request, BatchRequest):
            return Call(path, batches.split(request, fields, sender.batch_rows), form.answer, batches.join)
        return Call(path, [fields], form.answer)

    described = [f"{field}: {info.description}" for field, info in request.model_fields.items()]
    describe.__doc__ = "\n\n".join([form.summary, form.description, "\n".join(described)])
    describe.__name__ = describe.__qualname__ = name
    describe.__signature__ = binding  # type: ignore[attr-defined]
    return Method(describe)


class QuestionMethods(Sender):
    """Their parameters are the request's fields. One that is left as None takes its default."""


for _name, _path, _form in forms():
    setattr(QuestionMethods, _name, _method(_name, _path, _form))
