"""deciban beside an expert's own service, in one run over loopback. Needs wrk.

python -m benchmarks.speed [--seed 1] [--only WORD ...] [--earlier CHECKOUT]
"""

import argparse
import contextlib
import io
import json
import math
import os
import socket
import statistics
import subprocess
import sys
import time

import httpx
import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks import workloads
from benchmarks.baseline.apps import MODULES
from tests.harness import Load, Server, cpu_seconds, environment, eventually

TUNED = ["--factory", "--loop=uvloop", "--http=httptools", "--no-access-log", "--lifespan=off"]
LARGE_BODY_BYTES = 8192
PROSE = ("summary", "warnings", "assumptions", "error")


class Rival:
    """Another service, with the parts of `Server` that a measurement uses."""

    def __init__(self, *arguments, **variables):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        self.process = psutil.Popen(
            [sys.executable, "-m", *arguments, f"--port={port}"],
            env=environment() | variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def __enter__(self):
        eventually(lambda: any(each.status == "LISTEN" for each in self.process.net_connections()), 300)
        return self

    def family(self):
        return [self.process, *self.process.children(recursive=True)]

    def __exit__(self, *_):
        for process in self.family():
            process.kill()
        self.process.wait()


def post(server, path, body):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    return server.client.post(path, content=content, headers={"Content-Type": "application/json"})


def measure(server, path, bodies, seconds):
    """CPU microseconds a request, over all the server's processes, and requests a second."""
    contents = [body if isinstance(body, bytes) else json.dumps(body).encode() for body in bodies]
    for _ in range(2):
        post(server, path, contents[0]).raise_for_status()
    if len(contents[0]) > LARGE_BODY_BYTES:
        # One at a time, so that no abandoned request is counted.
        before, began, requests = cpu_seconds(server), time.perf_counter(), 0
        while time.perf_counter() - began < seconds or requests < len(contents):
            post(server, path, contents[requests % len(contents)]).raise_for_status()
            requests += 1
        return 1e6 * (cpu_seconds(server) - before) / requests, requests / (time.perf_counter() - began)
    began = time.perf_counter()
    post(server, path, contents[0])
    connections = 16 if time.perf_counter() - began < 0.01 else 1
    before = cpu_seconds(server)
    result = Load(
        server.url, [(path, body) for body in bodies], seconds=seconds, connections=connections
    ).result()
    assert result["failures"] == 0, (type(server).__name__, path, result)
    return 1e6 * (cpu_seconds(server) - before) / result["requests"], result["requests"] / seconds


def figures(response):
    """An answer's values by their paths. Of a long list, only the first few."""
    content = response.raise_for_status().content
    if response.headers["Content-Type"].startswith("application/json"):
        return dict(_leaves(json.loads(content)))
    read = pq.read_table if content.startswith(b"PAR1") else lambda file: pa.ipc.open_file(file).read_all()
    return dict(_leaves(read(io.BytesIO(content)).slice(0, 5).to_pydict()))


def _leaves(value, path=""):
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value[:5]):
            if key not in PROSE:
                yield from _leaves(child, f"{path}/{key}")
    else:
        yield path, value


def check_same_answers(servers, path, bodies):
    """The expert must return the same fields. Prints those in which it is over 1e-4 away."""
    wrong = set()
    for body in bodies[:8]:
        ours, theirs = (figures(post(servers[name], path, body)) for name in ("deciban", "expert"))
        assert ours.keys() == theirs.keys(), (path, ours.keys() ^ theirs.keys())
        for key, value in ours.items():
            if isinstance(value, float) and not math.isclose(
                value, theirs[key] or 0, rel_tol=1e-4, abs_tol=1e-4
            ):
                wrong.add(key)
    if wrong:
        print(f"  (the expert misses {path}: {', '.join(sorted(wrong)[:4])})", file=sys.stderr)


def side_by_side(servers, name, path, bodies, options):
    rivals = (
        ["earlier"] if "earlier" in servers and post(servers["earlier"], path, bodies[0]).is_success else []
    )
    if name not in workloads.WITHOUT_EXPERT:
        check_same_answers(servers, path, bodies)
        rivals.append("expert")
    runs = {service: [] for service in ["deciban", *rivals]}
    for _ in range(options.rounds):
        for service in runs:
            runs[service].append(measure(servers[service], path, bodies, options.seconds))
    cpu = {service: statistics.median(run[0] for run in measured) for service, measured in runs.items()}
    cells = [f"{cpu['deciban']:,.0f}", f"{statistics.median(run[1] for run in runs['deciban']):,.0f}"]
    for rival in ["expert", *servers.keys() & {"earlier"}]:
        cells += [f"{cpu[rival]:,.0f}", f"{cpu[rival] / cpu['deciban']:.2f}"] if rival in cpu else ["", ""]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def start_and_workers(options):
    path, bodies = workloads.requests(options.seed, ["bias"])["bias"]
    for workers in (1, 2):
        began = time.perf_counter()
        with Server(workers=workers) as server:
            ready = time.perf_counter() - began
            time.sleep(ready)  # The other worker may not be ready yet.
            load = Load(
                server.url, [(path, body) for body in bodies], seconds=options.seconds, connections=64
            )
            rate, megabytes = load.result()["requests"] / options.seconds, server.resident_bytes() / 1e6
            print(
                f"{workers} worker(s): ready in {ready:.1f} s, {rate:,.0f} requests/s, {megabytes:.0f} MB resident"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--only", nargs="+", default=[""], help="the workloads whose names hold one of these words"
    )
    parser.add_argument("--earlier", help="a checkout of an earlier release, to measure too")
    options = parser.parse_args()

    def is_chosen(name):
        return any(word in name for word in options.only)

    work = workloads.requests(options.seed, filter(is_chosen, workloads.WORKLOADS))
    for module in MODULES:
        if hasattr(module, "requests"):
            drawn = module.requests(np.random.default_rng(options.seed))
            work |= {name: each for name, each in drawn.items() if is_chosen(name)}
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}, medians of {options.rounds} rounds\n")
    with contextlib.ExitStack() as stack:
        servers = {
            "deciban": stack.enter_context(Server()),
            "expert": stack.enter_context(Rival("uvicorn", "benchmarks.baseline.apps:app", *TUNED)),
        }
        if options.earlier:
            servers["earlier"] = stack.enter_context(
                Rival("deciban", "serve", PYTHONPATH=f"{options.earlier}/service")
            )
        heads = [
            "Work",
            "CPU µs",
            "Requests/s",
            "Expert's",
            "Ratio",
            *(["Earlier", "Ratio"] if options.earlier else []),
        ]
        print(f"| {' | '.join(heads)} |\n|---|{'--:|' * (len(heads) - 1)}")
        for name, (path, bodies) in work.items():
            side_by_side(servers, name, path, bodies, options)
    if is_chosen("floor"):
        with Rival("uvicorn", "benchmarks.baseline.apps:floor", *TUNED) as floor:
            print(f"\nA bare ASGI app: {measure(floor, '/', [{}], options.seconds)[0]:.0f} µs")
    if is_chosen("start"):
        start_and_workers(options)


if __name__ == "__main__":
    main()
