"""Splines and ladders of Beta densities, against SciPy's incomplete beta function."""

import numpy as np
import pytest
from scipy import special

from deciban.core.density import ladder, mixture, piece
from deciban.core.priors import build
from tests.hard_inputs import log_uniform, seeded


@seeded(30)
def test_a_beta_keeps_its_mean_quantiles_and_tails(rng):
    alpha, beta = log_uniform(rng, 0.05, 1e5), log_uniform(rng, 1, 1e7)
    parts, knots = piece.as_mixture(build.beta(alpha, beta), 25.0)
    mean, lower, upper = mixture.describe(parts, knots, 0.01)
    assert mean == pytest.approx(alpha / (alpha + beta), rel=1e-7, abs=0)
    assert special.betainc(alpha, beta, [lower, upper]) == pytest.approx([0.01, 0.99], abs=1e-8)

    (part,), rungs = ladder.from_splines(parts, knots)
    first, stop, chances = int(part[mixture.FIRST]), int(part[mixture.STOP]), [1e-4, 0.3, 0.9]
    offsets = special.logit(special.betaincinv(alpha, beta, chances)) - part[mixture.ORIGIN]
    found = [ladder.look_up(rungs, first, stop, first, float(each), False)[0] for each in offsets]
    assert found == pytest.approx(chances, abs=1e-7)


def test_a_point_mass_is_a_step():
    parts, knots = piece.as_mixture(build.mixture([build.point(0.5), build.beta(1, 1)], [1, 1]), 25.0)
    found = mixture.distribution(parts, knots, np.array([-1e-9, 0.0]))
    assert found == pytest.approx([0.25, 0.75], abs=1e-8)
    assert mixture.describe(parts, knots, 0.3) == pytest.approx((0.5, 0.5, 0.5), abs=1e-8)
