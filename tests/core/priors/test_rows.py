"""A long batch takes the vectorised loops and reuses repeated rows. Neither may change a bit of any row."""

import math

import numpy as np
import pytest

from deciban.core import bias, comparison, multinomial
from deciban.core.estimate import estimate, estimate_rows
from deciban.core.priors import algebra, build
from deciban.core.priors.rows import BLOCK, first_occurrences
from tests import hard_inputs as hard
from tests.hard_inputs import seeded

PRIORS = {
    "uniform": build.beta(1, 1),
    "small shapes": build.beta(1e-6, 0.3),
    "strong": build.beta(3e7, 1e7),
    "logistic": build.bell(0.02, 1, 0.0, 1.0, 1.0, 0.0, 1.0),
    "mixture": build.mixture([build.point(0.5), build.beta(2, 7, 0.1, 1)], [1, 3]),
}
each_prior = pytest.mark.parametrize("prior", PRIORS.values(), ids=PRIORS)


def rows(rng):
    """Over two blocks, with repeats, empty rows and bad ones."""
    drawn = [tuple(hard.counts(rng).values()) for _ in range(BLOCK)] + [(0, 0), (3, math.nan)]
    return np.array(rng.choices(drawn, k=2 * BLOCK + 37), float).T.copy()


def assert_same(columns, singles):
    np.testing.assert_array_equal(np.transpose(columns), singles, strict=True)


@each_prior
@seeded(1)
def test_estimates(prior, rng):
    successes, trials = rows(rng)
    singles = [
        estimate(algebra.update(prior, count, size).posterior, 0.9) if size >= 0 else [math.nan] * 5
        for count, size in zip(successes, trials, strict=True)
    ]
    assert_same(estimate_rows(prior, successes, trials, 0.9), singles)


@each_prior
@pytest.mark.parametrize("fair", [(0.4, 0.6), (0, 0.02), (0.999, 1), (0.5, 0.5000001)])
@seeded(1)
def test_bias(prior, fair, rng):
    successes, trials = rows(rng)
    singles = [
        bias.assess(prior, algebra.update(prior, count, size).posterior, *fair, math.nan).log_factor
        if size >= 0
        else math.nan
        for count, size in zip(successes, trials, strict=True)
    ]
    assert_same(bias.assess_rows(prior, successes, trials, *fair, math.nan, math.nan).log_factor, singles)


@seeded(1)
def test_comparison(rng):
    (successes, trials), contest = rows(rng), comparison.contest(list(PRIORS.values()), range(1, 6))
    singles = [
        [comparison.Standing(*row).log_factor for row in comparison.compare(*contest, count, size).standings]
        if size >= 0
        else [math.nan] * len(PRIORS)
        for count, size in zip(successes, trials, strict=True)
    ]
    assert_same(comparison.compare_rows(*contest, successes, trials).log_factors, singles)


@pytest.mark.parametrize("shapes", [(1, 1), (1e-6, 0.3), (3e7, 0.1)])
def test_tabulated_terms(shapes):
    """All blocks but one take their log Γ terms from a table. A short batch has none."""
    rng, prior = np.random.default_rng(0), build.beta(*shapes)
    trials = rng.integers(0, 200, 4 * BLOCK).astype(float)
    successes = np.floor(trials * rng.random(len(trials)))
    trials[[5, 600]] = math.nan, 10**9
    contest = comparison.contest([prior, build.point(0.5)], [1, 1])
    for score in (
        lambda part: (
            bias.assess_rows(prior, successes[part], trials[part], 0.4, 0.6, math.nan, 0.9).log_factor
        ),
        lambda part: comparison.compare_rows(*contest, successes[part], trials[part]).log_factors[0],
    ):
        in_parts = [score(slice(start, start + 8)) for start in range(0, len(trials), 8)]
        assert_same(score(slice(None)), np.concatenate(in_parts))


@pytest.mark.parametrize("largest", [20, 10**14])
def test_multinomial(largest):
    counts = np.random.default_rng(0).integers(0, largest, (3, 300)).astype(float)
    shares, concentrations = np.array([1.0, 2.0, 4.0]), np.array([3.0, 3000.0])

    def factors(table):
        return multinomial.log_bayes_factors(table, shares, shares, concentrations)

    assert_same(factors(counts), [factors(sample[:, np.newaxis].copy())[0] for sample in counts.T])


def test_nearly_all_repeats_are_found_and_none_is_invented():
    successes, trials = np.random.default_rng(0).integers(0, 60, (2, 50_000)).astype(float)
    firsts = first_occurrences(successes, trials)
    assert (successes[firsts] == successes).all() and (trials[firsts] == trials).all()
    assert (firsts <= np.arange(len(firsts))).all()
    assert len(np.unique(firsts)) < 1.3 * 60 * 60
