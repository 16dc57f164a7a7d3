"""The accuracy promise, against the oracle, on seeded random inputs."""

import math

import pytest
from flint import arb

from tests import hard_inputs as hard
from tests.hard_inputs import seeded
from tests.oracle import Oracle, log, log_share, rate_at

PROMISE = 1e-10


def relative(expected):
    return None if expected == -math.inf else pytest.approx(float(expected), rel=PROMISE, abs=1e-300)


def log_factor(expected):
    return pytest.approx(expected, rel=PROMISE, abs=PROMISE)


def around(rate):
    return max(rate * (1 - PROMISE) - 1e-300, 0), min(rate * (1 + PROMISE) + 1e-300, 1)


def assert_quantile(oracle, value, probability):
    below, within, _ = oracle.split(*around(value))
    assert float(below / oracle.marginal) <= probability <= float((below + within) / oracle.marginal)


def scenario(rng):
    data = hard.counts(rng)
    prior = hard.prior(rng, data)
    return data | {"prior": prior}, Oracle(prior, **data)


@seeded(60)
def test_posterior(ask, rng):
    request, oracle = scenario(rng)
    value, probability = hard.rate_near(rng, request), hard.log_uniform(rng, rng.choice([1e-3, 1e-200]), 1)
    answer = ask("/posterior", request | {"tails": [value], "quantiles": [probability]})

    assert answer["log_marginal_likelihood"] == log_factor(log(oracle.marginal))
    below, at, above = oracle.split(value, value)
    assert answer["tails"][0] == {
        "value": value,
        "probability_below": relative(below / oracle.marginal),
        "probability_above": relative(above / oracle.marginal),
        "log_probability_below": relative(log_share(below, at + above)),
        "log_probability_above": relative(log_share(above, at + below)),
    }
    assert_quantile(oracle, answer["quantiles"][0]["value"], probability)
    assert_quantile(oracle, answer["median"], 0.5)
    assert_quantile(oracle, answer["equal_tailed_interval"]["upper"], 0.975)
    mean, sd = oracle.moments()
    assert (answer["mean"], answer["sd"]) == (relative(mean), relative(sd))


@seeded(40)
def test_highest_density_region(ask, rng):
    request, oracle = scenario(rng)
    level = rng.choice([0.95, 0.5, 0.999999, rng.random()])
    region = ask("/posterior", request | {"level": level})["highest_density_region"]

    points = {value: float(mass / oracle.marginal) for value, mass in oracle.points}
    held = sum(
        float(mass / oracle.marginal)
        for value, mass in oracle.points
        if {"lower": value, "upper": value} in region
    )
    if held >= level:
        assert all(each["lower"] == each["upper"] and each["lower"] in points for each in region)
        return
    ends = [(around(each["lower"]), around(each["upper"])) for each in region[len(points) :]]
    least = sum(oracle.curved(lower[1], upper[0]) for lower, upper in ends) / oracle.marginal
    most = sum(oracle.curved(lower[0], upper[1]) for lower, upper in ends) / oracle.marginal
    assert held + float(least) - 1e-14 <= level <= held + float(most) + 1e-14

    probes = [near for pair in ends for end in pair for near in end]
    probes += [hard.rate_near(rng, request) for _ in range(60)] + [
        float(rate_at(arb(each))) for each in range(-35, 35)
    ]
    probes = [probe for probe in probes if 1e-290 < probe < 1]
    inside = [probe for probe in probes if any(lower[1] <= probe <= upper[0] for lower, upper in ends)]
    outside = [probe for probe in probes if not any(lower[0] < probe < upper[1] for lower, upper in ends)]
    lowest_inside = min((log(oracle.density(probe)) for probe in inside), default=math.inf)
    assert lowest_inside + 1e-12 >= max((log(oracle.density(probe)) for probe in outside), default=-math.inf)


@seeded(60)
def test_bias_probability(ask, rng):
    request, oracle = scenario(rng)
    fair = hard.interval(rng, request)
    answer = ask("/bias-probability", request | {"fair_interval": fair})

    below, within, above = oracle.split(**fair)
    assert answer["probability_below"] == relative(below / oracle.marginal)
    assert answer["probability_above"] == relative(above / oracle.marginal)
    assert answer["probability_fair"] == relative(within / oracle.marginal)
    assert answer["log_probability_fair"] == relative(log_share(within, below + above))
    assert answer["log_probability_biased"] == relative(log_share(below + above, within))
    prior_below, prior_within, prior_above = Oracle(request["prior"]).split(**fair)
    assert answer["prior_probability_biased"] == relative(prior_below + prior_above)
    if prior_within == 0 or prior_below + prior_above == 0:
        assert answer["evidence"] is None
    else:
        factor = (below + above) / within / ((prior_below + prior_above) / prior_within)
        assert answer["evidence"]["log_bayes_factor"] == log_factor(log(factor))


def rows_and_oracles(rng, prior, rate):
    """Rows for a batch's own loops: hard ones, and ones of every size whose rate is near this one."""
    rows = [hard.counts(rng)]
    for most in (100, 1e4, 1e15):
        trials = round(hard.log_uniform(rng, 1, most))
        successes = trials * rate + 3 * rng.gauss() * math.sqrt(trials * rate * (1 - rate) + 1)
        rows.append({"successes": min(max(round(successes), 0), trials), "trials": trials})
    columns = {field: [row[field] for row in rows] for field in ("successes", "trials")}
    return columns | {"prior": prior}, [Oracle(prior, **row) for row in rows]


@seeded(10)
def test_quantiles_by_series(ask, rng):
    prior = {"type": "beta", "alpha": hard.shape(rng), "beta": hard.shape(rng)}
    request, oracles = rows_and_oracles(rng, prior, hard.rate(rng))
    level = rng.choice([0.95, rng.random(), 1 - hard.log_uniform(rng, 1e-15, 0.1)])
    answer = ask("/posterior/batch", request | {"level": level})
    for row, oracle in enumerate(oracles):
        assert_quantile(oracle, answer["lower"][row], (1 - level) / 2)
        assert_quantile(oracle, answer["median"][row], 0.5)
        _, within, above = oracle.split(*around(answer["upper"][row]))
        assert float(above / oracle.marginal) <= (1 - level) / 2 <= float((above + within) / oracle.marginal)


@pytest.mark.parametrize("family", ["beta", "logistic", "logit_normal"])
@seeded(4)
def test_bias_of_rows(ask, rng, family):
    limit = hard.rate(rng)
    scale = rng.choice([1, hard.log_uniform(rng, 0.05, 20)])
    shapes = {"alpha": hard.shape(rng), "beta": hard.shape(rng)}
    prior = {"type": family} | (shapes if family == "beta" else {"center": limit, "scale": scale})
    request, oracles = rows_and_oracles(rng, prior, limit)
    fair = {"lower": rng.choice([0, limit * rng.random(), limit * 0.999]), "upper": limit}
    answer = ask("/bias-probability/batch", request | {"fair_interval": fair})
    for row, oracle in enumerate(oracles):
        below, within, above = oracle.split(**fair)
        assert answer["probability_biased"][row] == relative((below + above) / oracle.marginal)
        assert answer["log_probability_fair"][row] == relative(log_share(within, below + above))
        assert answer["log_probability_biased"][row] == relative(log_share(below + above, within))


@seeded(30)
def test_model_comparison(ask, rng):
    data = hard.counts(rng)
    priors = [hard.prior(rng, data) for _ in range(rng.randint(2, 3))]
    if priors[0]["type"] not in ("point", "mixture") and rng.random() < 0.3:
        priors[1] = priors[0] | hard.interval(rng, data)
    weights = [rng.uniform(0.1, 5) for _ in priors]
    hypotheses = [
        {"name": str(index), "prior": each, "weight": weights[index]} for index, each in enumerate(priors)
    ]
    answer = ask("/model-comparison", data | {"hypotheses": hypotheses})

    marginals = [Oracle(each, **data).marginal for each in priors]
    for index, result in enumerate(answer["hypotheses"]):
        others = [other for other in range(len(priors)) if other != index]
        rest = sum(weights[other] * marginals[other] for other in others)
        factor = marginals[index] * sum(arb(weights[other]) for other in others) / rest
        assert result["log_marginal_likelihood"] == log_factor(log(marginals[index]))
        assert result["log_posterior_probability"] == relative(
            log_share(weights[index] * marginals[index], rest)
        )
        assert result["evidence"]["log_bayes_factor"] == log_factor(log(factor))
        assert answer["log_bayes_factors"][index] == [
            log_factor(log(marginals[index] / each)) for each in marginals
        ]


@seeded(15)
def test_deviance_moments(ask, rng):
    request, oracle = scenario(rng)
    successes, trials, prior = request["successes"], request["trials"], request.pop("prior")
    hypotheses = [{"name": "one", "prior": prior}, {"name": "same", "prior": prior}]
    answer = ask("/model-comparison", request | {"hypotheses": hypotheses, "include": ["deviance"]})[
        "deviance"
    ]

    def deviance(rate, rest):
        return -2 * (oracle.orders * rate**successes * rest ** (trials - successes)).log()

    mean = oracle.expect(deviance)
    miss = oracle.expect(lambda *rates: deviance(*rates) - mean)
    variance = oracle.expect(lambda *rates: (deviance(*rates) - mean).mid() ** 2) - miss * miss
    assert answer["mean"] == log_factor(float(mean))
    assert answer["pd"] == log_factor(float(variance / 2))
