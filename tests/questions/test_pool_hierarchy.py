import math
import random

import pytest

from benchmarks import calibration
from deciban.questions.pool.examples import EXAMPLES
from tests import hard_inputs
from tests.hard_inputs import log_uniform, seeded
from tests.priors import beta, codes, mixture, point


def request(*counts, **options):
    return {
        "samples": [{"successes": successes, "trials": trials} for successes, trials in counts],
        **options,
    }


def near(value):
    return pytest.approx(value, rel=1e-6, abs=1e-6)


# The figures in the first three tests come from independent quadrature.
@pytest.mark.parametrize(
    ("counts", "log_factor"), [([(8, 10), (7, 10)], -0.30689119636), ([(0, 1000), (0, 1000)], 0.12775045979)]
)
def test_auto_sums_samples_that_agree(ask, counts, log_factor):
    auto, common = ask("/pool", request(*counts)), ask("/pool", request(*counts, model="common"))
    assert auto["heterogeneity"]["log_bayes_factor"] == near(log_factor)
    assert "The counts are summed" in auto["summary"]
    same = ["model", "mean", "median", "equal_tailed_interval", "probability_biased", "evidence", "summed"]
    assert [auto[field] for field in same] == [common[field] for field in same]


def test_auto_keeps_opposed_samples_apart(ask):
    answer = ask("/pool", request((9, 10), (1, 10)))
    assert (answer["model"], answer["heterogeneity"]["favors"]) == ("hierarchical", "different")
    assert "The 2 samples differ" in answer["summary"]
    answer = ask("/pool", request((9, 10), (1, 10), model="hierarchical"))
    assert answer["heterogeneity"]["log_bayes_factor"] == near(4.22309006793)
    assert (answer["probability_biased"], answer["logit_sd"]) == near((0.65385803592, 1.52768892654))
    assert answer["samples"][0]["shrunken_mean"] == near(0.80828347219)
    assert answer["summed"] == ask("/pool", request((9, 10), (1, 10), model="common"))["summed"]


def test_rat_tumours(ask):
    answer = ask("/pool", EXAMPLES["rat_tumours"]["value"] | {"model": "hierarchical"})
    assert (answer["successes"], answer["trials"], len(answer["samples"])) == (267, 1739, 71)
    assert answer["heterogeneity"]["log_bayes_factor"] == near(12.83418599048)
    assert (answer["mean"], answer["logit_sd"]) == near((0.12660175108, 0.69464711682))
    assert answer["equal_tailed_interval"] == near({"lower": 0.10021199338, "upper": 0.15335736073})
    assert answer["next_sample_interval"] == near({"lower": 0.03271073786, "upper": 0.36903376997})
    assert answer["samples"][0]["shrunken_mean"] == near(0.07518872345)


def test_a_fair_typical_rate_does_not_clear_samples_that_differ(ask):
    answer = ask("/pool", request(*[(9, 10), (1, 10)] * 50, threshold=0.9))
    assert answer["probability_biased"] < 0.1
    assert answer["verdict"] == "undecided"
    assert codes(answer) == ["next_sample_may_be_biased", "summed_decides_otherwise"]
    assert "but a new sample's rate could well be biased" in answer["summary"]


def test_samples_that_differ_only_slightly_can_be_fair(ask):
    answer = ask("/pool", request(*[(49_000, 100_000), (51_000, 100_000)] * 5, threshold=0.99))
    assert (answer["model"], answer["verdict"], codes(answer)) == ("hierarchical", "fair", [])


def test_sums_too_small_to_discount_are_flagged_if_the_samples_may_differ(ask):
    answer = ask("/pool", request((2, 3), (0, 12)))
    assert answer["heterogeneity"]["bayes_factor"] > 2
    assert (answer["model"], codes(answer)[-1]) == ("common", "samples_may_differ")


def test_one_sample_cannot_differ(ask):
    auto = ask("/pool", request((8, 10), (0, 0)))
    forced = ask("/pool", request((8, 10), (0, 0), model="hierarchical"))
    assert (auto["model"], auto["heterogeneity"]) == ("common", None)
    assert (forced["heterogeneity"], codes(forced)) == (None, ["leans_on_prior", "spread_from_prior"])
    assert forced["samples"][1]["shrunken_interval"] == pytest.approx(
        forced["next_sample_interval"],
        rel=1e-4,  # What is promised of a sample's own interval.
    )


def test_a_conflict_with_the_prior_is_judged_under_the_model_used(ask):
    scattered = request((8000, 10_000), (30, 100), (45, 100), prior=beta(500, 500))
    assert "prior_data_conflict" in codes(ask("/pool", scattered | {"model": "common"}))
    assert "prior_data_conflict" not in codes(ask("/pool", scattered | {"model": "hierarchical"}))
    alike = request(*[(90, 100), (80, 100)] * 4, prior=beta(500, 500))
    assert "prior_data_conflict" in codes(ask("/pool", alike | {"model": "hierarchical"}))


def test_a_point_on_the_fair_intervals_end_is_fair(ask):
    prior = mixture((1, point(0.4)), (1, point(0.9)))
    answer = ask("/pool", request((4, 10), (5, 10), prior=prior, model="hierarchical"))
    assert answer["median"] == 0.4
    assert answer["probability_biased"] == near((answer["mean"] - 0.4) / 0.5)


def test_data_can_rule_a_side_out(ask):
    prior = mixture((1, point(1)), (1, point(0.5)))
    answer = ask("/pool", request((9, 10), (1, 10), prior=prior))
    assert (answer["probability_biased"], answer["evidence"]["bayes_factor"]) == (0, 0)


def test_ten_thousand_rare_event_samples(ask):
    draw = random.Random(1)
    counts = [(int(draw.random() < 0.01), draw.randrange(10_000, 11_000)) for _ in range(10_000)]
    answer = ask("/pool", request(*counts, model="hierarchical"))
    # Shrinking moves the rates towards each other, but keeps the successes that they account for.
    expected = sum(sample["shrunken_mean"] * sample["trials"] for sample in answer["samples"])
    assert expected == pytest.approx(answer["successes"] + 1 - 2 * answer["mean"], rel=1e-6)


def test_intervals_cover_at_their_stated_rate():
    runs, level = 200, 0.5
    shares = calibration.coverage(3, 1000, level, runs)
    allowed = 3 * math.sqrt(level * (1 - level) / runs)
    assert shares.pop("summed counts") < level - allowed
    assert list(shares.values()) == pytest.approx([level] * 3, abs=allowed)


@seeded(60)
def test_hard_inputs_get_an_ordered_answer(service, rng):
    samples = [hard_inputs.counts(rng) for _ in range(rng.randint(1, 4))]
    counts = [(sample["successes"] // 4, sample["trials"] // 4) for sample in samples]
    body = request(
        *counts,
        prior=hard_inputs.prior(rng, samples[0]),
        fair_interval=hard_inputs.interval(rng, samples[0]),
        logit_sd_scale=rng.choice([1, log_uniform(rng, 1e-6, 100)]),
        level=rng.choice([0.95, 1e-9, 1 - 1e-15]),
        model="hierarchical",
    )
    response = service.post("/pool", body)
    assert response.status_code == 200, response.text
    answer = response.json()
    typical = answer["equal_tailed_interval"]
    assert 0 <= typical["lower"] <= answer["median"] <= typical["upper"] <= 1
    for interval in [
        answer["next_sample_interval"],
        *(one["shrunken_interval"] for one in answer["samples"]),
    ]:
        assert 0 <= interval["lower"] <= interval["upper"] <= 1


@pytest.mark.parametrize("scale", [0, 1e-7, 101])
def test_the_scale_has_limits(refuse, scale):
    assert refuse("/pool", request((1, 2), logit_sd_scale=scale))["errors"][0]["pointer"] == "/logit_sd_scale"


def test_too_many_samples_for_a_large_mixture_are_refused(refuse):
    prior = mixture(*[(1, beta(shape, 2)) for shape in range(1, 65)])
    problem = refuse("/pool", request(*[(count, 5000) for count in range(700)], prior=prior))
    assert problem["code"] == "too_much_work"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("hospitals", "and 'Hospital 8' (31 of 215) is 63.6% likely"),
        ("rat_tumours", "but none is clearly the highest"),
    ],
)
def test_a_sample_is_singled_out_only_if_it_is_probably_the_highest(ask, name, words):
    assert words in ask("/pool", EXAMPLES[name]["value"])["summary"]
