"""The vectorisable exp and log against 256-bit arithmetic."""

import math

import pytest
from flint import arb

from deciban.core.numerics import elementary
from deciban.core.priors import powers
from tests.hard_inputs import log_uniform, seeded
from tests.oracle import rate_at


def close(expected, tolerance):
    return pytest.approx(float(expected), rel=tolerance, abs=1e-305)


def signed(rng, largest):
    return rng.choice([-1, 1]) * rng.choice([log_uniform(rng, 1e-20, largest), rng.uniform(0, 1)])


@seeded(2)
def test_exp_and_its_gaps_keep_their_digits(rng):
    for _ in range(500):
        power = signed(rng, 700)
        found, exact = elementary.exp(power), arb(power).expm1()
        assert found.value == close(arb(power).exp(), 5e-16)
        assert found.minus_one == close(exact, 1e-15)
        assert found.above_tangent == close(exact - power, 5e-15)


@seeded(2)
def test_log_and_its_gap_keep_their_digits(rng):
    for _ in range(500):
        value, positive = max(signed(rng, 1e20), -0.96), log_uniform(rng, 1e-300, 1e300)
        found, exact = elementary.log1p(value), arb(value).log1p()
        assert found.value == close(exact, 1e-15)
        assert found.below_tangent == close(value - exact, 5e-15)
        assert elementary.log(positive) == close(arb(positive).log(), 1e-15)


def test_exp_underflows_to_zero_and_passes_nan_on():
    assert [elementary.exp(power).value for power in (-math.inf, -1e9, 0.0)] == [0, 0, 1]
    assert math.isnan(elementary.exp(math.nan).value)


@seeded(2)
def test_the_bend_is_exact_at_any_rate_and_distance(rng):
    for _ in range(500):
        logit, offset = arb(-log_uniform(rng, 1e-3, 600)), signed(rng, 1e7)
        rate = rate_at(logit)
        found = powers.bend(powers.Pivot(float(rate), float(rate.log()), 1.0), offset)
        assert found == close((rate * arb(offset).expm1()).log1p() - rate * offset, 3e-13)
