"""The default `/pool`: the overall rate, discounted as the samples disagree."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from deciban.core.design_effect import design_effect
from deciban.questions.pool.examples import EXAMPLES
from tests.hard_inputs import seeded
from tests.questions.test_pool_hierarchy import request


def by_the_book(counts):
    successes, sizes = np.array(counts, float).T
    total, rate = sizes.sum(), successes.sum() / sizes.sum()
    concentration = (sizes**2).sum() / total**2
    dispersion = ((successes - sizes * rate) ** 2).sum() / (total * rate * (1 - rate) * (1 - concentration))
    freedom = max(1, 1 / concentration - 1)
    allowance = (stats.t.ppf(0.975, freedom + 1) / stats.norm.ppf(0.975)) ** 2
    effect = 1 + allowance * (dispersion * freedom / stats.chi2.median(freedom) - 1)
    return max(min(effect, concentration * total, rate * total / 2, (1 - rate) * total / 2), 1)


@seeded(40)
def test_the_design_effect_follows_its_formula(rng):
    rate, spread = rng.uniform(0.05, 0.9), 10 ** rng.uniform(-3, -0.5)
    sizes = [round(10 ** rng.uniform(1.5, 5)) for _ in range(rng.choice([2, 3, 12, 200]))]
    counts = [(round(size * min(max(rng.gauss(rate, spread), 0.03), 0.97)), size) for size in sizes]
    effect = design_effect(counts)
    assert effect == approx(by_the_book(counts), rel=1e-9)
    assert design_effect([(size - hits, size) for hits, size in [*reversed(counts), (0, 0)]]) == effect


@pytest.mark.parametrize(
    "counts", [[(3, 10)], [(3, 10), (0, 0)], [(0, 5), (0, 9)], [(5, 5), (9, 9)], [(0, 0)] * 2]
)
def test_nothing_to_discount(counts):
    assert design_effect(counts) == 1


def test_huge_samples_keep_their_digits():
    """Two samples of n, each d from a half, have a dispersion of 8 d² / n."""
    size, gap = 4 * 10**14, 10**7
    allowance = (stats.t.ppf(0.975, 2) / stats.norm.ppf(0.975)) ** 2
    expected = 1 + allowance * (8 * gap**2 / size / stats.chi2.median(1) - 1)
    assert design_effect([(size // 2 + gap, size), (size // 2 - gap, size)]) == approx(expected, rel=1e-12)


def test_the_headline_is_the_posterior_of_the_effective_counts(ask):
    answer = ask("/pool", request((9, 10), (7, 10)))
    assert [
        answer[field] for field in ("model", "design_effect", "effective_successes", "effective_trials")
    ] == [
        "hierarchical",
        2,
        8,
        10,
    ]
    posterior = stats.beta(9, 3)
    assert (answer["mean"], answer["median"]) == approx((0.75, posterior.median()))
    assert answer["probability_biased"] == approx(posterior.cdf(0.4) + posterior.sf(0.6))
    assert answer["summed"]["mean"] == approx(17 / 22)
    assert "16 of 20 count as 8 of 10" in answer["summary"]
    assert "differ" not in answer["summary"]


def test_one_count_moves_the_answer_a_little(ask):
    before, after = (ask("/pool", request((700, 1000), (hits, 1000))) for hits in (646, 645))
    assert before["probability_biased"] == approx(after["probability_biased"], abs=0.01)


def test_items_that_always_pass_or_always_fail_keep_the_observed_rate(ask):
    answer = ask("/pool", request(*[(10, 10)] * 108, *[(5, 10)] * 20, *[(0, 10)] * 36))
    assert answer["mean"] == approx(1180 / 1640, abs=0.005)
    assert answer["typical_rate"]["mean"] > 0.85


def test_people_are_shown_the_observed_rate_however_little_the_counts_are_worth(ask, service):
    body = request((8, 119), (46, 810), (31, 215), (9, 148))
    answer, headline = ask("/pool", body), "The overall rate is about 7.3%"  # 94 of 1,292
    assert answer["mean"] == approx(3 / (1292 / 47 + 2))
    assert answer["summary"].startswith(headline)
    assert headline in service.post("/pool/plot", body).text


def test_the_hospitals(ask):
    """The chances of being highest are from 400,000 exact draws, and the means from independent quadrature."""
    answer = ask("/pool", EXAMPLES["hospitals"]["value"])
    samples = answer["samples"]
    assert (answer["typical_rate"]["mean"], samples[7]["shrunken_mean"]) == approx(
        (0.0739343, 0.1263743), abs=2e-6
    )
    assert [samples[place]["probability_highest"] for place in (1, 7, 10)] == approx(
        [0.1826, 0.6356, 0.1346], abs=0.004
    )
    assert sum(each["probability_lowest"] for each in samples) == approx(1, abs=1e-3)
    assert "samples differ, and 'Hospital 8' (31 of 215) is 63." in answer["summary"]
    assert "bias" not in answer["summary"]


def test_a_samples_own_bias_agrees_with_its_interval(ask):
    body = EXAMPLES["hospitals"]["value"]
    upper = ask("/pool", body)["samples"][0]["shrunken_interval"]["upper"]
    answer = ask("/pool", body | {"fair_interval": {"lower": 0, "upper": upper}})
    assert answer["samples"][0]["shrunken_probability_biased"] == approx(0.025, abs=2e-4)


def test_the_hierarchical_summary_names_its_rate_and_the_observed_one(ask):
    summary = ask("/pool", request((10, 10), (9, 10), (2, 10), model="hierarchical"))["summary"]
    assert summary.startswith("The median sample's rate is about")
    assert "21 of 30, or 70.0%" in summary


@pytest.mark.parametrize("robust_weight", [0, 0.2])
def test_the_next_samples_prior_is_a_prior(ask, robust_weight):
    answer = ask("/pool", EXAMPLES["next_study"]["value"] | {"robust_weight": robust_weight})
    fitted, ends = answer["next_sample_prior"], list(answer["next_sample_interval"].values())
    unseen = ask("/posterior", {"successes": 0, "trials": 0, "prior": fitted["prior"], "tails": ends})
    expected = [
        (1 - robust_weight) * below + robust_weight * end
        for below, end in zip((0.025, 0.975), ends, strict=True)
    ]
    assert [tail["probability_below"] for tail in unseen["tails"]] == approx(expected, abs=0.005)
    assert unseen["prior_effective_sample_size"] == approx(fitted["effective_sample_size"])


@pytest.mark.parametrize(
    ("options", "pointer"),
    [({"robust_weight": 0.2}, "/include"), ({"include": ["next_sample_prior"], "model": "common"}, "/model")],
)
def test_the_next_samples_prior_needs_the_hierarchy(refuse, options, pointer):
    assert refuse("/pool", request((1, 5), (2, 5), **options))["errors"][0]["pointer"] == pointer
