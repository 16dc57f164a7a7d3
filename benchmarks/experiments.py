"""Can experiments be believed? Winners' claims, speed beside tea-tasting, the monitor, the plan and false discoveries.

python -m benchmarks.experiments [--archive FILE.csv] [--only PART ...] [--effort 1.0]

The archive has a row for each test, with its `date_from_id` and its arms' `impressions` and `clicks` separated by
spaces, as in the Upworthy Research Archive's exploratory set. Without it, the two parts that need it are left out.
"""

import argparse
import csv
import math
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import special, stats
lazy import tea_tasting
lazy from tea_tasting.aggr import Aggregates

import deciban
from deciban.core.experiments.monitor import monitor

# Upworthy's randomisation was faulty between these dates.
FAULTY = ("2013-06-25", "2014-01-10")
ALPHA, FALSE_DISCOVERY_RATE = 0.05, 0.1


class Archive(NamedTuple):
    """A row for each arm, with each test's rows together."""

    tests: np.ndarray
    successes: np.ndarray
    trials: np.ndarray

    def starts(self):
        return np.flatnonzero(np.diff(self.tests, prepend=-1))

    def ask(self, **options):
        return deciban.experiment_batch(self.successes, self.trials, self.tests.tolist(), **options)


def read_archive(path, is_whole):
    """The file's arms are sorted by clicks, so they are shuffled to give each test a fair control."""
    random, rows = np.random.default_rng(0), []
    with path.open(newline="") as file:
        for number, test in enumerate(csv.DictReader(file)):
            if is_whole or not FAULTY[0] <= test["date_from_id"] <= FAULTY[1]:
                arms = np.array([test["clicks"].split(), test["impressions"].split()], int).T
                rows += [(number, *arm) for arm in random.permutation(arms)]
    return Archive(*np.array(rows).T)


def claimed_over_real(archive, random):
    """The winners' gain over their tests' average arm, as estimated on half of the visitors, over that on the rest."""
    trials = archive.trials // 2
    first = Archive(
        archive.tests,
        random.hypergeometric(archive.successes, archive.trials - archive.successes, trials),
        trials,
    )
    later = (archive.successes - first.successes) / (archive.trials - trials)
    starts, learned = archive.starts(), first.ask(logit_sd_scale="learned")
    sizes = np.diff(starts, append=len(trials))

    def ratio(estimates):
        winners = np.lexsort((-estimates, archive.tests))[starts]
        claimed, real = (
            each[winners].sum() - (np.add.reduceat(each, starts) / sizes).sum() for each in (estimates, later)
        )
        return claimed / real

    return {"raw rates": ratio(first.successes / trials), "learned": ratio(np.asarray(learned.mean))}, learned


def winners(arguments):
    archive, random = read_archive(arguments.archive, is_whole=False), np.random.default_rng(1)
    splits = [claimed_over_real(archive, random) for _ in range(math.ceil(5 * arguments.effort))]
    scale = np.mean([learned.logit_sd_scale for _, learned in splits])
    print(f"  {len(archive.starts()):,} tests, {len(splits)} splits, a mean learned scale of {scale:.2f}")
    for name in splits[0][0]:
        ratios = np.array([each[name] for each, _ in splits])
        print(
            f"  {name}: the claimed gain is {ratios.mean():.2f} times the real one "
            f"({ratios.min():.2f} to {ratios.max():.2f})"
        )


def with_tea_tasting(archive):
    """Each arm's lift over its control, with Benjamini and Hochberg's correction. Returns the discoveries."""
    experiment, results = tea_tasting.Experiment(rate=tea_tasting.Proportion("clicked")), {}
    for test, rows in enumerate(np.split(np.column_stack(archive[1:]), archive.starts()[1:])):
        arms = {
            arm: Aggregates(count_=n, mean_={"clicked": k / n}, var_={"clicked": k * (n - k) / (n * (n - 1))})
            for arm, (k, n) in enumerate(rows.tolist())
        }
        for pair, result in experiment.analyze(arms, control=0, all_variants=True).items():
            results[test, pair] = result
    adjusted = tea_tasting.adjust_fdr(results, alpha=FALSE_DISCOVERY_RATE)
    return sum(row["null_rejected"] for row in adjusted.to_dicts())


def with_deciban(archive):
    answer = archive.ask(weight=np.ones(len(archive.tests)), false_discovery_rate=FALSE_DISCOVERY_RATE)
    return answer.discovery.count(True)


def speed(arguments):
    archive, seconds = read_archive(arguments.archive, is_whole=True), []
    warm_up = Archive(*(column[: archive.starts()[min(50, len(archive.starts()) - 1)]] for column in archive))
    for name, score in (("tea-tasting", with_tea_tasting), ("deciban", with_deciban)):
        score(warm_up)
        start = time.process_time()
        discoveries = score(archive)
        seconds.append(time.process_time() - start)
        print(
            f"  {name}: {seconds[-1]:.2f} s of CPU for {len(archive.tests):,} arms, {discoveries:,} discoveries"
        )
    print(f"  deciban takes {seconds[1] / seconds[0]:.2f} of tea-tasting's time")


def share_decided(a_trials, b_trials, a_rates, b_rates, runs, random, limit=1.0, expected=None):
    """How often the monitor gives a verdict, with these trials at each look."""
    a, b = (
        random.binomial(*arm, (runs, len(a_trials))) for arm in ((a_trials, a_rates), (b_trials, b_rates))
    )
    effect = math.log(expected / limit) if expected else 0.0
    tables = np.stack([b, b_trials - b, a, a_trials - a], axis=-1).astype(float)
    return np.mean(
        [monitor(each, limit, 0.5, effect, ALPHA).log_e_value.max() >= -math.log(ALPHA) for each in tables]
    )


DAYS, FEW = np.full(28, 2000), np.full(1000, 2)
DRIFT = 0.05 * np.geomspace(2, 0.5, 28) * (1 + 0.3 * (np.arange(28) % 7 > 4))
RAMP = np.repeat([40, 400, 1000, 2000], 7)
# The trials of a and b at each look, their rates, the expected odds ratio, and the runs at an effort of 1.
WATCHES = {
    "false alarms": (DAYS, DAYS, 0.05, 0.05, None, 10_000),
    "false alarms, expecting 1.1": (DAYS, DAYS, 0.05, 0.05, 1.1, 10_000),
    "false alarms, drifting baseline": (DAYS, DAYS, DRIFT, DRIFT, None, 10_000),
    "false alarms, drift and ramp-up": (4000 - RAMP, RAMP, DRIFT, DRIFT, None, 10_000),
    "false alarms, 1,000 looks of 2": (FEW, FEW, 0.3, 0.3, None, 1000),
    "power": (DAYS, DAYS, 0.05, 0.055, None, 10_000),
    "power, expecting 1.1": (DAYS, DAYS, 0.05, 0.055, 1.1, 10_000),
}


def monitoring(arguments):
    for name, (*design, expected, runs) in WATCHES.items():
        runs = math.ceil(runs * arguments.effort)
        share = share_decided(*design, runs, np.random.default_rng(2), expected=expected)
        print(f"  {name}: {share:.1%} of {runs:,} runs")


PLANS = [
    {"baseline": 0.05, "ratio": 1.1},
    {"baseline": 0.05, "ratio": 1.1, "looks": 28},
    {"baseline": 0.05, "ratio": 1.1, "looks": 28, "expected_odds_ratio": 1.1, "power": 0.9},
    {"baseline": 0.001, "ratio": 3, "share_b": 0.1, "looks": 4},
    {"baseline": 0.5, "ratio": 0.7, "looks": 10},
    {"baseline": 0.9, "ratio": 1, "odds_ratio_limit": 0.8, "expected_odds_ratio": 1, "looks": 3},
]


def delivered_power(request, runs, random):
    plan = deciban.compare_plan(**request)
    a, b = (
        np.diff(np.linspace(0, each, plan.looks + 1).round()).astype(int)
        for each in (plan.trials_a, plan.trials_b)
    )
    rates = plan.baseline, plan.baseline * plan.ratio
    return plan.power, share_decided(
        a, b, *rates, runs, random, plan.odds_ratio_limit, plan.expected_odds_ratio
    )


def plans(arguments):
    for request in PLANS:
        planned, delivered = delivered_power(
            request, math.ceil(10_000 * arguments.effort), np.random.default_rng(3)
        )
        print(f"  {request}: {delivered:.1%} for a planned {planned:.0%}")


class Screening(NamedTuple):
    """One simulated table. Signs are 0 where there is no effect, or no discovery."""

    true_signs: np.ndarray
    found_signs: np.ndarray
    p_values: np.ndarray
    observed_signs: np.ndarray


def experiments_table(rows, share_real, random):
    """Two arms of 2,000 to 20,000. A real log odds ratio is normal, with a standard deviation of 0.25."""
    effects = random.normal(0, 0.25, rows) * (random.random(rows) < share_real)
    trials, logits = random.integers(2000, 20_000, rows), special.logit(random.uniform(0.02, 0.2, rows))
    a, b = random.binomial(trials, special.expit([logits, logits + effects]))
    table = Archive(np.arange(rows).repeat(2), np.column_stack([a, b]).ravel(), trials.repeat(2))
    answer = table.ask(false_discovery_rate=FALSE_DISCOVERY_RATE)
    found = np.array(answer.discovery[1::2]) * np.sign(np.asarray(answer.difference_mean)[1::2])
    scores = (b - a) / np.sqrt((a + b) * (1 - (a + b) / (2 * trials)))
    return Screening(np.sign(effects), found, 2 * special.ndtr(-np.abs(scores)), np.sign(scores))


def _counts_table(rates, trials, fair, random):
    successes, (lower, upper) = random.binomial(trials, rates), fair
    answer = deciban.bias_probability_batch(
        successes,
        trials,
        fair_interval={"lower": lower, "upper": upper},
        false_discovery_rate=FALSE_DISCOVERY_RATE,
    )
    p_values = stats.binom.sf(successes - 1, trials, upper)
    if lower:
        p_values = np.minimum(2 * np.minimum(p_values, stats.binom.cdf(successes, trials, lower)), 1)
    is_biased = (rates < lower) | (rates > upper)
    return Screening(is_biased * 1.0, np.array(answer.discovery) * 1.0, p_values, np.ones(len(rates)))


def coins_table(rows, share_real, random):
    """100 tosses each. A fair coin is within 0.45 to 0.55, and a biased one 0.1 to 0.3 from a half."""
    offsets = (
        random.choice([-1, 1], rows) * random.uniform(0.1, 0.3, rows) * (random.random(rows) < share_real)
    )
    return _counts_table(0.5 + offsets, 100, (0.45, 0.55), random)


def flaky_table(rows, share_real, random):
    """200 reruns each. A sound test fails under 0.2% of the time, a flaky one 1% to 30%, and the limit is 1%."""
    flaky, sound = np.exp(random.uniform(math.log(0.01), math.log(0.3), rows)), random.uniform(0, 0.002, rows)
    return _counts_table(np.where(random.random(rows) < share_real, flaky, sound), 200, (0, 0.01), random)


def tally(table):
    """The discoveries and their false share: ours, then Benjamini and Hochberg's."""
    classical = table.observed_signs * (stats.false_discovery_control(table.p_values) <= FALSE_DISCOVERY_RATE)
    figures = []
    for signs in (table.found_signs, classical):
        count = np.count_nonzero(signs)
        figures += [count, np.count_nonzero((signs != 0) & (signs != table.true_signs)) / max(count, 1)]
    return figures


# What a row is, the rows of a table, and the tables at an effort of 1.
SCREENS = [
    ("experiments", experiments_table, 100, 100),
    ("experiments", experiments_table, 500, 20),
    ("coins", coins_table, 5000, 40),
    ("flaky tests", flaky_table, 5000, 40),
]


def discoveries(arguments):
    print(f"  the mean discoveries and false share at a stated {FALSE_DISCOVERY_RATE:.0%}")
    for name, simulate, rows, tables in SCREENS:
        for share_real in (0, 0.1, 0.5, 1):
            random = np.random.default_rng(4)
            runs = [
                tally(simulate(rows, share_real, random)) for _ in range(math.ceil(tables * arguments.effort))
            ]
            found, false, classical, classical_false = np.mean(runs, axis=0)
            print(
                f"  {rows:,} {name}, {share_real:.0%} real: {found:,.1f} and {false:.1%}; "
                f"Benjamini–Hochberg {classical:,.1f} and {classical_false:.1%}"
            )


PARTS = {part.__name__: part for part in (winners, speed, monitoring, plans, discoveries)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--archive", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS)
    parser.add_argument("--effort", type=float, default=1.0, help="scales the number of simulated runs")
    arguments = parser.parse_args()
    possible = [name for name in PARTS if arguments.archive or name not in ("winners", "speed")]
    if not set(arguments.only or ()) <= set(possible):
        parser.error("winners and speed need --archive")
    for name in arguments.only or possible:
        print(f"{name}:", flush=True)
        PARTS[name](arguments)


if __name__ == "__main__":
    main()
