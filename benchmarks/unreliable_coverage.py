"""Do the intervals of `/likelihood-ratio` and `/prevalence` cover as often as they say?

python -m benchmarks.unreliable_coverage [--runs 2000]

Each design draws the truth from the model's own prior, where 95% is exact, or fixes it at realistic values.
"""

import argparse
import functools
import math

import numpy as np

import deciban


def ratio_is_covered(random, size, shares=None, tests=1, repeats=1):
    truth, studies = 1.0, []
    for _ in range(tests):
        if_true, if_false = shares or random.dirichlet(np.ones(3), 2)
        truth *= (if_true[0] / if_false[0]) ** repeats
        studies.append(
            {
                "outcomes": ["positive", "inconclusive", "negative"],
                "if_true": random.multinomial(size, if_true).tolist(),
                "if_false": random.multinomial(size, if_false).tolist(),
                "observed": ["positive"] * repeats,
            }
        )
    interval = deciban.likelihood_ratio(studies).equal_tailed_interval
    return interval.lower <= truth <= interval.upper


def rate_is_covered(random, items, studied, truth=None, is_plugged_in=False):
    def counts(rate, trials):
        return {"successes": int(random.binomial(trials, rate)), "trials": trials}

    rate, sensitivity, specificity = truth or random.uniform(size=3)
    accuracies = {"sensitivity": counts(sensitivity, studied), "specificity": counts(specificity, studied)}
    if is_plugged_in:
        accuracies = {name: each["successes"] / studied for name, each in accuracies.items()}
    seen = counts(rate * sensitivity + (1 - rate) * (1 - specificity), items)
    interval = deciban.prevalence(**seen, **accuracies).equal_tailed_interval
    return interval.lower <= rate <= interval.upper


_FORENSIC = (0.6, 0.3, 0.1), (0.002, 0.1, 0.898)
_SURVEY, _JUDGE = (0.012, 0.84, 0.995), (0.7, 0.95, 0.7)
FROM_THE_MODEL = {
    "ratio: one test, studies of 200": functools.partial(ratio_is_covered, size=200),
    "ratio: three tests run twice, studies of 1,000": functools.partial(
        ratio_is_covered, size=1000, tests=3, repeats=2
    ),
    "prevalence: 300 items, studies of 30": functools.partial(rate_is_covered, items=300, studied=30),
}
FIXED_TRUTHS = {
    "ratio: 0.2% false positives, studies of 4,000": functools.partial(
        ratio_is_covered, size=4000, shares=_FORENSIC
    ),
    "ratio: 0.2% false positives, studies of 100": functools.partial(
        ratio_is_covered, size=100, shares=_FORENSIC
    ),
    "prevalence: 1.2% of 3,330, studies of 400": functools.partial(
        rate_is_covered, items=3330, studied=400, truth=_SURVEY
    ),
    "the same, with the studies' rates taken as exact": functools.partial(
        rate_is_covered, items=3330, studied=400, truth=_SURVEY, is_plugged_in=True
    ),
    "prevalence: a judge of 1,000, studies of 100": functools.partial(
        rate_is_covered, items=1000, studied=100, truth=_JUDGE
    ),
}


def coverage(design, runs):
    """The share of runs in which the 95% interval holds the truth."""
    random = np.random.default_rng(1)
    return sum(design(random) for _ in range(runs)) / runs


def table(runs):
    print(f"| Design | Covered, ± {2 * math.sqrt(0.05 * 0.95 / runs):.1%} |\n|---|--:|")
    for name, design in (FROM_THE_MODEL | FIXED_TRUTHS).items():
        print(f"| {name} | {coverage(design, runs):.1%} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    table(parser.parse_args().runs)
