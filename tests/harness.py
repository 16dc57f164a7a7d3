"""Two ways to reach the service: inside this process, and as real processes on loopback."""

import asyncio
import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import jsonschema
import psutil
from prometheus_client.parser import text_string_to_metric_families

lazy from deciban.api.app import app_of
lazy from deciban.api.job import respond
lazy from deciban.api.service import Service
lazy from deciban.api.settings import Settings

ROOT = Path(__file__).parents[1]
DECIBAN = (sys.executable, "-m", "deciban")
FIRST_START_SECONDS = 900


def environment(**settings):
    """This process's environment, with only the given DECIBAN_* settings."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DECIBAN_")}
    given = {f"DECIBAN_{name.upper()}": str(value) for name, value in settings.items()}
    return inherited | given | {"PYTHONPATH": os.pathsep.join([str(ROOT / "service"), str(ROOT)])}


def eventually(condition, seconds=20):
    """Wait until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return value


def cpu_seconds(server):
    """Of the server and all its children, living or dead."""
    return sum(sum(process.cpu_times()[:4]) for process in server.family())


def examples(document):
    """The path, name and body of each named example in an OpenAPI document."""
    for path, item in document["paths"].items():
        if "post" in item:
            named = item["post"]["requestBody"]["content"].get("application/json", {}).get("examples", {})
            for name, example in named.items():
                yield path, name, example["value"]


def first_examples(document):
    """The body of each path's first example."""
    return {path: body for path, _, body in reversed(list(examples(document)))}


class InProcess:
    """Calls an application without a socket, and holds each response to its OpenAPI document."""

    def __init__(self, catalogue="deciban.operations:OPERATIONS", **settings):
        self.service = Service(Settings(**{"access_log": False} | settings), catalogue)
        self.service.is_loaded = True
        self.service.lanes.in_process = self._answer_here
        self.app = app_of(self.service)
        self.document = self.app.openapi()
        self.operations = self.service.operations
        self._runner = asyncio.Runner()
        self._client = httpx.AsyncClient(transport=httpx.ASGITransport(self.app), base_url="http://test")

    async def _answer_here(self, job, _seconds, body, answer):
        """What a compute process would do, without the second that it takes to start one."""
        media_type, content = respond(job, b"".join(body.chunks), self.service.settings)
        answer.add(content)
        return media_type

    def request(self, method, path, **options):
        response = self._runner.run(self._client.request(method, path, **options))
        if operation := self.document["paths"].get(response.url.path, {}).get(method.lower()):
            self._check(response, operation["responses"])
        return response

    def post(self, path, body, **options):
        """`body` is bytes to send as they are, or anything that `json.dumps` takes."""
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        return self.request("POST", path, content=content, **options)

    def _check(self, response, documented):
        assert str(response.status_code) in documented, response.text
        media_type = response.headers["content-type"].partition(";")[0]
        schema = documented[str(response.status_code)]["content"][media_type]["schema"]
        if media_type.endswith("json"):
            validator = jsonschema.Draft202012Validator(schema | {"components": self.document["components"]})
            mismatch = jsonschema.exceptions.best_match(validator.iter_errors(response.json()))
            assert mismatch is None, f"{mismatch.json_path}: {mismatch.message}"

    def close(self):
        self._runner.close()


class Server:
    """A running `deciban serve`, as a context manager. Keyword arguments are its settings."""

    def __init__(self, command=DECIBAN, **settings):
        self._folder = tempfile.TemporaryDirectory()
        self.access_log, self.event_log = (Path(self._folder.name, name) for name in ("access", "events"))
        with self.access_log.open("w") as output, self.event_log.open("w") as errors:
            self.process = psutil.Popen(
                [*command, "serve"],
                env=environment(**{"port": 0, "drain_seconds": 0} | settings),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
            )

    def __enter__(self):
        try:
            self.url = eventually(self._announced_url, FIRST_START_SECONDS)
            self.port = httpx.URL(self.url).port
            self.client = httpx.Client(base_url=self.url, timeout=90, trust_env=False)
            self.client.get("/readyz").raise_for_status()
        except BaseException:
            self.process.kill()
            raise
        return self

    def _announced_url(self):
        assert self.process.poll() is None, self.event_log.read_text()
        found = re.search(r"Listening on (http://[^\"]+)", self.event_log.read_text())
        return found and found[1]

    def metric(self, name, **labels):
        """The sum of a metric's samples that have these labels."""
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples if sample.name == name)
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def family(self):
        """The server's process and all its descendants."""
        return [self.process, *self.process.children(recursive=True)]

    def resident_bytes(self):
        """Summed over the family, so shared libraries count once for each process."""
        total = 0
        for process in self.family():
            with contextlib.suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total

    def __exit__(self, *_):
        self.client.close()
        with contextlib.suppress(psutil.NoSuchProcess):
            for process in self.family():
                with contextlib.suppress(psutil.NoSuchProcess):
                    # A resource tracker removes the others' semaphores when they have gone, and then leaves.
                    if "resource_tracker" not in " ".join(process.cmdline()):
                        process.kill()
        self.process.wait()
        self._folder.cleanup()


class Load:
    """wrk, posting `(path, body)` pairs in rotation for at most `seconds`."""

    def __init__(self, url, requests, *, seconds, connections=16):
        table = ",".join(f"{{{json.dumps(path)}, [===[{json.dumps(body)}]===]}}" for path, body in requests)
        self._folder = tempfile.TemporaryDirectory()
        script = Path(self._folder.name, "load.lua")
        script.write_text(_LOAD_SCRIPT.replace("REQUESTS", table))
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=60s", f"--script={script}"]
        self.process = subprocess.Popen(["wrk", *options, url], stdout=subprocess.PIPE, text=True)

    def result(self):
        """Wait for the end, and give `requests`, `failures` and `p99_ms`."""
        with self._folder:
            return json.loads(self.process.communicate()[0].splitlines()[-1])

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.result()


_LOAD_SCRIPT = """
local requests, sent = {}, 0
function init()
  for index, pair in ipairs({REQUESTS}) do
    requests[index] = wrk.format("POST", pair[1], {["Content-Type"] = "application/json"}, pair[2])
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
function done(summary, latency)
  local errors = summary.errors
  local failures = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  local line = '{"requests": %d, "failures": %d, "p99_ms": %f}'
  print(line:format(summary.requests, failures, latency:percentile(99) / 1000))
end
"""
