"""The rate among all the items, against enumeration and closed forms in exact or 256-bit arithmetic."""

import math
from fractions import Fraction
from itertools import accumulate

import pytest
from flint import arb
from pydantic import TypeAdapter

from deciban.core.population.region import mode_and_region
from deciban.core.population.total import Total, assess
from deciban.core.priors import algebra, build
from deciban.core.priors.quantile import equal_tailed
from deciban.questions.common.priors import resolve
from deciban.schemas.priors import PriorSpec
from tests import hard_inputs
from tests.hard_inputs import log_uniform, seeded
from tests.oracle import Oracle, log


def total_of(spec, successes, trials, population):
    prior = resolve(TypeAdapter(PriorSpec).validate_python(spec))
    return Total(algebra.update(prior, successes, trials)[0], successes, trials, population)


def choose(total, chosen):
    return (arb(total + 1).lgamma() - arb(chosen + 1).lgamma() - arb(total - chosen + 1).lgamma()).exp()


def enumerated(spec, successes, trials, population):
    """The chance of each total: its prior probability times the hypergeometric chance of the sample."""
    joint = [
        Oracle(spec, count, population).marginal
        * math.comb(count, successes)
        * math.comb(population - count, trials - successes)
        for count in range(population + 1)
    ]
    return [each / sum(joint) for each in joint]


def test_an_audit_of_half_the_items():
    uniform = build.beta(1, 1)
    posterior = algebra.update(uniform, 0, 100)[0]
    before, after, _, _ = assess(uniform, posterior, 0, 100, 200, 0, 0.025, math.nan)
    beyond = Fraction(math.comb(195, 101), math.comb(201, 101))
    assert before == pytest.approx(math.log(195 / 6), rel=1e-12)
    assert after == pytest.approx(math.log(beyond / (1 - beyond)), rel=1e-12)


def test_a_census_is_certain():
    total = total_of({"type": "jeffreys"}, 5, 9, 9)
    assert (total.mean, total.sd, total.equal_tailed(0.95)) == (5 / 9, 0, (5 / 9, 5 / 9))
    assert mode_and_region(total, 0.95) == (5 / 9, [(5 / 9, 5 / 9)])
    assert total.log_masses(0, 0.5) == (-math.inf, -math.inf, 0)


@pytest.mark.parametrize(
    ("upper", "population", "fair"),
    [(0.07, 100, 7), (0.29, 100, 29), (0.0699, 100, 6), (0.3, 10**15, 3 * 10**14)],
)
def test_an_end_next_to_a_whole_number_of_items_counts_as_it(upper, population, fair):
    total = total_of({"type": "uniform"}, fair, population, population)
    assert total.log_masses(0, upper).within == 0
    assert total_of({"type": "uniform"}, fair + 1, population, population).log_masses(0, upper).above == 0


@pytest.mark.parametrize("population", [39, 10**15])
def test_flat_probabilities_have_no_mode_and_a_central_region(population):
    mode, [(lower, upper)] = mode_and_region(total_of({"type": "uniform"}, 0, 0, population), 0.95)
    assert math.isnan(mode)
    assert (lower, 1 - upper) == pytest.approx([round(0.025 * (population + 1)) / population] * 2, rel=1e-10)


@seeded(8)
def test_every_figure_matches_enumeration_under_any_prior(rng):
    population = rng.randint(1, 9)
    trials = rng.randint(0, population)
    data = {"successes": rng.randint(0, trials), "trials": trials}
    spec = hard_inputs.prior(rng, data)
    chances, total = (
        enumerated(spec, **data, population=population),
        total_of(spec, **data, population=population),
    )
    mean = sum(count * each for count, each in enumerate(chances))
    variance = sum((count - mean) * (count - mean) * each for count, each in enumerate(chances))
    assert (total.mean, total.sd) == pytest.approx(
        (float(mean) / population, math.sqrt(max(float(variance), 0)) / population), rel=1e-10, abs=1e-30
    )
    cut = rng.randint(0, population)
    expected = [
        log(sum(part, arb(0))) for part in (chances[:cut], chances[cut : cut + 1], chances[cut + 1 :])
    ]
    assert total.log_masses(cut / population, cut / population) == pytest.approx(
        expected, rel=1e-10, abs=1e-10
    )
    probability = rng.random()
    count = next(count for count, below in enumerate(accumulate(chances)) if below >= probability)
    assert total.quantile(probability, 1 - probability) == count / population


@seeded(25)
def test_the_region_holds_the_likeliest_counts(rng):
    """Mixtures of Betas and points, which may have several peaks."""
    population, level = rng.randint(50, 600), rng.choice([0.5, 0.9, 0.999])
    shapes = [(log_uniform(rng, 0.2, 300), log_uniform(rng, 0.2, 300)) for _ in range(rng.randint(1, 3))]
    point, weights = arb(rng.random()), [rng.random() for _ in range(len(shapes) + 1)]

    def chance(count):
        rest, parts = population - count, [point**count * (1 - point) ** (population - count)]
        for alpha, beta in (map(arb, each) for each in shapes):
            parts.append(alpha.rising(count) * beta.rising(rest) / (alpha + beta).rising(population))
        return float(choose(population, count) * sum(map(arb.__mul__, parts, weights, strict=True))) / sum(
            weights
        )

    chances = [chance(count) for count in range(population + 1)]
    ranked = sorted(range(population + 1), key=lambda count: -chances[count])
    size = next(
        size for size, held in enumerate(accumulate(chances[each] for each in ranked), 1) if held >= level
    )
    prior = build.mixture([build.point(float(point)), *(build.beta(*each) for each in shapes)], weights)
    mode, region = mode_and_region(Total(prior, 0, 0, population), level)
    assert mode == ranked[0] / population
    held = [count for count in range(population + 1) if any(a <= count / population <= b for a, b in region)]
    assert held == sorted(ranked[:size])


@seeded(40)
def test_tails_and_quantiles_of_a_huge_population_match_the_closed_form(rng):
    """Under a uniform prior, the chance of at most t successes in all is a short hypergeometric sum."""
    trials = rng.randint(0, 150)
    successes = rng.choice([0, trials, rng.randint(0, trials)])
    population = trials + round(log_uniform(rng, 100, 10**15 - trials))
    total = total_of({"type": "uniform"}, successes, trials, population)

    def split(count):
        ways = [
            math.comb(count + 1, drawn) * math.comb(population - count, trials + 1 - drawn)
            for drawn in range(trials + 2)
        ]
        return [arb(sum(part)) / sum(ways) for part in (ways[successes + 1 :], ways[: successes + 1])]

    count = successes + math.floor(hard_inputs.rate(rng) * (population - trials))
    masses = total.log_masses(0, count / population)
    assert masses[1:] == pytest.approx([*map(log, split(count))], rel=1e-12, abs=1e-10)

    tail, side = log_uniform(rng, 1e-30, 0.5), rng.choice([0, 1])
    found = round(total.quantile(*[tail, 1 - tail][:: 1 - 2 * side]) * population)
    slack = math.floor(1e-10 * found)
    ends = sorted(float(split(each)[side]) for each in (found - 1 - slack, min(found + slack, population)))
    assert ends[0] <= tail <= ends[1]


@seeded(6)
def test_a_far_tail_of_a_huge_population_is_right_under_any_prior(rng):
    spec, population = (
        hard_inputs.prior(rng, {"successes": 1, "trials": 50}),
        round(log_uniform(rng, 1e3, 1e15)),
    )
    expected = log(sum(Oracle(spec, count, population).marginal for count in range(3)))
    assert total_of(spec, 0, 0, population).log_mass(0, 2) == pytest.approx(expected, rel=1e-10, abs=1e-10)


@seeded(40)
def test_hard_inputs_keep_all_their_mass_and_the_level(rng):
    data = hard_inputs.counts(rng)
    population = min(data["trials"] + round(log_uniform(rng, 1, 1e15)), 10**15)
    total = total_of(hard_inputs.prior(rng, data), **data, population=population)
    assert sum(map(math.exp, total.log_masses(**hard_inputs.interval(rng, data)))) == pytest.approx(
        1, abs=1e-10
    )
    assert math.exp(total.log_masses(*total.equal_tailed(0.9)).within) >= 0.9 - 1e-4
    assert (
        sum(math.exp(total.log_masses(*each).within) for each in mode_and_region(total, 0.9)[1]) >= 0.9 - 1e-9
    )


@pytest.mark.parametrize(
    "prior", [build.bell(0.05, 1, 0.0, 1.0, 1.0, 0.0, 1.0), build.beta(0.5, 0.5, 0.01, 0.04)]
)
def test_a_vast_population_has_the_rate_of_an_endless_one(prior):
    posterior = algebra.update(prior, 3, 100)[0]
    found = Total(posterior, 3, 100, 10**15).equal_tailed(0.95)
    assert found == pytest.approx(equal_tailed(posterior, 0.95), rel=1e-10)
