"""One experiment as its users meet it. The hierarchy's arithmetic is tested in tests/core/hierarchy."""

import pytest

PATH = "/experiment"


def arms(*counts, weights=None):
    listed = [{"label": f"arm {index}", "successes": k, "trials": n} for index, (k, n) in enumerate(counts)]
    return (
        [arm | {"weight": weight} for arm, weight in zip(listed, weights, strict=True)] if weights else listed
    )


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


HEADLINES = (49, 2539), (68, 2629), (63, 2661), (39, 2551)


def test_four_arms_match_exact_draws(ask):
    """The expected figures are of 400,000 draws from the model, and the tolerances are theirs."""
    answer = ask(PATH, {"arms": arms(*HEADLINES)})
    control, leader = answer["arms"][:2]
    highest = [arm["probability_highest"] for arm in answer["arms"]]
    assert highest == pytest.approx([0.05839, 0.618795, 0.3082525, 0.0145625], abs=0.004)
    assert leader["probability_above_limit"] == pytest.approx(0.886175, abs=0.004)
    assert leader["ratio"]["equal_tailed_interval"] == pytest.approx(
        {"lower": 0.9127, "upper": 1.739}, rel=0.01
    )
    assert 1 < leader["ratio"]["median"] < (68 / 2629) / (49 / 2539)
    assert [control[name] for name in ("ratio", "difference", "probability_above_limit", "verdict")] == [
        None
    ] * 4
    assert answer["summary"].startswith("No arm is clearly the best: 'arm 1' is 61.9% likely")
    assert "/compare/sequential" in answer["summary"]


@pytest.mark.parametrize(
    ("counts", "options", "verdict"),
    [
        (((120, 2400), (165, 2500)), {}, "above"),
        (((5120, 100_210), (5151, 99_790)), {"ratio_limit": 0.95}, "above"),
        (((5120, 100_210), (5151, 99_790)), {"ratio_limit": 0.8, "logit_sd_scale": 0.01}, "above"),
        (((500, 10_000), (0, 1)), {"ratio_limit": 0.5, "logit_sd_scale": 0.05}, "undecided"),
        (((500, 10_000), (0, 1)), {"ratio_limit": 0.2}, "undecided"),
        (((500, 10_000), (0, 0)), {"ratio_limit": 0.2}, "undecided"),
        (((40, 50), (3, 60)), {"prior": {"type": "jeffreys"}, "level": 0.8}, "below"),
    ],
)
def test_two_arms_give_the_figures_of_compare(ask, counts, options, verdict):
    options = options | {"threshold": 0.95}
    answer = ask(PATH, {"arms": arms(*counts), **options})
    a, b = ({"successes": k, "trials": n} for k, n in counts)
    compared, arm = ask("/compare", {"a": a, "b": b, **options}), answer["arms"][1]
    assert arm["verdict"] == compared["verdict"] == verdict
    assert answer["evidence"] == pytest.approx(compared["evidence"])
    assert arm["mean"] == pytest.approx(compared["b"]["mean"])
    assert arm["probability_highest"] == pytest.approx(compared["probability_b_greater"], abs=1e-4)
    assert arm["probability_above_limit"] == pytest.approx(compared["probability_above_limit"], abs=1e-6)
    assert arm["expected_loss"] == pytest.approx(compared["expected_loss"]["b"], abs=1e-4 * arm["mean"])
    for name in ("ratio", "difference"):
        assert arm[name]["equal_tailed_interval"] == pytest.approx(compared[name]["equal_tailed_interval"])


def test_the_control_is_named_and_the_order_does_not_matter(ask):
    listed = arms(*HEADLINES)
    forward = ask(PATH, {"arms": listed})["arms"]
    backward = ask(PATH, {"arms": listed[::-1], "control": "arm 0"})["arms"][::-1]
    assert backward[0]["ratio"] is None
    for first, second in zip(forward[1:], backward[1:], strict=True):
        assert first["ratio"]["median"] == pytest.approx(second["ratio"]["median"], rel=1e-6)


@pytest.mark.parametrize(("weights", "verdict"), [((1, 1), "undecided"), ((50, 46), "above")])
def test_a_broken_split_withholds_the_verdict(ask, weights, verdict):
    answer = ask(PATH, {"arms": arms((2500, 50_000), (2520, 46_000), weights=weights), "threshold": 0.95})
    check = ask("/multinomial", {"counts": [50_000, 46_000], "expected": weights})
    assert answer["split"]["anytime_p_value"] == check["anytime_p_value"]
    assert answer["arms"][1]["verdict"] == verdict
    assert codes(answer) == ["split_mismatch"] * (verdict == "undecided")
    assert answer["summary"].startswith("Do not rely") == (verdict == "undecided")


def test_an_empty_arm_is_never_the_leader(ask):
    answer = ask(PATH, {"arms": arms((50, 100), (50, 100), (50, 100), (0, 0)), "threshold": 0.6})
    assert "arm 3" not in answer["summary"]
    assert (codes(answer), answer["arms"][3]["verdict"]) == (["empty_arm"], "undecided")


@pytest.mark.parametrize("counts", [((500, 10_000), (0, 0)), ((0, 0), (5, 100), (9, 100))])
def test_no_lift_is_claimed_without_trials_to_compare(ask, counts):
    summary = ask(PATH, {"arms": arms(*counts), "threshold": 0.95})["summary"]
    assert summary.startswith("No arm can be compared")
    assert "%" not in summary


def test_two_winners_are_named_though_neither_is_the_best(ask):
    summary = ask(PATH, {"arms": arms((400, 10_000), (600, 10_000), (605, 10_000))})["summary"]
    assert "'arm 1' and 'arm 2' are each at least 95% likely to be higher" in summary


def test_a_guardrail_on_several_arms_leads_with_each_side(ask):
    listed = arms((5120, 100_210), (5151, 99_790), (4500, 100_000))
    assert ask(PATH, {"arms": listed, "ratio_limit": 0.95, "threshold": 0.9})["summary"].startswith(
        "At a threshold of 90%, the rate of 'arm 1' is over 95% of the control's, and the rate of 'arm 2' is under"
    )


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        ({"arms": arms((1, 2))}, "/arms"),
        ({"arms": arms(*[(1, 2)] * 101)}, "/arms"),
        ({"arms": arms((1, 2)) * 2}, "/arms/1/label"),
        ({"arms": arms((1, 2), (1, 2), weights=[1, None])}, "/arms/1/weight"),
        ({"arms": arms((1, 2), (1, 2)), "control": "arm 2"}, "/control"),
        ({"arms": arms((1, 2), (1, 10**15))}, "/arms"),
        ({"arms": arms((0, 2), (0, 2)), "prior": {"type": "point", "value": 0}}, "/prior"),
    ],
)
def test_bad_requests_name_their_field(refuse, body, pointer):
    assert refuse(PATH, body)["errors"][0]["pointer"] == pointer
