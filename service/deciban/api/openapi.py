"""The OpenAPI document. Endpoints read their own bytes, so their schemas come from the operations."""

import json
from collections.abc import Collection
from typing import Any, Literal

from fastapi.encoders import jsonable_encoder
from fastapi.openapi.constants import REF_PREFIX, REF_TEMPLATE
from fastapi.openapi.models import OpenAPI
from pydantic import TypeAdapter

from deciban.api.problems import STATUS_MEANINGS
from deciban.engine import JSON, Operation
from deciban.schemas.problem import API_KEY_HEADER, PROBLEM_MEDIA_TYPE, Problem

type Json = dict[str, Any]

_API_KEY_SCHEME = {
    "type": "apiKey",
    "in": "header",
    "name": API_KEY_HEADER,
    "description": "Needed only if the service was started with DECIBAN_API_KEYS.",
}
_TEXT, _BYTES = {"type": "string"}, {"type": "string", "format": "binary"}


def described_problem(description: str) -> Json:
    schema = {"$ref": REF_PREFIX + Problem.__name__}
    return {"description": description, "content": {PROBLEM_MEDIA_TYPE: {"schema": schema}}}


def complete(document: Json, operations: Collection[Operation[Any]]) -> Json:
    """Add each operation's request, answer, problems and key to what FastAPI has written."""
    modes: dict[Any, Literal["validation", "serialization"]] = {Problem: "validation"}
    for each in operations:
        modes |= {each.form.request: "validation", each.form.answer: "serialization"} if each.form else {}
        modes |= {each.query: "validation"} if each.query else {}
    adapters = [(model, mode, TypeAdapter(model)) for model, mode in modes.items()]
    found, definitions = TypeAdapter.json_schemas(adapters, ref_template=REF_TEMPLATE)
    references, schemas = {model: reference for (model, _), reference in found.items()}, definitions["$defs"]
    queries = {
        query: schemas.pop(references[query]["$ref"].removeprefix(REF_PREFIX))
        for query in {each.query for each in operations if each.query}
    }
    for schema in schemas.values():
        for field in schema.get("properties", {}).values():
            # Client generators drop a whole request if one of its defaults is an object.
            if isinstance(field.get("default"), dict):
                field["description"] += f" By default, `{json.dumps(field.pop('default'))}`."

    for each in operations:
        described = document["paths"][each.path]["post"]
        described.setdefault("security", [{"ApiKey": []}, {}])
        responses = described["responses"]
        responses |= {str(status): described_problem(meaning) for status, meaning in STATUS_MEANINGS.items()}
        responses["503"]["headers"] = {
            "Retry-After": {"description": "Seconds.", "schema": {"type": "integer"}}
        }
        content = responses["200"].setdefault("content", {})
        for media_type in each.media_types:
            plain = _TEXT if media_type.startswith("text/") else _BYTES
            schema = references[each.form.answer] if each.form and media_type == JSON else plain
            content.setdefault(media_type, {"schema": schema})
        if each.form:
            body = {"schema": references[each.form.request], "examples": each.form.examples}
            described["requestBody"] = {"required": True, "content": {JSON: body}}
        if each.query:
            described.setdefault("parameters", []).extend(_parameters(queries[each.query]))

    components = document.setdefault("components", {})
    components["schemas"] = dict(sorted((components.get("schemas", {}) | schemas).items()))
    components.setdefault("securitySchemes", {})["ApiKey"] = _API_KEY_SCHEME
    checked: Json = jsonable_encoder(OpenAPI(**document), by_alias=True, exclude_none=True)
    return checked


def _parameters(query: Json) -> list[Json]:
    return [
        {"name": name, "in": "query", "required": name in query.get("required", ()), "schema": schema}
        | {"description": schema.get("description")}
        for name, schema in query["properties"].items()
    ]
