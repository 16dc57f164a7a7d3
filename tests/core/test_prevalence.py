"""The true rate, which the service sums, against integrals over the sensitivity, the specificity and the rate."""

import itertools
import math

import numpy as np
import pytest
from pydantic import TypeAdapter
from scipy import linalg, special, stats

from deciban.core.numerics.search import AccuracyError
from deciban.core.prevalence.likelihood import prepare
from deciban.core.prevalence.model import TrueRate
from deciban.core.prevalence.usefulness import chance_of_no_use
from deciban.core.priors import build
from deciban.questions.common.priors import resolve
from deciban.schemas.priors import PriorSpec
from tests import hard_inputs
from tests.hard_inputs import log_uniform, seeded
from tests.oracle import Oracle, log

UNIFORM = build.beta(1, 1)


def prior_of(spec):
    return resolve(TypeAdapter(PriorSpec).validate_python(spec))


def hard_prior(rng, data):
    """Without bounds that are too close together, which are refused."""
    while True:
        spec = hard_inputs.prior(rng, data)
        parts = [each["prior"] for each in spec.get("components", [{"prior": spec}])]
        if all(each.get("upper", 1) > each.get("lower", 0) * (1 + 1e-7) for each in parts):
            return spec


def gauss(alpha, beta, size):
    """Golub and Welsch's rule for a Beta. It is exact for polynomials of degree under 2 × size."""
    order = np.arange(1.0, size)
    total = 2 * order + alpha + beta - 2
    odd = np.append(
        alpha / (alpha + beta), (order + alpha) * (total - order + 1) / ((total + 1) * (total + 2))
    )
    even = np.append(0, order * (order + beta - 1) / (total * (total + 1)))
    nodes, vectors = linalg.eigh_tridiagonal(odd + even, np.sqrt(odd[:-1] * even[1:]))
    return nodes, vectors[0] ** 2


def spread_over(edges, size):
    nodes, weights = gauss(1, 1, size)
    widths = np.diff(edges)[:, None]
    return (np.array(edges)[:-1, None] + widths * nodes).ravel(), (widths * weights).ravel()


def validation(rng, most):
    """Shapes after a study of a good, a perfect or a useless test."""
    size = round(log_uniform(rng, 1, most))
    wrong = rng.choice([0, round(size * rng.uniform(0, 0.3)), round(size * rng.uniform(0, 0.3)), size // 2])
    return size - wrong + 1, wrong + 1


def check(found, moments):
    """`moments(lower, upper)` gives the joint probability of those rates, times 1, the rate and its square."""
    total, first, second = moments(0, 1)
    mean, sd = found.mean_and_sd()
    assert found.sides.total == pytest.approx(math.log(total), abs=1e-6)
    assert mean == pytest.approx(first / total, rel=1e-6)
    assert sd == pytest.approx(math.sqrt(second / total - (first / total) ** 2), abs=1e-6 * max(mean, sd))
    (lower, upper), median = found.equal_tailed(0.95), found.median()
    below = [moments(0, end)[0] / total for end in (lower, median, upper)]
    assert below == pytest.approx([0.025, 0.5, 0.975], abs=3e-7)
    region = found.highest_density_region()
    assert sum(moments(*piece)[0] for piece in region) / total == pytest.approx(0.95, abs=1e-6)
    ends = [end for end in itertools.chain(*region) if 0 < end < 1]
    heights = [moments(end - (step := 1e-4 * min(end, 1 - end, sd)), end + step)[0] / step for end in ends]
    assert heights == pytest.approx(heights[:1] * len(heights), rel=2e-4)


def by_gauss_rules(positives, items, sensitivity, specificity, size):
    """Each accuracy is its nodes and their weights."""
    weights = np.outer(sensitivity[1], specificity[1]).ravel()

    def moments(lower, upper):
        rates, steps = spread_over([lower, upper], size)
        chances = rates[:, None, None] * sensitivity[0][:, None] + (1 - rates)[:, None, None] * (
            1 - specificity[0]
        )
        chances = np.clip(chances, 0, 1).reshape(size, -1)
        logs = special.xlogy(positives, chances) + special.xlog1py(items - positives, -chances)
        joint = steps * (np.exp(logs + math.log(math.comb(items, positives))) @ weights)
        return [joint @ rates**power for power in range(3)]

    return moments


@seeded(16)
def test_small_samples_match_exact_gauss_rules(rng):
    items = round(log_uniform(rng, 1, 70))
    positives = rng.choice([0, items, rng.randint(0, items), rng.randint(0, items)])
    priors, rules = [], []
    for known in (rng.random() < 0.25 and rng.choice([1.0, rng.uniform(0.6, 1)]) for _ in range(2)):
        shapes = [each - rng.choice([0, 0, 0.4]) for each in validation(rng, rng.choice([30, 1e4, 1e12]))]
        priors.append(build.point(known) if known else build.beta(*shapes))
        rules.append((np.array([known]), [1.0]) if known else gauss(*shapes, items // 2 + 2))
    found = TrueRate(UNIFORM, prepare(positives, items, *priors))
    check(found, by_gauss_rules(positives, items, *rules, items // 2 + 3))


@seeded(3)
def test_ordinary_samples_match_gauss_rules(rng):
    items, shapes = rng.randint(200, 600), [validation(rng, 200), validation(rng, 200)]
    shapes = [(right + 150, wrong) for right, wrong in shapes]
    positives = round(items * rng.uniform(0.15, 0.8))
    found = TrueRate(UNIFORM, prepare(positives, items, *(build.beta(*each) for each in shapes)))
    check(found, by_gauss_rules(positives, items, *(gauss(*each, 36) for each in shapes), 110))


@pytest.mark.parametrize(
    ("positives", "items", "sensitivity", "specificity"),
    [
        (99, 235, (154, 4), (183, 10)),
        (32, 423, (691, 13), (45, 2)),
        (18, 833, (707, 36), (98, 2)),
        (701, 732, (102, 1), (256, 16)),
        (284, 3000, (72730, 7713), (129, 1)),
    ],
)
def test_a_study_with_few_errors_matches_the_whole_double_sum(positives, items, sensitivity, specificity):
    """The chance of the positives then has a sharp edge, which a sum over every few terms may step across."""
    cases, found = np.arange(items + 1)[:, None], np.arange(positives + 1)
    others = stats.betabinom.logpmf(positives - found, items - cases, *specificity[::-1])
    total = special.logsumexp(stats.betabinom.logpmf(found, cases, *sensitivity) + others)
    rate = TrueRate(UNIFORM, prepare(positives, items, build.beta(*sensitivity), build.beta(*specificity)))
    assert rate.sides.total == pytest.approx(total - math.log(items + 1), abs=3e-7)


@seeded(8)
def test_large_samples_match_an_integral_along_each_chance_of_a_positive(rng):
    """The chance is nearly known, and on its line through the two accuracies their densities are polynomials."""
    items, (hit, miss), (clear, alarm) = (
        round(log_uniform(rng, 2e4, 1e12)),
        validation(rng, 25),
        validation(rng, 25),
    )
    positives, (places, shares) = round(items * rng.uniform(0.1, 0.9)), gauss(1, 1, 28)
    scale = math.exp(-special.betaln(hit, miss) - special.betaln(clear, alarm)) / (items + 1)

    def moments(lower, upper):
        total = np.zeros(3)
        for chance, weight in zip(*gauss(positives + 1, items - positives + 1, 8), strict=True):
            rates, steps = spread_over(
                np.unique(np.clip([*np.linspace(0, 1, 9), chance, 1 - chance], lower, upper)), 20
            )
            least, most = np.maximum((chance - 1 + rates) / rates, 0), np.minimum(chance / rates, 1)
            found = least[:, None] + (most - least)[:, None] * places
            false = (chance - rates[:, None] * found) / (1 - rates[:, None])
            heights = (
                found ** (hit - 1)
                * (1 - found) ** (miss - 1)
                * false ** (alarm - 1)
                * (1 - false) ** (clear - 1)
            )
            joint = scale * weight * steps * (heights @ shares) * (most - least) / (1 - rates)
            total += [joint @ rates**power for power in range(3)]
        return total

    check(
        TrueRate(UNIFORM, prepare(positives, items, build.beta(hit, miss), build.beta(clear, alarm))), moments
    )


@seeded(4)
def test_vast_samples_and_studies_match_the_normal_limit(rng):
    items, studied = rng.randint(10**11, 10**12), rng.randint(10**11, 10**12)
    rate, hit, clear = rng.uniform(0.1, 0.9), rng.uniform(0.7, 0.99), rng.uniform(0.7, 0.99)
    seen = round(items * (rate * hit + (1 - rate) * (1 - clear))) / items
    accuracies = (build.beta(studied * each, studied * (1 - each)) for each in (hit, clear))
    found = TrueRate(UNIFORM, prepare(round(items * seen), items, *accuracies))
    variance = (
        seen * (1 - seen) / items
        + (rate**2 * hit * (1 - hit) + (1 - rate) ** 2 * clear * (1 - clear)) / studied
    )
    sd = math.sqrt(variance) / (hit + clear - 1)
    assert found.equal_tailed(0.95) == pytest.approx(stats.norm.interval(0.95, rate, sd), abs=1e-3 * sd)


@seeded(8)
def test_any_priors_give_the_probability_of_three_results(rng):
    """The likelihood is multiplied out, and each of its terms is a product of three moments."""
    specs, fair = (
        [hard_prior(rng, {"successes": 8, "trials": 10}) for _ in range(3)],
        sorted([rng.random(), 0.7]),
    )

    def moment(spec, right, wrong):
        return Oracle(spec, right, right + wrong).marginal / math.comb(right + wrong, right)

    expected = [0, 0, 0]
    for found, missed in itertools.product(range(3), range(2)):  # Two positives and a negative.
        chance = (
            3
            * math.comb(2, found)
            * moment(specs[1], found, missed)
            * moment(specs[2], 1 - missed, 2 - found)
        )
        for side, mass in enumerate(Oracle(specs[0], found + missed, 3).split(*fair)):
            expected[side] += chance * mass / math.comb(3, found + missed)
    sides = TrueRate(prior_of(specs[0]), prepare(2, 3, *map(prior_of, specs[1:])), fair=tuple(fair)).sides
    assert sides[:3] == pytest.approx([*map(log, expected)], rel=1e-6, abs=1e-6)


@seeded(12)
def test_a_perfect_test_gives_the_plain_posterior(rng):
    data = hard_inputs.counts(rng)
    spec, fair = hard_prior(rng, data), (0.0, hard_inputs.rate_near(rng, data))
    is_validated = (
        data["trials"] < 1000 and "components" not in spec and spec["type"] in ("uniform", "jeffreys")
    )
    perfect = build.beta(1e15, 1) if is_validated else build.point(1)
    oracle = Oracle(spec, **data)
    found = TrueRate(prior_of(spec), prepare(*data.values(), perfect, perfect), fair=fair)
    assert found.sides.total == pytest.approx(log(oracle.marginal), rel=1e-6, abs=1e-6)
    mean, sd = oracle.moments()
    assert found.mean_and_sd() == pytest.approx((mean, sd), abs=1e-6 * max(mean, sd) + 1e-300)
    if not is_validated:
        assert found.sides[:3] == pytest.approx([*map(log, oracle.split(*fair))], rel=1e-6, abs=1e-6)


@seeded(12)
def test_calling_the_negatives_positive_mirrors_the_rate(rng):
    data, first, second = hard_inputs.counts(rng), *(build.beta(*validation(rng, 1e12)) for _ in range(2))
    positives, items = data.values()
    found = TrueRate(UNIFORM, prepare(positives, items, first, second))
    mirror = TrueRate(UNIFORM, prepare(items - positives, items, second, first))
    assert found.sides.total == pytest.approx(mirror.sides.total, rel=1e-6, abs=1e-6)
    lower, upper = mirror.equal_tailed(0.95)
    assert found.equal_tailed(0.95) == pytest.approx((1 - upper, 1 - lower), abs=1e-6)


@pytest.mark.parametrize(
    ("sensitivity", "specificity", "chance"),
    [
        (UNIFORM, UNIFORM, 0.5),
        (build.beta(2, 1), build.beta(2, 1), 1 / 6),
        (build.point(0.7), build.point(0.3), 1),
    ],
)
def test_the_chance_of_a_useless_test(sensitivity, specificity, chance):
    assert chance_of_no_use(sensitivity, specificity, 0.025) == pytest.approx(chance, abs=0.0025)


def test_bounds_too_close_to_integrate_between_are_refused():
    with pytest.raises(AccuracyError):
        TrueRate(build.beta(1, 1, 0.3, 0.3 + 1e-13), prepare(2, 3, UNIFORM, UNIFORM))
