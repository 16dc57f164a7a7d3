"""Two rates, paired or not, and an experiment's arms."""

import itertools
import math

import numpy as np
from fastapi import APIRouter
from scipy import special

from benchmarks.baseline import wire
from benchmarks.baseline.beta import Beta
from benchmarks.baseline.hierarchy import Contrast, Hierarchy
from benchmarks.baseline.main_questions import interval
from benchmarks.baseline.wire import evidence
from deciban import schemas
from deciban.schemas import Difference, ExpectedLoss, Interval, Ratio

router = APIRouter()

_SCORES, _WEIGHTS = special.roots_hermitenorm(18)
_LOG_WEIGHTS = np.log(_WEIGHTS) + _SCORES**2 / 2
_PAIRED_PRIOR = schemas.BetaPrior(type="beta", alpha=2, beta=2)


def _ratio(quantiles):
    return Ratio(quantiles[0], Interval(*quantiles[1:]))


def _counts(arms):
    return [each.successes for each in arms], [each.trials for each in arms]


def _fit(successes, trials, level):
    """The hierarchy, and each arm's mean and interval."""
    model = Hierarchy(successes, trials, 0.5, knee=0.7)  # A contrast needs smaller spreads.
    masses = model.samples()
    ends = model.quantiles(masses, np.array([(1 - level) / 2, (1 + level) / 2])).tolist()
    return model, [
        (mean, Interval(*each)) for mean, each in zip((masses @ model.rates).tolist(), ends, strict=True)
    ]


@router.post("/compare")
async def compare(request: wire.TwoArms) -> schemas.CompareAnswer:
    arms = request.a, request.b
    model, own = _fit(*_counts(arms), request.level)
    found = Contrast(model, 0, 1, request.level)
    a, b = (
        schemas.ArmAnswer(arm.successes, arm.trials, request.prior, *rate)
        for arm, rate in zip(arms, own, strict=True)
    )
    below, loss = found.at_most_equal, found.loss_a()
    return schemas.CompareAnswer(
        f"b's rate is {1 - below:.1%} likely to be the higher.", [], 1 - below, below, _ratio(found.ratio), 1 - below,
        below, None, Difference(found.mean_difference, Interval(*found.difference[1:])),
        ExpectedLoss(loss, loss - found.mean_difference), a, b, 1.0, None, request.level, request.evidence_scale,
        "hierarchical", _ratio(found.odds_ratio), evidence(model.log_heterogeneity, "different", "same"),
        request.prior, 0.5,
    )  # fmt: skip


def _arm_figures(successes, trials, level):
    model, own = _fit(successes, trials, level)
    highest, lowest, best = model.ranks()
    contrasts = [None, *(Contrast(model, 0, index, level) for index in range(1, len(trials)))]
    return model, zip(own, highest.tolist(), lowest.tolist(), contrasts, strict=True), best


@router.post("/experiment")
async def experiment(request: wire.Arms) -> schemas.ExperimentAnswer:
    model, figures, best = _arm_figures(*_counts(request.arms), request.level)
    arms = []
    for arm, ((mean, ends), highest, lowest, found) in zip(request.arms, figures, strict=True):
        against = (None,) * 3
        if found:
            difference = Difference(found.mean_difference, Interval(*found.difference[1:]))
            against = _ratio(found.ratio), difference, 1 - found.at_most_equal
        arms.append(
            schemas.ExperimentArmAnswer(
                arm.label, arm.successes, arm.trials, mean, ends, highest, lowest, best - mean, *against, None
            )
        )
    leader = max(arms, key=lambda arm: arm.probability_highest)
    return schemas.ExperimentAnswer(
        f"'{leader.label}' is {leader.probability_highest:.1%} likely to be highest.", [],
        evidence(model.log_heterogeneity, "different", "same"), arms, None, arms[0].label, request.prior, 0.5, 1.0,
        None, request.level, request.evidence_scale,
    )  # fmt: skip


@router.post("/experiment/batch")
async def experiment_batch(request: wire.ArmRows) -> schemas.ExperimentBatchAnswer:
    """Vectorised within each experiment, whose rows are together. Their grids differ, so it loops over them."""
    starts, rows = np.flatnonzero(np.diff(request.experiment, prepend=-1, append=-1)).tolist(), []
    for start, stop in itertools.pairwise(starts):
        model, figures, best = _arm_figures(
            request.successes[start:stop], request.trials[start:stop], request.level
        )
        for (mean, ends), highest, lowest, found in figures:
            against = [None] * 7
            if found:
                against = *found.ratio, found.mean_difference, *found.difference[1:], 1 - found.at_most_equal
            rows.append(
                (
                    mean,
                    ends.lower,
                    ends.upper,
                    highest,
                    lowest,
                    best - mean,
                    *against,
                    model.log_heterogeneity,
                )
            )
    *columns, log_factors = map(list, zip(*rows, strict=True))
    return schemas.ExperimentBatchAnswer(
        f"Answered {len(rows):,} rows.", [], len(rows), [], "", *columns, None, log_factors, None, None, None, None,
        len(starts) - 1, 0.5, None, None, None, request.prior, 1.0, None, request.level,
    )  # fmt: skip


def _beta_nodes(alpha, beta):
    """Gauss–Hermite rates and masses on the logit, for a column of Betas."""
    logits = np.log(alpha / beta) + np.sqrt(1 / alpha + 1 / beta) * _SCORES
    rates = special.expit(logits)
    logs = _LOG_WEIGHTS + (alpha + beta) * np.log(rates) - beta * logits
    masses = np.exp(logs - logs.max(axis=1, keepdims=True))
    return rates, masses / masses.sum(axis=1, keepdims=True)


@router.post("/compare/paired")
async def compare_paired(request: wire.Paired) -> schemas.PairedAnswer:
    """With w for b's share of the disagreements, b − a = s (2w − 1) and (b − a) / (b + a) = u (2w − 1).

    s and u are independent of w, so five quantiles take a few Newton steps together.
    """
    both, only_a, only_b, neither = request.both, request.only_a, request.only_b, request.neither
    items, wins, split = both + only_a + only_b + neither, only_b + 1, only_a + only_b + 2
    a, b = (
        schemas.ArmAnswer(
            passed, items, _PAIRED_PRIOR, (passed + 2) / (items + 4),
            interval(Beta(passed + 2, items - passed + 2), request.level),
        )
        for passed in (both + only_a, both + only_b)
    )  # fmt: skip
    scales, masses = _beta_nodes(split, np.array([[both + neither + 2]] * 2 + [[both + 1]] * 3))
    scales[2:] /= 2 - scales[2:]
    lower, upper = (1 - request.level) / 2, (1 + request.level) / 2
    tails, curve = np.array([lower, upper, 0.5, lower, upper]), Beta(wins, only_a + 1)
    values, log_norm = (
        (2 * curve.ppf(tails) - 1) * (scales * masses).sum(axis=1),
        special.betaln(wins, only_a + 1),
    )
    for _ in range(8):
        shares = (0.5 + 0.5 * values[:, None] / scales).clip(1e-12, 1 - 1e-12)
        density = np.exp(only_b * np.log(shares) + only_a * np.log1p(-shares) - log_norm) / (2 * scales)
        misses = (curve.cdf(shares) * masses).sum(axis=1) - tails
        values -= misses / (density * masses).sum(axis=1)
        if abs(misses).max() < 2e-4:
            break
    below, mean = float(curve.cdf(0.5)), b.mean - a.mean
    loss = float(split / (items + 4) * (below - 2 * wins / split * Beta(wins + 1, only_a + 1).cdf(0.5)))
    return schemas.PairedAnswer(
        f"b's rate is {1 - below:.1%} likely to be the higher.", [], 1 - below, below,
        _ratio(((1 + values[2:]) / (1 - values[2:])).tolist()), 1 - below, below, None,
        Difference(mean, Interval(*values[:2].tolist())), ExpectedLoss(loss + mean, loss), a, b, 1.0, None,
        request.level, request.evidence_scale, evidence(log_norm + (split - 2) * math.log(2), "different", "same"),
        both, only_a, only_b, neither, 1.0,
    )  # fmt: skip
