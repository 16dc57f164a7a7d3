"""The plan against the textbook, and against simulation through the monitor."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

from deciban.core.experiments.monitor import monitor
from deciban.core.experiments.plan import Design, outlook
from tests.core.experiments.effect_oracle import Posterior

PATH = "/compare/plan"


@pytest.mark.parametrize(
    ("baseline", "ratio", "share"), [(0.05, 1.1, 0.5), (1e-6, 0.5, 0.1), (0.99, 1.005, 0.7)]
)
def test_the_fixed_size_is_the_pooled_z_tests(ask, baseline, ratio, share):
    a, b = baseline, baseline * ratio
    pooled = share * b + (1 - share) * a
    null_sd = math.sqrt(pooled * (1 - pooled) / (share * (1 - share)))
    true_sd = math.sqrt(a * (1 - a) / (1 - share) + b * (1 - b) / share)
    trials = ((stats.norm.ppf(0.975) * null_sd + stats.norm.ppf(0.8) * true_sd) / (b - a)) ** 2
    answer = ask(PATH, {"baseline": baseline, "ratio": ratio, "share_b": share})
    assert answer["fixed_trials_per_arm"] == math.ceil(trials / 2)
    assert answer["fixed_trials_per_arm"] < answer["trials_per_arm"] == answer["expected_trials_per_arm"]
    assert answer["trials_b"] / answer["trials_a"] == pytest.approx(share / (1 - share), rel=1e-3)


@pytest.mark.parametrize("expected", [None, 0.1])
def test_two_looks_are_a_bivariate_normal(expected):
    information, effect = 1200.0, 0.1

    def boundary(size):
        def excess(z):
            posterior = Posterior(lambda each: z * math.sqrt(size) * each - size * each**2 / 2, 0.5, expected)
            return posterior.log_factor - math.log(20)

        return optimize.brentq(excess, 2, 4, xtol=1e-6) - effect * math.sqrt(size)

    ends, correlation = [boundary(information / 2), boundary(information)], math.sqrt(0.5)
    undecided = stats.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]]).cdf(ends)
    found = outlook(Design(effect, effect**2, 1.0, 0.5, expected or 0.0, 0.05, 2), information)
    assert found == pytest.approx((1 - undecided, (1 + stats.norm.cdf(ends[0])) / 2), abs=3e-5)


@pytest.mark.parametrize(
    "body",
    [
        {"baseline": 0.05, "ratio": 1.1},
        {"baseline": 0.001, "ratio": 3, "share_b": 0.1, "looks": 4},
        {
            "baseline": 0.9,
            "ratio": 1.0,
            "odds_ratio_limit": 0.8,
            "expected_odds_ratio": 1,
            "looks": 3,
            "power": 0.9,
        },
    ],
)
def test_the_monitor_delivers_the_planned_power(ask, body):
    plan, random, runs = ask(PATH, body), np.random.default_rng(5), 5000
    looks, limit = plan["looks"], plan["odds_ratio_limit"]
    a_trials, b_trials = (round(plan[name] / looks) for name in ("trials_a", "trials_b"))
    a = random.binomial(a_trials, plan["baseline"], (runs, looks))
    b = random.binomial(b_trials, plan["baseline"] * plan["ratio"], (runs, looks))
    expected = math.log(plan["expected_odds_ratio"] / limit) if plan["expected_odds_ratio"] else 0.0
    tables = np.stack([b, b_trials - b, a, a_trials - a], axis=-1).astype(float)
    logs = np.array([monitor(each, limit, 0.5, expected, 0.05).log_e_value for each in tables])
    has_stopped = np.maximum.accumulate(logs, axis=1) >= math.log(20)
    assert has_stopped[:, -1].mean() == pytest.approx(plan["power"], abs=0.02)
    used = 1 - has_stopped[:, :-1].sum(1).mean() / looks
    assert used == pytest.approx(plan["expected_trials_per_arm"] / plan["trials_per_arm"], abs=0.02)


def test_more_looks_need_fewer_trials_with_no_jump_where_they_are_thinned(ask):
    sizes = [
        ask(PATH, {"baseline": 0.05, "ratio": 1.1, "looks": looks})["trials_per_arm"]
        for looks in (1, 28, 199, 200, 201, 10_000)
    ]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[3] - sizes[4] == pytest.approx(sizes[2] - sizes[3], abs=2)


def test_small_counts_are_called_rough(ask):
    answer = ask(PATH, {"baseline": 0.3, "ratio": 3})
    assert [warning["code"] for warning in answer["warnings"]] == ["small_sample"]
    assert "rough" in answer["summary"]


@pytest.mark.parametrize(
    ("changes", "pointer"),
    [
        ({"ratio": 1}, "/ratio"),
        ({"ratio": 25}, "/ratio"),
        ({"baseline": 1e-14, "ratio": 1.01}, "/ratio"),
        ({"logit_sd_scale": 1e-5}, "/logit_sd_scale"),
        ({"ratio": 10, "looks": 1000}, "/looks"),
    ],
)
def test_impossible_plans_name_their_field(refuse, changes, pointer):
    assert refuse(PATH, {"baseline": 0.05, "ratio": 1.1} | changes)["errors"][0]["pointer"] == pointer
