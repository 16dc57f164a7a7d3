"""Laws that every prior family obeys. Each family names its own `examples`."""

import math
from typing import get_args

import numpy as np
import pytest
from scipy.integrate import quad

from deciban.core.priors import algebra, build
from deciban.core.priors.highest_density import mode_and_region
from deciban.core.priors.moments import moments
from deciban.core.priors.quantile import equal_tailed, quantile
from deciban.questions.common.priors import resolve
from deciban.schemas.priors import SinglePrior

FAMILIES = {
    f"{name} {index}": resolve(family.model_validate({"type": name} | fields))
    for family in get_args(SinglePrior)
    for name in get_args(family.model_fields["type"].annotation)
    for index, fields in enumerate(family.examples)
}
FAMILIES["lopsided bell"] = build.bell(0.3, 0.7, 0.2, 3.0, 0.5, 0.0, 1.0)
FAMILIES["mixture"] = build.mixture(list(FAMILIES.values()), range(1, len(FAMILIES) + 1))
KINKS = [0.1, 0.3, 0.5, 0.7, 0.9]

pytestmark = pytest.mark.parametrize("prior", FAMILIES.values(), ids=FAMILIES)
with_counts = pytest.mark.parametrize(
    "counts", [(0, 0), (0, 7), (8, 10), (4000, 5000), (35 * 10**10, 10**12)]
)


def close(expected, tolerance=1e-10):
    return pytest.approx(expected, rel=tolerance, abs=0)


def at_most(prior, value):
    return 1 - algebra.tails(prior, value)[1]


def test_the_density_and_the_points_hold_all_mass(prior):
    posterior, _ = algebra.update(prior, 3, 7)
    area = quad(
        lambda rate: algebra.densities(posterior, np.array([rate]))[0], 0, 1, points=KINKS, epsrel=1e-12
    )[0]
    assert area + sum(map(math.exp, build.point_masses(posterior).values())) == close(1)


def test_no_data_change_nothing(prior):
    posterior, log_marginal = algebra.update(prior, 0, 0)
    assert log_marginal == pytest.approx(0, abs=1e-14)
    assert moments(posterior) == close(moments(prior), 1e-14)


@with_counts
def test_updating_in_steps_equals_updating_at_once(prior, counts):
    stepwise, _ = algebra.update(algebra.update(prior, *counts)[0], 2, 5)
    at_once, _ = algebra.update(prior, counts[0] + 2, counts[1] + 5)
    assert moments(stepwise) == close(moments(at_once))
    assert algebra.tails(stepwise, 0.55) == close(algebra.tails(at_once, 0.55))


@with_counts
def test_the_predictive_sums_to_one_and_has_the_right_moments(prior, counts):
    posterior, _ = algebra.update(prior, *counts)
    outcomes = np.arange(13.0)
    chances = np.exp(algebra.log_predictive(posterior, outcomes, 12))
    mean, _, sd = moments(posterior)
    assert chances.sum() == close(1)
    assert chances @ outcomes == close(12 * mean)
    assert chances @ (outcomes * (outcomes - 1)) == close(12 * 11 * (mean**2 + sd**2))


def test_the_expected_posterior_is_the_prior(prior):
    updates = [algebra.update(prior, successes, 9) for successes in range(10)]
    expected = sum(
        math.exp(log_chance) * algebra.tails(posterior, 0.6)[0] for posterior, log_chance in updates
    )
    assert expected == close(algebra.tails(prior, 0.6)[0])


@with_counts
@pytest.mark.parametrize("probability", [1e-9, 0.025, 0.5, 0.9])
def test_a_quantile_is_the_smallest_rate_that_reaches_its_probability(prior, counts, probability):
    posterior, _ = algebra.update(prior, *counts)
    value = quantile(posterior, probability, 1 - probability)
    assert algebra.tails(posterior, value * (1 - 1e-11))[0] < probability
    assert algebra.tails(posterior, min(value * (1 + 1e-11), 1))[0] >= probability


@pytest.mark.parametrize("counts", [(0, 0), (0, 7), (8, 10), (4000, 5000)])
def test_the_highest_density_region_holds_its_level_in_the_least_room(prior, counts):
    posterior, _ = algebra.update(prior, *counts)
    _, region = mode_and_region(posterior, 0.9)
    points = build.point_masses(posterior)
    held = sum(at_most(posterior, upper) - algebra.tails(posterior, lower)[0] for lower, upper in region)
    twice = sum(
        math.exp(points[value])
        for value in points
        for lower, upper in region
        if lower < upper and lower <= value <= upper
    )
    lower, upper = equal_tailed(posterior, 0.9)
    assert held - twice == close(0.9) or (all(lower == upper for lower, upper in region) and held >= 0.9)
    assert sum(end - start for start, end in region) <= upper - lower + 1e-12
