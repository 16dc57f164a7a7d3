"""The hierarchy against a brute-force oracle, closed forms, and laws that it must obey."""

import functools
import json
import math
import random
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, special

from deciban.core.hierarchy import stand_ins
from deciban.core.hierarchy.lattice.model import Lattice
from deciban.core.hierarchy.model import Hierarchy
from deciban.core.priors import build
from tests import hard_inputs
from tests.hard_inputs import log_uniform, seeded

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())
UNIFORM = build.beta(1, 1)
_OWN = 5e-5


def figures(hierarchy):
    """All that is promised to 1e-6."""
    found = hierarchy.estimates()
    means = [rate.mean for rate in found.samples]
    return [*found.typical, found.median, found.logit_sd, *found.next_sample, *means]


def own_intervals(hierarchy):
    """These are promised to 1e-4."""
    return pytest.approx(np.ravel([rate[1:] for rate in hierarchy.estimates().samples]), rel=_OWN, abs=0)


def bias(hierarchy, lower, upper):
    return hierarchy.bias(lower, upper, hierarchy.estimates().median)


def same(first, second):
    return first == pytest.approx(second, rel=1e-6, abs=0)


@pytest.mark.parametrize("name", REFERENCE)
def test_hard_cases_match_the_oracle(ask, name):
    answer = ask("/pool", REFERENCE[name]["request"])
    for path, expected in REFERENCE[name]["expected"].items():
        found = functools.reduce(
            lambda part, key: part[int(key) if key.isdigit() else key], path.split("."), answer
        )
        is_absolute = path.endswith("log_bayes_factor") or path == "probability_biased"
        assert found == pytest.approx(
            expected, rel=_OWN if "shrunken_interval" in path else 1e-6, abs=1e-6 * is_absolute
        ), path


@pytest.mark.parametrize("scale", [1e-6, 0.3, 100])
def test_without_data_the_answer_is_the_prior(scale):
    hierarchy = Hierarchy(build.beta(2, 5), [(0, 0)], scale, 0.9)
    found = hierarchy.estimates()
    assert same(found.typical, [2 / 7, *special.betaincinv(2, 5, [0.05, 0.95])])
    assert same(found.logit_sd, scale * math.sqrt(2 / math.pi))
    assert bias(hierarchy, 0.4, 0.6)[2] == pytest.approx(0, abs=1e-6)


def test_around_a_point_the_next_logit_is_a_product_of_two_normals():
    """That product has the density K₀(|x|) / π."""
    found = Hierarchy(build.point(0.5), [(0, 0)], 2.0).estimates()
    beyond = integrate.quad(special.k0, special.logit(found.next_sample[1]) / 2, math.inf)[0] / math.pi
    assert same(beyond, 0.025)
    assert found.typical == (0.5, 0.5, 0.5)


@pytest.mark.parametrize("rate", [0.0, 1.0])
def test_a_point_at_either_end_holds_every_sample_there(rate):
    hierarchy = Hierarchy(build.point(rate), [(int(5 * rate), 5), (int(9 * rate), 9)])
    found = hierarchy.estimates()
    assert hierarchy.log_heterogeneity == pytest.approx(0, abs=1e-6)
    assert {*found.typical, *found.next_sample, *found.samples[0]} == {rate}


@pytest.mark.parametrize(
    "narrow",
    [
        build.beta(3e15, 7e15),
        build.beta(1, 1, 0.3, 0.3 + 1e-13),
        build.bell(0.3, 1e-6, 0.0, 1.0, 1.0, 0.0, 1.0),
        build.beta(1e16, 1e15, 0, 0.3),
    ],
)
def test_a_very_narrow_prior_acts_as_a_point(narrow):
    counts = [(132, 700), (0, 0), (31, 50)]
    found, expected = Hierarchy(narrow, counts), Hierarchy(build.point(0.3), counts)
    assert same(found.log_heterogeneity, expected.log_heterogeneity)
    assert same(figures(found)[4:], figures(expected)[4:])
    assert own_intervals(found).expected == own_intervals(expected)


def test_a_side_that_the_prior_all_but_rules_out_sits_at_its_edge():
    counts = [(37, 44), (1, 1), (4, 5)]

    def log_likelihood(rate):
        return (
            Hierarchy(build.point(rate), counts).log_heterogeneity
            + 42 * math.log(rate)
            + 8 * math.log1p(-rate)
        )

    log_factor = bias(Hierarchy(build.beta(9e15, 1e15), counts), 0.4, 0.6)[2]
    assert log_factor == pytest.approx(log_likelihood(0.9) - log_likelihood(0.6), abs=1e-6)


def test_a_prior_with_nearly_all_its_mass_at_tiny_rates():
    """Under Beta(ε, 1), n failures have probability e^(−ε (log n + γ)), so no model can gain more than that."""
    hierarchy = Hierarchy(build.beta(6e-6, 1), [(0, 11), (0, 103_053)])
    assert -1e-5 < hierarchy.log_heterogeneity < 7.3e-5


def test_stand_ins_give_what_each_sample_would(monkeypatch):
    draw = random.Random(0)
    counts = [(draw.choice([0, 0, 2]), draw.randrange(3000, 8000)) for _ in range(40)]
    counts += [(trials, trials) for trials in range(21, 36)]
    monkeypatch.setattr(Lattice, "attempt", lambda *_: None)
    blended = Hierarchy(UNIFORM, counts)
    blended.estimates()
    assert len(stand_ins.StandIns(np.array([(*pair, 1) for pair in counts], float)).samples) < 0.8 * len(
        counts
    )
    monkeypatch.setattr(stand_ins, "_MOST_RARE", -1)
    separate = Hierarchy(UNIFORM, counts)
    assert blended.log_heterogeneity == pytest.approx(separate.log_heterogeneity, abs=1e-7)
    assert same(figures(blended), figures(separate))
    assert own_intervals(blended).expected == own_intervals(separate)


def test_equal_samples_count_as_often_as_they_occur():
    repeated = Hierarchy(UNIFORM, [(2, 3000), (2, 3000), (9, 4000), (2, 3000)])
    distinct = Hierarchy(UNIFORM, [(2, 3000), (2, 3000 + 1e-7), (9, 4000), (2, 3000 - 1e-7)])
    assert repeated.log_heterogeneity == pytest.approx(distinct.log_heterogeneity, abs=1e-7)
    assert same(figures(repeated), figures(distinct))


def test_a_samples_chance_of_bias_agrees_with_its_interval():
    hierarchy = Hierarchy(UNIFORM, [(0, 47), (18, 148), (0, 0)])
    _, lower, upper = hierarchy.rates[0]
    assert hierarchy.estimates(fair=(lower, upper)).probability_biased[0] == pytest.approx(0.05, abs=1e-5)
    ends = special.logit(hierarchy.estimates().next_sample)
    assert hierarchy.next_sample_cdf(ends) == pytest.approx([0.025, 0.975], abs=1e-6)


def hard_counts(rng):
    first = hard_inputs.counts(rng)
    others = [rng.choice([first, hard_inputs.counts(rng)]) for _ in range(rng.randint(1, 3))]
    return [(counts["successes"] // 4, counts["trials"] // 4) for counts in [first, *others]]


@seeded(30)
def test_swapping_successes_and_failures_mirrors_the_answer(rng):
    counts, scale = hard_counts(rng), rng.choice([1, log_uniform(rng, 1e-6, 100)])
    alpha, beta = hard_inputs.shape(rng), hard_inputs.shape(rng)
    one = Hierarchy(build.beta(alpha, beta), counts, scale)
    other = Hierarchy(build.beta(beta, alpha), [(trials - count, trials) for count, trials in counts], scale)
    close = functools.partial(pytest.approx, rel=1e-6, abs=1e-6)
    assert one.log_heterogeneity == close(other.log_heterogeneity)
    assert bias(one, 0.25, 0.5) == close(bias(other, 0.5, 0.75))
    first, second = one.estimates(), other.estimates()
    assert same(first.logit_sd, second.logit_sd)
    for rate, mirror in zip([first.typical, *first.samples], [second.typical, *second.samples], strict=True):
        assert rate == close([1 - mirror.mean, 1 - mirror.upper, 1 - mirror.lower])


@seeded(20)
def test_cutting_a_prior_in_two_changes_nothing(rng):
    counts, cut, level = hard_counts(rng), rng.uniform(0.05, 0.95), rng.choice([0.95, 0.3, 1 - 1e-6])
    halves = build.mixture([build.beta(1, 1, 0, cut), build.beta(1, 1, cut, 1)], [cut, 1 - cut])
    whole, joined = Hierarchy(UNIFORM, counts, 1, level), Hierarchy(halves, counts, 1, level)
    assert joined.log_heterogeneity == pytest.approx(whole.log_heterogeneity, rel=1e-6, abs=1e-6)
    assert bias(joined, 0.4, 0.6) == pytest.approx(bias(whole, 0.4, 0.6), rel=1e-6, abs=1e-6)
    assert same(figures(joined), figures(whole))
    assert own_intervals(joined).expected == own_intervals(whole)
