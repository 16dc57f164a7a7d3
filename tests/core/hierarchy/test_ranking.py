"""Contrasts and ranks against dense grids, and against each other on hard inputs."""

import math

import numpy as np
import pytest

from deciban.core.hierarchy import experiments
from deciban.core.hierarchy.model import Hierarchy
from deciban.core.priors import build
from deciban.errors import RefusalError
from tests import hard_inputs
from tests.core.hierarchy import grid
from tests.hard_inputs import log_uniform, seeded

UNIFORM = build.beta(1, 1)


def near(value, unit=1):
    return pytest.approx(value, abs=1e-4 * unit)


@pytest.mark.parametrize(
    ("a", "b", "scale", "logits"),
    [
        ((8, 10), (7, 10), 1, (-3.5, 6)),
        ((120, 10_000), (150, 10_000), 0.5, (-4.75, -3.9)),
        ((30, 3000), (0, 40), 0.5, (-8, -2.5)),
        ((0, 30), (0, 10), 0.5, (-19, 1)),
        ((199, 200), (48, 50), 0.5, (1, 9)),
    ],
)
def test_contrasts_match_a_dense_grid(a, b, scale, logits):
    found, oracle = (
        Hierarchy(UNIFORM, [a, b], scale).contrast(0, 1, 0.98),
        grid.TwoSamples(a, b, scale, logits),
    )
    assert found.probability_b_greater == near(oracle.above("odds_ratio", 1))
    assert (found.probability_above, 1 - found.probability_below) == near([oracle.above("ratio", 0.98)] * 2)
    assert found.loss_a == near(oracle.loss_a(), (a[0] + 1) / (a[1] + 2))
    assert [oracle.above("difference", end) for end in found.difference[1:]] == near([0.975, 0.025])
    for name in ("ratio", "odds_ratio"):
        assert [oracle.above(name, value) for value in getattr(found, name)] == near([0.5, 0.975, 0.025])


def test_ranks_match_a_dense_grid():
    counts = [(3, 20), (9, 25), (9, 25), (0, 6), (0, 0)]
    hierarchy = Hierarchy(UNIFORM, counts, 0.5)
    highest, lowest, best = grid.ranks(counts, 0.5, (-6, 3))
    found = hierarchy.ranks()
    assert (found.highest, found.lowest) == (near(highest), near(lowest))
    assert found.expected_loss == near([best - rate.mean for rate in hierarchy.rates], best)


@seeded(25)
def test_ranks_and_contrasts_agree_on_hard_inputs(rng):
    data = [hard_inputs.counts(rng) for _ in range(2)]
    counts = [(each["successes"] // 2, each["trials"] // 2) for each in data]
    prior = build.beta(hard_inputs.shape(rng), hard_inputs.shape(rng))
    hierarchy = Hierarchy(prior, counts, rng.choice([0.5, log_uniform(rng, 1e-6, 100)]))
    found, ranks = hierarchy.contrast(0, 1), hierarchy.ranks()
    chances = [found.probability_a_greater, found.probability_b_greater]
    assert (ranks.highest, ranks.lowest[::-1]) == (near(chances), near(chances))
    assert ranks.expected_loss == near(
        [found.loss_a, found.loss_b], max(rate.mean for rate in hierarchy.rates)
    )


def test_a_thousand_equal_samples_share_the_lead():
    found = Hierarchy(UNIFORM, [(30, 100)] * 999 + [(30, 100.000001)]).ranks()
    assert (found.highest[-1], found.lowest[-1]) == pytest.approx((1e-3, 1e-3), rel=1e-2)


def analyse(counts, starts, **options):
    successes, trials = np.array(counts, float).T
    return experiments.analyse(UNIFORM, successes, trials, np.array(starts), np.array(starts[:-1]), **options)


def test_many_experiments_give_each_ones_figures():
    counts = [(49, 2539), (68, 2629), (49, 2539), (8, 10), (7, 10)]
    found, second = analyse(counts, [0, 3, 5], ratio_limit=0.9), Hierarchy(UNIFORM, counts[3:], 0.5)
    contrast = second.contrast(0, 1, 0.9)
    assert (found.ratio_median[4], found.ratio_lower[4], found.ratio_upper[4]) == near([*contrast.ratio])
    assert found.probability_above[4] == near(contrast.probability_above)
    assert found.log_factor[1] == second.log_heterogeneity
    assert np.isnan(found.ratio_median).tolist() == [True, False, False, True, False]
    assert (found.ratio_median[2], found.probability_greater[2]) == near((1, 0.5))


def test_figures_average_over_no_difference_at_all():
    counts = [(120, 10_000), (160, 10_000)]
    apart, mixed = analyse(counts, [0, 2]), analyse(counts, [0, 2], share_same=0.6)
    same = 0.6 / (0.6 + 0.4 * math.exp(apart.log_factor[0]))
    assert mixed.probability_same[0] == pytest.approx(same)
    assert mixed.mean == pytest.approx(same * 281 / 20_002 + (1 - same) * apart.mean, rel=2e-6)
    assert mixed.probability_highest == near(same / 2 + (1 - same) * apart.probability_highest)
    assert mixed.probability_greater[1] == near((1 - same) * apart.probability_greater[1])
    assert mixed.ratio_lower[1] == 1
    beyond = Hierarchy(UNIFORM, counts, 0.5).contrast(0, 1, mixed.ratio_upper[1]).probability_above
    assert (1 - same) * beyond == near(0.025)
    alike = analyse(counts, [0, 2], share_same=1)
    assert (alike.ratio_upper[1], alike.expected_loss[0], alike.probability_highest[0]) == (1, 0, 0.5)


def test_work_is_bounded():
    counts = [(successes, 10**6) for successes in range(10, 10_000)]
    prior = build.mixture(
        [build.bell(0.5, 10.0**-power, 0.0, 1.0, 1.0, 0.0, 1.0) for power in range(3, 7)], [1] * 4
    )
    with pytest.raises(RefusalError, match="would take too long"):
        Hierarchy(prior, counts, 100).estimates()


def test_the_lower_of_two_is_the_lowest_beside_a_far_larger_sample():
    ranks = Hierarchy(UNIFORM, [(624_429_847, 624_517_665), (1_291_464, 1_291_650)], 0.5, 0.5).ranks()
    assert ranks.lowest[::-1] == pytest.approx(ranks.highest, abs=1e-5)
