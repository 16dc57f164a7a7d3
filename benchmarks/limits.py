"""Each question's estimate of its cost against the measured cost, and the service's peak memory.

python -m benchmarks.limits [estimates] [costliest] [memory] [--paths PATH...]

estimates   Examples, with other priors and with extreme numbers, in this process.
costliest   The largest accepted requests, through a real server.
memory      Bodies made to cost memory, two at a time, through a real server.

Each prints a table and yields its faults, which are listed at the end.
"""

import argparse
import contextlib
import json
import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait

from benchmarks.costly import COSTLY, PRIORS, greedy_bodies
from deciban.api.job import check_work
from deciban.api.lanes import LOOP_SECONDS
from deciban.api.settings import MEBIBYTE, Settings
from deciban.operations import OPERATIONS
from deciban.problems import ProblemError
from tests.api.extremes import extreme_request
from tests.harness import Server, cpu_seconds

SETTINGS = Settings()
MOST_BYTES = 1536 * MEBIBYTE
TOLERANCE = 3
"""A cost may be this many times its estimate."""
START_SECONDS = 1.5
"""What a compute process takes to start and to load a question, which is no part of an estimate."""
EXTREME_REQUESTS = 40


def encoded(body):
    return body if isinstance(body, bytes) else json.dumps(body, separators=(",", ":")).encode()


def estimate(path, content):
    """Its estimated seconds, or None if the service would refuse it at once."""
    with contextlib.suppress(ProblemError):
        seconds = OPERATIONS[path].seconds(OPERATIONS[path].parse(content, b""))
        check_work(seconds, SETTINGS)
        return seconds if len(content) <= SETTINGS.max_body_bytes else None


def cost_here(path, content):
    """The lesser of two runs, since the first may load the question."""
    costs, operation = [], OPERATIONS[path]
    for _ in range(2):
        started = time.process_time()
        with contextlib.suppress(ProblemError):
            operation.respond(operation.parse(content, b""))
        costs.append(time.process_time() - started)
    return min(costs)


def variations(path):
    form, draw = OPERATIONS[path].form, random.Random(0)
    examples = [each["value"] for each in form.examples.values()]
    if path.endswith(("/plot", "/report")):
        return examples[:1]
    priors = PRIORS if "prior" in form.request.model_fields else []
    extremes = [extreme_request(draw, form, draw.choice(examples)) for _ in range(EXTREME_REQUESTS)]
    return [*examples, *(examples[0] | {"prior": prior} for prior in priors), *extremes]


def estimates(paths):
    print("| Path | Requests | Cost over estimate: median | Highest | Longest on the event loop, ms |")
    print("|---|--:|--:|--:|--:|")
    for path in (path for path in paths if OPERATIONS[path].form):
        contents = map(encoded, variations(path))
        runs = [(cost_here(path, each), guess, each) for each in contents if (guess := estimate(path, each))]
        # Within the loop's allowance, an error in the estimate changes nothing.
        ratios = [cost / max(guess, LOOP_SECONDS) for cost, guess, _ in runs]
        median = statistics.median(cost / guess for cost, guess, _ in runs)
        on_loop = max((cost for cost, guess, _ in runs if guess <= LOOP_SECONDS), default=0)
        print(
            f"| `{path}` | {len(runs)} | {median:.2f} | {max(ratios):.1f} | {on_loop * 1000:.1f} |",
            flush=True,
        )
        yield from [
            f"{path} took {cost:.2g} s, estimated at {guess:.2g}: {content[:400].decode()}"
            for (cost, guess, content), ratio in zip(runs, ratios, strict=True)
            if ratio > TOLERANCE
        ]


def largest_accepted(path, build, most):
    """Within a tenth."""
    size = most
    while size > 1 and estimate(path, encoded(build(size))) is None:
        size = int(size * 0.5)
    while size * 1.1 < most and estimate(path, encoded(build(larger := int(size * 1.1) + 1))) is not None:
        size = larger
    return size


def peak_while(server, work):
    """What `work()` returns, and the most that all the server's processes held together meanwhile."""
    with ThreadPoolExecutor(1) as thread:
        running, peak = thread.submit(work), 0
        while wait([running], timeout=0.02).not_done:
            peak = max(peak, server.resident_bytes())
    return running.result(), max(peak, server.resident_bytes())


def costliest(paths):
    print("| Path | Request | Estimate, s | CPU, s | Peak MiB of the service |\n|---|---|--:|--:|--:|")
    with Server() as server:
        for path, description, most, build in (each for each in COSTLY if each[0] in paths):
            size = largest_accepted(path, build, most)
            while True:
                content, before = encoded(build(size)), cpu_seconds(server)
                response, peak = peak_while(server, lambda: server.client.post(path, content=content))  # noqa: B023
                # Some limits are known only to the answer.
                if response.status_code not in (413, 422) or size < 2:
                    break
                size //= 2
            cost, guess = cpu_seconds(server) - before, estimate(path, content) or 0
            row = (
                f"| `{path}` | {description.format(f'{size:,}')} | {guess:.2f} | {cost:.2f} | {peak >> 20} |"
            )
            print(row, flush=True)
            is_late = cost > min(TOLERANCE * guess + START_SECONDS, SETTINGS.compute_seconds / 2)
            if is_late or peak > MOST_BYTES or not response.is_success:
                yield f"{row} {response.status_code} {response.text[:200] * response.is_error}"


def memory(paths):
    print("| Path | Two at once of | Statuses | Peak MiB of the service |\n|---|---|---|--:|")
    with Server() as server, ThreadPoolExecutor(2) as threads:
        print(f"| | Nothing | | {server.resident_bytes() >> 20} |")
        for path, description, content in (each for each in greedy_bodies() if each[0] in paths):
            sent = [threads.submit(server.client.post, path, content=content) for _ in range(2)]
            _, peak = peak_while(server, lambda: wait(sent))  # noqa: B023
            statuses = [each.result().status_code for each in sent]
            print(row := f"| `{path}` | {description} | {statuses} | {peak >> 20} |", flush=True)
            if peak > MOST_BYTES or 500 in statuses:
                yield row
        time.sleep(8)
        print(f"| | Nothing, 8 s later | | {server.resident_bytes() >> 20} |")


def main():
    parts = {part.__name__: part for part in (estimates, costliest, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", choices=parts)
    parser.add_argument("--paths", nargs="+", default=list(OPERATIONS))
    options, faults = parser.parse_args(), []
    try:
        for name in options.parts or parts:
            faults.extend(parts[name](options.paths))
            print()
    finally:
        print(*faults, sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
