"""The default prior is centred on the question, and passes no audit sooner than the classical plan."""

import math

import mpmath
import pytest
from pytest import approx
from scipy import stats

import deciban
from deciban.questions.bias_probability.report import about_bias
from deciban.schemas.common import FairInterval
from tests.hard_inputs import seeded
from tests.priors import UNIFORM, beta, codes, hypotheses, point


def fair(lower, upper):
    return {"lower": lower, "upper": upper}


def audit(successes, trials, lower, upper, **fields):
    return {
        "successes": successes,
        "trials": trials,
        "fair_interval": fair(lower, upper),
        "threshold": 0.95,
        **fields,
    }


def exact_probability_biased(successes, trials, lower, upper, center):
    """The odds over the center's are those of a uniform rate, which gives the density 1 / (c + p − 2cp)²."""

    def height(rate):
        return rate**successes * (1 - rate) ** (trials - successes) / (center + rate - 2 * center * rate) ** 2

    def area(start, end):
        cuts = {center * 2**power for power in range(-4, 8)} | {successes / trials}
        return mpmath.quad(
            lambda rate: height(rate) / peak,
            sorted({start, end} | {cut for cut in cuts if start < cut < end}),
        )

    with mpmath.workdps(25):
        peak = height(mpmath.mpf(successes) / trials)
        outside = area(0, lower) + area(upper, 1)
        return float(outside / (outside + area(lower, upper)))


@pytest.mark.parametrize(
    ("successes", "trials", "lower", "upper", "center"),
    [
        (3, 1000, 0, 0.001, 0.001),
        (19, 1200, 0, 0.01, 0.01),
        (0, 45, 0, 0.05, 0.05),
        (93, 100, 0.9, 1, 0.9),
        (9, 40, 0.1, 0.5, 0.25),  # Odds of 1/9 and 1, whose geometric mean is 1/3.
    ],
)
def test_the_prior_is_centred_on_the_limit(ask, successes, trials, lower, upper, center):
    answer = ask("/bias-probability", audit(successes, trials, lower, upper))
    assert answer["prior"] == {
        "type": "logistic",
        "center": approx(center),
        "scale": 1,
        "lower": 0,
        "upper": 1,
    }
    exact = exact_probability_biased(successes, trials, lower, upper, center)
    assert answer["probability_biased"] == approx(exact, rel=1e-10)


@pytest.mark.parametrize("ends", [(0.4, 0.6), (0.3, 0.7), (1e-9, 0.999999999), (0, 1), (0, 0.5), (0.5, 1)])
def test_no_coin_moves(ask, ends):
    assert ask("/bias-probability", audit(1, 6, *ends)) == ask(
        "/bias-probability", audit(1, 6, *ends, prior=UNIFORM)
    )


@pytest.mark.parametrize(
    ("null", "family"), [(0.001, "logistic"), (0.5, "uniform"), (0, "uniform"), (1, "uniform")]
)
def test_a_monitor_is_centred_on_its_null(ask, null, family):
    body = {"looks": [{"successes": 22, "trials": 10_000}], "counting": "cumulative", "null_value": null}
    prior = ask("/sequential", body)["prior"]
    assert (prior["type"], prior.get("center", null)) == (family, null)


@pytest.mark.parametrize(("trials", "verdict"), [(45, "undecided"), (58, "undecided"), (59, "fair")])
def test_a_clean_audit_needs_the_classical_sample(ask, trials, verdict):
    """0.95^59 is the first power under 5%."""
    halves = [{"successes": 0, "trials": 20}, {"successes": 0, "trials": trials - 20}]
    answers = [
        ask("/bias-probability", audit(0, trials, 0, 0.05)),
        ask("/bias-probability", audit(trials, trials, 0.95, 1)),
        ask(
            "/pool", {"samples": halves, "model": "common", "fair_interval": fair(0, 0.05), "threshold": 0.95}
        ),
    ]
    assert [(each["verdict"], "verdict_withheld" in codes(each)) for each in answers] == [
        (verdict, verdict == "undecided")
    ] * 3
    assert ask("/bias-probability/batch", audit([0], trials, 0, 0.05))["verdict"] == [verdict]


def test_a_rate_far_over_the_limit_is_no_conflict_with_the_default(ask):
    answer = ask("/bias-probability", audit(500, 1000, 0, 0.001))
    assert (answer["verdict"], codes(answer)) == ("biased", [])


def test_a_stated_prior_is_used_as_stated(ask):
    prior = {"type": "logistic", "center": 0.05, "scale": 1}
    assert ask("/bias-probability", audit(0, 45, 0, 0.05, prior=prior))["verdict"] == "fair"


@seeded(20)
def test_no_row_passes_sooner_than_the_exact_binomial_test(rng):
    limit, threshold = 10 ** rng.uniform(-4, -0.4), rng.choice([0.8, 0.95, 0.99])
    trials = [math.ceil(rng.uniform(1, 15) / limit) for _ in range(200)]
    errors = [min(rng.randrange(6), size) for size in trials]
    options = {"threshold": threshold, "prior_probability_biased": rng.choice([None, 0.2])}
    good = [size - bad for size, bad in zip(trials, errors, strict=True)]
    passed = deciban.bias_probability_batch(errors, trials, fair_interval=fair(0, limit), **options).verdict
    mirrored = deciban.bias_probability_batch(
        good, trials, fair_interval=fair(1 - limit, 1), **options
    ).verdict
    classical = stats.binom.cdf(errors, trials, limit) <= 1 - threshold
    assert passed == mirrored
    assert "fair" in passed
    assert all(is_passed for verdict, is_passed in zip(passed, classical, strict=True) if verdict == "fair")


def test_an_estimate_never_depends_on_the_limit(ask):
    samples = [{"successes": 3, "trials": 1000}, {"successes": 9, "trials": 800}]
    plain, limited = (
        ask("/pool", {"samples": samples}),
        ask("/pool", {"samples": samples, "fair_interval": fair(0, 0.001)}),
    )
    same = ["mean", "median", "equal_tailed_interval", "prior", "typical_rate", "heterogeneity"]
    assert [limited[field] for field in same] == [plain[field] for field in same]
    assert (plain["bias_prior"]["type"], limited["bias_prior"]["center"]) == ("uniform", 0.001)
    alone = ask("/bias-probability", audit(3, 1000, 0, 0.001))
    assert limited["samples"][0]["probability_biased"] == approx(alone["probability_biased"], rel=1e-10)


def heavy(successes, trials):
    counts, prior = {"successes": successes, "trials": trials}, beta(500, 500)
    rows, rivals = {"successes": [successes], "trials": trials}, hypotheses(point(0.3), prior)
    return {
        "/posterior": counts | {"prior": prior},
        "/posterior/batch": rows | {"prior": prior},
        "/bias-probability": counts | {"prior": prior},
        "/bias-probability/batch": rows | {"prior": prior},
        "/pool": {"samples": [counts, counts], "prior": prior},
        "/model-comparison": counts | {"hypotheses": rivals},
        "/model-comparison/batch": rows | {"hypotheses": rivals},
        "/plan": counts | {"hypotheses": rivals, "additional_trials": 5},
        "/sequential": {"looks": [counts], "counting": "cumulative", "prior": prior},
        "/multinomial": {"counts": [successes, trials - successes], "dirichlet": [500, 500]},
    }


@pytest.mark.parametrize("path", heavy(0, 0))
def test_a_prior_that_outweighs_the_data_is_flagged(ask, path):
    few, many = ask(path, heavy(8, 10)[path]), ask(path, heavy(1000, 2000)[path])
    assert "prior_dominates" in codes(few)
    assert "prior_dominates" not in codes(many)
    assert "outweighs the data" in few["summary"]


@pytest.mark.parametrize(("limit", "is_checked"), [(0.4, True), (0.5, False)])
def test_a_report_names_the_classical_check_only_where_it_is_made(limit, is_checked):
    paragraphs = about_bias(FairInterval(lower=0, upper=limit), 0.95, is_centred=True)
    assert any("classical test" in each for each in paragraphs) == is_checked
