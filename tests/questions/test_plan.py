import math
import random

import mpmath
import numpy as np
import pytest
from scipy import special, stats

from deciban.questions.common.examples import counts, hypotheses, point
from tests.questions import enumeration

UNIFORM = {"type": "uniform"}
MOST = 150


def beta(alpha, beta, **bounds):
    return {"type": "beta", "alpha": alpha, "beta": beta, **bounds}


def mixture(*priors):
    return {
        "type": "mixture",
        "components": [{"weight": 1 + i, "prior": each} for i, each in enumerate(priors)],
    }


def rivals(first, second, **rest):
    return {"hypotheses": hypotheses(first=first, second=second), **rest}


def column(answer, field):
    return [each[field] for each in answer["hypotheses"]]


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def close(expected, rel=1e-10):
    return pytest.approx(expected, rel=rel, abs=1e-300)


def random_prior(rng):
    def single():
        rate, kind = (
            rng.uniform(0.03, 0.97),
            rng.choice(["point", "point", "beta", "logistic", "logit_normal"]),
        )
        if kind == "point":
            return point(rng.choice([rate, rate, rate, rate, 0, 1]))
        bounds = rng.choice([{}, {}, {"lower": rate}, {"upper": rate}, {"lower": rate, "upper": rate + 0.02}])
        if kind == "beta":
            return beta(0.5 * 100 ** rng.random(), 0.5 * 100 ** rng.random(), **bounds)
        return {"type": kind, "center": rng.uniform(0.1, 0.9), "scale": rng.uniform(0.2, 1.5), **bounds}

    return single() if rng.random() < 0.5 else mixture(*(single() for _ in range(rng.randint(2, 4))))


def random_request(seed):
    rng = random.Random(seed)
    first, second = random_prior(rng), random_prior(rng)
    is_extreme = any(each.get("value") in (0, 1) for each in (first, second))
    so_far = (0, 0) if is_extreme else rng.choice([(0, 0), (1, 2), (3, 4)])
    target = rng.choice([2, 3, 10, 99])
    return rivals(first, second, **counts(*so_far), target_bayes_factor=target, truth=random_prior(rng))


@pytest.mark.parametrize("seed", range(30))
def test_random_plans_match_full_enumeration(ask, seed):
    request = random_request(seed)
    table = enumeration.chances(request, MOST)
    for trials in (0, 1, 2, 3, 17, MOST):
        answer = ask("/plan", request | {"additional_trials": trials})
        expected, forecast = table[trials], answer["forecast"]
        assert column(answer, "probability_right") == close([expected[0, 0], expected[1, 1]])
        assert column(answer, "probability_misleading") == close([expected[0, 1], expected[1, 0]])
        assert column(answer, "probability_undecided") == close(list(expected[:2, 2]))
        assert [*forecast["probability_wins"], forecast["probability_undecided"]] == close(list(expected[2]))

    # A power just under a chance that some number attains is the hardest to find: its tooth barely reaches it.
    weaker = np.minimum(table[:, 0, 0], table[:, 1, 1])
    for power in {min(weaker[trials] * (1 - 1e-11), 0.999) for trials in (9, 60, weaker.argmax())}:
        if power > 1e-6:
            smallest = 0 if table[0, 0, 2] == 0 else int(np.argmax(weaker >= power))
            assert ask("/plan", request | {"power": power})["additional_trials"] == smallest


def test_a_factor_that_turns_many_times(ask):
    odd, even = (mixture(*(point(step / 10) for step in range(start, 10, 2))) for start in (1, 2))
    request = rivals(odd, even, **counts(0, 0), target_bayes_factor=10, truth=beta(1, 1))
    table = enumeration.chances(request, 600)
    smallest = int(np.argmax(np.minimum(table[:, 0, 0], table[:, 1, 1]) >= 0.8))
    answer = ask("/plan", request)
    assert answer["additional_trials"] == smallest > 0
    assert answer["forecast"]["probability_wins"] == close(list(table[smallest, 2, :2]))


@pytest.mark.parametrize(
    "request_, needed, right, misleading",
    [  # By exact enumeration.
        (rivals(point(0.2), point(0.8), target_bayes_factor=99, power=0.9), 12, 0.92744450048, 0.00058124288),
        (
            rivals(point(0.5), point(0.7), **counts(9, 10), target_bayes_factor=99),
            127,
            0.81252147465924,
            6.880396102346354e-05,
        ),
        ({}, 744, 0.8005972516364547, 35 / 745),
    ],
)
def test_known_plans(ask, request_, needed, right, misleading):
    answer = ask("/plan", request_)
    assert answer["additional_trials"] == answer["evaluated_trials"] == needed
    assert answer["hypotheses"][0]["probability_right"] == close(right)
    assert answer["hypotheses"][1]["probability_misleading"] == close(misleading)
    assert "can fall short" in answer["summary"]


@pytest.mark.parametrize(
    "first, second, trials, truth, published",
    [  # The table in tinytest/test-pbinbf01.R of the R package bfpwr: rows 3, 26, 39 and 50.
        (point(0.4), beta(1, 1), 1000, beta(2, 3), 0.8387),
        (point(0.4), beta(1, 1), 100, point(0.5), 0.2421),
        (beta(1, 1, upper=0.4), beta(1, 1, lower=0.4), 1000, beta(2, 3, lower=0.2, upper=0.8), 0.5300),
        (beta(1, 1, upper=0.4), beta(1, 1, lower=0.4), 100, point(0.5), 0.8159),
    ],
)
def test_it_agrees_with_bfpwr(ask, first, second, trials, truth, published):
    answer = ask("/plan", rivals(first, second, additional_trials=trials, target_bayes_factor=4, truth=truth))
    assert answer["forecast"]["probability_wins"][1] == pytest.approx(published, abs=5e-5)


@pytest.mark.parametrize("low, high, power", [(0.5, 0.51, 0.8), (0.5, 0.504, 0.9), (1e-4, 2e-4, 0.8)])
def test_two_close_points_need_what_a_scan_of_every_number_finds(ask, low, high, power):
    answer = ask("/plan", rivals(point(low), point(high), power=power))
    trials = np.arange(answer["additional_trials"] + 1)
    failure, needed = math.log1p(-high) - math.log1p(-low), math.log(10) - 1e-9
    lower, upper = ((sign * needed - trials * failure) / (math.log(high / low) - failure) for sign in (-1, 1))
    first, second = (
        stats.binom.cdf(np.floor(lower), trials, low),
        stats.binom.sf(np.ceil(upper) - 1, trials, high),
    )
    assert list(np.flatnonzero(np.minimum(first, second) >= power)) == [answer["additional_trials"]]
    assert column(answer, "probability_right") == close([first[-1], second[-1]])


def test_a_million_trials_of_the_default_question(ask):
    trials, successes = 10**6, np.arange(10**6 + 1)
    ratio = stats.binom.pmf(successes, trials, 0.5) * (trials + 1)
    answer = ask("/plan", {"additional_trials": trials})
    fair, biased = ratio >= 10, ratio <= 0.1
    assert column(answer, "probability_right") == close([ratio[fair].sum() / (trials + 1), biased.mean()])
    assert column(answer, "probability_misleading") == close(
        [ratio[biased].sum() / (trials + 1), fair.mean()]
    )


def test_fair_against_logistic_is_answered_close_to_the_limit(ask):
    request = rivals(point(0.5), {"type": "logistic"})
    needed = ask("/plan", request | {"power": 0.9918})["additional_trials"]
    assert 900_000 < needed < 10**6
    before, at = (ask("/plan", request | {"additional_trials": trials}) for trials in (needed - 1, needed))
    assert min(column(before, "probability_right")) < 0.9918 <= min(column(at, "probability_right"))


def test_a_factor_that_lands_on_the_target_wins(ask):
    request = rivals(point(0.2), point(0.8), additional_trials=2)
    assert column(ask("/plan", request | {"target_bayes_factor": 16}), "probability_right") == close(
        [0.64, 0.64]
    )
    assert column(ask("/plan", request | {"target_bayes_factor": 16.000001}), "probability_right") == [0, 0]


def test_a_chance_that_lands_on_the_power_is_enough(ask):
    """Against a rate of 0, a uniform rate wins with any success: n times in n + 1."""
    for power, needed in [(0.95, 19), (0.999, 999), (0.99999, 99_999)]:
        assert ask("/plan", rivals(point(0), UNIFORM, power=power))["additional_trials"] == needed


def test_counts_so_far_at_the_limit(ask):
    """So many trials fix the rate, and one more moves the factor by just 1e-7: up for a success."""
    trials, successes = 10**15, 5 * 10**14 + 10**8
    with mpmath.workdps(50):
        factor = float(mpmath.beta(successes + 1, trials - successes + 1) * mpmath.mpf(2) ** trials)
    assert factor > 1
    answer = ask(
        "/plan",
        counts(successes, trials) | {"target_bayes_factor": factor * (1 + 1e-7), "additional_trials": 1},
    )
    assert column(answer, "probability_misleading") == close([0.5, 0])
    assert column(answer, "probability_right") == close([0, (successes + 1) / (trials + 2)])


def test_counts_that_already_reach_the_target_need_no_more(ask):
    answer = ask("/plan", counts(19, 20))
    assert (answer["additional_trials"], codes(answer)) == (0, ["already_settled"])
    assert answer["forecast"] == {"probability_wins": [0, 1], "probability_undecided": 0}


def test_a_hypothesis_that_is_ruled_out_has_no_prospects(ask):
    answer = ask("/plan", rivals(point(1), UNIFORM, **counts(1, 2), additional_trials=5, curve_points=2))
    assert column(answer, "probability_right") == column(answer, "limiting_probability_right") == [None, 1]
    assert answer["forecast"]["probability_wins"] == [0, 1]


def test_outcomes_that_rule_out_both_are_undecided(ask):
    answer = ask("/plan", rivals(point(0), point(1), additional_trials=3, truth=point(0.5)))
    assert answer["forecast"]["probability_wins"] == close([1 / 8, 1 / 8])
    assert answer["forecast"]["probability_undecided"] == close(6 / 8)


def test_the_default_forecast_weighs_the_hypotheses_by_their_posterior(ask):
    request = rivals(point(0.2), point(0.8), **counts(1, 1), additional_trials=1, target_bayes_factor=16)
    request["hypotheses"][0]["weight"] = 4
    assert ask("/plan", request)["forecast"]["probability_wins"] == close([0, 0.5 * 0.2 + 0.5 * 0.8])


def test_shared_errors_put_the_target_out_of_reach(ask):
    answer = ask("/plan", rivals(beta(1.8, 7.2), beta(7.2, 1.8), target_bayes_factor=99, power=0.9))
    limit = stats.beta.sf(
        special.expit((math.log(99) - 1e-9) / 5.4), 7.2, 1.8
    )  # The densities' ratio is odds^5.4.
    assert column(answer, "limiting_probability_right") == close([limit, limit])
    assert (answer["additional_trials"], codes(answer)) == (None, ["target_unreachable"])
    assert "No number of trials" in answer["summary"]


@pytest.mark.parametrize(
    "first, second, limits",
    [
        (UNIFORM, UNIFORM, [0, 0]),
        (point(0.5), point(0.5), [0, 0]),
        (point(0.5), mixture(point(0.5), UNIFORM), [0, 2 / 3]),
        (beta(1, 1, lower=0.4, upper=0.6), UNIFORM, [0, 0.8]),
    ],
)
def test_overlapping_hypotheses_have_their_limits(ask, first, second, limits):
    answer = ask("/plan", rivals(first, second))
    assert column(answer, "limiting_probability_right") == close(limits)
    assert (answer["additional_trials"], codes(answer)) == (None, ["target_unreachable"])


def test_a_plan_past_the_limit_says_so(ask):
    answer = ask("/plan", rivals(point(0.5), point(0.5001)))
    assert (answer["additional_trials"], answer["evaluated_trials"]) == (None, 10**6)
    assert codes(answer) == ["too_many_trials"]
    assert "1,000,000" in answer["summary"]


def test_the_curve_holds_the_chances_at_each_number(ask):
    request = rivals(point(0.2), point(0.8), **counts(0, 0), target_bayes_factor=99, truth=point(0.5))
    curve, table = (
        ask("/plan", request | {"power": 0.9, "curve_points": 100})["curve"],
        enumeration.chances(request, 24),
    )
    assert curve["additional_trials"] == list(range(25))
    assert curve["hypotheses"][1]["probability_right"] == close(list(table[:, 1, 1]))
    assert curve["hypotheses"][1]["probability_misleading"] == close(list(table[:, 1, 0]))


def test_too_much_work_thins_the_curve_and_refuses_the_plan(ask, refuse):
    def costly(parts):
        return rivals(point(0.5), mixture(*[{"type": "logistic"}] * parts), additional_trials=10**6)

    answer = ask("/plan", costly(8) | {"curve_points": 500})
    assert codes(answer) == ["curve_thinned"]
    assert answer["curve"]["additional_trials"][:: len(answer["curve"]["additional_trials"]) - 1] == [
        0,
        10**6,
    ]
    assert refuse("/plan", costly(64) | {"additional_trials": None, "power": 0.99})["code"] == "too_much_work"


@pytest.mark.parametrize(
    "request_, pointer",
    [
        ({"additional_trials": 5, "power": 0.8}, "/power"),
        ({"additional_trials": 10**6 + 1}, "/additional_trials"),
        ({"target_bayes_factor": 1}, "/target_bayes_factor"),
        ({"power": 1}, "/power"),
        ({"trials": 10}, "/successes"),
        ({"hypotheses": hypotheses(a=UNIFORM, b=UNIFORM, c=UNIFORM)}, "/hypotheses"),
        (rivals(point(0), point(1), **counts(1, 2)), "/hypotheses"),
    ],
)
def test_refusals_name_the_field(refuse, request_, pointer):
    assert refuse("/plan", request_)["errors"][0]["pointer"] == pointer
