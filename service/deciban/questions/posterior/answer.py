"""What is the rate?"""

import math

import numpy as np

from deciban.core import likelihood
from deciban.core.estimate import density_grid, estimate_rows
from deciban.core.evidence import TIE
from deciban.core.priors import algebra, build
from deciban.core.priors.component import Prior
from deciban.core.priors.moments import moments
from deciban.questions.common import caveats, priors, wording
from deciban.questions.common.assumed import assume
from deciban.questions.common.evidence import finite
from deciban.questions.common.learning import Learned
from deciban.questions.common.rows import Rows, about_weight, column, each_alone, heading
from deciban.questions.posterior.rates import AmongItems, InTheLongRun
from deciban.questions.posterior.schema import (
    MAX_LEARNING_WORK,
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
    prior, prior_size = assume(request.prior)
    posterior, log_marginal = priors.update(prior, successes, trials)
    rate = AmongItems(posterior, request) if request.population else InTheLongRun(posterior)
    mean, median, sd, lower, upper = rate.estimate(level)
    mode, region = rate.mode_and_region(level)
    is_census = request.population == trials
    warnings = [] if is_census else caveats.about_prior(trials, log_marginal, prior_size)
    claim = finding(request, mean, lower, upper)
    counts = wording.counts(successes, trials)
    return PosteriorAnswer(
        summary=wording.sentences(claim, f"every one was checked: {counts}")
        if is_census
        else wording.sentences(
            claim,
            f"this is from {counts}, assuming {wording.prior(request.prior)}",
            caveats.caution(warnings),
        ),
        warnings=warnings,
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
        else [Quantile(each, rate.quantile(each)) for each in request.quantiles],
        tails=None if request.tails is None else [_tail(rate, value) for value in request.tails],
        predictive=None if request.future_trials is None else _predictive(posterior, request.future_trials),
        support_interval=_support(prior, request, request.support_factor) if request.support_factor else None,
        density=_density(prior, posterior, request.density_points) if request.density_points else None,
        prior=request.prior,
        level=level,
        support_factor=request.support_factor,
        population=request.population,
    )


def answer_batch(request: PosteriorBatchRequest) -> PosteriorBatchAnswer:
    rows, spec, learned = Rows(request), request.prior, None
    if spec.type == "learned":
        learned = Learned(rows, MAX_LEARNING_WORK)
        spec = learned.spec
    (prior, prior_size), scored = assume(spec), learned or rows
    columns = estimate_rows(prior, scored.successes, scored.trials, request.level)
    warnings = about_weight(rows.trials, prior_size)
    if learned:
        columns = learned.for_every_row(columns)
        assumptions = (
            "The prior was learned from all the rows, which pulls each estimate towards their usual rates "
            f"(on average {wording.rate(moments(prior).mean)})."
        )
    else:
        assumptions = each_alone(wording.prior(spec), warnings)
    mean, median, sd, lower, upper = map(column, columns)
    return PosteriorBatchAnswer(
        **heading(rows.count, rows.errors(columns.mean), assumptions, warnings),
        mean=mean,
        median=median,
        sd=sd,
        lower=lower,
        upper=upper,
        prior=spec,
        level=request.level,
    )


def finding(request: PosteriorRequest, mean: float, lower: float, upper: float) -> str:
    subject = wording.subject(request.population)
    if not request.population or lower < upper:
        return f"{subject} is about {wording.estimate(mean, lower, upper, request.level)}"
    if request.population == request.trials:
        return f"{subject} is {wording.rate(mean)}"
    # One possible rate fills the interval, and the mean lies beside it.
    return f"{subject} is at least {wording.stated_percent(request.level)} likely to be {wording.rate(lower)}"


def _tail(rate: AmongItems | InTheLongRun, value: float) -> Tail:
    below, above, log_below, log_above = rate.tails(value)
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
