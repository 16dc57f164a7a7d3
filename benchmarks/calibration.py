"""Do the defaults' intervals hold the truth, and their verdicts err, as often as they say?

python -m benchmarks.calibration [--effort 1] [--only /pool] [--holdout FILE.csv]

The first table simulates each default on truths that were not drawn from its prior, and the command exits 1 if a
figure there is past its bound by more than chance. The second draws from the hierarchy's own prior, where coverage
must be exact. The holdout file has a row for each sample: its counts `k` of `n`, and its later `rest_k` of `rest_n`.
"""

import argparse
import csv
import math
import sys
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import special

from benchmarks.calibration_checks import CHECKS, HELD
from deciban.questions.pool.answer import answer
from deciban.questions.pool.schema import PoolRequest

# The number of samples, the most trials in one, and the intervals' level.
DESIGNS = [(2, 100, 0.95), (10, 100, 0.95), (5, 10**12, 0.95), (5, 1000, 0.5)]
STANDARD_ERRORS = 3


def measure(check, effort):
    """The check's share, the number of runs, and whether it is within its bound but for chance."""
    random = np.random.default_rng(zlib.crc32(f"{check.question} {check.truth}".encode()))
    runs = math.ceil(check.runs * effort)
    share = float(np.mean([check.run(random) for _ in range(runs)]))
    excess = check.bound - share if check.measure == HELD else share - check.bound
    return share, runs, excess <= STANDARD_ERRORS * math.sqrt(check.bound * (1 - check.bound) / runs)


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


def print_hierarchy_coverage(runs):
    print("\n| Samples | Trials | Level | Typical rate | A sample's rate | Next sample | Summed counts |")
    print("|---" * 7 + "|")
    for size, most_trials, level in DESIGNS:
        shares = " | ".join(f"{share:.1%}" for share in coverage(size, most_trials, level, runs).values())
        print(f"| {size} | 5 to {most_trials:,} | {level:.0%} | {shares} |", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--effort", type=float, default=1, help="multiplies the number of runs")
    parser.add_argument("--only", default="", help="the start of a question's path")
    parser.add_argument("--holdout", type=Path)
    options = parser.parse_args()
    missed = 0
    print("| Question | Truth | Measure | Found | Bound | Runs |\n|---|---|---|---|---|---|")
    for check in CHECKS:
        if check.question.startswith(options.only):
            share, runs, is_within = measure(check, options.effort)
            missed += not is_within
            bound = (
                f"{'≥' if check.measure == HELD else '≤'} {check.bound:.0%}{'' if is_within else ' MISSED'}"
            )
            cells = f"`{check.question}`", check.truth, check.measure, f"{share:.1%}", bound, f"{runs:,}"
            print(f"| {' | '.join(cells)} |", flush=True)
    if "/pool".startswith(options.only):
        print_hierarchy_coverage(math.ceil(2000 * options.effort))
    if options.holdout:
        print(", ".join(f"{name} {error:.4f}" for name, error in holdout_errors(options.holdout).items()))
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
