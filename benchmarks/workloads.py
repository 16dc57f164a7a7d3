"""The requests that the speed benchmark rotates through. A new seed gives inputs that nothing was tuned to."""

import math
import random

BATCH_ROWS = 100_000


def counts(rng, trials=None, rate=None):
    """Ordinary counts: 10 to 10,000 trials, at a rate from 0.2 to 0.8, with both outcomes seen."""
    trials = trials or round(10 ** rng.uniform(1, 4))
    rate = rate or rng.uniform(0.2, 0.8)
    successes = round(trials * rate + rng.gauss() * math.sqrt(trials * rate * (1 - rate)))
    return {"successes": min(max(successes, 1), trials - 1), "trials": trials}


def samples(rng, number, trials=None):
    rate = rng.uniform(0.2, 0.8)
    return [counts(rng, trials, rate) for _ in range(number)]


def columns(rng, rows=BATCH_ROWS, trials=None):
    drawn = [counts(rng, trials) for _ in range(rows)]
    return {field: [row[field] for row in drawn] for field in ("successes", "trials")}


def _arms(rng, number):
    return [counts(rng, 2000, 0.5)["successes"] for _ in range(number)]


def groups(rng, number, trials, rate):
    """Samples whose rates differ a little."""
    return [
        counts(rng, round(trials * rng.uniform(0.7, 1.3)), rate * math.exp(rng.gauss(0, 0.1)))
        for _ in range(number)
    ]


def _two_arms(rng, trials, rate):
    return dict(zip("ab", groups(rng, 2, trials, rate), strict=True))


def _experiment(rng):
    arms = groups(rng, 4, rng.randint(1000, 10_000), rng.uniform(0.01, 0.1))
    return {"arms": [arm | {"label": label} for arm, label in zip(arms, "ABCD", strict=True)]}


def _experiments(rng):
    rows = [arm | {"experiment": number} for number in range(300) for arm in _experiment(rng)["arms"]]
    return {field: [row[field] for row in rows] for field in ("experiment", "successes", "trials")}


def _against_a_limit(rng):
    """The prior is the default for this limit, written out so that an earlier release uses it too."""
    drawn = [counts(rng, rate=0.01 * math.exp(rng.gauss(0, 0.7))) for _ in range(BATCH_ROWS)]
    return {field: [row[field] for row in drawn] for field in ("successes", "trials")} | {
        "fair_interval": {"lower": 0, "upper": 0.01},
        "prior": {"type": "logistic", "center": 0.01, "scale": 1},
    }


def _paired(rng):
    return {"both": rng.randint(50, 500), "neither": rng.randint(20, 200)} | {
        side: rng.randint(5, 40) for side in ("only_a", "only_b")
    }


# Name: the path, how many bodies to rotate, and how to draw one.
WORKLOADS = {
    "bias": ("/bias-probability", 1000, lambda rng: counts(rng) | {"threshold": 0.9}),
    "posterior": ("/posterior", 1000, counts),
    "comparison": ("/model-comparison", 1000, counts),
    "pool, summed": ("/pool", 1000, lambda rng: {"samples": samples(rng, 3), "model": "common"}),
    "pool of 2": (
        "/pool",
        200,
        lambda rng: {"samples": groups(rng, 2, rng.randint(20, 200), rng.uniform(0.2, 0.6))},
    ),
    "pool of 12": (
        "/pool",
        50,
        lambda rng: {"samples": groups(rng, 12, rng.randint(50, 300), rng.uniform(0.05, 0.5))},
    ),
    "plan": ("/plan", 50, lambda rng: counts(rng, rng.randint(4, 8), 0.5)),
    "sequential": (
        "/sequential",
        200,
        lambda rng: {"looks": samples(rng, 20, 100), "counting": "incremental"},
    ),
    "multinomial": ("/multinomial", 1000, lambda rng: {"counts": _arms(rng, rng.randint(2, 6))}),
    "compare, small": (
        "/compare",
        200,
        lambda rng: _two_arms(rng, rng.randint(20, 200), rng.uniform(0.2, 0.6)),
    ),
    "compare, large": (
        "/compare",
        200,
        lambda rng: _two_arms(rng, rng.randint(2000, 50_000), rng.uniform(0.01, 0.1)),
    ),
    "paired": ("/compare/paired", 200, _paired),
    "experiment of 4": ("/experiment", 100, _experiment),
    "experiment batch of 300": ("/experiment/batch", 2, _experiments),
    "bias batch": ("/bias-probability/batch", 3, columns),
    "bias batch with a limit": ("/bias-probability/batch", 3, _against_a_limit),
    "posterior batch": ("/posterior/batch", 3, columns),
    "comparison batch": ("/model-comparison/batch", 3, columns),
    "multinomial batch": (
        "/multinomial/batch",
        3,
        lambda rng: {"counts": [_arms(rng, 4) for _ in range(BATCH_ROWS)]},
    ),
    # Counts too large to repeat, so that no log Γ term is reused.
    "multinomial batch, distinct counts": (
        "/multinomial/batch",
        3,
        lambda rng: {"counts": [[10**7 + rng.randrange(10**7) for _ in range(4)] for _ in range(BATCH_ROWS)]},
    ),
}
WITHOUT_EXPERT = {"bias batch with a limit"}


def requests(seed, names):
    """The path and the bodies of each named workload."""
    work = {}
    for name in names:
        (path, number, draw), rng = WORKLOADS[name], random.Random(seed)
        work[name] = path, [draw(rng) for _ in range(number)]
    return work
