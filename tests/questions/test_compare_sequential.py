"""The monitor as its users meet it. Its arithmetic is tested in tests/core/experiments."""

import math

import numpy as np
import pytest

PATH = "/compare/sequential"


def look(a, a_trials, b, b_trials):
    return {"a": {"successes": a, "trials": a_trials}, "b": {"successes": b, "trials": b_trials}}


def daily(*looks, **options):
    return {"looks": [look(*each) for each in looks], "counting": "incremental", **options}


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


THREE_DAYS = (98, 2000, 121, 2000), (104, 2000, 133, 2000), (95, 2000, 139, 2000)


def test_three_days_match_enumeration(ask):
    answer = ask(PATH, daily(*THREE_DAYS))
    last = answer["looks"][2]
    assert last["log_e_value"] == pytest.approx(4.798432505864184, rel=1e-9)
    assert last["anytime_p_value"] == pytest.approx(math.exp(-4.798432505864184))
    assert last["odds_ratio_interval"] == pytest.approx(
        {"lower": 1.0411315950942794, "upper": 1.7444587484194318}
    )
    assert (answer["verdict"], answer["decided_at"], codes(answer)) == ("above", 2, [])
    assert last["b"] == {"successes": 393, "trials": 6000}
    assert answer["summary"].startswith(
        "You may stop: b's rate is higher than a's, first shown at look 3 of 3"
    )
    assert "between 4% higher and 74% higher" in answer["summary"]


def test_running_totals_give_the_same_answer(ask):
    totals = daily(*np.cumsum(THREE_DAYS, 0).tolist()) | {"counting": "cumulative"}
    assert ask(PATH, totals)["looks"] == ask(PATH, daily(*THREE_DAYS))["looks"]


def test_swapping_the_arms_inverts_everything(ask):
    ahead = ask(PATH, daily(*THREE_DAYS, odds_ratio_limit=0.8, expected_odds_ratio=1.25))
    swapped = [each[2:] + each[:2] for each in THREE_DAYS]
    behind = ask(PATH, daily(*swapped, odds_ratio_limit=1.25, expected_odds_ratio=0.8))
    assert (ahead["verdict"], behind["verdict"]) == ("above", "below")
    assert behind["anytime_p_value"] == pytest.approx(ahead["anytime_p_value"], rel=1e-10)
    assert behind["odds_ratio_interval"]["upper"] == pytest.approx(1 / ahead["odds_ratio_interval"]["lower"])


def test_a_ramp_up_is_not_fooled_by_the_totals_and_warns(ask):
    answer = ask(PATH, daily((20_000, 990_000, 230, 10_000), (5000, 500_000, 6000, 500_000)))
    last = answer["looks"][1]
    assert last["b"]["successes"] / last["b"]["trials"] < last["a"]["successes"] / last["a"]["trials"]
    assert last["log_e_value"] == pytest.approx(44.171606712043285, rel=1e-9)
    assert (answer["verdict"], codes(answer)) == ("above", ["split_changed"])
    assert "look 2" in answer["warnings"][0]["detail"]
    assert "split changed" in answer["summary"]


@pytest.mark.parametrize(("size", "share"), [(3, 0.5), (40, 0.02), (10**9, 0.3)])
def test_a_random_split_is_not_a_changed_one(ask, size, share):
    b_trials = np.random.default_rng(size).binomial(size, share, 150).tolist()
    assert "split_changed" not in codes(ask(PATH, daily(*[(0, size - b, 0, b) for b in b_trials])))


def test_a_look_with_an_empty_arm_carries_no_evidence(ask):
    answer = ask(PATH, daily((0, 0, 3, 4), (1, 9, 7, 9), (5, 6, 0, 0)))
    first, second, third = answer["looks"]
    assert (first["log_e_value"], first["odds_ratio"]) == (0, None)
    assert first["odds_ratio_interval"] == {"lower": 0, "upper": None}
    assert third["log_e_value"] == pytest.approx(second["log_e_value"], rel=1e-12)
    assert codes(answer) == ["empty_arm"]
    assert codes(ask(PATH, daily((0, 0, 0, 0)))) == ["no_data"]


def test_a_canary_with_no_errors_decides_nothing(ask):
    answer = ask(PATH, daily((100, 10**6, 0, 200)))
    assert answer["looks"][0]["log_e_value"] == pytest.approx(-0.006340887397527695, abs=1e-9)
    assert (answer["verdict"], answer["decided_at"]) == ("undecided", None)
    assert answer["odds_ratio_interval"]["lower"] == 0
    assert answer["summary"].startswith("Not yet")


@pytest.mark.parametrize("later", [(200, 1000, 100, 1000), (900, 1000, 100, 1000)])
def test_a_verdict_stands_but_warns_when_the_effect_turns(ask, later):
    answer = ask(PATH, daily((100, 1000, 200, 1000), later))
    assert (answer["verdict"], answer["decided_at"], codes(answer)) == ("above", 0, ["evidence_fell_back"])
    assert "may stop" not in answer["summary"]


def test_running_totals_sent_as_new_data_are_noticed(ask):
    totals = daily(*[(100 * day, 2000 * day, 108 * day, 2000 * day) for day in range(1, 12)])
    answer = ask(PATH, totals)
    assert codes(answer) == ["may_be_cumulative"]
    assert answer["summary"].startswith("If each look holds only new data")
    assert codes(ask(PATH, totals | {"counting": "cumulative"})) == []


def test_odds_are_put_as_rates_where_the_two_differ(ask):
    answer = ask(PATH, daily((9000, 10_000, 9500, 10_000)))
    lower, upper = (100 * 9 * ratio / (1 + 9 * ratio) for ratio in answer["odds_ratio_interval"].values())
    assert f"a's 90.0% into {lower:.1f}% to {upper:.1f}%" in answer["summary"]


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        (daily((5, 10, 5, 10), (7, 20, 8, 12)) | {"counting": "cumulative"}, "/looks/1/b"),
        (daily((0, 10**15, 0, 1), (0, 1, 0, 1)), "/looks"),
        (daily((1, 2, 1, 2), expected_odds_ratio=1), "/expected_odds_ratio"),
        (daily(*[(1, 2, 1, 2)] * 10_001), "/looks"),
    ],
)
def test_bad_requests_name_their_field(refuse, body, pointer):
    assert refuse(PATH, body)["errors"][0]["pointer"] == pointer
