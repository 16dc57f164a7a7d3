"""`population`: the rate among all the items that the trials were drawn from."""

import re

import pytest
from pytest import approx
from scipy import stats

import deciban
from deciban.operations import OPERATIONS
from tests.hard_inputs import seeded
from tests.priors import UNIFORM, point


def test_the_unseen_items_follow_the_posterior_predictive(ask):
    answer = ask(
        "/posterior", {"successes": 3, "trials": 80, "population": 200, "quantiles": [0.9], "tails": [0.05]}
    )
    total = stats.betabinom(120, 4, 78, loc=3)
    found = [answer[field] for field in ("mean", "median", "sd")] + list(
        answer["equal_tailed_interval"].values()
    )
    assert [200 * each for each in found] == approx(
        [total.mean(), total.median(), total.std(), *total.interval(0.95)]
    )
    assert 200 * answer["quantiles"][0]["value"] == approx(total.ppf(0.9))
    assert answer["tails"][0]["probability_above"] == approx(total.sf(10))
    assert answer["summary"].startswith("The rate among all 200 items")


def test_an_audit_of_half_the_items(ask):
    body = {"successes": 0, "trials": 100, "population": 200, "fair_interval": {"lower": 0, "upper": 0.025}}
    answer = ask("/bias-probability", body | {"prior": UNIFORM})
    assert answer["probability_biased"] == approx(stats.betabinom.sf(5, 100, 1, 101), rel=1e-10)


@pytest.mark.parametrize(("errors", "verdict"), [(5, "fair"), (6, "biased")])
def test_a_census_is_certain(ask, errors, verdict):
    body = {"successes": errors, "trials": 200, "population": 200}
    answer = ask(
        "/bias-probability", body | {"fair_interval": {"lower": 0, "upper": 0.025}, "threshold": 0.99}
    )
    assert (answer["verdict"], answer[f"probability_{verdict}"]) == (verdict, 1)
    assert "is certain to be" in answer["summary"]
    assert ask("/posterior", body)["equal_tailed_interval"] == {"lower": errors / 200, "upper": errors / 200}


@pytest.mark.parametrize(("successes", "rate"), [(0, "0%"), (79, "100%")])
def test_a_near_census_gives_no_estimate_outside_its_interval(successes, rate):
    # The last item is like the others with probability 80 / 81.
    page = deciban.plot("posterior", successes=successes, trials=79, population=80).decode()
    assert page.count(f"at least 95% likely to be {rate}") >= 2
    ticks = re.findall(r">(−?[\d.]+)%</text>", page)
    assert ticks
    assert all(0 <= float(tick.replace("−", "-")) <= 100 for tick in ticks)


def test_an_interval_between_two_possible_rates_is_not_blamed_on_the_prior(ask, refuse):
    body = {"successes": 2, "trials": 3, "population": 3, "threshold": 0.9}
    answer = ask("/bias-probability", body)
    assert [warning["code"] for warning in answer["warnings"]] == ["no_fair_rate"]
    assert (answer["probability_biased"], "prior" in answer["summary"]) == (1, False)
    problem = refuse("/bias-probability", body | {"prior_probability_biased": 0.5})
    assert problem["errors"][0]["pointer"] == "/fair_interval"
    answer = ask("/bias-probability", body | {"population": 5, "trials": 2, "prior": point(1)})
    assert "prior_rules_out_side" in [warning["code"] for warning in answer["warnings"]]


@pytest.mark.parametrize("question", ["posterior", "bias_probability"])
@pytest.mark.parametrize("population", [None, 20])
def test_a_report_does_not_call_draws_from_a_population_independent(question, population):
    page = deciban.report(question, successes=8, trials=10, population=population)
    assert (b"trials are independent" in page) == (population is None)


def test_an_audit_is_estimated_to_take_about_a_millisecond():
    body = b'{"successes": 3, "trials": 80, "population": 2000, "fair_interval": {"lower": 0, "upper": 0.05}}'
    assert 5e-4 < OPERATIONS["/bias-probability"].parse(body, b"").seconds() < 2e-3


@seeded(8)
def test_an_audit_passes_at_the_hypergeometric_plan(rng):
    items, allowed, errors = rng.randint(100, 3000), rng.randint(3, 12), rng.randint(0, 1)
    plan = next(
        size for size in range(2, items) if stats.hypergeom.cdf(errors, items, allowed + 1, size) <= 0.05
    )
    for trials, verdict in [(plan - 1, "undecided"), (plan, "fair")]:
        for successes, lower, upper in [
            (errors, 0, allowed / items),
            (trials - errors, 1 - allowed / items, 1),
        ]:
            fair = {"lower": lower, "upper": upper}
            found = deciban.bias_probability(
                successes, trials, population=items, fair_interval=fair, threshold=0.95
            )
            assert found.verdict == verdict


@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        ({"population": 9}, "/population"),
        ({"population": 15, "future_trials": 6}, "/future_trials"),
        ({"population": 15, "density_points": 5}, "/density_points"),
        ({"population": 15, "prior": {"type": "logistic"}, "quantiles": [0.5] * 1000}, "/quantiles"),
    ],
)
def test_what_a_population_cannot_give_is_refused(refuse, fields, pointer):
    assert refuse("/posterior", {"successes": 8, "trials": 10, **fields})["errors"][0]["pointer"] == pointer
