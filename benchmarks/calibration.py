"""Do the hierarchical intervals of `/pool` cover as often as they say, and do its estimates predict well?

python -m benchmarks.calibration [--runs 2000] [--holdout FILE.csv]

Each run draws m, σ, the rates and the counts from the model with its default priors. The holdout file has a
row for each sample, with its counts `k` of `n` and its later counts `rest_k` of `rest_n`.
"""

import argparse
import csv
import math
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import special

from deciban.questions.pool.answer import answer
from deciban.questions.pool.schema import PoolRequest

# The number of samples, the most trials in one, and the intervals' level.
DESIGNS = [(2, 100, 0.95), (10, 100, 0.95), (5, 10**12, 0.95), (5, 1000, 0.5)]


def pool(counts, **options):
    samples = [{"successes": successes, "trials": trials} for successes, trials in counts]
    return answer(PoolRequest.model_validate({"samples": samples, **options}))


def coverage(size, most_trials, level, runs):
    """The share of runs in which each interval holds the truth."""
    random, covered = np.random.default_rng([size, most_trials]), Counter()
    for _ in range(runs):
        typical, spread = random.uniform(), abs(random.normal())
        *rates, next_rate = special.expit(random.normal(special.logit(typical), spread, size + 1))
        trials = np.exp(random.uniform(math.log(5), math.log(most_trials), size)).astype(int)
        counts = np.column_stack([random.binomial(trials, rates), trials]).tolist()
        found = pool(counts, model="hierarchical", level=level)
        for name, interval, truth in [
            ("typical rate", found.equal_tailed_interval, typical),
            ("a sample's rate", found.samples[0].shrunken_interval, rates[0]),
            ("next sample", found.next_sample_interval, next_rate),
            ("summed counts", found.summed.equal_tailed_interval, typical),
        ]:
            covered[name] += bool(interval.lower <= truth <= interval.upper)
    return {name: count / runs for name, count in covered.items()}


def holdout_errors(path):
    """The root mean squared error of each estimate against the later rates."""
    with path.open() as lines:
        rows = list(csv.DictReader(lines))
    counts = [(int(row["k"]), int(row["n"])) for row in rows]
    later = np.array([int(row["rest_k"]) / int(row["rest_n"]) for row in rows])
    estimates = {"raw rates": [successes / trials for successes, trials in counts]}
    for model in ("hierarchical", "common"):
        estimates[model] = [sample.shrunken_mean for sample in pool(counts, model=model).samples]
    return {name: math.sqrt(np.mean((later - rates) ** 2)) for name, rates in estimates.items()}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--holdout", type=Path)
    options = parser.parse_args()
    for size, most_trials, level in DESIGNS:
        shares = ", ".join(
            f"{name} {share:.1%}" for name, share in coverage(size, most_trials, level, options.runs).items()
        )
        error = math.sqrt(level * (1 - level) / options.runs)
        print(
            f"{size} samples of 5 to {most_trials:,} trials, level {level:.0%} ± {error:.1%}: {shares}",
            flush=True,
        )
    if options.holdout:
        print(", ".join(f"{name} {error:.4f}" for name, error in holdout_errors(options.holdout).items()))


if __name__ == "__main__":
    main()
