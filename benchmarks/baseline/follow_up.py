"""The follow-up questions, under their default priors."""

import math

import numpy as np
from fastapi import APIRouter
from scipy import special

from benchmarks.baseline import wire
from benchmarks.baseline.beta import Beta, log_choose, log_sequence
from benchmarks.baseline.main_questions import interval
from benchmarks.baseline.wire import evidence
from deciban.questions.multinomial import schema as multinomial_schema
from deciban.questions.plan import schema as plan_schema
from deciban.questions.sequential import schema as sequential_schema
from deciban.schemas.answers import Interval

router = APIRouter()


@router.post("/plan")
async def plan(request: wire.Contest) -> plan_schema.PlanAnswer:
    """Tries each number of trials in turn, since the chance of winning saw-tooths."""
    successes, failures, target = (
        request.successes,
        request.trials - request.successes,
        math.log(request.target_bayes_factor),
    )
    so_far = [log_sequence(each.prior, successes, failures) for each in request.hypotheses]
    for more in range(1, 10**6):
        counts = np.arange(more + 1.0)
        logs = [
            log_sequence(each.prior, successes + counts, failures + more - counts)
            for each in request.hypotheses
        ]
        orders, log_factors = log_choose(counts, more), logs[0] - logs[1]
        chances = [np.exp(orders + after - before) for after, before in zip(logs, so_far, strict=True)]
        wins = np.array(
            [[each[log_factors >= target].sum(), each[log_factors <= -target].sum()] for each in chances]
        )
        if min(wins[0, 0], wins[1, 1]) >= request.power:
            break
    weights = special.softmax(so_far)
    prospects = [
        plan_schema.Prospects(
            each.name, each.prior, 0.5, weights[own], wins[own, own], wins[own, 1 - own], 1 - wins[own].sum(), 1.0
        )
        for own, each in enumerate(request.hypotheses)
    ]  # fmt: skip
    forecast = weights @ wins
    return plan_schema.PlanAnswer(
        f"It takes {more:,} more trials.", [], successes, request.trials, more, more, prospects,
        plan_schema.Forecast(forecast.tolist(), 1 - forecast.sum()), evidence(so_far[0] - so_far[1], "fair", "biased"),
        None, request.target_bayes_factor, request.power, None, request.evidence_scale,
    )  # fmt: skip


@router.post("/sequential")
async def sequential(request: wire.Looks) -> sequential_schema.SequentialAnswer:
    """For incremental looks with both outcomes seen. Newton's method finds all the intervals at once."""
    successes, trials = np.cumsum([(each.successes, each.trials) for each in request.looks], axis=0).T
    failures, null = trials - successes, request.null_value
    marginals = log_sequence(request.prior, successes, failures)
    log_e_values = marginals - successes * math.log(null) - failures * math.log1p(-null)
    p_values = np.minimum.accumulate(np.exp(-np.maximum(log_e_values, 0)))
    logits = np.log(successes / failures) + np.array([[-4], [4]]) * np.sqrt(1 / successes + 1 / failures)
    floor = marginals + math.log(request.significance_level)
    for _ in range(6):
        excess = trials * special.log_expit(logits) - failures * logits - floor
        logits -= excess / (successes - trials * special.expit(logits))
    columns = [each.tolist() for each in (successes, trials, log_e_values, p_values)]
    intervals = map(Interval, *special.expit(logits).tolist(), strict=True)
    looks = list(map(sequential_schema.LookAnswer, *columns, intervals, strict=True))
    rejected = np.flatnonzero(p_values <= request.significance_level).tolist()
    return sequential_schema.SequentialAnswer(
        f"The anytime p-value is {p_values[-1]:.3g}.", [], looks[-1].successes, looks[-1].trials,
        rejected[0] if rejected else None, looks, request.counting, null, request.prior, request.significance_level,
    )  # fmt: skip


def _multinomial_log_factors(counts):
    categories, total = counts.shape[-1], counts.sum(axis=-1)
    shape = 10.0 ** np.arange(6)[:, None]
    rising = special.gammaln(shape[..., None] + counts).sum(axis=-1) - categories * special.gammaln(shape)
    logs = rising - special.gammaln(categories * shape + total) + special.gammaln(categories * shape)
    return np.logaddexp.reduce(logs) - math.log(6) + total * math.log(categories)


@router.post("/multinomial")
async def multinomial(request: wire.Categories) -> multinomial_schema.MultinomialAnswer:
    counts, size, trials = request.counts, len(request.counts), sum(request.counts)
    log_factor = _multinomial_log_factors(np.array([counts], float)).item()
    categories = [
        multinomial_schema.Category(
            None, count, 1 / size, (count + 2 / size) / (trials + 2),
            interval(Beta(count + 1, trials - count + 1), request.level),
        )
        for count in counts
    ]  # fmt: skip
    return multinomial_schema.MultinomialAnswer(
        f"From {trials:,} observations, the log Bayes factor is {log_factor:.3g}.", [],
        evidence(log_factor, "different", "as_expected"), math.exp(-max(log_factor, 0)), categories, trials,
        [size * 10.0**power for power in range(6)], None, request.level, request.evidence_scale,
    )  # fmt: skip


@router.post("/multinomial/batch")
async def multinomial_batch(request: wire.CategoryRows) -> multinomial_schema.MultinomialBatchAnswer:
    logs = _multinomial_log_factors(np.array(request.counts, float))
    return multinomial_schema.MultinomialBatchAnswer(
        f"Answered {len(logs):,} rows.", [], len(logs), [], "", logs.tolist(), np.exp(-np.maximum(logs, 0)).tolist(),
        None, None, None,
    )  # fmt: skip
