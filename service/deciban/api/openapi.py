"""What the OpenAPI document says about every question: its problems and the API key."""

import json
from collections.abc import Iterable
from typing import Any

from fastapi.openapi.constants import REF_PREFIX, REF_TEMPLATE

from deciban.api.problems import STATUS_MEANINGS
from deciban.api.route import QuestionRoute
from deciban.schemas.problem import API_KEY_HEADER, PROBLEM_MEDIA_TYPE, Problem

_API_KEY_SCHEME = {
    "type": "apiKey",
    "in": "header",
    "name": API_KEY_HEADER,
    "description": "Needed only if the service was started with DECIBAN_API_KEYS.",
}


def problem_response(description: str) -> dict[str, Any]:
    schema = {"$ref": REF_PREFIX + Problem.__name__}
    return {"description": description, "content": {PROBLEM_MEDIA_TYPE: {"schema": schema}}}


def question_responses() -> dict[int | str, dict[str, Any]]:
    responses: dict[int | str, dict[str, Any]] = {
        status: problem_response(meaning) for status, meaning in STATUS_MEANINGS.items()
    }
    retry_after = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
    responses[503]["headers"] = {"Retry-After": retry_after}
    return responses


def complete(document: dict[str, Any], routes: Iterable[QuestionRoute]) -> dict[str, Any]:
    """Add what FastAPI cannot see, because the gateway does it."""
    components = document["components"]
    problem = Problem.model_json_schema(ref_template=REF_TEMPLATE)
    components["schemas"] |= problem.pop("$defs") | {Problem.__name__: problem}
    components["securitySchemes"] = {"ApiKey": _API_KEY_SCHEME}
    for schema in components["schemas"].values():
        for field in schema.get("properties", {}).values():
            # Client generators drop a whole request if one of its defaults is an object.
            if isinstance(field.get("default"), dict):
                field["description"] += f" By default, `{json.dumps(field.pop('default'))}`."
    for route in routes:
        operation = document["paths"][route.path]["post"]
        operation["security"] = [{"ApiKey": []}, {}]
        content = operation["responses"]["200"].setdefault("content", {})
        for media_type in route.operation.media_types:
            content.setdefault(media_type, {"schema": {"type": "string", "format": "binary"}})
    return document
