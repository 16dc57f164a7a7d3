"""The lattice against the nested quadrature, with which it shares no rule."""

import math

import numpy as np
import pytest
from scipy import special, stats

from deciban.core.density import steps
from deciban.core.hierarchy.lattice.model import Lattice
from deciban.core.hierarchy.model import Hierarchy
from deciban.core.priors import build
from tests.hard_inputs import seeded

UNIFORM = build.beta(1, 1)


@pytest.fixture
def both(monkeypatch):
    """What a function finds with the lattice alone, and with the nested quadrature alone."""

    def find(function):
        with monkeypatch.context() as patch:
            patch.delattr(Hierarchy, "_integrate")
            quick = function()
        monkeypatch.setattr(Lattice, "attempt", lambda *_: None)
        return quick, function()

    return find


def draw_counts(rng, number, fewest=0):
    events, centre, spread = 10 ** rng.uniform(0.5, 2.5), rng.uniform(-7, 3), rng.choice([0, 0.3])
    sizes = [int(events / special.expit(-abs(centre)) * 3 ** rng.uniform(-1, 1)) for _ in range(number)]
    drawn = np.random.default_rng(rng.getrandbits(32)).binomial(
        sizes, [special.expit(rng.gauss(centre, spread)) for _ in sizes]
    )
    return [(count + fewest, size + 2 * fewest) for count, size in zip(drawn.tolist(), sizes, strict=True)]


@seeded(25)
def test_estimates_and_ranks_agree(rng, both):
    counts, prior = draw_counts(rng, rng.choice([1, 2, 3, 12, 40])), rng.choice([UNIFORM, build.beta(0.5, 2)])
    counts += counts[: rng.randrange(2)]
    scale, level = rng.choice([0.2, 1]), rng.choice([0.8, 0.95, 0.99])

    def figures():
        hierarchy = Hierarchy(prior, counts, scale, level)
        found = hierarchy.estimates((0, (counts[0][0] + 1) / (counts[0][1] + 2)))
        means, *ends = zip(*found.samples, strict=True)
        rates = [*found.typical, found.median, found.logit_sd, *found.next_sample, *means]
        return hierarchy.log_heterogeneity, rates, ends, [found.probability_biased, *hierarchy.extremes()]

    quick, nested = both(figures)
    assert quick[0] == pytest.approx(nested[0], rel=1e-6, abs=1e-6)
    assert quick[1] == pytest.approx(nested[1], rel=1e-6, abs=1e-6 * max(nested[1][7:]))
    assert np.array(quick[2]) == pytest.approx(np.array(nested[2]), rel=1e-4)
    assert np.array(quick[3]) == pytest.approx(np.array(nested[3]), abs=1e-4)


@seeded(25)
def test_contrasts_agree(rng, both):
    counts, limit = draw_counts(rng, 2, fewest=5), rng.choice([1, 0.9, 1.3])
    quick, nested = both(lambda: Hierarchy(UNIFORM, counts, 0.5).contrast(0, 1, limit))
    rate = max(successes / trials for successes, trials in counts)
    for name, expected in vars(nested).items():
        unit = rate if name.startswith(("difference", "loss")) else name.startswith("probability")
        assert np.array(getattr(quick, name)) == pytest.approx(
            np.array(expected), rel=1e-4, abs=1e-4 * unit
        ), name


@pytest.mark.parametrize("score", [-3.1, -1.96, 0, 0.2, 2.5])
def test_even_steps_give_a_normal_curves_distribution(score):
    masses = 0.4 * stats.norm.pdf(0.4 * np.arange(-40, 41))
    steps.fill_totals(masses, totals := np.empty(len(masses)))
    below, mass = steps.between(masses, totals, steps.MARGIN, 81 - steps.MARGIN, 24 + score / 0.4)
    expected = special.ndtr(score), math.exp(-0.5 * score**2) / math.sqrt(math.tau)
    assert (below, mass / 0.4) == pytest.approx(expected, abs=2e-6)
