"""A fitted mixture is checked with SciPy's Beta, on a grid of its own."""

import numpy as np
import pytest
from scipy import special

from deciban.core.beta_mixture import fit_beta_mixture
from tests.hard_inputs import log_uniform, seeded

HALF_NORMAL = special.ndtri(0.5 + (np.arange(100) + 0.5) / 200)


def distribution_of(fit, logits):
    alphas, betas = np.array(fit.alphas)[:, None], np.array(fit.betas)[:, None]
    below = special.betainc(alphas, betas, special.expit(logits))
    above = special.betainc(betas, alphas, special.expit(-logits))
    return fit.weights @ np.where(logits < 0, below, 1 - above)


def next_sample(centre, sd, scale):
    return lambda logits: special.ndtr((logits[:, None] - centre) / np.hypot(sd, scale * HALF_NORMAL)).mean(1)


def test_a_beta_is_fitted_by_itself():
    fit = fit_beta_mixture(lambda logits: special.betainc(11, 32, special.expit(logits)))
    assert (*fit.weights, *fit.alphas, *fit.betas) == pytest.approx((1, 11, 32), rel=1e-4)
    assert fit.effective_sample_size == pytest.approx(43, rel=1e-4)


@seeded(10)
def test_the_error_is_as_stated_and_small(rng):
    centre, sd, scale = rng.uniform(-12, 12), log_uniform(rng, 1e-3, 3), log_uniform(rng, 1e-3, 10)
    target = next_sample(centre, sd, scale)
    fit = fit_beta_mixture(target)
    logits = centre + min(sd, scale) * np.sinh(np.linspace(-12, 12, 4001))
    logits = logits[np.abs(logits) < 700]
    error = np.abs(distribution_of(fit, logits) - target(logits)).max()
    assert error < 0.005
    assert fit.largest_error == pytest.approx(error, abs=2e-4)


def test_two_peaks_are_both_fitted():
    def target(logits):
        return 0.3 * special.ndtr((logits + 4) / 0.2) + 0.7 * special.ndtr((logits - 1) / 0.1)

    logits = np.linspace(-6, 3, 2001)
    assert np.abs(distribution_of(fit_beta_mixture(target), logits) - target(logits)).max() < 0.005


def test_a_robust_weight_adds_a_uniform_component_and_nothing_else():
    plain, robust = (fit_beta_mixture(next_sample(-1, 0.2, 0.4), weight) for weight in (0, 0.2))
    assert robust.weights == pytest.approx([*(0.8 * weight for weight in plain.weights), 0.2])
    assert (robust.alphas, robust.betas) == ([*plain.alphas, 1], [*plain.betas, 1])
    assert robust.effective_sample_size < plain.effective_sample_size
