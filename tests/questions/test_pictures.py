"""The curves behind the plots, against closed forms."""

import json

import numpy as np
import pytest
from scipy import stats

from deciban.questions.bias_probability import answer as bias_probability, picture as bias_probability_picture
from deciban.questions.bias_probability.schema import BiasProbabilityRequest
from deciban.questions.compare import answer as compare, picture as compare_picture
from deciban.questions.compare.schema import CompareRequest
from deciban.questions.compare_paired import answer as compare_paired, picture as compare_paired_picture
from deciban.questions.compare_paired.schema import PairedRequest
from deciban.questions.model_comparison import answer as model_comparison, picture as model_comparison_picture
from deciban.questions.model_comparison.schema import ModelComparisonRequest
from deciban.questions.posterior import answer as posterior, picture as posterior_picture
from deciban.questions.posterior.schema import PosteriorRequest

SPIKE_AND_SLAB = {
    "type": "mixture",
    "components": [
        {"weight": 1, "prior": {"type": "point", "value": 0.5}},
        {"weight": 1, "prior": {"type": "uniform"}},
    ],
}


def parse(model, **body):
    return model.model_validate_json(json.dumps(body))


def mass(shape, lower=-1, upper=1):
    inside = (lower <= shape.values) & (shape.values <= upper)
    points = sum(each for value, each in shape.point_masses.items() if lower <= value <= upper)
    return np.trapezoid(shape.densities[inside], shape.values[inside]) + points


@pytest.mark.parametrize(
    ("successes", "trials"), [(8, 10), (0, 10**9), (999, 10**9), (3 * 10**11, 10**12), (10**14, 10**15)]
)
def test_the_span_holds_the_posterior_and_its_peak_fills_it(successes, trials):
    answer = posterior.answer(parse(PosteriorRequest, successes=successes, trials=trials))
    beliefs = posterior_picture.curves(answer)
    lower, upper = beliefs.posterior.span
    assert mass(beliefs.posterior) == pytest.approx(1, abs=2e-3)
    assert upper - lower < 12 * answer.sd
    assert (beliefs.overview is None) == (trials == 10)


def test_the_densities_are_the_prior_and_the_posterior():
    beliefs = posterior_picture.curves(posterior.answer(parse(PosteriorRequest, successes=8, trials=10)))
    assert beliefs.prior.densities == pytest.approx(1)
    assert beliefs.posterior.densities == pytest.approx(stats.beta.pdf(beliefs.posterior.values, 9, 3))


@pytest.mark.parametrize("prior", [{"type": "uniform"}, {"type": "logistic", "lower": 0.45}, SPIKE_AND_SLAB])
@pytest.mark.parametrize("stated", [None, 0.1])
def test_the_shaded_fair_area_is_the_answer(prior, stated):
    request = parse(
        BiasProbabilityRequest, successes=15, trials=20, prior=prior, prior_probability_biased=stated
    )
    answer, beliefs = bias_probability.answer(request), bias_probability_picture.curves(request)
    assert mass(beliefs.posterior, 0.4, 0.6) == pytest.approx(answer.probability_fair, abs=1e-4)
    assert mass(beliefs.prior, 0.4, 0.6) == pytest.approx(1 - answer.prior_probability_biased, abs=1e-4)
    assert mass(beliefs.posterior) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("successes", "trials"), [(9, 10), (0, 0), (500_700, 10**6)])
def test_predictions_are_binomial_and_flat(successes, trials):
    answer = model_comparison.answer(parse(ModelComparisonRequest, successes=successes, trials=trials))
    fair, biased = model_comparison_picture.curves(answer).by_name.values()
    assert successes in fair.successes
    assert np.exp(fair.log_probabilities) == pytest.approx(stats.binom.pmf(fair.successes, trials, 0.5))
    assert np.exp(biased.log_probabilities) == pytest.approx(1 / (trials + 1))


def difference(**body):
    return compare_picture.curves(compare.answer(parse(CompareRequest, **body))).difference


def test_two_uniform_rates_differ_by_a_triangle():
    shape = difference(
        a={"successes": 0, "trials": 0, "prior": {"type": "uniform"}}, b={"successes": 0, "trials": 0}
    )
    assert shape.densities == pytest.approx(1 - abs(shape.values), abs=1e-6)


def test_two_point_masses_make_one_in_the_difference():
    shape = difference(
        a={"successes": 0, "trials": 0, "prior": SPIKE_AND_SLAB},
        b={"successes": 0, "trials": 0},
        prior=SPIKE_AND_SLAB,
    )
    assert shape.point_masses == {0: pytest.approx(0.25)}
    assert mass(shape) == pytest.approx(1, abs=1e-3)


def test_a_paired_difference_has_the_dirichlet_moments():
    answer = compare_paired.answer(parse(PairedRequest, both=104, only_a=5, only_b=15, neither=40))
    shape = compare_paired_picture.curves(answer).difference
    dirichlet, contrast = stats.dirichlet([105, 6, 16, 41]), np.array([0, -1, 1, 0])
    mean = np.trapezoid(shape.values * shape.densities, shape.values)
    variance = np.trapezoid((shape.values - mean) ** 2 * shape.densities, shape.values)
    assert mean == pytest.approx(contrast @ dirichlet.mean(), rel=1e-3)
    assert variance == pytest.approx(contrast @ dirichlet.cov() @ contrast, rel=5e-3)
