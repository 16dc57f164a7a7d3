"""The OpenAPI document and Swagger UI."""

import json
import re

import pytest

from tests.harness import ROOT, examples


def test_the_committed_document_is_current(service):
    committed = json.loads((ROOT / "openapi" / "openapi.json").read_text())
    is_current = committed == service.request("GET", "/openapi.json").json()
    assert is_current, "run `make generated`"


def test_every_question_has_named_examples_that_work(service):
    named = list(examples(service.document))
    assert {path for path, _, _ in named} == {path for path, each in service.operations.items() if each.form}
    # A report is slow for its picture, which is drawn here anyway. tests/reports runs the rest on every example.
    for path, name, body in (each for each in named if not each[0].endswith("/report")):
        response = service.post(path, body)
        assert response.status_code == 200, (path, name, response.text)


def test_every_field_is_described(service):
    undescribed = [
        f"{name}.{field}"
        for name, schema in service.document["components"]["schemas"].items()
        for field, definition in schema.get("properties", {}).items()
        if not definition.get("description")
    ]
    assert undescribed == []


def test_every_operation_is_described_and_has_a_readable_id(service):
    operations = [operation for item in service.document["paths"].values() for operation in item.values()]
    ids = [operation["operationId"] for operation in operations]
    assert len(set(ids)) == len(ids)
    assert [each for each in ids if not re.fullmatch(r"[a-z]+(_[a-z]+)*(?<!_post)(?<!_get)", each)] == []
    assert [operation["operationId"] for operation in operations if not operation.get("description")] == []


def test_every_question_documents_its_problems_and_the_api_key(service):
    for path in service.operations:
        operation = service.document["paths"][path]["post"]
        assert {"ApiKey": []} in operation["security"]
        for status in ("400", "401", "413", "422", "503"):
            assert list(operation["responses"][status]["content"]) == ["application/problem+json"]


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_swagger_loads_everything_from_the_service(service, path):
    page = service.request("GET", path, follow_redirects=True).text
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(assets) >= 3
    for asset in assets:
        assert "//" not in asset
        assert service.request("GET", "/" + asset.lstrip("/")).status_code == 200
