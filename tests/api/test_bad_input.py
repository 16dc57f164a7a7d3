"""Generated input against a real server: no 5xx, and every response as the OpenAPI document says.

FUZZ_SCALE=50 makes these tests 50 times longer, and FUZZ_SEED draws other inputs.
"""

import json
import os
import random
import re
import subprocess
import sys

from tests.api.extremes import extreme_request

SCALE = int(os.environ.get("FUZZ_SCALE", "1"))
SEED = int(os.environ.get("FUZZ_SEED", "0"))

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "unsupported_method",
)

# Each picture costs as much as a hundred answers, so fewer are drawn.
PICTURES = "/(plot|report)$"


def run_schemathesis(url, folder, examples, **selection):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", "--no-color"]
    options = selection | {
        "checks": ",".join(CHECKS),
        "phases": "fuzzing",
        "max-examples": examples,
        "seed": SEED,
        "generation-database": "none",
        "suppress-health-check": "all",
        "request-timeout": 90,
    }
    arguments = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    result = subprocess.run([*command, *arguments], capture_output=True, text=True, cwd=folder)
    print(result.stdout, result.stderr)
    assert result.returncode == 0


def test_schemathesis_finds_no_fault(server_url, tmp_path):
    run_schemathesis(server_url, tmp_path, 6 * SCALE, exclude_path_regex=PICTURES)


def test_schemathesis_finds_no_fault_in_pictures(server_url, tmp_path):
    run_schemathesis(server_url, tmp_path, SCALE, include_path_regex=PICTURES)


def assert_ends_are_in_order(part):
    if all(isinstance(part.get(end), float) for end in ("lower", "upper")):
        assert part["lower"] <= part["upper"], part
    return part


def test_extreme_numbers_get_an_answer_or_a_reason(service):
    draw, faults, statuses = random.Random(SEED), [], []
    for path, operation in service.operations.items():
        if not operation.form:
            continue
        examples = [each["value"] for each in operation.form.examples.values()]
        for example in draw.choices(examples, k=SCALE * (1 if re.search(PICTURES, path) else 15)):
            body = extreme_request(draw, operation.form, example)
            try:
                statuses.append((response := service.post(path, body)).status_code)
                assert statuses[-1] in (200, 422), statuses[-1]
                if not re.search(PICTURES, path):
                    response.json(object_hook=assert_ends_are_in_order)
            except AssertionError as fault:
                faults.append(f"{path} {json.dumps(body)}: {str(fault)[:200]}")
    print(*faults, f"{len(statuses)} requests, {statuses.count(200)} answered", sep="\n")
    assert not faults
    assert statuses.count(200) > len(statuses) / 3
