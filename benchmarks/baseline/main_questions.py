"""The four main questions and their batches."""

import math

import numpy as np
from fastapi import APIRouter
from scipy import optimize, special

from benchmarks.baseline import wire
from benchmarks.baseline.beta import Beta, log_choose, log_sequence, moments, shapes
from benchmarks.baseline.hierarchy import Hierarchy
from benchmarks.baseline.wire import evidence, log
from deciban.questions.bias_probability import schema as bias_schema
from deciban.questions.model_comparison import schema as comparison_schema
from deciban.questions.pool import schema as pool_schema
from deciban.questions.posterior import schema as posterior_schema
from deciban.schemas.answers import Interval
from deciban.schemas.priors import BetaPrior

router = APIRouter()


def interval(curve, level):
    return Interval(float(curve.ppf((1 - level) / 2)), float(curve.ppf((1 + level) / 2)))


def _densest(curve, alpha, beta, level):
    if min(alpha, beta) <= 1:
        return (
            Interval(0.0, float(curve.ppf(level)))
            if alpha < beta
            else Interval(float(curve.ppf(1 - level)), 1.0)
        )

    def imbalance(tail):
        lower, upper = curve.ppf(tail), curve.ppf(tail + level)
        return (alpha - 1) * math.log(upper / lower) + (beta - 1) * math.log((1 - upper) / (1 - lower))

    tail = optimize.brentq(imbalance, 1e-9, 1 - level - 1e-9, xtol=1e-10)
    return Interval(float(curve.ppf(tail)), float(curve.ppf(tail + level)))


@router.post("/posterior")
async def posterior(request: wire.Single) -> posterior_schema.PosteriorAnswer:
    successes, trials, prior = request.successes, request.trials, request.prior
    alpha, beta = shapes(prior, successes, trials - successes)
    curve, (mean, sd) = Beta(alpha, beta), moments(alpha, beta)
    ends = interval(curve, request.level)
    return posterior_schema.PosteriorAnswer(
        f"From {successes:,} of {trials:,}, the rate is about {mean:.3g} ({ends.lower:.3g} to {ends.upper:.3g}).",
        [], successes, trials, mean, float(curve.ppf(0.5)), (alpha - 1) / (alpha + beta - 2), sd, ends,
        [_densest(curve, alpha, beta, request.level)], BetaPrior(type="beta", alpha=alpha, beta=beta),
        float(log_choose(successes, trials) + log_sequence(prior, successes, trials - successes)),
        sum(shapes(prior)), None, None, None, None, None, prior, request.level, None, None,
    )  # fmt: skip


def _sides(request, successes=0, trials=0):
    curve = Beta(*shapes(request.prior, successes, trials - successes))
    return curve.cdf(request.fair_interval.lower), curve.sf(request.fair_interval.upper)


def _judge(request, successes, trials):
    before, (below, above) = float(sum(_sides(request))), map(float, _sides(request, successes, trials))
    biased, threshold = below + above, request.threshold
    log_factor = log(biased) - log(1 - biased) - math.log(before / (1 - before))
    verdict = threshold and (
        "biased" if biased >= threshold else "fair" if 1 - biased >= threshold else "undecided"
    )
    summary = f"From {successes:,} of {trials:,}, the rate is {biased:.1%} likely to be biased, up from {before:.1%}."
    return summary, biased, before, evidence(log_factor, "biased", "fair"), verdict, below, above


@router.post("/bias-probability")
async def bias_probability(request: wire.Single) -> bias_schema.BiasProbabilityAnswer:
    summary, biased, before, factor, verdict, below, above = _judge(
        request, request.successes, request.trials
    )
    return bias_schema.BiasProbabilityAnswer(
        summary, [], request.successes, request.trials, biased, before, factor, verdict, 1 - biased, below, above,
        log(biased), log(1 - biased), request.prior, request.fair_interval, None, request.threshold,
        request.evidence_scale,
    )  # fmt: skip


def _design_effect(samples, successes, trials):
    rate, squares = successes / trials, sum(each.trials**2 for each in samples) / trials**2
    scatter = sum((each.successes - each.trials * rate) ** 2 for each in samples)
    dispersion, freedom = scatter / (trials * rate * (1 - rate) * (1 - squares)), max(1, 1 / squares - 1)
    widening = (special.stdtrit(freedom + 1, 0.975) / 1.959963984540054) ** 2
    effect = 1 + widening * (dispersion * freedom / special.chdtri(freedom, 0.5) - 1)
    return float(max(1, min(effect, squares * trials, successes / 2, (trials - successes) / 2)))


def _headline(request, successes, trials):
    alpha, beta = shapes(request.prior, successes, trials - successes)
    curve = Beta(alpha, beta)
    rate = alpha / (alpha + beta), float(curve.ppf(0.5)), interval(curve, request.level)
    return rate, _judge(request, successes, trials)[:5]


def _own_rates(request):
    """Each sample's shrunken figures, and what the hierarchy says of them all."""
    model = Hierarchy(*zip(*[(each.successes, each.trials) for each in request.samples], strict=True), 1.0)
    fair, level, masses = (
        request.fair_interval,
        request.level,
        np.vstack([model.samples(), model.typical_and_next()]),
    )
    *own, typical, following = model.quantiles(
        masses, np.array([(1 - level) / 2, (1 + level) / 2, 0.5])
    ).tolist()
    *means, typical_mean, _ = (masses @ model.rates).tolist()
    below, within = model.at_most(masses[:-2], [fair.lower, fair.upper]).T
    highest, lowest, _ = model.ranks()
    intervals = [Interval(*each[:2]) for each in own]
    return zip(
        means, intervals, (1 - within + below).tolist(), highest.tolist(), lowest.tolist(), strict=True
    ), (
        evidence(model.log_heterogeneity, "different", "same"),
        pool_schema.RateEstimate(typical_mean, typical[2], Interval(*typical[:2])),
        model.logit_sd(),
        Interval(*following[:2]),
    )


@router.post("/pool")
async def pool(request: wire.Pool) -> pool_schema.PoolAnswer:
    successes = sum(each.successes for each in request.samples)
    trials = sum(each.trials for each in request.samples)
    rate, (summary, biased, before, factor, verdict) = _headline(request, successes, trials)
    summed, effect = pool_schema.Summed(biased, factor, rate[0], rate[2]), 1.0
    if request.model == "common":
        shrunken, spread = [(rate[0], rate[2], biased, None, None)] * len(request.samples), (None,) * 4
    else:
        (shrunken, spread), effect = _own_rates(request), _design_effect(request.samples, successes, trials)
        if effect > 1:
            rate, (summary, biased, before, factor, verdict) = _headline(
                request, successes / effect, trials / effect
            )
    samples, seen_successes, seen_trials = [], 0, 0
    for each, own in zip(request.samples, shrunken, strict=True):
        seen_successes, seen_trials = seen_successes + each.successes, seen_trials + each.trials
        views = (
            (each.successes, each.trials),
            (seen_successes, seen_trials),
            (successes - each.successes, trials - each.trials),
        )
        chances = [float(sum(_sides(request, *view))) for view in views]
        samples.append(pool_schema.SampleAnswer(None, each.successes, each.trials, *chances, *own))
    return pool_schema.PoolAnswer(
        summary, [], successes, trials, "common" if effect == 1 else "hierarchical", *rate, biased, before, factor,
        verdict, effect, successes / effect, trials / effect, summed, *spread, None, samples, request.prior,
        request.prior, request.fair_interval, 1.0, request.threshold, request.level, request.evidence_scale,
    )  # fmt: skip


@router.post("/model-comparison")
async def model_comparison(request: wire.Contest) -> comparison_schema.ModelComparisonAnswer:
    """For a point against a Beta, where the averaged quantiles have a closed form."""
    successes, failures, (null, other) = (
        request.successes,
        request.trials - request.successes,
        request.hypotheses,
    )
    orders = log_choose(successes, request.trials)
    logs = [float(orders + log_sequence(each.prior, successes, failures)) for each in (null, other)]
    log_factor, prior_chance = logs[0] - logs[1], null.weight / (null.weight + other.weight)
    log_odds = log_factor + math.log(null.weight / other.weight)
    chance, rest, value = float(special.expit(log_odds)), float(special.expit(-log_odds)), null.prior.value
    alpha, beta = shapes(other.prior, successes, failures)
    curve, (other_mean, other_sd) = Beta(alpha, beta), moments(alpha, beta)
    before_point = rest * curve.cdf(value)

    def quantile(probability):
        if before_point < probability <= before_point + chance:
            return value
        return float(curve.ppf((probability - (chance if probability > before_point else 0)) / rest))

    mean = chance * value + rest * other_mean
    sd = math.sqrt(rest * other_sd**2 + chance * rest * (value - other_mean) ** 2)
    best = null.name if chance > rest else other.name
    hypotheses = [
        comparison_schema.HypothesisAnswer(
            null.name, null.prior, prior_chance, chance, log(chance), logs[0], value,
            evidence(log_factor, null.name, other.name),
        ),
        comparison_schema.HypothesisAnswer(
            other.name, other.prior, 1 - prior_chance, rest, log(rest), logs[1], other_mean,
            evidence(-log_factor, other.name, null.name),
        ),
    ]  # fmt: skip
    ends = Interval(quantile((1 - request.level) / 2), quantile((1 + request.level) / 2))
    return comparison_schema.ModelComparisonAnswer(
        f"From {successes:,} of {request.trials:,}, '{best}' is the most probable at {max(chance, rest):.1%}.",
        [], successes, request.trials, best, hypotheses, [[0.0, log_factor], [-log_factor, 0.0]],
        comparison_schema.Averaged(mean, sd, ends), None, None, None, None, request.level, request.evidence_scale,
    )  # fmt: skip


def _columns(request):
    successes, trials = np.array(request.successes, float), np.array(request.trials, float)
    return (f"Answered {len(trials):,} rows.", [], len(trials), [], ""), successes, trials


@router.post("/posterior/batch")
async def posterior_batch(request: wire.Columns) -> posterior_schema.PosteriorBatchAnswer:
    head, successes, trials = _columns(request)
    alpha, beta = shapes(request.prior, successes, trials - successes)
    curve, (mean, sd) = Beta(alpha, beta), moments(alpha, beta)
    columns = mean, curve.ppf(0.5), sd, curve.ppf((1 - request.level) / 2), curve.ppf((1 + request.level) / 2)
    return posterior_schema.PosteriorBatchAnswer(
        *head, *(each.tolist() for each in columns), request.prior, request.level
    )


@router.post("/bias-probability/batch")
async def bias_probability_batch(request: wire.Columns) -> bias_schema.BiasProbabilityBatchAnswer:
    head, successes, trials = _columns(request)
    before, biased = float(sum(_sides(request))), np.minimum(sum(_sides(request, successes, trials)), 1)
    with np.errstate(divide="ignore"):
        log_biased, log_fair = np.log(biased), np.log1p(-biased)
    columns = biased, log_biased, log_fair, log_biased - log_fair - math.log(before / (1 - before))
    return bias_schema.BiasProbabilityBatchAnswer(
        *head, *(each.tolist() for each in columns), None, None, None, before, request.prior,
        request.fair_interval, None, None,
    )  # fmt: skip


@router.post("/model-comparison/batch")
async def model_comparison_batch(request: wire.Columns) -> comparison_schema.ModelComparisonBatchAnswer:
    """For two hypotheses of equal weight."""
    head, successes, trials = _columns(request)
    first, second = (log_sequence(each.prior, successes, trials - successes) for each in request.hypotheses)
    columns = [
        comparison_schema.HypothesisColumns(
            each.name, each.prior, 0.5, special.expit(logs).tolist(), logs.tolist()
        )
        for each, logs in zip(request.hypotheses, (first - second, second - first), strict=True)
    ]
    return comparison_schema.ModelComparisonBatchAnswer(*head, columns)
