"""Java, Node.js, curl and urllib, each with its defaults."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.system

FOLDER = Path(__file__).with_name("callers")
CURL = ("curl", "--silent", "--write-out", "\n%{http_code}")
CALLERS = {
    "java": lambda url, file: ["java", FOLDER / "Post.java", url, file],
    "node": lambda url, file: ["node", FOLDER / "post.mjs", url, file],
    "urllib": lambda url, file: [sys.executable, FOLDER / "post.py", url, file],
    "curl": lambda url, file: [*CURL, "--data-binary", f"@{file}", url],
    "curl --http2": lambda url, file: [*CURL, "--http2", "--data-binary", f"@{file}", url],
}


@pytest.mark.parametrize("caller", CALLERS)
def test_answers_and_errors_arrive(caller, server_url, tmp_path):
    def post(path, body):
        (file := tmp_path / "body").write_bytes(body)
        command, direct = CALLERS[caller](server_url + path, file), os.environ | {"no_proxy": "127.0.0.1"}
        result = subprocess.run(command, env=direct, capture_output=True, text=True, timeout=120)
        assert result.returncode == 0, result.stderr
        content, _, status = result.stdout.strip().rpartition("\n")
        return int(status), json.loads(content)

    status, answer = post("/posterior", b'{"successes": 8, "trials": 10}')
    assert (status, answer["mean"]) == (200, pytest.approx(9 / 12))

    # Past a megabyte, curl asks with `Expect` before it sends.
    batch = json.dumps({"successes": [8] * 1000, "trials": 10}).encode().ljust(2_000_000)
    for body in (batch, gzip.compress(batch)):
        status, answer = post("/posterior/batch", body)
        assert (status, answer["mean"]) == (200, pytest.approx([9 / 12] * 1000))

    status, problem = post("/posterior/batch", b" " * 60_000_000)
    assert (status, problem["code"]) == (413, "body_too_large")
