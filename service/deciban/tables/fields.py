"""A request's fields written as text, in a query or on a command line."""

import contextlib
import json
import types
import typing
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeAliasType, TypeIs

from pydantic import BaseModel

from deciban.tables.errors import bad_query


def kinds_of(annotation: Any) -> list[Any]:
    """The types that a field may have, other than None."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, TypeAliasType):
        return kinds_of(annotation.__value__)
    if origin is Annotated:
        return kinds_of(arguments[0])
    if origin is types.UnionType:
        return [kind for argument in arguments for kind in kinds_of(argument)]
    return [] if annotation is type(None) else [annotation]


def item_kind(annotation: Any) -> Any:
    """The type of a list's items, or None if the field is no list."""
    lists = [kind for kind in kinds_of(annotation) if typing.get_origin(kind) is list]
    return kinds_of(typing.get_args(lists[0])[0])[0] if lists else None


def is_model(kind: Any) -> TypeIs[type[BaseModel]]:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def read_fields(request: type[BaseModel], texts: Mapping[str, str]) -> dict[str, Any]:
    """JSON values for the request. What cannot be read stays text, for the request's own checks to refuse."""
    values = {}
    for name, text in texts.items():
        field = request.model_fields.get(name)
        try:
            values[name] = _read(field.annotation, text) if field else text
        except (ValueError, RecursionError) as error:
            detail = f"`{name}` is not valid JSON: {error}. Put names in double quotes, and the whole in single ones."
            raise bad_query(detail) from None
    return values


def _read(annotation: Any, text: str) -> Any:
    """JSON, or a short form: `jeffreys` for a prior, `1,2,3` for a list, `0.4,0.6` for an object."""
    kinds = kinds_of(annotation)
    if all(kind is str or typing.get_origin(kind) is Literal for kind in kinds):
        return text
    if text.lstrip().startswith(("{", "[")) or text in ("true", "false", "null"):
        return json.loads(text)
    parts = [part.strip() for part in text.split(",")]
    if item := item_kind(annotation):
        return [_read(item, part) for part in parts]
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    for model in filter(is_model, kinds):
        required = {name: field for name, field in model.model_fields.items() if field.is_required()}
        if "type" in required:
            if len(parts) == 1:
                return {"type": text}
        elif len(parts) == len(required):
            pairs = zip(required.items(), parts, strict=True)
            return {name: _read(field.annotation, part) for (name, field), part in pairs}
    return text
