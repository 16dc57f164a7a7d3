"""A million mixed requests: do any fail, and does memory stay flat? Needs wrk.

python -m benchmarks.soak [REQUESTS]
"""

import random
import sys
import time

from tests.harness import Load, Server, examples, first_examples

MEBIBYTE = 2**20
REPORT_SECONDS = 10
MAX_SECONDS = 900
LIGHT_REQUESTS = 60_000  # wrk's script holds at most 65,536.
LIGHT_PATHS = ("/posterior", "/bias-probability", "/model-comparison")
MAX_GROWTH = 1.1


def mixture(document):
    """Every named example, and one picture a path, among many small requests on random counts."""
    draw = random.Random(0)
    requests = [
        (path, body) for path, _, body in examples(document) if not path.endswith(("/plot", "/report"))
    ]
    requests += first_examples(document).items()
    for _ in range(LIGHT_REQUESTS):
        trials = int(10 ** draw.uniform(0, 15))
        requests.append((draw.choice(LIGHT_PATHS), {"successes": draw.randint(0, trials), "trials": trials}))
    draw.shuffle(requests)
    return requests


def main(target=1_000_000):
    sent, memory = 0, []
    with Server() as server:
        load = Load(server.url, mixture(server.client.get("/openapi.json").json()), seconds=MAX_SECONDS)
        try:
            while sent < target and load.process.poll() is None:
                time.sleep(REPORT_SECONDS)
                sent = server.metric("deciban_requests_total")
                worker, total = (
                    server.process.memory_info().rss // MEBIBYTE,
                    server.resident_bytes() // MEBIBYTE,
                )
                print(
                    f"{sent:>9,.0f} requests. The worker has {worker} MiB, and all {total} MiB.", flush=True
                )
                # The first quarter warms up. Compute processes come and go, so only the worker can be flat.
                if sent > target / 4:
                    memory.append(worker)
        finally:
            failures = load.stop()["failures"]
    print(f"{failures} failed.")
    return int(failures > 0 or sent < target or memory[-1] > MAX_GROWTH * memory[0])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
