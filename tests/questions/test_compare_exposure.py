"""Events over exposure as users meet them. The arithmetic is tested in tests/core/experiments."""

import pytest

PATH = "/compare/exposure"


def body(a_events, a_exposure, b_events, b_exposure, **options):
    a, b = {"events": a_events, "exposure": a_exposure}, {"events": b_events, "exposure": b_exposure}
    return {"a": a, "b": b, **options}


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def test_a_release_matches_quadrature(ask):
    answer = ask(PATH, body(120, 24, 12, 1))
    assert answer["probability_b_greater"] == pytest.approx(0.963039576005971, abs=1e-7)
    assert answer["evidence"]["log_bayes_factor"] == pytest.approx(1.387060233039933, abs=1e-7)
    assert answer["probability_above_limit"] == answer["probability_b_greater"]
    assert answer["a"]["mean"] * 24 + answer["b"]["mean"] == pytest.approx(132.5)
    assert answer["verdict"] is None
    assert answer["summary"].startswith("The rate of events in b is 96.3% likely to be higher than a's.")


def test_the_unit_of_exposure_only_scales_the_rates(ask):
    hours, seconds = ask(PATH, body(120, 24, 12, 1)), ask(PATH, body(120, 86_400, 12, 3600))
    assert seconds["ratio"]["equal_tailed_interval"] == pytest.approx(hours["ratio"]["equal_tailed_interval"])
    for name in ("a", "b", "difference"):
        scaled = {end: 3600 * value for end, value in seconds[name]["equal_tailed_interval"].items()}
        assert scaled == pytest.approx(hours[name]["equal_tailed_interval"])


@pytest.mark.parametrize(
    ("counts", "limit", "verdict", "warnings"),
    [
        ((412, 98.5, 31, 14.2), 0.8, "below", []),
        ((31, 14.2, 412, 98.5), 1.25, "above", []),
        ((100, 1, 105, 1), 1, "undecided", []),
        ((100, 100, 0, 0.01), 10, "undecided", ["prior_dominates", "verdict_withheld"]),
        ((0, 1, 0, 1), 0.1, "undecided", ["no_data", "verdict_withheld"]),
    ],
)
def test_a_verdict_needs_data(ask, counts, limit, verdict, warnings):
    answer = ask(PATH, body(*counts, ratio_limit=limit, threshold=0.95))
    assert (answer["verdict"], codes(answer)) == (verdict, warnings)


@pytest.mark.parametrize(
    ("counts", "pointer"),
    [((1, 0, 1, 1), "/a/exposure"), ((1, 1e-9, 1, 1e9), "/b/exposure"), ((10**15, 1, 1, 1), "/b/events")],
)
def test_bad_requests_name_their_field(refuse, counts, pointer):
    assert refuse(PATH, body(*counts))["errors"][0]["pointer"] == pointer
