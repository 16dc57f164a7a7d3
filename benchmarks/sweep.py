"""Every question with every prior family and option, small and large, in CPU time from bytes in to bytes out.

python -m benchmarks.sweep [--seed 1]
"""

import argparse
import json
import random
import statistics
import time

from benchmarks.workloads import columns, counts, samples
from deciban.api.route import ROUTERS, pool
from tests.priors import UNIFORM, beta, hypotheses, mixture, point

DRAWS = 7
PRIORS = {
    "uniform": UNIFORM,
    "truncated": beta(2, 3, lower=0.1, upper=0.9),
    "elicited": {
        "type": "beta_quantiles",
        "quantiles": [{"probability": 0.5, "value": 0.4}, {"probability": 0.9, "value": 0.7}],
    },
    "logistic": {"type": "logistic"},
    "logit-normal": {"type": "logit_normal", "scale": 1},
    "mixture": mixture((4, beta(15, 50)), (1, UNIFORM), (1, point(0.5))),
}
OPTIONS = {
    "quantiles": [0.1, 0.9],
    "tails": [0.5],
    "future_trials": 100,
    "density_points": 200,
    "support_factor": 1,
}
INCLUDE = {"include": ["deviance", "sensitivity", "p_value"]}


def against_a_point(prior):
    return {"hypotheses": hypotheses(point(0.5), prior)}


def alone(prior):
    return {"prior": prior}


# Name: the path, where the prior goes, and how to draw the rest for a number of trials.
WORK = {
    "posterior": ("/posterior", alone, counts),
    "posterior, all options": ("/posterior", alone, lambda rng, size: counts(rng, size) | OPTIONS),
    "bias": ("/bias-probability", alone, counts),
    "comparison": ("/model-comparison", against_a_point, counts),
    "comparison, all options": (
        "/model-comparison",
        against_a_point,
        lambda rng, size: counts(rng, size) | INCLUDE,
    ),
    "pool of 3, common": (
        "/pool",
        alone,
        lambda rng, size: {"samples": samples(rng, 3, size), "model": "common"},
    ),
    "pool of 3, auto": ("/pool", alone, lambda rng, size: {"samples": samples(rng, 3, size)}),
    "pool of 3, hierarchical": (
        "/pool",
        alone,
        lambda rng, size: {"samples": [counts(rng, size) for _ in range(3)], "model": "hierarchical"},
    ),
    "plan": ("/plan", against_a_point, lambda rng, size: counts(rng, size, 0.5)),
    "20 looks": (
        "/sequential",
        alone,
        lambda rng, size: {"looks": samples(rng, 20, size), "counting": "incremental"},
    ),
    "compare": ("/compare", alone, lambda rng, size: dict(zip("ab", samples(rng, 2, size), strict=True))),
    "1,000 rows, posterior": ("/posterior/batch", alone, lambda rng, size: columns(rng, 1000, size)),
    "1,000 rows, bias": ("/bias-probability/batch", alone, lambda rng, size: columns(rng, 1000, size)),
    "1,000 rows, comparison": (
        "/model-comparison/batch",
        against_a_point,
        lambda rng, size: columns(rng, 1000, size),
    ),
}


def milliseconds(route, body):
    content = json.dumps(body).encode()
    began = time.thread_time()
    route.answer(route.parse(content), b"")
    return 1e3 * (time.thread_time() - began)


def by_size(routes, rng):
    bodies = {f"`/pool`, example `{name}`": ("/pool", each["value"]) for name, each in pool.EXAMPLES.items()}
    for number in (100, 1000, 10_000):
        bodies[f"`/pool`, {number:,} samples that differ"] = (
            "/pool",
            {"samples": [counts(rng) for _ in range(number)]},
        )
    bodies["`/plan`, the default question"] = "/plan", {}
    bodies["`/posterior/plot`"] = "/posterior/plot", counts(rng)
    print("\n| Request | ms |\n|---|--:|")
    for name, (path, body) in bodies.items():
        print(
            f"| {name} | {statistics.median(milliseconds(routes[path], body) for _ in range(3)):,.1f} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    rng = random.Random(parser.parse_args().seed)
    routes = {route.path: route for router in ROUTERS for route in router.routes}
    print(f"| ms at 30 / 10^12 trials | {' | '.join(PRIORS)} |\n|---|{'--:|' * len(PRIORS)}")
    for name, (path, place, draw) in WORK.items():
        cells = []
        for prior in PRIORS.values():
            times = [
                statistics.median(
                    milliseconds(routes[path], draw(rng, size) | place(prior)) for _ in range(DRAWS)
                )
                for size in (30, 10**12)
            ]
            cells.append(" / ".join(f"{each:.2g}" if each < 10 else f"{each:.0f}" for each in times))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    by_size(routes, rng)


if __name__ == "__main__":
    main()
