"""The follow-up questions, under their default priors."""

import math

import numpy as np
from scipy import optimize, special

from benchmarks.baseline import wire
from benchmarks.baseline.beta import Beta, log_choose, log_sequence, moments, shapes
from benchmarks.baseline.main_questions import heterogeneity, interval
from benchmarks.baseline.wire import evidence
from deciban.schemas import compare as compare_schema
from deciban.schemas import multinomial as multinomial_schema
from deciban.schemas import plan as plan_schema
from deciban.schemas import sequential as sequential_schema
from deciban.schemas.answers import Interval
from deciban.schemas.priors import BetaPrior

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(48)
_PAIRED_PRIOR = BetaPrior(type="beta", alpha=2, beta=2)


def plan(request: wire.Contest) -> plan_schema.PlanAnswer:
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


def sequential(request: wire.Looks) -> sequential_schema.SequentialAnswer:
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
    looks = list(
        map(
            sequential_schema.LookAnswer,
            *columns,
            map(Interval, *special.expit(logits).tolist(), strict=False),
            strict=False,
        )
    )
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


def multinomial(request: wire.Categories) -> multinomial_schema.MultinomialAnswer:
    counts, size, trials = request.counts, len(request.counts), sum(request.counts)
    log_factor = _multinomial_log_factors(np.array([counts], float)).item()
    categories = [
        multinomial_schema.Category(
            None, count, 1 / size, (count + 1) / (trials + size),
            interval(Beta(count + 1, trials + size - count - 1), request.level),
        )
        for count in counts
    ]  # fmt: skip
    return multinomial_schema.MultinomialAnswer(
        f"From {trials:,} observations, the log Bayes factor is {log_factor:.3g}.", [],
        evidence(log_factor, "different", "as_expected"), math.exp(-max(log_factor, 0)), categories, trials,
        [size * 10.0**power for power in range(6)], None, request.level, request.evidence_scale,
    )  # fmt: skip


def multinomial_batch(request: wire.CategoryRows) -> multinomial_schema.MultinomialBatchAnswer:
    logs = _multinomial_log_factors(np.array(request.counts, float))
    return multinomial_schema.MultinomialBatchAnswer(
        f"Answered {len(logs):,} rows.", [], len(logs), [], logs.tolist(), np.exp(-np.maximum(logs, 0)).tolist(),
        None, None, None,
    )  # fmt: skip


def _nodes(alpha, beta):
    """Gauss–Legendre rates and masses over nearly all of a Beta."""
    ends = interval(Beta(alpha, beta), 1 - 1e-10)
    half = (ends.upper - ends.lower) / 2
    rates = ends.lower + half * (1 + _NODES)
    log_density = (alpha - 1) * np.log(rates) + (beta - 1) * np.log1p(-rates) - special.betaln(alpha, beta)
    return rates, half * _WEIGHTS * np.exp(log_density)


def _arm(prior, successes, trials, level):
    alpha, beta = shapes(prior, successes, trials - successes)
    return compare_schema.ArmAnswer(
        successes, trials, prior, alpha / (alpha + beta), interval(Beta(alpha, beta), level)
    )


def _two_rates(request, at_most, loss_of_b, spread, a, b):
    """The leading fields of an answer, from the distribution function of b − a."""
    mean, a_greater = b.mean - a.mean, at_most(0.0)
    tails = (1 - request.level) / 2, (1 + request.level) / 2
    ends = [
        optimize.brentq(
            lambda value, tail=tail: at_most(value) - tail, mean - 4 * spread, mean + 4 * spread, xtol=1e-7
        )
        for tail in tails
    ]
    return (
        f"b's rate is {1 - a_greater:.1%} likely to be the higher.", [], 1 - a_greater, a_greater,
        compare_schema.Difference(mean, Interval(*ends)), compare_schema.ExpectedLoss(loss_of_b + mean, loss_of_b),
        a, b, request.level, request.evidence_scale,
    )  # fmt: skip


def compare(request: wire.TwoArms) -> compare_schema.CompareAnswer:
    arms = request.a, request.b
    a, b = (_arm(request.prior, each.successes, each.trials, request.level) for each in arms)
    first, (alpha, beta) = (
        shapes(request.prior, each.successes, each.trials - each.successes) for each in arms
    )
    (rates, masses), curve = _nodes(*first), Beta(alpha, beta)
    loss = float(masses @ (rates * curve.cdf(rates) - b.mean * Beta(alpha + 1, beta).cdf(rates)))
    spread = math.hypot(moments(*first)[1], moments(alpha, beta)[1])
    head = _two_rates(
        request, lambda value: float(masses @ curve.cdf((rates + value).clip(0, 1))), loss, spread, a, b
    )
    counts = np.array([(each.successes, each.trials) for each in arms]).T
    return compare_schema.CompareAnswer(*head, heterogeneity(request.prior, *counts), request.prior, 1.0)


def compare_paired(request: wire.Paired) -> compare_schema.PairedAnswer:
    """b − a is the share of discordant items times 2 × b's share of them − 1, and the two are independent."""
    both, only_a, only_b, neither = request.both, request.only_a, request.only_b, request.neither
    items = both + only_a + only_b + neither
    a, b = (_arm(_PAIRED_PRIOR, both + wins, items, request.level) for wins in (only_a, only_b))
    (shares, masses), curve = _nodes(only_a + only_b + 2, both + neither + 2), Beta(only_b + 1, only_a + 1)
    below_half = (only_b + 1) / (only_a + only_b + 2) * Beta(only_b + 2, only_a + 1).cdf(0.5)
    loss = float(masses @ shares * (curve.cdf(0.5) - 2 * below_half))
    spread = math.sqrt(only_a + only_b + 2) / (items + 4)
    head = _two_rates(
        request,
        lambda value: float(masses @ curve.cdf((0.5 + 0.5 * value / shares).clip(0, 1))),
        loss,
        spread,
        a,
        b,
    )
    log_factor = special.betaln(only_a + 1, only_b + 1) + (only_a + only_b) * math.log(2)
    return compare_schema.PairedAnswer(
        *head, evidence(log_factor, "different", "same"), both, only_a, only_b, neither
    )
