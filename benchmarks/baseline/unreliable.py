"""`/likelihood-ratio` and `/prevalence`, for validation counts and the default priors."""

import math
from collections import Counter

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field
from scipy import special

from benchmarks.baseline import wire
from deciban.questions.likelihood_ratio import schema as ratios
from deciban.questions.prevalence.schema import PrevalenceAnswer, ValidationCounts
from deciban.schemas.answers import Interval
from deciban.schemas.priors import UNIFORM

router = APIRouter()

_HALF_STEPS = np.arange(28) + 0.5
_REACH = 16.0  # In standard deviations: the period of the inversion.


class Test(BaseModel):
    name: str
    outcomes: list[str]
    if_true: list[int]
    if_false: list[int]
    observed: list[str]


class Tests(wire.Assumptions):
    tests: list[Test] = Field(min_length=1)
    pseudocount: float = 1.0
    prior_probability: float | None = None


class Survey(wire.Single):
    sensitivity: ValidationCounts
    specificity: ValidationCounts


def _terms(test, repeats, pseudocount):
    """The sign, shape and power of each Gamma function in the moments of the ratio."""
    total, extra = sum(repeats.values()), pseudocount * len(test.outcomes)
    terms = [(-1, sum(test.if_true) + extra, total), (-1, sum(test.if_false) + extra, -total)]
    for index, times in repeats.items():
        terms += [
            (1, test.if_true[index] + pseudocount, times),
            (1, test.if_false[index] + pseudocount, -times),
        ]
    return terms


def _weigh(groups, level):
    """Gil-Pelaez's inversion and Newton's method, for both ends of every ratio at once."""
    sizes = [len(group) for group in groups]
    starts = np.cumsum([0, *sizes[:-1]])
    sign, shape, power = np.array([term for group in groups for term in group], float).T
    at_zero = special.gammaln(shape)
    factors, mean, variance = np.add.reduceat(
        [
            sign * np.sign(power) * (special.gammaln(shape + np.abs(power)) - at_zero),
            sign * power * special.digamma(shape),
            sign * power**2 * special.zeta(2, shape),
        ],
        starts,
        axis=1,
    )
    sd, steps = np.sqrt(variance), 2 * np.pi / _REACH * _HALF_STEPS
    logs = (
        special.loggamma(shape[:, None] + 1j * (power / np.repeat(sd, sizes))[:, None] * steps)
        - at_zero[:, None]
    )
    centred = np.add.reduceat(sign[:, None] * logs, starts) - 1j * (mean / sd)[:, None] * steps
    tails = np.array([(1 - level) / 2, (1 + level) / 2])
    scores = np.tile(special.ndtri(tails), (len(groups), 1))
    for _ in range(20):
        waves = np.exp(centred[:, None] - 1j * scores[..., None] * steps)
        below = 0.5 - waves.imag @ (1 / (np.pi * _HALF_STEPS))
        change = (below - tails) / (waves.real.sum(axis=2) * (2 / _REACH))
        scores -= np.clip(change, -0.4, 0.4)
        if np.abs(change).max() < 2e-3:
            break
    ends = (mean[:, None] + sd[:, None] * scores) / math.log(10)
    return [
        (wire.evidence(factor, "true", "false"), ratios.RatioInterval(10**lower, 10**upper, lower, upper))
        for factor, (lower, upper) in zip(factors.tolist(), ends.tolist(), strict=True)
    ]


@router.post("/likelihood-ratio")
async def likelihood_ratio(request: Tests) -> ratios.LikelihoodRatioAnswer:
    groups, places, everything = [], [], []
    for test in request.tests:
        repeats, first = Counter(map(test.outcomes.index, test.observed)), len(groups)
        groups += [_terms(test, {index: 1}, request.pseudocount) for index in range(len(test.outcomes))]
        own = first + next(iter(repeats))
        if len(test.observed) > 1:
            own = len(groups)
            groups.append(_terms(test, repeats, request.pseudocount))
        places.append((first, own, repeats))
        everything += groups[own]
    if len(places) > 1:
        groups.append(everything)
    found = _weigh(groups, request.level)
    tests = [
        ratios.WeighedTest(test.name, *found[own], [
            ratios.WeighedOutcome(outcome, repeats[index], False, *found[first + index])
            for index, outcome in enumerate(test.outcomes)
        ])
        for test, (first, own, repeats) in zip(request.tests, places, strict=True)
    ]  # fmt: skip
    evidence, interval = found[-1 if len(places) > 1 else places[0][1]]
    prior = request.prior_probability
    posterior = prior and 1 / (1 + (1 - prior) / (prior * evidence.bayes_factor))
    return ratios.LikelihoodRatioAnswer(
        f"The likelihood ratio is {evidence.bayes_factor:.3g} ({interval.lower:.3g} to {interval.upper:.3g}).", [],
        evidence, interval, posterior, tests, prior, request.pseudocount, request.level, request.evidence_scale,
    )  # fmt: skip


def _carriers(request):
    """The likely numbers of true cases, and the log probability of the positives given each: one convolution."""
    positives, items = request.successes, request.trials
    (hit, miss), (clear, alarm) = (
        (each.successes + 1, each.trials - each.successes + 1)
        for each in (request.sensitivity, request.specificity)
    )
    missed, false, seen = miss / (hit + miss), alarm / (clear + alarm), (positives + 0.5) / (items + 1)
    rate = min(max((seen - false) / (1 - missed - false), 0), 1)
    sds = math.sqrt(miss + 3) / (hit + miss), math.sqrt(alarm + 3) / (clear + alarm)
    spread = math.hypot(math.sqrt(seen * (1 - seen) / items), rate * sds[0], (1 - rate) * sds[1])
    reach = 7 * spread / (1 - missed - false)
    fewest, most = int(items * max(rate - reach, 0)), min(int(items * (rate + reach)) + 8, items)
    lost = np.arange(min(int(most * (missed + 7 * sds[0]) + 4 * math.sqrt(most)), items - positives) + 1.0)
    found = np.arange(max(fewest - lost[-1], 0), min(most, positives) + 1.0)

    def log_ways(total, part, first, second):
        rest = total - part
        shapes = special.gammaln(first + part) + special.gammaln(second + rest)
        return shapes - special.gammaln(part + 1) - special.gammaln(rest + 1)

    left, right = log_ways(positives, found, hit, alarm), log_ways(items - positives, lost, miss, clear)
    tilt = (hit + miss) / (hit + miss + items * rate) - (clear + alarm) / (clear + alarm + items * (1 - rate))
    left, right = left - tilt * found, right - tilt * lost  # Keeps the terms that matter from underflow.
    sums = np.convolve(np.exp(left - left.max()), np.exp(right - right.max()))
    counts = found[0] + np.arange(len(sums))
    kept = (fewest <= counts) & (counts <= most) & (sums > 0)
    counts = counts[kept]
    orders = special.gammaln(counts + 1) + special.gammaln(items - counts + 1)
    totals = special.gammaln(hit + miss + counts) + special.gammaln(clear + alarm + items - counts)
    scale = left.max() + right.max() - special.betaln(hit, miss) - special.betaln(clear, alarm)
    return (
        counts,
        np.log(sums[kept]) + tilt * counts + orders - totals + scale,
        math.lgamma(items + 1) - orders,
    )


@router.post("/prevalence")
async def prevalence(request: Survey) -> PrevalenceAnswer:
    """Under a uniform prior the posterior is a mixture of Betas, one for each number of true cases."""
    items, level = request.trials, request.level
    counts, logs, orders = _carriers(request)
    top = logs.max()
    kept = logs > top - 16
    counts, orders, weights = counts[kept], orders[kept], np.exp(logs[kept] - top)
    log_marginal = top + math.log(weights.sum() / (items + 1))
    weights /= weights.sum()
    mean = weights @ (counts + 1) / (items + 2)
    sd = math.sqrt(weights @ ((counts + 1) * (counts + 2)) / ((items + 2) * (items + 3)) - mean**2)
    beyond = 1 - np.cumsum(weights)
    columns = np.array([weights * (items + 1), weights * counts * (items + 1), beyond, beyond + weights]).T

    def read(rates):
        """The distribution function, the density and its log's slope."""
        chances = np.exp(orders + counts * special.logit(rates)[:, None] + items * np.log1p(-rates)[:, None])
        density, moment, after, before = (chances @ columns).T
        outside = special.bdtr(counts[0] - 1, items, rates) if counts[0] else 0
        below = 1 - outside - rates * after - (1 - rates) * before
        return below, density, (moment / density - items * rates) / (rates * (1 - rates))

    tails = np.array([(1 - level) / 2, 0.5, (1 + level) / 2, (1 - level) / 2, (1 + level) / 2])
    rates = np.interp(tails, 1 - beyond, (counts + 1) / (items + 2))
    at_zero, is_from_zero = weights[0] * (items + 1) * (counts[0] == 0), False
    for _ in range(40):
        below, density, slope = read(rates)
        change = (below - tails) / density
        if is_from_zero:
            change[3:] = 0, (below[4] - level) / density[4]
        else:  # The region's ends have one density, and the level between them.
            mass, tilt = below[4] - below[3] - level, math.log(density[4] / density[3])
            pivot = density[4] * slope[3] - density[3] * slope[4]
            change[3:] = (
                (mass * slope[4] - tilt * density[4]) / pivot,
                (mass * slope[3] - tilt * density[3]) / pivot,
            )
            is_from_zero = (
                at_zero > 0 and (change[3] >= rates[3] or slope[3] <= 0) and at_zero > density[4] / 2
            )
        rates = np.clip(rates - np.clip(change, -sd / 2, sd / 2), rates / 4, (3 + rates) / 4)
        if (np.abs(change) < 2e-3 * np.minimum(rates, sd)).all():
            break
    lower, median, upper, first, last = rates.tolist()
    return PrevalenceAnswer(
        f"The true rate is about {mean:.3g} ({lower:.3g} to {upper:.3g}).", [], request.successes, items, mean,
        median, sd, Interval(lower, upper), [Interval(0.0 if is_from_zero else first, last)],
        request.successes / items, log_marginal, *[None] * 9, request.sensitivity, request.specificity, UNIFORM,
        None, None, level, None, request.evidence_scale,
    )  # fmt: skip


def _validated_test(rng, number):
    outcomes = ["positive", "inconclusive", "negative"] if rng.random() < 0.5 else ["positive", "negative"]
    shares = np.array([0.75, 0.2, 0.05] if len(outcomes) == 3 else [0.92, 0.08])
    if_true, if_false = (
        (1 + rng.multinomial(int(10 ** rng.uniform(2, 3.7)), rng.dirichlet(100 * each))).tolist()
        for each in (shares, shares[::-1])
    )
    observed = ["positive"] * int(rng.choice([1, 1, 1, 2]))
    return {"name": f"test {number}", "outcomes": outcomes, "if_true": if_true, "if_false": if_false,
            "observed": observed}  # fmt: skip


def _survey(rng):
    def counts(rate, trials):
        return {"successes": int(rng.binomial(trials, rate)), "trials": trials}

    rate, sensitivity, specificity = (
        10 ** rng.uniform(-1.7, -0.2),
        rng.uniform(0.8, 0.98),
        rng.uniform(0.9, 0.995),
    )
    return counts(rate * sensitivity + (1 - rate) * (1 - specificity), int(10 ** rng.uniform(2.3, 4))) | {
        "sensitivity": counts(sensitivity, int(rng.integers(80, 400))),
        "specificity": counts(specificity, int(rng.integers(80, 600))),
    }


def requests(rng):
    tests = [
        {
            "tests": [_validated_test(rng, number) for number in range(rng.integers(1, 4))],
            "prior_probability": 0.01,
        }
        for _ in range(32)
    ]
    return {
        "likelihood ratio": ("/likelihood-ratio", tests),
        "prevalence": ("/prevalence", [_survey(rng) for _ in range(32)]),
    }
