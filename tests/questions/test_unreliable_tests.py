"""`/likelihood-ratio`, `/prevalence` and the next sample's prior, as a caller sees them."""

import math

import pytest

from benchmarks import unreliable_coverage
from tests.priors import UNIFORM, beta, codes, mixture, point


def counts(successes, trials):
    return {"successes": successes, "trials": trials}


def study(if_true, if_false, *observed, **more):
    outcomes = ["positive", "negative"] if len(if_true) == 2 else ["positive", "inconclusive", "negative"]
    return {
        "outcomes": outcomes,
        "if_true": if_true,
        "if_false": if_false,
        "observed": observed or ["positive"],
        **more,
    }


PRINT = study([3660, 1860, 450], [6, 450, 3620], name="print")
FIBRE = study([90, 10], [5, 95], name="fibre")
SURVEY = counts(50, 3330) | {"sensitivity": counts(103, 122), "specificity": counts(399, 401)}
PERFECT = {"sensitivity": 1, "specificity": 1}


def test_two_tests_multiply_and_the_summary_names_the_stronger(ask):
    answer = ask("/likelihood-ratio", {"tests": [FIBRE, PRINT], "prior_probability": 0.001})
    alone = [91 / 6, (3661 / 5973) / (7 / 4079)]
    assert [test["evidence"]["bayes_factor"] for test in answer["tests"]] == pytest.approx(alone, rel=1e-12)
    assert answer["posterior_probability"] == pytest.approx(1 / (1 + 999 / math.prod(alone)), rel=1e-12)
    assert "5,416 times as probable" in answer["summary"]
    assert (
        "alone, the strongest result, 'positive' from print, is 357 times as probable if the claim is true"
        in answer["summary"]
    )
    assert [each["observed"] for each in answer["tests"][1]["outcomes"]] == [1, 0, 0]


def test_no_prior_probability_is_ever_assumed(ask):
    assert ask("/likelihood-ratio", {"tests": [PRINT]})["posterior_probability"] is None


def test_a_result_against_the_claim_reads_from_that_side(ask):
    answer = ask("/likelihood-ratio", {"tests": [FIBRE | {"observed": ["negative"]}]})
    assert answer["evidence"]["bayes_factor"] == pytest.approx(11 / 96)
    assert "8.73 times as probable if the claim is false as if it is true" in answer["summary"]


@pytest.mark.parametrize(
    ("test", "factor", "warnings"),
    [
        (study([18, 0, 2], [50, 0, 4950], "inconclusive"), 1, ["outcome_left_out"]),
        (study([18, 0, 2], [50, 3, 4950], "inconclusive"), 1, ["outcome_left_out"]),
        (study([40, 0], [0, 25]), 41 * 27 / 42, ["no_error_seen"]),
        (study([90, 10], [5, 95], "positive", "positive"), 91 * 92 / 42, ["repeats_taken_as_independent"]),
    ],
)
def test_what_the_study_cannot_vouch_for_is_flagged(ask, test, factor, warnings):
    answer = ask("/likelihood-ratio", {"tests": [test]})
    assert answer["evidence"]["bayes_factor"] == pytest.approx(factor, rel=1e-12)
    assert codes(answer) == warnings


def test_a_result_that_is_left_out_is_not_called_equally_probable(ask):
    answer = ask("/likelihood-ratio", {"tests": [study([18, 0, 2], [50, 3, 4950], "inconclusive")]})
    assert answer["summary"].startswith("The result counts for neither side.")


@pytest.mark.parametrize(("repeats", "is_outside"), [(2, False), (30, True)])
def test_a_ratio_outside_its_interval_is_explained(ask, repeats, is_outside):
    answer = ask("/likelihood-ratio", {"tests": [FIBRE | {"observed": ["positive"] * repeats}]})
    assert (answer["evidence"]["bayes_factor"] < answer["equal_tailed_interval"]["lower"]) == is_outside
    assert ("allowing for uncertain error rates" in answer["summary"]) == is_outside


def test_a_ratio_too_large_for_a_float_keeps_its_log(ask):
    answer = ask("/likelihood-ratio", {"tests": [study([10**12, 0], [10**6, 10**12], *["positive"] * 100)]})
    interval = answer["equal_tailed_interval"]
    assert (answer["evidence"]["bayes_factor"], interval["lower"], interval["upper"]) == (None, None, None)
    assert interval["log10_lower"] < 600 < interval["log10_upper"] < 600.1


@pytest.mark.parametrize(
    ("path", "body", "pointer"),
    [
        ("/likelihood-ratio", {"tests": [FIBRE | {"observed": ["match"]}]}, "/tests/0/observed"),
        ("/likelihood-ratio", {"tests": [FIBRE | {"if_false": [1, 2, 3]}]}, "/tests/0/if_false"),
        ("/likelihood-ratio", {"tests": [FIBRE | {"if_true": [0, 0]}]}, "/tests/0/if_true"),
        ("/likelihood-ratio", {"tests": [FIBRE | {"outcomes": ["positive"] * 2}]}, "/tests/0/outcomes"),
        ("/likelihood-ratio", {"tests": [FIBRE] * 65}, "/tests"),
        ("/prevalence", SURVEY | {"sensitivity": 84}, "/sensitivity"),
        ("/prevalence", SURVEY | {"sensitivity": "high"}, "/sensitivity"),
        ("/prevalence", SURVEY | {"sensitivity": counts(5, 4)}, "/sensitivity/successes"),
        ("/prevalence", SURVEY | {"specificity": beta(-1, 1)}, "/specificity/alpha"),
        ("/prevalence", SURVEY | {"specificity": mixture(*[(1, beta(9, 1))] * 64)}, "/specificity"),
        ("/prevalence", SURVEY | {"threshold": 0.9}, "/threshold"),
        ("/prevalence", SURVEY | {"sensitivity": 0, "specificity": 1}, "/successes"),
    ],
)
def test_a_refusal_names_its_field(refuse, path, body, pointer):
    assert refuse(path, body)["errors"][0]["pointer"] == pointer


def test_uncertain_accuracy_leaves_a_rate_near_zero_open(ask):
    """The ends are from a grid over all three rates, good to 1e-5 of themselves."""
    answer = ask("/prevalence", SURVEY)
    assert answer["equal_tailed_interval"] == pytest.approx(
        {"lower": 0.00132588, "upper": 0.0189044}, rel=1e-5
    )
    assert (answer["uncorrected_rate"], answer["probability_biased"], codes(answer)) == (50 / 3330, None, [])
    plugged_in = ask("/prevalence", SURVEY | {"sensitivity": 103 / 122, "specificity": 399 / 401})
    assert plugged_in["equal_tailed_interval"]["lower"] > 0.007


def test_validation_counts_are_a_beta_prior(ask):
    assert (
        ask("/prevalence", SURVEY | {"sensitivity": beta(104, 20)})["mean"]
        == ask("/prevalence", SURVEY)["mean"]
    )


def test_a_limit_does_not_move_the_estimate(ask):
    answer = ask("/prevalence", SURVEY | {"fair_interval": {"lower": 0, "upper": 0.01}})
    assert answer["mean"] == pytest.approx(ask("/prevalence", SURVEY)["mean"], rel=1e-7)
    assert (answer["prior"]["type"], answer["bias_prior"]["center"]) == ("uniform", pytest.approx(0.01))


@pytest.mark.parametrize(
    "body",
    [
        *(counts(0, trials) | {"fair_interval": {"lower": 0, "upper": 0.05}} for trials in (45, 58, 59)),
        *(counts(trials, trials) | {"fair_interval": {"lower": 0.95, "upper": 1}} for trials in (58, 59)),
        counts(19, 1200) | {"fair_interval": {"lower": 0, "upper": 0.01}, "prior_probability_biased": 0.3},
        counts(16, 20)
        | {"fair_interval": {"lower": 0.4, "upper": 0.6}, "prior": mixture((1, point(0.4)), (1, UNIFORM))},
        counts(16, 20) | {"fair_interval": {"lower": 0.4, "upper": 0.6}, "prior": point(0.7)},
    ],
)
def test_a_perfect_test_is_judged_as_plain_counts_are(ask, body):
    body |= {"threshold": 0.95}
    answer, plain = ask("/prevalence", body | PERFECT), ask("/bias-probability", body)
    assert (answer["verdict"], codes(answer)) == (plain["verdict"], codes(plain))
    for field in (
        "probability_biased",
        "prior_probability_biased",
        "probability_below",
        "probability_above",
    ):
        assert answer[field] == pytest.approx(plain[field], rel=1e-6)
    logs = [each["evidence"]["log_bayes_factor"] for each in (answer, plain) if each["evidence"]]
    assert logs[:1] == pytest.approx(logs[1:], abs=1e-6)


@pytest.mark.parametrize(
    "prior",
    [
        UNIFORM,
        {"type": "jeffreys"},
        beta(3, 2, lower=0.4),
        mixture((1, point(0.3)), (9, UNIFORM)),
        point(0.2),
    ],
)
@pytest.mark.parametrize("data", [counts(0, 0), counts(0, 12), counts(30, 100), counts(10**9, 10**9)])
def test_a_perfect_test_is_estimated_as_plain_counts_are(ask, prior, data):
    answer, plain = (
        ask("/prevalence", data | PERFECT | {"prior": prior}),
        ask("/posterior", data | {"prior": prior}),
    )
    for field in ("mean", "median", "sd", "equal_tailed_interval"):
        assert answer[field] == pytest.approx(plain[field], abs=1e-6)
    for found, expected in zip(
        answer["highest_density_region"], plain["highest_density_region"], strict=True
    ):
        assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("accuracy", [counts(6, 10), 0.5, 0.1, counts(0, 0)])
def test_a_test_that_may_be_no_better_than_chance_is_flagged(ask, accuracy):
    answer = ask("/prevalence", counts(50, 100) | {"sensitivity": accuracy, "specificity": accuracy})
    assert codes(answer) == ["no_better_than_chance"]
    assert "no better than chance" in answer["summary"]


def test_fewer_positives_than_the_false_ones_alone_are_flagged(ask):
    answer = ask("/prevalence", counts(10, 1000) | {"sensitivity": 0.9, "specificity": 0.95})
    assert codes(answer) == ["prior_data_conflict"]


@pytest.mark.parametrize(("cleared", "warnings"), [(50, []), (45, ["prior_data_conflict"])])
def test_a_rare_trait_conflicts_only_with_a_study_that_saw_false_alarms(ask, cleared, warnings):
    accuracies = {"sensitivity": counts(50, 50), "specificity": counts(cleared, 50)}
    assert codes(ask("/prevalence", counts(5, 100_000) | accuracies)) == warnings


@pytest.mark.parametrize("design", unreliable_coverage.FROM_THE_MODEL)
def test_intervals_cover_in_simulations_of_their_model(design):
    """Three standard errors."""
    assert unreliable_coverage.coverage(unreliable_coverage.FROM_THE_MODEL[design], 1000) == pytest.approx(
        0.95, abs=0.021
    )


@pytest.mark.parametrize(
    ("scale", "published"),
    [(1, [0.255, 0.0864, 0.106, 0.247, 0.461]), (0.5, [0.259, 0.0776, 0.129, 0.250, 0.442])],
)
def test_the_next_samples_prior_is_rbests_for_ankylosing_spondylitis(ask, scale, published):
    """The mean, sd and three quantiles of 4,000 draws, from the vignette "Getting started with RBesT (binary)".

    Each tolerance is three standard errors of that many independent draws.
    """
    placebo = zip([23, 12, 19, 9, 39, 6, 9, 10], [107, 44, 51, 39, 139, 20, 78, 35], strict=True)
    fitted = ask(
        "/pool",
        {
            "samples": [counts(*each) for each in placebo],
            "prior": {"type": "logit_normal", "scale": 2},
            "logit_sd_scale": scale,
            "include": ["next_sample_prior"],
        },
    )["next_sample_prior"]
    prior = ask("/posterior", counts(0, 0) | {"prior": fitted["prior"], "quantiles": [0.025, 0.5, 0.975]})
    found = [prior["mean"], prior["sd"], *(each["value"] for each in prior["quantiles"])]
    for figure, expected, tolerance in zip(
        found, published, [0.0041, 0.0055, 0.011, 0.004, 0.026], strict=True
    ):
        assert figure == pytest.approx(expected, abs=tolerance)
    assert fitted["largest_error"] < 0.005
