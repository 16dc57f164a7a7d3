"""What is the rate?"""

import math

import numpy as np

from deciban.core import likelihood
from deciban.core.estimate import density_grid, estimate, estimate_rows
from deciban.core.evidence import TIE
from deciban.core.priors import algebra, build
from deciban.core.priors.component import Prior
from deciban.core.priors.highest_density import mode_and_region
from deciban.core.priors.moments import effective_sample_size, moments
from deciban.core.priors.quantile import quantile
from deciban.questions.common import caveats, priors, wording
from deciban.questions.common.evidence import finite
from deciban.questions.common.rows import Rows, column, each_alone, heading
from deciban.questions.posterior.schema import (
    Density,
    PointMass,
    PosteriorAnswer,
    PosteriorBatchAnswer,
    PosteriorBatchRequest,
    PosteriorRequest,
    Predictive,
    Quantile,
    Tail,
)
from deciban.schemas.answers import Interval


def answer(request: PosteriorRequest) -> PosteriorAnswer:
    successes, trials, level = request.successes, request.trials, request.level
    prior = priors.resolve(request.prior)
    posterior, log_marginal = priors.update(prior, successes, trials)
    mean, median, sd, lower, upper = estimate(posterior, level)
    mode, region = mode_and_region(posterior, level)
    prior_size = effective_sample_size(prior)
    return PosteriorAnswer(
        summary=(
            f"From {wording.counts(successes, trials)}, the rate is about "
            f"{wording.rate_with_interval(mean, lower, upper, level)}, assuming {wording.prior(request.prior)}."
        ),
        warnings=caveats.about_prior(trials, log_marginal, prior_size),
        successes=successes,
        trials=trials,
        mean=mean,
        median=median,
        mode=finite(mode),
        sd=sd,
        equal_tailed_interval=Interval(lower, upper),
        highest_density_region=[Interval(*ends) for ends in region],
        posterior=priors.express(request.prior, posterior),
        log_marginal_likelihood=log_marginal,
        prior_effective_sample_size=finite(prior_size),
        quantiles=None
        if request.quantiles is None
        else [_quantile(posterior, each) for each in request.quantiles],
        tails=None if request.tails is None else [_tail(posterior, value) for value in request.tails],
        predictive=None if request.future_trials is None else _predictive(posterior, request.future_trials),
        support_interval=_support(prior, request, request.support_factor) if request.support_factor else None,
        density=_density(prior, posterior, request.density_points) if request.density_points else None,
        prior=request.prior,
        level=level,
        support_factor=request.support_factor,
    )


def answer_batch(request: PosteriorBatchRequest) -> PosteriorBatchAnswer:
    rows = Rows(request)
    columns = estimate_rows(priors.resolve(request.prior), rows.successes, rows.trials, request.level)
    errors = rows.errors(columns[0])
    mean, median, sd, lower, upper = map(column, columns)
    return PosteriorBatchAnswer(
        **heading(rows.count, errors, each_alone(wording.prior(request.prior))),
        mean=mean,
        median=median,
        sd=sd,
        lower=lower,
        upper=upper,
        prior=request.prior,
        level=request.level,
    )


def _quantile(posterior: Prior, probability: float) -> Quantile:
    if probability in (0, 1):
        return Quantile(probability, build.bounds(posterior)[int(probability)])
    return Quantile(probability, quantile(posterior, probability, 1 - probability))


def _tail(posterior: Prior, value: float) -> Tail:
    below, above, log_below, log_above = algebra.tails(posterior, value)
    return Tail(value, below, above, finite(log_below), finite(log_above))


def _predictive(posterior: Prior, trials: int) -> Predictive:
    mean, complement, sd = moments(posterior)
    spread = math.hypot(math.sqrt(trials * mean * complement), math.sqrt(trials * (trials - 1)) * sd)
    probabilities = np.exp(algebra.log_predictive(posterior, np.arange(trials + 1.0), trials))
    return Predictive(trials * mean, spread, probabilities.tolist())


def _support(prior: Prior, request: PosteriorRequest, factor: float) -> Interval | None:
    lower, upper = likelihood.support_interval(prior, request.successes, request.trials, factor, TIE)
    return None if math.isnan(lower) else Interval(lower, upper)


def _density(prior: Prior, posterior: Prior, points: int) -> Density:
    rates, after = density_grid(posterior, points), build.point_masses(posterior)
    return Density(
        rate=rates.tolist(),
        prior=column(algebra.densities(prior, rates).tolist()),
        posterior=column(algebra.densities(posterior, rates).tolist()),
        point_masses=[
            PointMass(value, math.exp(log_mass), math.exp(after.get(value, -math.inf)))
            for value, log_mass in sorted(build.point_masses(prior).items())
        ],
    )
