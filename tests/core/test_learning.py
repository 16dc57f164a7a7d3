"""The learned prior, judged by simulations whose truth is known. `pytest -s` prints their figures."""

import numpy as np
import pytest
from scipy import special, stats

from deciban.core.discoveries import discover
from deciban.core.learning import MIN_ROWS, learn
from deciban.core.learning.grid import representatives
from deciban.core.learning.weights import best_weights
from deciban.errors import RefusalError

ROWS, RUNS, RATE = 2000, 20, 0.05
COIN, FLAKY = (0.4, 0.6), (0.0, 0.01)


def mostly(rng, usual, share, unusual):
    return np.where(rng.random(ROWS) < share, unusual, usual)


# Each gives the true rates, the trials and the fair interval.
TABLES = {
    "1% of coins biased": lambda rng: (mostly(rng, 0.5, 0.01, 0.8), 100, COIN),
    "10% of coins anything": lambda rng: (mostly(rng, 0.5, 0.1, rng.random(ROWS)), 50, COIN),
    "5% of coins past a tight interval": lambda rng: (mostly(rng, 0.5, 0.05, 0.65), 100, (0.49, 0.51)),
    "all coins fair": lambda rng: (rng.uniform(0.4, 0.6, ROWS), 100, COIN),
    "no coin fair": lambda rng: (rng.uniform(0.62, 0.8, ROWS), 100, COIN),
    "5% of tests flaky": lambda rng: (mostly(rng, 0.002, 0.05, rng.uniform(0.02, 0.3, ROWS)), 100, FLAKY),
    "10% of tests flaky, the rest at the limit": lambda rng: (mostly(rng, 0.05, 0.1, 0.1), 200, (0.0, 0.05)),
    "all tests at the limit": lambda rng: (np.full(ROWS, 0.01), 200, FLAKY),
    "all tests flaky": lambda rng: (rng.uniform(0.015, 0.1, ROWS), 200, FLAKY),
    "rates near 1": lambda rng: (mostly(rng, 0.99999, 0.05, 0.999), 10_000, (0.9999, 1.0)),
}


def posterior_weights(parts, successes, trials):
    """By SciPy's closed forms: a row for each part."""

    def log_area(alpha, beta, part):
        below = special.betainc(alpha, beta, part.upper) - special.betainc(alpha, beta, part.lower)
        above = special.betainc(beta, alpha, 1 - part.lower) - special.betainc(beta, alpha, 1 - part.upper)
        mass = np.where(alpha / (alpha + beta) > part.lower, below, above)
        return special.betaln(alpha, beta) + np.log(np.maximum(mass, 1e-320))

    logs = [
        stats.binom.logpmf(successes, trials, part.lower) - np.log(special.binom(trials, successes))
        if part.lower == part.upper
        else log_area(part.alpha + successes, part.beta + trials - successes, part)
        - log_area(part.alpha, part.beta, part)
        for part in parts
    ]
    return special.softmax(np.array(logs) + np.log([[part.weight] for part in parts]), axis=0)


def is_fair(part, fair):
    return fair[0] <= part.lower and part.upper <= fair[1]


def benjamini_hochberg(successes, trials, fair):
    tails = [stats.binom.cdf(successes, trials, fair[0])] * (fair[0] > 0)
    tails += [stats.binom.sf(successes - 1, trials, fair[1])] * (fair[1] < 1)
    return stats.false_discovery_control(np.minimum(1, len(tails) * np.min(tails, axis=0))) <= RATE


@pytest.mark.parametrize("table", TABLES)
def test_false_discoveries_stay_near_the_rate_and_true_ones_match_benjamini_hochberg(table):
    runs = []
    for seed in range(RUNS):
        rng = np.random.default_rng(seed)
        rates, trials, fair = TABLES[table](rng)
        successes = rng.binomial(trials, rates).astype(float)
        parts = learn(successes, np.full(ROWS, float(trials)), fair)
        distinct, places = np.unique(successes, return_inverse=True)
        wrong = posterior_weights(parts, distinct, trials)[[is_fair(part, fair) for part in parts]].sum(
            axis=0
        )
        ours, theirs = discover(wrong[places], RATE).is_discovery, benjamini_hochberg(successes, trials, fair)
        is_null = (fair[0] <= rates) & (rates <= fair[1])
        runs.append(
            [(ours & is_null).sum() / max(ours.sum(), 1), (ours & ~is_null).sum(), (theirs & ~is_null).sum()]
        )
    false_share, found, found_by_them = np.mean(runs, axis=0)
    print(
        f"{table}: false share {false_share:.3f}, found {found:.1f}, Benjamini-Hochberg {found_by_them:.1f}"
    )
    assert false_share <= 1.1 * RATE
    assert found >= found_by_them


def test_without_a_fair_interval_estimates_shrink_toward_the_truth():
    rng = np.random.default_rng(0)
    rates = rng.choice([0.1, 0.7], 500, p=[0.9, 0.1])
    successes = rng.binomial(30, rates).astype(float)
    parts = learn(successes, np.full(500, 30.0))
    means = [(part.alpha + successes) / (part.alpha + part.beta + 30) for part in parts]
    estimates = (posterior_weights(parts, successes, 30) * means).sum(axis=0)
    assert np.mean((estimates - rates) ** 2) < 0.2 * np.mean((successes / 30 - rates) ** 2)
    assert sum(part.weight for part in parts if part.mean() > 0.6) == pytest.approx(
        np.mean(rates == 0.7), abs=0.01
    )


def test_the_weights_are_the_most_likely():
    # Rows that only one part explains give it their share. Those that both explain alike change nothing.
    likelihoods = np.array([[1.0, 0, 0.1], [0, 1, 0.1], [1, 1, 1]])
    assert best_weights(likelihoods, np.array([3.0, 1, 50])) == pytest.approx([0.75, 0.25, 0], abs=1e-4)


@pytest.mark.parametrize("seed", range(56))
def test_any_table_gives_a_mixture_in_the_grammar_whatever_its_order(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(MIN_ROWS, 100))
    trials = np.round(10 ** rng.uniform(*np.sort(rng.uniform(0, 15, 2)), rows))
    rare = 10 ** rng.uniform(-16, 0, rows)
    rates = [rng.random(rows), rare, 1 - rare, 0, 1, rng.choice([0, 0.5, 1], rows), rng.random()][seed % 7]
    successes = rng.binomial(trials.astype(int), rates).astype(float)
    fair = [None, (0, 1), COIN, (0, 1e-12), (1 - 1e-9, 1), (0.5, 0.5 + 1e-12), (0, 1e-300), (1e-5, 0.3)][
        seed % 8
    ]
    parts = learn(successes, trials, fair, most_parts=6)
    assert len(parts) <= 6
    assert sum(part.weight for part in parts) == pytest.approx(1)
    spread = [part for part in parts if part.lower < part.upper]
    assert all(1e-6 <= shape <= 1e16 for part in spread for shape in (part.alpha, part.beta))
    assert (min(part.lower for part in spread), max(part.upper for part in spread)) == (0, 1)
    assert learn(successes[::-1], trials[::-1], fair, most_parts=6) == parts


def test_a_large_table_is_summed_up_without_losing_its_few_far_rows():
    rng = np.random.default_rng(0)
    trials = rng.integers(1000, 100_000, 100_000).astype(float)
    successes = rng.binomial(trials.astype(int), np.where(np.arange(100_000) < 5, 0.9, 0.5)).astype(float)
    sample = representatives(successes, trials)
    assert len(sample.rows) <= 3000
    assert sample.rows.sum() == 100_000
    assert sample.rows[sample.successes > 0.8 * sample.trials].sum() == 5


def test_empty_and_bad_rows_do_not_count_toward_the_least_number():
    trials = np.array([10.0] * (MIN_ROWS - 1) + [0, np.nan])
    with pytest.raises(RefusalError) as refusal:
        learn(np.zeros(len(trials)), trials)
    assert refusal.value.code == "too_few_rows"
