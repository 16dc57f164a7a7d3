"""The series against the hierarchy's quadrature, with which they share no formula."""

import dataclasses

import numpy as np
import pytest
from scipy import special

from deciban.core.experiments.arms import Arms
from deciban.core.experiments.quick.tables import TableAnalysis, log_factors
from deciban.core.experiments.scale import Profile
from deciban.core.hierarchy.experiments import analyse
from deciban.core.priors import build


def hard_table(seed, fewest, experiments=30):
    """Rare rates and rates near 1, unequal arms, and differences from none to many standard errors."""
    random, counts = np.random.default_rng(seed), []
    while len(counts) < experiments:
        size = random.choice([2, 2, 3, 4, 9])
        rate = random.choice(
            [10 ** random.uniform(-4, -1), random.uniform(0.1, 0.9), 1 - 10 ** random.uniform(-3, -1)]
        )
        events = fewest * 10 ** (
            random.uniform(0, random.choice([0.5, 3])) + random.uniform(0, random.choice([0.02, 1.5]), size)
        )
        trials = (events / min(rate, 1 - rate)).astype(int)
        successes = random.binomial(
            trials, special.expit(random.normal(special.logit(rate), random.choice([0, 0.1, 0.5]), size))
        )
        if np.minimum(successes, trials - successes).min() >= fewest:
            counts.append((successes, trials))
    starts = np.cumsum([0, *[len(trials) for _, trials in counts]])
    return Arms(*np.hstack(counts).astype(float), starts, starts[1:] - 1 - np.arange(experiments) % 2)


@pytest.mark.parametrize(
    ("shapes", "fewest", "settings"),
    [
        ((1.0, 1.0), 20, (0.5, 0.95, 1.0, 0.0)),
        ((1.0, 1.0), 20, (0.03, 0.8, 0.98, 0.6)),
        ((0.5, 0.5), 40, (1.0, 0.99, 1.1, 0.2)),
        ((2.0, 3.0), 20, (0.2, 0.95, 0.8, 0.97)),
        ((1.0, 1.0), 4, (0.5, 0.95, 1.0, 0.0)),
    ],
)
def test_every_figure_is_the_hierarchys(shapes, fewest, settings):
    prior, arms = build.beta(*shapes), hard_table(fewest + int(100 * settings[0]), fewest)
    left = len(TableAnalysis(prior, arms, *settings).left.controls)
    assert left <= 6 if fewest >= 20 else 5 <= left <= 25
    assert_agree(prior, arms, settings)


@pytest.mark.parametrize(
    ("shapes", "scale", "successes", "trials"),
    [
        ((1.0, 1.0), 0.5, [183_681, 67, 826, 293], [585_605, 197, 2658, 961]),  # One arm dwarfs the rest.
        ((1.0, 1.0), 0.03, [20, 34], [846_239, 149_824]),  # The difference is far beyond the scale.
        ((2.0, 30.0), 1.0, [1670, 64], [598_062_293, 22_475_113]),  # The prior is far from the counts.
    ],
)
def test_awkward_experiments_keep_the_promise(shapes, scale, successes, trials):
    arms = Arms(
        np.array(successes, float), np.array(trials, float), np.array([0, len(trials)]), np.array([0])
    )
    assert_agree(build.beta(*shapes), arms, (scale, 0.95, 1.0, 0.0))


def assert_agree(prior, arms, settings):
    table = TableAnalysis(prior, arms, *settings)
    found, exact = table.finish(), analyse(prior, *arms, *settings)
    larger_rate = arms.each(np.maximum.reduceat(exact.mean, arms.starts[:-1]))
    for name, expected in dataclasses.asdict(exact).items():
        if name.startswith(("difference", "expected_loss")):
            unit = larger_rate
        else:
            unit = np.maximum(abs(expected), 1) if name.startswith(("probability", "log")) else expected
        assert getattr(found, name) / unit == pytest.approx(expected / unit, abs=1e-4, nan_ok=True), name


@pytest.mark.parametrize("scale", [0.002, 0.3, 2.0])
def test_the_profile_is_the_hierarchys(scale):
    prior, arms = build.beta(1.0, 1.0), hard_table(7, 0)
    found = Profile(arms, lambda spreads: log_factors(prior, arms, spreads)).log_factors(scale)
    exact = analyse(prior, *arms, scale).log_factor
    is_near = exact < 10  # Far from its best scale, a factor is rough.
    assert found[is_near] == pytest.approx(exact[is_near], abs=0.01)
