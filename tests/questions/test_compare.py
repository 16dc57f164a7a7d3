import math
from fractions import Fraction

import pytest
from scipy import integrate, special, stats

from tests import hard_inputs
from tests.hard_inputs import log_uniform, seeded
from tests.priors import UNIFORM, beta, codes, mixture, point


def arms(a, b, **options):
    return {name: {"successes": k, "trials": n} for name, (k, n) in {"a": a, "b": b}.items()} | options


def independent(a, b, prior=UNIFORM, **options):
    """Each arm has a prior of its own."""
    body = arms(a, b, **options)
    return body | {name: body[name] | {"prior": prior} for name in "ab"}


def pairs(both, only_a, only_b, neither, **options):
    return {"both": both, "only_a": only_a, "only_b": only_b, "neither": neither, **options}


def ends(answer):
    interval = answer["difference"]["equal_tailed_interval"]
    return interval["lower"], interval["upper"]


def ratio_ends(ratio):
    return ratio["equal_tailed_interval"]["lower"], ratio["equal_tailed_interval"]["upper"]


def exact_b_greater(a, b):
    """For whole shapes, a hypergeometric tail (Altham 1969, JRSS B 31)."""
    draws = a[0] + b[0] - 1
    a_size, b_size = sum(a) - 1, sum(b) - 1
    ways = sum(math.comb(b_size, count) * math.comb(a_size, draws - count) for count in range(b[0]))
    return Fraction(ways, math.comb(a_size + b_size, draws))


@seeded(40)
def test_the_probability_and_the_loss_match_exact_sums(ask, rng):
    a, b = (
        (rng.randint(0, min(size, 60)), size) for size in rng.choices([0, 3, 60, 500, 10**6, 10**14], k=2)
    )
    answer = ask("/compare", independent(a, b))
    a, b = ((successes + 1, trials - successes + 1) for successes, trials in (a, b))
    a_mean, b_mean, chance = Fraction(a[0], sum(a)), Fraction(b[0], sum(b)), exact_b_greater(a, b)
    loss = b_mean * exact_b_greater(a, (b[0] + 1, b[1])) - a_mean * exact_b_greater((a[0] + 1, a[1]), b)
    assert answer["probability_b_greater"] == pytest.approx(float(chance), abs=1e-7)
    assert answer["probability_a_greater"] == pytest.approx(float(1 - chance), abs=1e-7)
    expected = {"a": float(loss), "b": float(loss + a_mean - b_mean)}
    assert answer["expected_loss"] == pytest.approx(expected, abs=1e-7 * float(max(a_mean, b_mean)))


@pytest.mark.parametrize("level", [0.1, 0.95, 1 - 1e-9])
def test_two_uniform_rates_differ_by_a_triangle(ask, level):
    answer = ask("/compare", independent((0, 0), (0, 0), level=level))
    reach = 1 - math.sqrt(1 - level)
    assert ends(answer) == pytest.approx((-reach, reach), abs=1e-7)
    assert (answer["evidence"], codes(answer)) == (None, ["no_data", "no_data"])


@pytest.mark.parametrize("successes", [0, 5 * 10**14])
def test_without_a_success_or_a_failure_they_differ_by_a_laplace(ask, successes):
    trials = 5 * 10**14
    answer = ask("/compare", independent((successes, trials), (successes, trials)))
    assert [end * trials for end in ends(answer)] == pytest.approx(
        [math.log(0.05), -math.log(0.05)], rel=1e-6
    )
    assert answer["expected_loss"]["a"] * trials == pytest.approx(0.5, rel=1e-6)


def test_huge_samples_differ_by_a_normal(ask):
    trials, lead = 5 * 10**14, 2 * 10**7
    answer = ask("/compare", independent((trials // 5, trials), (trials // 5 + lead, trials)))
    normal = stats.norm(lead / trials, math.sqrt(2 * 0.16 / trials))
    assert answer["probability_b_greater"] == pytest.approx(normal.sf(0), abs=1e-7)
    assert ends(answer) == pytest.approx(normal.interval(0.95), rel=1e-6, abs=0)


def test_beside_a_huge_sample_the_interval_is_the_small_ones(ask):
    answer = ask("/compare", independent((3 * 10**14, 9 * 10**14), (0, 10)))
    assert ends(answer) == pytest.approx([2 / 3 - tail ** (1 / 11) for tail in (0.975, 0.025)], abs=1e-7)


@pytest.mark.parametrize(
    ("a", "b", "log_factor"),
    [
        ((109, 164), (119, 164), -0.61810477806),
        ((8502, 44_700), (8279, 45_489), 1.60260690225),
        ((10, 100_000), (30, 100_000), 3.40785544417),
    ],
)
def test_the_evidence_is_the_pools_heterogeneity(ask, a, b, log_factor):
    """The factors come from independent quadrature."""
    evidence = ask("/compare", arms(a, b, logit_sd_scale=1))["evidence"]
    assert evidence["log_bayes_factor"] == pytest.approx(log_factor, abs=1e-6)
    assert evidence == ask("/pool", {"samples": list(arms(a, b).values())})["heterogeneity"]


def test_an_arm_with_its_own_prior(ask):
    body = arms((3, 9), (0, 0))
    body["a"]["prior"] = point(0.25)
    answer = ask("/compare", body)
    assert (answer["evidence"], answer["a"]["prior"], answer["b"]["prior"]["type"]) == (
        None,
        point(0.25),
        "uniform",
    )
    assert (answer["probability_b_greater"], *ends(answer)) == pytest.approx((0.75, -0.225, 0.725), abs=1e-7)
    assert answer["expected_loss"] == pytest.approx({"a": 0.75**2 / 2, "b": 0.25**2 / 2}, abs=1e-7)


@pytest.mark.parametrize("rate", [0, 0.3, 1])
def test_tied_points_count_for_neither(ask, rate):
    answer = ask(
        "/compare", independent((0, 0), (0, 0), prior=mixture((4, point(rate)), (1, UNIFORM)), level=0.5)
    )
    assert (answer["probability_a_greater"], answer["probability_b_greater"]) == pytest.approx(
        (0.18, 0.18), abs=1e-7
    )
    assert ends(answer) == (0, 0)


def test_rates_piled_against_a_bound(ask):
    """Next to the bound each density is exponential, and b's falls twice as fast."""
    answer = ask(
        "/compare", independent((10**14, 10**14), (2 * 10**14, 2 * 10**14), prior=beta(1, 1, upper=0.3))
    )
    assert answer["probability_b_greater"] == pytest.approx(2 / 3, abs=1e-7)


def test_a_direction_without_evidence_of_a_difference_is_flagged(ask):
    answer = ask("/compare", arms((500_000, 10**6), (501_400, 10**6)))
    assert answer["probability_b_greater"] > 0.95
    assert codes(answer) == ["direction_without_difference"]


@seeded(60)
def test_swapping_independent_arms_mirrors_the_answer(ask, rng):
    data = [hard_inputs.counts(rng) for _ in range(2)]
    a, b = ((counts["successes"] // 2, counts["trials"] // 2) for counts in data)
    options = {"prior": hard_inputs.prior(rng, data[0]), "level": rng.choice([0.95, 1e-9, 1 - 1e-15])}
    one, other = ask("/compare", independent(a, b, **options)), ask("/compare", independent(b, a, **options))
    near = {"abs": 1e-6 * max(one["a"]["mean"], one["b"]["mean"]), "rel": 1e-6}
    assert one["probability_b_greater"] == pytest.approx(other["probability_a_greater"], abs=1e-6)
    assert ends(one) == pytest.approx([-end for end in reversed(ends(other))], **near)
    assert one["expected_loss"]["a"] == pytest.approx(other["expected_loss"]["b"], **near)


@seeded(25)
def test_hard_inputs_get_an_ordered_answer(ask, rng):
    data = [hard_inputs.counts(rng) for _ in range(2)]
    body = arms(
        *((counts["successes"] // 2, counts["trials"] // 2) for counts in data),
        prior=hard_inputs.prior(rng, data[0]),
        logit_sd_scale=rng.choice([0.5, log_uniform(rng, 1e-6, 100)]),
        level=rng.choice([0.95, 0.95, 1e-9, 1 - 1e-9]),
        ratio_limit=rng.choice([1, 0.98, log_uniform(rng, 1e-15, 1e15)]),
        threshold=0.95,
    )
    answer = ask("/compare", body)
    assert answer["probability_above_limit"] + answer["probability_below_limit"] == pytest.approx(1, abs=1e-4)
    assert -1 <= ends(answer)[0] <= ends(answer)[1] <= 1
    for ratio in filter(None, [answer["ratio"], answer["odds_ratio"]]):
        assert 0 < ratio_ends(ratio)[0] <= ratio["median"] <= ratio_ends(ratio)[1]


def test_a_canary_without_errors_is_not_called_worse(ask):
    """61% is from 400,000 exact draws. Independent uniform priors give 98%."""
    answer = ask("/compare", arms((100, 10**6), (0, 200)))
    assert answer["probability_b_greater"] == pytest.approx(0.6095, abs=0.004)
    assert (answer["model"], codes(answer)) == ("hierarchical", ["prior_dominates"])
    assert "the prior outweighs the data" in answer["summary"].lower()


def test_the_summary_gives_the_lift_and_points_to_the_monitor(ask):
    answer = ask("/compare", arms((120, 10_000), (150, 10_000)))
    assert answer["summary"].startswith("The rate of b is 92.9% likely to be higher than a's.")
    assert "19% higher (95% credible interval 4% lower to 52% higher)" in answer["summary"]
    assert "/compare/sequential" in answer["summary"]
    assert (answer["verdict"], codes(answer)) == (None, [])


@pytest.mark.parametrize(
    ("a", "b", "limit", "verdict", "is_withheld"),
    [
        ((480, 1000), (250, 900), 0.8, "below", False),
        ((9990, 10_000), (9990, 10_000), 0.98, "above", False),
        ((9990, 10_000), (1, 1), 0.98, "undecided", True),
        ((9990, 10_000), (0, 0), 0.98, "undecided", True),
        ((0, 0), (50, 100), 0.01, "undecided", True),
        # Given a alone, b is all but certain to pass. It still needs about ln(4.75) / 0.02 trials of its own.
        ((999_999, 10**6), (30, 30), 0.98, "undecided", True),
        ((999_999, 10**6), (300, 300), 0.98, "above", False),
        ((10**14, 10**14), (30, 30), 0.98, "undecided", True),
        ((10**14, 10**14), (300, 300), 0.98, "above", False),
        ((120, 10_000), (150, 10_000), 1, "undecided", False),
    ],
)
def test_a_verdict_needs_bs_own_data(ask, a, b, limit, verdict, is_withheld):
    answer = ask("/compare", arms(a, b, ratio_limit=limit, threshold=0.95))
    assert (answer["verdict"], "verdict_withheld" in codes(answer)) == (verdict, is_withheld)
    assert answer["summary"].startswith(f"The verdict is {verdict}:")


def test_a_tie_counts_for_neither_verdict(ask):
    answer = ask(
        "/compare", arms((0, 50), (0, 50), prior=mixture((1, point(0)), (1, UNIFORM)), threshold=0.6)
    )
    assert answer["probability_above_limit"] + answer["probability_below_limit"] < 0.05
    assert (answer["verdict"], answer["ratio"]["median"]) == ("undecided", 1)


def test_independent_arms_get_a_verdict_from_bs_data_too(ask):
    assert ask("/compare", independent((50, 100), (80, 100), threshold=0.95))["verdict"] == "above"
    rare = ask("/compare", independent((100, 10**6), (0, 200), threshold=0.95))
    assert (rare["verdict"], codes(rare)) == ("undecided", ["verdict_withheld"])


def test_the_ratio_of_independent_rates(ask):
    """Rare rates are Gammas, whose ratio is an F. Two uniform rates have P(b / a < r) = r / 2."""
    answer = ask("/compare", independent((4, 10**14), (9, 10**14), ratio_limit=3))
    law = stats.f(20, 10, scale=2)
    assert answer["probability_above_limit"] == pytest.approx(law.sf(3), abs=1e-7)
    for ratio in (answer["ratio"], answer["odds_ratio"]):
        assert (ratio["median"], *ratio_ends(ratio)) == pytest.approx(law.ppf([0.5, 0.025, 0.975]), rel=1e-6)
    assert ratio_ends(ask("/compare", independent((0, 0), (0, 0)))["ratio"]) == pytest.approx(
        (0.05, 20), rel=1e-6
    )


def test_a_ratio_without_an_end_is_null(ask):
    answer = ask("/compare", independent((0, 5), (3, 9), prior=mixture((1, point(0)), (1, UNIFORM))))
    assert (answer["ratio"], answer["odds_ratio"]) == (None, None)
    assert "b − a" in answer["summary"]


def test_a_strong_prior_is_flagged(ask):
    assert "prior_dominates" in codes(ask("/compare", arms((50, 100), (55, 100), prior=beta(500, 500))))
    assert "prior_dominates" in codes(ask("/compare", independent((50, 100), (55, 100), beta(500, 500))))
    assert "prior_dominates" in codes(ask("/compare/paired", pairs(500, 0, 1, 500)))


def test_counts_that_the_prior_rules_out_are_refused(refuse):
    body = arms((0, 10), (10, 10), prior=mixture((1, point(0)), (1, point(1))))
    assert refuse("/compare", body)["code"] == "impossible_data"


def test_bad_comparisons_are_refused(refuse):
    assert refuse("/compare", arms((1, 10**15), (1, 1)))["errors"][0]["pointer"] == "/b"
    assert "10^15" in refuse("/compare/paired", pairs(10**15, 1, 0, 0))["errors"][0]["detail"]
    body = arms((1, 2), (1, 2))
    body["b"]["prior"] = point(1)
    assert refuse("/compare", body)["errors"][0]["pointer"] == "/b/prior"


def test_pairing_sharpens_the_comparison(ask):
    answer = ask("/compare/paired", pairs(102, 7, 17, 38))
    assert answer["probability_b_greater"] == pytest.approx(
        sum(math.comb(25, k) for k in range(18)) / 2**25, rel=1e-10
    )
    assert answer["evidence"]["bayes_factor"] == pytest.approx(2**24 / (25 * math.comb(24, 7)), rel=1e-10)
    assert answer["difference"]["mean"] == pytest.approx(10 / 168, rel=1e-14)
    assert (answer["a"]["mean"], answer["b"]["mean"]) == pytest.approx((111 / 168, 121 / 168), rel=1e-14)
    assert ask("/compare", independent((109, 164), (119, 164)))["probability_b_greater"] == pytest.approx(
        0.8838954742
    )


@pytest.mark.parametrize("counts", [(102, 7, 17, 38), (0, 0, 0, 0), (50, 0, 0, 3), (0, 30, 1, 0)])
def test_the_paired_difference_by_another_route(ask, counts):
    """Given a's lone share x, b's lone share is (1 − x) times a Beta."""
    both, only_a, only_b, neither = counts
    answer, lone_a = (
        ask("/compare/paired", pairs(*counts)),
        stats.beta(only_a + 1, only_b + both + neither + 3),
    )

    def above(gap):
        def given(x):
            return lone_a.pdf(x) * special.betaincc(
                only_b + 1, both + neither + 2, min(max((x + gap) / (1 - x), 0), 1)
            )

        return integrate.quad(given, 0, 1, points=[abs(gap), (1 - gap) / 2], epsabs=1e-9)[0]

    assert [above(end) for end in ends(answer)] == pytest.approx([0.975, 0.025], abs=1e-7)
    # E[(b − a) 1(b > a)], with each share's factor taken into the Dirichlet.
    b_part = (only_b + 1) * special.betaincc(only_b + 2, only_a + 1, 0.5)
    a_part = (only_a + 1) * special.betaincc(only_b + 1, only_a + 2, 0.5)
    assert answer["expected_loss"]["a"] == pytest.approx((b_part - a_part) / (sum(counts) + 4), abs=1e-12)


def test_a_huge_paired_sample_differs_by_a_normal(ask):
    answer = ask("/compare/paired", pairs(4 * 10**14, 10**14, 10**14 + 10**7, 4 * 10**14 - 10**7))
    assert ends(answer) == pytest.approx(stats.norm(1e-8, math.sqrt(0.2e-15)).interval(0.95), rel=1e-6, abs=0)


def test_systems_that_always_agree(ask):
    answer = ask("/compare/paired", pairs(50, 0, 0, 3))
    assert (answer["evidence"]["bayes_factor"], codes(answer)) == (1, ["no_disagreement"])
    assert answer["probability_b_greater"] == pytest.approx(0.5, rel=1e-10)


@pytest.mark.parametrize(
    ("counts", "pseudocount"), [((102, 7, 17, 38), 1), ((0, 1, 4, 10**6), 0.5), ((40, 1, 0, 0), 1)]
)
def test_the_paired_ratio_by_another_route(ask, counts, pseudocount):
    """Leave out `neither`. Given a's lone share x, b's lone share is (1 − x) times a Beta."""
    both, only_a, only_b, _ = (count + pseudocount for count in counts)
    answer = ask("/compare/paired", pairs(*counts, pseudocount=pseudocount, ratio_limit=0.98))

    def above(ratio):
        def given(chance):
            x = special.betaincinv(only_a, only_b + both, chance)
            return special.betaincc(only_b, both, min(max((1 - (1 - x) / ratio) / (1 - x), 0), 1))

        return integrate.quad(given, 0, 1, epsabs=1e-9, limit=200)[0]

    ratio = answer["ratio"]
    found = [above(value) for value in (ratio["median"], *ratio_ends(ratio), 0.98)]
    assert found == pytest.approx([0.5, 0.975, 0.025, answer["probability_above_limit"]], abs=1e-6)


@pytest.mark.parametrize(
    ("counts", "limit", "verdict"),
    [
        ((1700, 42, 35, 223), 0.98, "above"),
        ((0, 0, 0, 0), 0.01, "undecided"),
        ((0, 0, 0, 500), 0.01, "undecided"),
        ((3, 0, 0, 0), 0.98, "undecided"),
        ((20, 15, 3, 10**5), 1, "below"),
    ],
)
def test_paired_verdicts(ask, counts, limit, verdict):
    assert ask("/compare/paired", pairs(*counts, ratio_limit=limit, threshold=0.95))["verdict"] == verdict


def test_a_paired_ratio_matches_quadrature(ask):
    """(b − a) / (b + a) = (2w − 1) u / (2 − u), with w ~ Beta(22, 10) and u ~ Beta(32, 119)."""
    ratio = ask("/compare/paired", {"both": 118, "only_a": 9, "only_b": 21, "neither": 165})["ratio"]

    def below(value):
        gap = (value - 1) / (value + 1)
        return stats.beta(32, 119).expect(lambda u: stats.beta.cdf((1 + gap * (2 - u) / u) / 2, 22, 10))

    found = [ratio["median"], *ratio["equal_tailed_interval"].values()]
    assert found == pytest.approx([1.092, 1.009, 1.191], abs=5e-4)
    assert [below(value) for value in found] == pytest.approx([0.5, 0.025, 0.975], abs=1e-6)


@pytest.mark.parametrize("trials", [10**5, 10**6, 10**7, 10**9, 10**14])
def test_arms_that_are_hundreds_of_standard_errors_apart(ask, trials):
    arms = {
        "a": {"successes": trials // 100, "trials": trials},
        "b": {"successes": trials // 2, "trials": trials},
    }
    interval = ask("/compare", arms)["ratio"]["equal_tailed_interval"]
    standard_error = math.sqrt((99 + 1) / trials)  # Of the log ratio, by the delta method.
    assert math.log(interval["upper"] / interval["lower"]) == pytest.approx(
        2 * 1.96 * standard_error, rel=0.01
    )
    assert interval["lower"] < 50 < interval["upper"]
