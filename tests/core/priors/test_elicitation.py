import math

import pytest

from deciban.core.priors.elicitation import beta_shapes
from tests.hard_inputs import log_uniform, seeded
from tests.oracle import Oracle
from tests.priors import beta


def test_a_power_law_is_recovered():
    """Beta(3, 1) has the distribution function x³."""
    assert beta_shapes(0.1**3, 0.1, 0.8**3, 0.8) == pytest.approx((3, 1), rel=1e-12)
    assert beta_shapes(1e-300, 1e-100, 0.8**3, 0.8) == pytest.approx((3, 1), rel=1e-12)


@seeded(12)
def test_the_fitted_beta_has_both_quantiles(rng):
    low = rng.choice([rng.uniform(0.01, 0.6), log_uniform(rng, 1e-9, 0.01)])
    high = low * (1 + log_uniform(rng, 1e-4, 0.6))
    chances = rng.choice([0.025, 0.4, 1e-30]), rng.choice([0.5, 0.975, 1 - 1e-9])
    oracle = Oracle(beta(*beta_shapes(chances[0], low, chances[1], high)))
    assert float(oracle.curved(0, low)) == pytest.approx(chances[0], rel=1e-9, abs=0)
    assert float(oracle.curved(high, 1)) == pytest.approx(1 - chances[1], rel=1e-9, abs=0)


def test_quantiles_that_no_beta_in_range_has_give_nan():
    assert all(map(math.isnan, beta_shapes(1e-300, 0.5, 1 - 1e-16, math.nextafter(0.5, 1))))
