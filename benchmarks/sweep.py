"""Every question through each way in, on a small and a large input, in milliseconds of wall time.

python -m benchmarks.sweep [--seed 1] [--only NAME ...]

HTTP is the client against a real server. The command is a whole process, so it includes starting Python.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from functools import partial

import deciban
from benchmarks.workloads import columns, counts, groups
from tests.harness import Server, environment

RUNS = 3


def _looks(rng, number):
    return [dict(zip("ab", groups(rng, 2, 2000, 0.05), strict=True)) for _ in range(number)]


def _monitored(looks):
    return {"looks": looks, "counting": "incremental"}


def _design(rng, looks):
    return {"baseline": rng.uniform(0.01, 0.2), "ratio": 1.1, "looks": looks}


def _arms(rng, number):
    return [arm | {"label": str(label)} for label, arm in enumerate(groups(rng, number, 5000, 0.05))]


def _experiments(rng, number):
    rows = [arm | {"experiment": name} for name in range(number) for arm in _arms(rng, 3)]
    return {field: [row[field] for row in rows] for field in rows[0]}


def _test(rng):
    sides = {"if_true": [rng.randint(200, 900), 40, 9], "if_false": [3, 90, rng.randint(200, 900)]}
    return sides | {"outcomes": ["match", "unclear", "no match"], "observed": ["match"]}


def _survey(rng, trials):
    return counts(rng, trials, 0.1) | {
        "sensitivity": counts(rng, 200, 0.85),
        "specificity": counts(rng, 400, 0.98),
    }


def _pairs(rng, items):
    return {cell: rng.randint(items // 20, items // 2) for cell in ("both", "only_a", "only_b", "neither")}


def _events(rng, events):
    return {arm: {"events": rng.randint(events // 2, events), "exposure": rng.uniform(1, 2)} for arm in "ab"}


# The method's name: what its size counts, a small and a large one, and how to draw its fields.
# fmt: off
WORK = {
    "posterior": ("trials", 30, 10**12, counts),
    "bias_probability": ("trials", 30, 10**12, counts),
    "pool": ("samples", 3, 1000, lambda rng, size: {"samples": groups(rng, size, 300, 0.2)}),
    "model_comparison": ("trials", 30, 10**12, counts),
    "plan": ("trials", 10, 10**4, lambda rng, size: counts(rng, size, 0.5)),
    "sequential": ("looks", 10, 10**4, lambda rng, size: _monitored(groups(rng, size, 100, 0.5))),
    "multinomial": ("categories", 6, 10**4, lambda rng, size: {"counts": [rng.randint(80, 120) for _ in range(size)]}),
    "compare": ("trials", 30, 10**12, lambda rng, size: dict(zip("ab", groups(rng, 2, size, 0.3), strict=True))),
    "compare_paired": ("items", 100, 10**12, _pairs),
    "compare_exposure": ("events", 30, 10**12, _events),
    "likelihood_ratio": ("tests", 1, 64, lambda rng, size: {"tests": [_test(rng) for _ in range(size)]}),
    "prevalence": ("trials", 300, 10**12, _survey),
    "experiment": ("arms", 3, 100, lambda rng, size: {"arms": _arms(rng, size)}),
    "compare_sequential": ("looks", 28, 10**4, lambda rng, size: _monitored(_looks(rng, size))),
    "compare_plan": ("looks", 1, 1000, _design),
    "posterior_batch": ("rows", 10, 10**6, columns),
    "bias_probability_batch": ("rows", 10, 10**6, columns),
    "experiment_batch": ("experiments", 10, 10**4, _experiments),
}
# fmt: on


def milliseconds(call):
    """The median, after a first call that may load the question."""
    call()
    times = []
    for _ in range(RUNS):
        began = time.perf_counter()
        call()
        times.append(1e3 * (time.perf_counter() - began))
    median = statistics.median(times)
    return f"{median:.2g}" if median < 10 else f"{median:,.0f}"


def command(name, fields):
    question = name.removesuffix("_batch").replace("_", "-")
    arguments = [sys.executable, "-m", "deciban", "ask", question, "-", "--format=json"]
    request = json.dumps(fields).encode()
    return lambda: subprocess.run(
        arguments, input=request, capture_output=True, check=True, env=environment()
    )


def ways_in(name, fields, client):
    yield partial(getattr(deciban, name), **fields)
    yield partial(getattr(client, name), **fields)
    yield command(name, fields)
    if not name.endswith("_batch"):
        yield partial(client.report, name, **fields)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", default=WORK, choices=WORK)
    options = parser.parse_args()
    print("| Question | Size | Library | HTTP | Command | Report, over HTTP |\n|---|---|--:|--:|--:|--:|")
    with Server() as server, deciban.Client(server.url, trust_env=False) as client:
        for name in options.only:
            unit, *sizes, draw = WORK[name]
            inputs = [draw(random.Random(options.seed), size) for size in sizes]
            times = [map(milliseconds, ways_in(name, fields, client)) for fields in inputs]
            cells = " | ".join(map(" / ".join, zip(*times, strict=True)))
            print(f"| `{name}` | {sizes[0]:,} / {sizes[1]:,} {unit} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
