import math
import random

import mpmath
import numpy as np
import pytest

from deciban.core.sequential import monitor
from deciban.questions.common.examples import counts, point
from deciban.questions.common.priors import resolve
from deciban.questions.sequential.schema import SequentialRequest


def cumulative(*looks, **rest):
    return {"looks": [counts(*look) for look in looks], "counting": "cumulative", **rest}


def column(answer, field):
    return [look[field] for look in answer["looks"]]


def test_a_rejection_stands_when_the_evidence_falls_back(ask):
    looks = [counts(60, 100), counts(65, 100), counts(40, 100)]
    answer = ask("/sequential", {"looks": looks, "counting": "incremental"})
    totals = [(60, 100), (125, 200), (165, 300)]
    e_values = [2**trials / ((trials + 1) * math.comb(trials, successes)) for successes, trials in totals]
    assert answer["rejected_at"] == 1
    assert column(answer, "log_e_value") == pytest.approx(np.log(e_values), rel=1e-10)
    assert column(answer, "anytime_p_value") == pytest.approx(
        [1, 1 / e_values[1], 1 / e_values[1]], rel=1e-10
    )
    assert [warning["code"] for warning in answer["warnings"]] == ["evidence_fell_back"]
    assert answer["looks"] == ask("/sequential", cumulative(*totals))["looks"]


@pytest.mark.parametrize("seed", range(30))
def test_e_values_and_intervals_are_exact_at_any_count(ask, seed):
    rng = random.Random(seed)
    trials, null = int(10 ** rng.uniform(1, 15)), rng.choice([0.5, 0.3, 1e-6])
    successes = min(max(round(trials * null + rng.gauss(0, 3) * math.sqrt(trials * null)), 1), trials - 1)
    alpha, beta, level = 10 ** rng.uniform(-2, 3), 10 ** rng.uniform(-2, 3), rng.choice([0.05, 1e-9])
    prior = {"type": "beta", "alpha": alpha, "beta": beta}
    request = cumulative((successes, trials), null_value=null, prior=prior, significance_level=level)
    [look] = ask("/sequential", request)["looks"]
    with mpmath.workdps(60):
        shapes = mpmath.mpf(alpha) + successes, mpmath.mpf(beta) + (trials - successes)
        marginal = mpmath.log(mpmath.beta(*shapes) / mpmath.beta(alpha, beta))

        def log_e_value(rate):
            if not 0 < rate < 1:
                return math.inf
            return marginal - successes * mpmath.log(rate) - (trials - successes) * mpmath.log1p(-rate)

        assert look["log_e_value"] == pytest.approx(float(log_e_value(null)), rel=1e-10, abs=1e-10)
        for end, side in zip(look["confidence_interval"].values(), (-1, 1), strict=True):
            outward = side * max(1e-10 * end, 1e-300)
            assert log_e_value(end - outward) < -math.log(level) < log_e_value(end + outward)


def false_alarm_rate(prior, null, level, most):
    """The exact chance of ever rejecting a true null with a look after every trial: a sum over all paths."""
    table = resolve(SequentialRequest.model_validate(cumulative((0, 0), prior=prior)).prior)
    alive, alarms = np.ones(1), 0.0
    for trials in range(1, most + 1):
        alive = np.convolve(alive, [1 - null, null])
        log_e_values = monitor(
            table, np.arange(trials + 1.0), np.full(trials + 1, float(trials)), null, level
        )[0]
        rejects = log_e_values >= -math.log(level) - 1e-9
        alarms += alive[rejects].sum()
        alive[rejects] = 0
    return alarms


@pytest.mark.parametrize(
    "prior, null, level",
    [
        ({"type": "uniform"}, 0.5, 0.05),
        ({"type": "jeffreys"}, 0.02, 0.01),
        ({"type": "logistic", "lower": 0.5}, 0.5, 0.1),
        (point(0.7), 0.5, 0.05),
    ],
)
def test_false_alarms_stay_under_the_level(prior, null, level):
    assert level / 10 < false_alarm_rate(prior, null, level, 300) <= level


def test_an_e_value_that_lands_on_the_threshold_rejects(ask):
    request = cumulative((1, 1), (2, 2), (3, 3), prior=point(1), significance_level=0.25)
    assert ask("/sequential", request)["rejected_at"] == 1


@pytest.mark.parametrize("null, looks", [(0, [(0, 0), (0, 9), (1, 10)]), (1, [(0, 0), (9, 9), (9, 10)])])
def test_one_exception_refutes_a_null_of_zero_or_one(ask, null, looks):
    answer = ask("/sequential", cumulative(*looks, null_value=null))
    assert column(answer, "log_e_value") == pytest.approx([0, math.log(0.1), 1e308], rel=1e-10)
    assert (column(answer, "anytime_p_value"), answer["rejected_at"]) == ([1, 1, 0], 2)
    first, second, _ = column(answer, "confidence_interval")
    assert first == {"lower": 0, "upper": 1}
    reach = (0.1 * 0.05) ** (1 / 9)
    assert list(second.values()) == pytest.approx([reach, 1] if null else [0, 1 - reach], rel=1e-10)


def test_a_prior_that_is_ruled_out_rejects_nothing(ask):
    answer = ask("/sequential", cumulative((1, 2), prior=point(1)))
    assert (column(answer, "log_e_value"), answer["rejected_at"]) == ([None], None)
    assert column(answer, "confidence_interval") == [{"lower": 0, "upper": 1}]
    assert answer["warnings"][0]["code"] == "prior_ruled_out"


@pytest.mark.parametrize(
    "request_, pointer",
    [
        (cumulative((5, 10), (4, 20)), "/looks/1"),
        (cumulative((5, 10), (5, 10), (5, 9)), "/looks/2"),
        (cumulative((5, 10), (9, 12)), "/looks/1"),
        (cumulative((0, 1), (1, 2), (1, 3), null_value=0, prior=point(1)), "/looks/1"),
        (cumulative((0, 10**15), (0, 1)) | {"counting": "incremental"}, "/looks"),
        ({"looks": [counts(1, 2)]}, "/counting"),
        (cumulative(), "/looks"),
    ],
)
def test_refusals_name_the_look(refuse, request_, pointer):
    assert refuse("/sequential", request_)["errors"][0]["pointer"] == pointer
