import math

import numpy as np
import pytest
from scipy import special

from deciban.core.experiments.effect_prior import bessel_factor
from deciban.core.experiments.hypergeometric import Cells, score
from deciban.core.experiments.monitor import monitor
from tests.core.experiments.effect_oracle import Posterior, looks_log_likelihood, table_score


def run(looks, limit=1.0, scale=0.5, expected=0.0, significance=0.05):
    return monitor(np.array(looks, float), limit, scale, expected, significance)


def test_the_bessel_factor_is_scipys():
    places = [*np.geomspace(1e-30, 1e12, 200), 2.0, 2.0000001]
    assert [factor * math.exp(exponent) for factor, exponent in map(bessel_factor, places)] == pytest.approx(
        special.k0e(places), rel=2e-12
    )


def hard_tables():
    random = np.random.default_rng(1)
    for _ in range(60):
        cells = [int(10 ** random.uniform(-0.3, random.choice([2, 5, 15]))) for _ in range(4)]
        cells[random.integers(2)] %= 10**4
        cells[2 + random.integers(2)] %= 10**4
        observed = (cells[0] + 0.5) * (cells[3] + 0.5) / (cells[1] + 0.5) / (cells[2] + 0.5)
        yield *cells, observed * math.exp(random.normal() * random.choice([0.1, 3, 30]))
    # On both sides of the switch to the expansion, where the continued fraction is at its slowest.
    for count in (29_000, 31_000):
        yield count, 10**12, 10**12, count, (count / 10**12) ** 2
        yield count, 3 * count, 2 * count, 5 * count, 0.84


@pytest.mark.parametrize("table", list(hard_tables()))
def test_a_tables_score_is_that_of_its_whole_law(table):
    *cells, odds_ratio = table
    found, exact = score(Cells(*map(float, cells)), odds_ratio), table_score(*table)
    assert found == pytest.approx(exact, rel=1e-13, abs=2e-14 * min(cells) + 1e-24)


def hard_courses():
    random = np.random.default_rng(2)
    for index in range(16):
        looks, rate, effect = [], 10 ** random.uniform(-3, 0), random.normal() * random.choice([0, 0.3, 4])
        for _ in range(random.integers(1, 5)):
            a_trials, b_trials = (int(10 ** random.uniform(0, 3.3)) for _ in "ab")
            a = random.binomial(a_trials, rate)
            b = random.binomial(b_trials, special.expit(special.logit(rate) + effect))
            looks.append((b, b_trials - b, a, a_trials - a))
        scale = [0.5, 1e-4, 0.03, 100.0][index % 4]
        yield looks, [1.0, 0.8, 30.0][index % 3], scale, [None, 0.1, None, -2.0, None][index % 5]
    yield [(0, 200, 100, 999_900)], 1.0, 100.0, None
    yield [(300, 10**15 - 300, 0, 10**15), (0, 5, 0, 7)], 1.0, 0.5, None
    yield [(500, 0, 0, 500)], 1.0, 20.0, 0.1
    yield [(900, 100, 100, 900), (100, 900, 900, 100)], 1.0, 0.5, None


@pytest.mark.parametrize(("looks", "limit", "scale", "expected"), list(hard_courses()))
def test_the_e_value_and_interval_are_those_of_enumeration(looks, limit, scale, expected):
    course, log_likelihood = run(looks, limit, scale, expected or 0.0), looks_log_likelihood(looks, limit)
    exact = Posterior(log_likelihood, scale, expected).log_factor
    assert course.log_e_value[-1] == pytest.approx(exact, rel=1e-10, abs=1e-10)
    for end, far in ((course.lower[-1], -800), (course.upper[-1], 800)):
        if math.isfinite(end):
            assert log_likelihood(end) == pytest.approx(exact + math.log(0.05), rel=1e-10, abs=1e-9)
        else:
            assert log_likelihood(far) > exact + math.log(0.05)
    assert course.lower[-1] < course.upper[-1]


@pytest.mark.parametrize("half", [10**11, 25 * 10**13])
@pytest.mark.parametrize("z", [0, 3, 40])
def test_a_huge_even_look_has_the_normal_likelihood(half, z):
    shift = round(z * math.sqrt(half) / 2)
    information = half / 4
    exact = Posterior(lambda effect: shift * effect - information * effect**2 / 2, 0.5).log_factor
    course = run([(half + shift, half - shift, half - shift, half + shift)])
    # The quartic term of the log likelihood is the first that the normal one lacks.
    assert course.log_e_value[0] == pytest.approx(exact + z**4 / (48 * half), rel=1e-10, abs=1e-10)


def test_the_e_value_averages_1_under_the_limit():
    a_trials, b_trials, total, limit = 9, 5, 6, 1.7
    outcomes = range(b_trials + 1)
    chances = np.array([math.comb(b_trials, b) * math.comb(a_trials, total - b) * limit**b for b in outcomes])
    tables = [(b, b_trials - b, total - b, a_trials - total + b) for b in outcomes]
    e_values = np.exp([run([table], limit, 0.5, 0.4).log_e_value[0] for table in tables])
    assert e_values @ chances / chances.sum() == pytest.approx(1, abs=1e-11)


def test_ten_thousand_pairs_are_a_coin_tossed_at_each_disagreement():
    a, b = np.random.default_rng(3).random((2, 10_000)) < [[0.3], [0.33]]
    course = run(np.column_stack([b, ~b, a, ~a]))
    for look in (500, 9_999):
        wins, losses = (b > a)[: look + 1].sum(), (a > b)[: look + 1].sum()

        def log_likelihood(effect, wins=wins, losses=losses):
            return (
                wins * special.log_expit(effect)
                + losses * special.log_expit(-effect)
                + (wins + losses) * math.log(2)
            )

        assert course.log_e_value[look] == pytest.approx(Posterior(log_likelihood, 0.5).log_factor, abs=1e-9)
        assert course.likeliest[look] == pytest.approx(math.log(wins / losses), abs=1e-10)
