"""What an error suggests, on the real questions."""

import pytest

COUNTS = {"successes": 1, "trials": 2}


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("sucesses", "successes"),
        ("Successes", "successes"),
        ("deaths", "successes"),
        ("heads", "successes"),
        ("n", "trials"),
        ("trails", "trials"),
        ("confidence", "level"),
        ("futureTrials", "future_trials"),
        ("density", "density_points"),
    ],
)
def test_a_close_name_or_a_synonym_is_suggested(refuse, given, meant):
    assert f"Did you mean '{meant}'?" in refuse("/posterior", COUNTS | {given: 1})["detail"]


@pytest.mark.parametrize(
    ("path", "given"),
    [("/posterior", "failures"), ("/posterior", "rate"), ("/posterior", ""), ("/plan", "lower")],
)
def test_a_far_name_gets_the_list_and_no_guess(refuse, path, given):
    detail = refuse(path, {given: 1})["errors"][0]["detail"]
    assert "Did you mean" not in detail
    assert "The fields are: " in detail


@pytest.mark.parametrize(
    ("prior", "owner"),
    [
        ({"type": "uniform", "value": 0.5}, "'point', not 'uniform'"),
        ({"type": "beta", "alpha": 1, "beta": 1, "mean": 0.5}, "'beta_mean', not 'beta'"),
        ({"type": "jeffreys", "scale": 1}, "'logistic'"),
    ],
)
def test_another_priors_field_names_that_prior(refuse, prior, owner):
    detail = refuse("/posterior", COUNTS | {"prior": prior})["detail"]
    assert owner in detail
    assert "Did you mean" not in detail


def test_a_far_prior_type_or_path_gets_no_guess(service, refuse):
    assert "Did you mean" not in refuse("/posterior", COUNTS | {"prior": {"type": "gamma"}})["detail"]
    assert "nearest" not in refuse("/anova", {})["detail"]
    assert "nearest is /bias-probability." in refuse("/bias_probability", {})["detail"]
