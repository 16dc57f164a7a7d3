"""Pydantic's errors, reworded to name the field and the fix without echoing the input."""

import difflib
import re
from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from deciban.problems import ProblemError
from deciban.schemas.problem import FieldError

Schema = dict[str, Any]

MAX_ERRORS = 20
MAX_ECHOED_CHARACTERS = 64
MAX_DETAIL_CHARACTERS = 500
CLOSE_SIMILARITY = 0.75

_SYNONYMS = {
    "successes": "k x heads hits wins passes conversions positives events deaths n_successes num_successes",
    "trials": "n nobs total tosses flips attempts visitors size sample_size n_trials num_trials",
    "level": "confidence confidence_level conf_level credibility",
    "significance_level": "alpha",
    "null_value": "null p0",
    "fair_interval": "rope",
    "label": "name id",
    "name": "label",
    "alpha": "a shape1",
    "beta": "b shape2",
    "lower": "low min minimum",
    "upper": "high max maximum",
    "center": "centre location loc",
    "scale": "sd sigma rscale",
    "type": "family kind distribution",
    "uniform": "flat",
}

_JSON_KINDS = {
    str: "text in quotes",
    bool: "true or false",
    type(None): "null",
    list: "a list",
    dict: "an object",
}


def invalid_request(error: ValidationError, schema: Schema) -> ProblemError:
    """The problem for a body that failed validation. `schema` is the request's JSON Schema."""
    faults = error.errors(include_url=False)
    if faults[0]["type"] == "json_invalid":
        detail = f"The body is not JSON: {faults[0]['ctx']['error']}. Send a JSON object, as plain UTF-8."
        return ProblemError(400, "invalid_json", detail)

    # A misspelt field is also a missing one, and the misspelling is the better lead.
    faults.sort(key=lambda fault: fault["type"] != "extra_forbidden")
    errors = list(dict.fromkeys(_field_error(fault, schema) for fault in faults[:MAX_ERRORS]))
    detail = f"{errors[0].pointer or 'The body'}: {errors[0].detail}"
    if len(errors) > 1:
        detail += " See `errors` for more."
    return ProblemError(422, "invalid_request", detail, errors)


def nearest(word: str, known: list[str]) -> str | None:
    """The known word that `word` misspells, abbreviates or stands for, if there is one.

    A far guess does harm: whoever follows it gets the answer to another question.
    """
    word = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", word[:MAX_ECHOED_CHARACTERS]).lower().strip()
    # A slip rarely hits the first letter, and `lower` is not a misspelt `power`.
    alike = [each for each in known if each.lstrip("/")[:1] == word.lstrip("/")[:1]]
    longer = [each for each in known if len(word) >= 3 and each.startswith(word)]
    guesses = [
        *(each for each in known if each == word or word in _SYNONYMS.get(each, "").split()),
        *(each for each in alike if sorted(each) == sorted(word)),
        *difflib.get_close_matches(word, alike, n=1, cutoff=CLOSE_SIMILARITY),
        *(longer if len(longer) == 1 else ()),
    ]
    return next(iter(guesses), None)


def _field_error(fault: ErrorDetails, schema: Schema) -> FieldError:
    location, context = fault["loc"], fault.get("ctx", {})
    is_unknown = fault["type"] == "extra_forbidden"
    pointer, place = _locate(location[:-1] if is_unknown else location, schema)
    if "discriminator" in context:
        pointer += "/" + context["discriminator"].strip("'")
    if "field" in context:
        pointer += f"/{context['field']}"

    tags = [tag for branch in _branches(place, schema) for tag in _tags(branch)]
    description = place.get("description", "")
    match fault["type"]:
        case "extra_forbidden":
            name = str(location[-1])
            if len(name) <= MAX_ECHOED_CHARACTERS:
                pointer += "/" + name.replace("~", "~0").replace("/", "~1")
            detail = _unknown_field(name, place, schema)
        case "missing":
            detail = f"Add this required field. {description}"
        case "union_tag_invalid" | "union_tag_not_found":
            detail = f"Set this to one of: {', '.join(tags)}."
            if context.get("tag") == "mixture":
                detail += " A mixture cannot hold another: list its components in the outer one."
            elif meant := nearest(context.get("tag", ""), tags):
                detail += f" Did you mean '{meant}'?"
        case "value_error":
            detail = str(context["error"])
        case "greater_than" | "greater_than_equal" | "less_than" | "less_than_equal":
            detail = f"{fault['msg']}. {description}"
        case kind if kind.endswith("_type"):
            detail = f"{fault['msg']}, not {_JSON_KINDS.get(type(fault['input']), 'a number')}."
            if tags:
                detail += f' It has the form {{"type": "{tags[0]}"}}.'
        case _:
            detail = fault["msg"]
    return FieldError(pointer=pointer, detail=detail[:MAX_DETAIL_CHARACTERS].rstrip(". ") + ".")


def _unknown_field(name: str, place: Schema, schema: Schema) -> str:
    known, own_tags = list(place.get("properties", ())), _tags(place)
    others = schema.get("$defs", {}).values() if own_tags else ()
    owners = [tag for other in others if name in other.get("properties", ()) for tag in _tags(other)]
    if owners:
        hint = f" It belongs to the type {' or '.join(map(repr, owners))}, not {own_tags[0]!r}."
    else:
        hint = f" Did you mean '{meant}'?" if (meant := nearest(name, known)) else ""
    return f"Unknown field: remove or rename it.{hint}" + (
        f" The fields are: {', '.join(known)}." if known else ""
    )


def _locate(location: Iterable[int | str], schema: Schema) -> tuple[str, Schema]:
    """Follow Pydantic's location through the schema. Returns the JSON Pointer, and the schema there.

    At a union the location names the branch taken, which is no place in the body. Only the schema can tell
    such a step from a field: `beta` is both.
    """
    pointer, place = "", schema
    for step in location:
        branches = _branches(place, schema)
        if len(branches) > 1:
            place = next((each for each in branches if step in (*_tags(each), each.get("title"))), place)
        elif isinstance(step, int):
            pointer += f"/{step}"
            place = branches[0].get("items") or next(iter(branches[0].get("prefixItems", [])[step:]), {})
        elif step in branches[0].get("properties", {}):
            pointer += f"/{step}"
            place = branches[0]["properties"][step]
    branches = _branches(place, schema)
    return pointer, branches[0] | place if len(branches) == 1 else place


def _branches(place: Schema, schema: Schema) -> list[Schema]:
    """The alternatives at a place, other than null, with references followed."""
    if "$ref" in place:
        return _branches(schema["$defs"][place["$ref"].rpartition("/")[2]], schema)
    options = [each for each in place.get("oneOf", []) + place.get("anyOf", []) if each.get("type") != "null"]
    return [branch for option in options for branch in _branches(option, schema)] or [place]


def _tags(branch: Schema) -> list[str]:
    tag = branch.get("properties", {}).get("type", {})
    return [tag["const"]] if "const" in tag else list(tag.get("enum", []))
