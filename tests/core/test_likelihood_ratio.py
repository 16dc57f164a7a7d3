"""The ratio and its interval, against closed forms, direct integrals and simulation."""

import math
from collections import namedtuple
from fractions import Fraction

import numpy as np
import pytest
from flint import acb, arb, ctx
from scipy import integrate, special

from deciban.core.likelihood_ratio.study import weigh
from tests.hard_inputs import log_uniform, seeded

Figures = namedtuple("Figures", "factor lower upper is_left_out")


def all_figures(tests, level=0.95, pseudocount=1):
    """A test is its counts on each side, and how often each outcome was observed, by its index."""
    outcomes = [
        (number, *counts, repeats.get(outcome, 0))
        for number, (if_true, if_false, repeats) in enumerate(tests)
        for outcome, counts in enumerate(zip(if_true, if_false, strict=True))
    ]
    return [Figures(*each) for each in weigh(np.array(outcomes, float), pseudocount, level)]


def weighed(tests, level=0.95, pseudocount=1):
    return all_figures(tests, level, pseudocount)[-1]


def count(rng, most=1e12):
    return rng.choice([0, 1, rng.randint(1, 100), round(log_uniform(rng, 1, most))])


def tail_of_ratio(true, false, log_ratio, is_upper):
    """P(p / q is beyond the ratio) for two Betas, integrated over the quantiles of the one whose log is narrower."""
    if sum(special.polygamma(1, [true[0], sum(true)]) * [1, -1]) < sum(
        special.polygamma(1, [false[0], sum(false)]) * [1, -1]
    ):
        return tail_of_ratio(false, true, -log_ratio, not is_upper)

    def at_score(score):
        share = (
            special.betaincinv(*false, special.ndtr(score))
            if score < 0
            else special.betainccinv(*false, special.ndtr(-score))
        )
        tail = (special.betaincc if is_upper else special.betainc)(*true, min(share * math.exp(log_ratio), 1))
        return tail * math.exp(-score * score / 2) / math.sqrt(2 * math.pi)

    corner = np.clip(special.ndtri(special.betainc(*false, min(math.exp(-log_ratio), 1))), -8, 8)
    return integrate.quad(at_score, -8.5, 8.5, points=[corner], epsabs=1e-13, epsrel=1e-11, limit=200)[0]


@pytest.fixture(autouse=True)
def _many_bits():
    with ctx.workprec(256):
        yield


@seeded(20)
def test_one_result_matches_an_integral_over_two_betas(rng):
    """SciPy's Beta is right at these sizes."""
    pseudocount, level = rng.choice([1, 1, 0.5, 3]), rng.choice([0.95, 0.5, 0.999])
    if_true, if_false = [1 + count(rng, 1e5), count(rng, 1e5)], [count(rng, 1e5), count(rng, 1e5)]
    if_false[0] += weighed([(if_true, if_false, {0: 1})], level, pseudocount).is_left_out
    found = weighed([(if_true, if_false, {0: 1})], level, pseudocount)
    shapes = [[each + pseudocount for each in side] for side in (if_true, if_false)]
    for end, is_upper in ((found.lower, False), (found.upper, True)):
        tails = sorted(tail_of_ratio(*shapes, end + miss, is_upper) for miss in (-1e-10, 1e-10))
        assert tails[0] <= (1 - level) / 2 <= tails[1]


@seeded(20)
def test_an_outcome_that_always_came_up_gives_a_two_sided_exponential(rng):
    """The log of Beta(n, 1) is exponential. Its transform decays too slowly for a plain Fourier inversion."""
    first, second = (1 + round(log_uniform(rng, 1, rng.choice([100, 1e12]))) for _ in range(2))
    repeats, tail = rng.choice([1, 1, 7]), rng.choice([0.025, 0.25, 2**-30])

    def upper(near, far):
        above_zero = far / (near + far)
        return (
            math.log(above_zero / tail) / near
            if tail < above_zero
            else math.log((1 - tail) / (1 - above_zero)) / far
        )

    found = weighed([([first - 1, 0], [second - 1, 0], {0: repeats})], 1 - 2 * tail)
    expected = -repeats * upper(first, second), repeats * upper(second, first)
    assert (found.lower, found.upper) == pytest.approx(expected, abs=1e-10)


def random_tests(rng, least):
    tests = []
    for _ in range(rng.randint(1, 3)):
        outcomes = range(rng.randint(2, 4))
        repeats = {
            outcome: rng.choice([1, 1, 2, 9])
            for outcome in rng.sample(outcomes, rng.randint(1, len(outcomes)))
        }
        tests.append(
            ([least + count(rng) for _ in outcomes], [least + count(rng) for _ in outcomes], repeats)
        )
    return tests


@seeded(20)
def test_the_ratio_is_that_of_two_urns(rng):
    tests, expected = random_tests(rng, 1), Fraction(1)
    for if_true, if_false, repeats in tests:
        urns = [[each + 1 for each in side] for side in (if_true, if_false)]
        for outcome in (outcome for outcome, times in repeats.items() for _ in range(times)):
            expected *= Fraction(urns[0][outcome], sum(urns[0])) / Fraction(urns[1][outcome], sum(urns[1]))
            for urn in urns:
                urn[outcome] += 1
    log = float((arb(expected.numerator) / expected.denominator).log())
    assert weighed(tests).factor == pytest.approx(log, rel=1e-12, abs=1e-12)


@seeded(8)
def test_several_tests_match_a_long_fourier_series_in_256_bits(rng):
    tests, level = random_tests(rng, 25), rng.choice([0.95, 1 - 2**-20])
    found = weighed(tests, level)

    def transform(power):
        total = acb(0)
        for if_true, if_false, repeats in tests:
            for side, signed in ((if_true, power), (if_false, -power)):
                shapes = [(side[outcome] + 1, times, 1) for outcome, times in repeats.items()]
                for shape, times, sign in [*shapes, (sum(side) + len(side), sum(repeats.values()), -1)]:
                    total += sign * ((shape + times * signed).lgamma() - arb(shape).lgamma())
        return total.exp()

    step, waves = arb(2 * math.pi / (9 * (found.upper - found.lower))), []
    while not waves or abs(waves[-1]) > 1e-17:
        waves.append(transform(acb(0, step * (len(waves) + 0.5))))

    def below(value):
        turned = (
            wave * acb(0, -step * (index + 0.5) * value).exp() / (index + 0.5)
            for index, wave in enumerate(waves)
        )
        return 0.5 - sum(turned).imag / arb.pi()

    for end, probability in ((found.lower, (1 - level) / 2), (found.upper, (1 + level) / 2)):
        assert below(end - 1e-10) < probability < below(end + 1e-10)


@seeded(6)
def test_sparse_studies_match_simulated_shares(rng):
    tests, random = random_tests(rng, 0), np.random.default_rng(rng.getrandbits(32))
    logs = np.zeros(100_000)
    for if_true, if_false, repeats in tests:
        figures = all_figures([(if_true, if_false, repeats)])
        times = [0 if figures[each].is_left_out else repeats.get(each, 0) for each in range(len(if_true))]
        for sign, side in ((1, if_true), (-1, if_false)):
            logs += sign * np.log(random.dirichlet(np.add(side, 1), len(logs))) @ times
    found = weighed(tests)
    for end, probability in ((found.lower, 0.025), (found.upper, 0.975)):
        assert np.mean(logs < end - 1e-10) - 0.002 <= probability <= np.mean(logs <= end + 1e-10) + 0.002


def test_repeats_cannot_turn_an_outcome_toward_a_side_that_never_saw_it():
    assert weighed([([0, 20], [500, 4500], {0: 1})]).factor < 0
    assert weighed([([0, 20], [500, 4500], {0: 6})])[:3] == (0, 0, 0)
