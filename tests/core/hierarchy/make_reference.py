"""Writes `reference.json` from the oracle: `python -m tests.core.hierarchy.make_reference [NAME...]`.

A case takes up to a minute. The service's interval ends only start the oracle's own search for them.
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy import optimize, special

from deciban.questions.pool.answer import answer
from deciban.questions.pool.schema import PoolRequest
from tests.core.hierarchy.oracle import Oracle

REFERENCE = Path(__file__).with_name("reference.json")
UNIFORM = {"type": "beta", "alpha": 1, "beta": 1}


def case(counts, prior=UNIFORM, scale=1.0, fair=(0.4, 0.6), level=0.95):
    return {"counts": counts, "prior": prior, "scale": scale, "fair": fair, "level": level}


def random_case(seed):
    """Counts from 1 to 10^14 and rates from 1e-9 to 1 − 1e-9, under a prior of any continuous family."""
    random = np.random.default_rng(seed)
    typical, spread = random.uniform(-20, 20) * random.choice([0.1, 1]), 10 ** random.uniform(-7, 0.5)
    trials = (10 ** random.uniform(0, random.choice([2, 6, 14]), 2)).astype(int)
    successes = random.binomial(trials, special.expit(random.normal(typical, spread, 2)))
    family = str(random.choice(["beta", "logistic", "logit_normal"]))
    if family == "beta":
        prior = {"alpha": 10 ** random.uniform(-1, 3), "beta": 10 ** random.uniform(-1, 3)}
    else:
        prior = {"center": random.uniform(0.01, 0.99), "scale": 10 ** random.uniform(-2, 1)}
    counts, fair = np.column_stack([successes, trials]).tolist(), sorted(random.uniform(size=2).tolist())
    return case(counts, {"type": family, **prior}, 10 ** random.uniform(-2, 1), fair)


SPIKE = [{"weight": 1, "prior": {"type": "point", "value": 0.5}}, {"weight": 1, "prior": UNIFORM}]
CASES = {
    "ten beside a trillion": case([(9, 10), (3 * 10**11, 10**12)]),
    "huge and agreeing": case([(10**14 + 4_000_000, 3 * 10**14), (2 * 10**14, 6 * 10**14)], scale=1e-6),
    "huge and apart": case([(10**14, 4 * 10**14), (2 * 10**14, 5 * 10**14)]),
    "two peaks in the spread": case([(5 * 10**5, 10**6), (5 * 10**5, 10**6), (0, 14)]),
    "all zero": case([(0, 10**9), (0, 1000)], {"type": "beta", "alpha": 0.5, "beta": 0.5}),
    "none and all": case([(0, 50), (50, 50)], scale=10),
    "rare beside empty": case([(0, 0), (12, 10**11), (9, 10**11)], fair=(0, 1e-10)),
    "truncated against the data": case([(80, 100), (70, 100)], UNIFORM | {"upper": 0.5}),
    "spike and slab": case([(6, 10), (14, 20)], {"type": "mixture", "components": SPIKE}),
    "tiny scale in conflict": case([(100, 10**4), (5000, 10**4)], scale=1e-3),
    "extreme level": case([(8, 10), (7, 10)], level=1 - 1e-9),
    "narrow level": case([(8, 10), (7, 10)], {"type": "point", "value": 0.7}, level=0.01),
    **{f"random {seed}": random_case(seed) for seed in range(8)},
}


def request_for(case):
    return {
        "samples": [{"successes": successes, "trials": trials} for successes, trials in case["counts"]],
        "prior": case["prior"],
        "logit_sd_scale": case["scale"],
        "fair_interval": dict(zip(("lower", "upper"), case["fair"], strict=True)),
        "level": case["level"],
        "model": "hierarchical",
    }


def solve(tail, mass, start, end):
    """The end of an interval beyond which `tail` leaves this mass, by the secant method on the logit scale."""
    guess, is_upper = special.logit(getattr(start, end)), end == "upper"
    nudge = 1e-5 * min(special.logit(start.upper) - special.logit(start.lower), 1)
    root = optimize.newton(
        lambda logit: tail(special.expit(logit), is_upper) - mass, guess, x1=guess + nudge, tol=2 * nudge
    )
    return float(special.expit(root))


def expected(case):
    oracle, mass = Oracle(case["prior"], case["counts"], case["scale"]), (1 - case["level"]) / 2
    start = answer(PoolRequest.model_validate(request_for(case)))
    figures = {
        "heterogeneity.log_bayes_factor": oracle.log_heterogeneity,
        "mean": oracle.expectation(power=1.0),
        "logit_sd": oracle.expectation(spread_power=1),
        "samples.0.shrunken_mean": oracle.sample_mean(0),
    }
    intervals = {
        "next_sample_interval": (lambda *cut: oracle.sample_tail(None, *cut), start.next_sample_interval),
        "samples.0.shrunken_interval": (
            lambda *cut: oracle.sample_tail(0, *cut),
            start.samples[0].shrunken_interval,
        ),
    }
    if case["prior"]["type"] != "point":
        figures["evidence.log_bayes_factor"], log_odds = oracle.log_bias_factor(*case["fair"])
        figures["probability_biased"] = float(special.expit(log_odds))
        intervals["equal_tailed_interval"] = (oracle.typical_tail, start.equal_tailed_interval)
    for name, (tail, interval) in intervals.items():
        end = "upper" if interval.upper < 0.9 else "lower"  # A rate next to 1 would hide an error.
        figures[f"{name}.{end}"] = solve(tail, mass, interval, end)
    return figures


if __name__ == "__main__":
    reference = json.loads(REFERENCE.read_text()) if REFERENCE.exists() else {}
    for name in sys.argv[1:] or CASES:
        reference[name] = {"request": request_for(CASES[name]), "expected": expected(CASES[name])}
        lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in reference.items()]
        REFERENCE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
