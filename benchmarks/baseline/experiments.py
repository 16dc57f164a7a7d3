"""The monitor, its plan and events over exposure, on fixed grids that suit ordinary counts."""

import math

import numpy as np
from fastapi import APIRouter
from numpy.polynomial import chebyshev
from pydantic import BaseModel, Field
from scipy import optimize, special

from benchmarks.baseline.wire import Counts, evidence
from deciban.questions.compare.schema import Difference, ExpectedLoss, Ratio
from deciban.questions.compare_exposure.schema import EventRate, ExposureAnswer
from deciban.questions.compare_plan.schema import ComparePlanAnswer
from deciban.questions.compare_sequential.schema import MonitorAnswer, MonitorLook, OddsRatioInterval, Totals
from deciban.schemas.answers import Interval

router = APIRouter()

_TERMS = 14
_NODES = chebyshev.chebpts1(_TERMS)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _TERMS - 1)).T
_TO_INTEGRAL = _TO_SERIES @ chebyshev.chebint(np.eye(_TERMS), lbnd=0).T
_ORDERS = np.arange(_TERMS + 1)

_ROOTS, _WEIGHTS = np.polynomial.legendre.leggauss(40)
_PLACES, _SHARES = (_ROOTS + 1) / 2, _WEIGHTS / 2
# Masses at a Gauss rule's nodes to the Chebyshev series of their running sum.
_TO_RUNNING_SUM = (
    np.linalg.inv(chebyshev.chebvander(_ROOTS, 39)).T
    / _WEIGHTS[:, None]
    @ chebyshev.chebint(np.eye(40), lbnd=-1).T
)
_FINE = np.linspace(0, 1, 1025)
_TO_FINE_SUMS = _TO_RUNNING_SUM @ chebyshev.chebvander(2 * _FINE - 1, 40).T
_HERMITE, _HERMITE_WEIGHTS = special.roots_hermitenorm(9)

_GRID = 0.4
_GREGORY = np.array([95 / 288, 317 / 240, 23 / 30, 793 / 720, 157 / 160])
_LAGS = _GRID * np.arange(-15, 16)


class Settings(BaseModel):
    significance_level: float = Field(0.05, gt=0, lt=1)
    logit_sd_scale: float = Field(0.5, gt=0)
    odds_ratio_limit: float = Field(1.0, gt=0)
    expected_odds_ratio: float | None = None


class Look(BaseModel):
    a: Counts
    b: Counts


class Looks(Settings):
    looks: list[Look]
    counting: str


class Plan(Settings):
    baseline: float = Field(gt=0, lt=1)
    ratio: float = Field(gt=0)
    power: float = 0.8
    looks: int = 1
    share_b: float = 0.5


class Exposed(BaseModel):
    events: int = Field(ge=0)
    exposure: float = Field(gt=0)


class Exposures(BaseModel):
    a: Exposed
    b: Exposed
    logit_sd_scale: float = Field(0.5, gt=0)
    ratio_limit: float = 1.0
    threshold: float | None = None
    level: float = Field(0.95, gt=0, lt=1)
    evidence_scale: str = "lee_wagenmakers"


def _effect_prior(effects, scale):
    size = math.sqrt(2) * scale
    return special.k0(np.abs(effects) / size) / (math.pi * size)


def _fitted_successes(b_trials, a_trials, total, odds):
    """b's successes in the table with these margins and this odds ratio."""
    linear = a_trials - total + odds * (b_trials + total)
    product = odds * b_trials * total
    return 2 * product / (linear + np.sqrt(linear**2 + 4 * (1 - odds) * product))


@router.post("/compare/sequential")
async def monitor(request: Looks) -> MonitorAnswer:
    """The hypergeometric mean from its expansion, interpolated in the effect and summed over the looks."""
    counts = np.array([(k.a.successes, k.a.trials, k.b.successes, k.b.trials) for k in request.looks])
    totals = counts if request.counting == "cumulative" else counts.cumsum(0)
    a, a_trials, b, b_trials = np.diff(totals, axis=0, prepend=0).T[:, :, None].astype(float)
    limit, alpha = request.odds_ratio_limit, request.significance_level
    cells = totals[:, [2, 3, 0, 1]] + 0.5
    cells[:, 1::2] -= cells[:, ::2] - 0.5
    guesses, sds = np.log(cells) @ [1, -1, -1, 1] - math.log(limit), np.sqrt((1 / cells).sum(1))
    reach = (np.abs(guesses) + 6 * sds).max()

    x = _fitted_successes(b_trials, a_trials, a + b, limit * np.exp(reach * _NODES))
    inverses = 1 / np.array([x, a_trials - a - b + x, b_trials - x, a + b - x])
    products, sums, squares = inverses[::2] * inverses[1::2], inverses[::2] + inverses[1::2], inverses**2
    variance = 1 / (sums[0] + sums[1])
    first = variance**2 * (products[1] - products[0])
    skew = squares[0] + squares[1] - squares[2] - squares[3]
    slope = variance * (2 * first * skew + variance * (products * sums).sum(0))
    scores = (b - x - first * (1 + first**2 / variance + slope)).cumsum(0)
    series, score_series = reach * scores @ _TO_INTEGRAL, scores @ _TO_SERIES

    # Even steps where the likelihood needs them, and ever shorter ones into the prior's peak.
    unit = 2 * sds[-1]
    steps = np.arange(-2.8, reach / unit + 1, 0.35)
    exponents = steps - np.exp(-steps)
    side, widths = (
        unit * np.logaddexp(0, exponents),
        0.35 * unit * special.expit(exponents) * (1 + np.exp(-steps)),
    )
    side, widths = side[side < reach], widths[side < reach]
    effects, widths = np.concatenate([-side, side]), np.tile(widths, 2)
    prior = np.tile(_effect_prior(side, request.logit_sd_scale), 2)
    if request.expected_odds_ratio:
        center = math.log(request.expected_odds_ratio / limit)
        prior = (
            prior + np.exp(-4.5 * (effects / center - 1) ** 2) * 3 / (abs(center) * math.sqrt(2 * math.pi))
        ) / 2
    logs = series @ np.cos(np.outer(_ORDERS, np.arccos(effects / reach)))
    tops = logs.max(1)
    log_e = tops + np.log(np.exp(logs - tops[:, None]) @ (prior * widths))

    level = log_e + math.log(alpha)
    points = guesses + np.outer([-1, 1, 0], sds * np.sqrt(2 * (tops - level)))
    for _ in range(3):
        basis = np.cos(np.arccos(points / reach)[..., None] * _ORDERS)
        slopes = (basis[..., :-1] * score_series).sum(-1)
        points[:2] -= ((basis[:2] * series).sum(-1) - level) / slopes[:2]
        points[2] += slopes[2] * sds**2
    lower, upper, best = (limit * np.exp(points)).tolist()

    p_values = np.exp(-np.maximum.accumulate(log_e.clip(0))).tolist()
    looks = [
        MonitorLook(Totals(*row[:2]), Totals(*row[2:]), log, p, ratio, OddsRatioInterval(low, high))
        for row, log, p, ratio, low, high in zip(
            totals.tolist(), log_e.tolist(), p_values, best, lower, upper, strict=True
        )
    ]
    decided_at = next((index for index, p in enumerate(p_values) if p <= alpha), None)
    verdict = "undecided" if decided_at is None else "above" if best[decided_at] > limit else "below"
    return MonitorAnswer(
        f"The verdict is {verdict}: the odds ratio is {lower[-1]:.3g} to {upper[-1]:.3g}.", [], verdict, decided_at,
        p_values[-1], looks[-1].odds_ratio_interval, looks, request.counting, alpha, request.logit_sd_scale, limit,
        request.expected_odds_ratio,
    )  # fmt: skip


def _boundaries(request, effect, informations):
    """The normal score at which each look's e-value reaches 1 / α, by Newton's method on all looks at once."""
    scale = request.logit_sd_scale
    knee = min(1 / math.sqrt(2 * informations[-1]), scale)
    places = np.arange(0.125, math.asinh(8 * scale / knee), 0.25)
    spreads = knee * np.sinh(places)
    weights = (
        0.25 * knee * np.cosh(places) * np.exp(-0.5 * (spreads / scale) ** 2) * math.sqrt(2 / math.pi) / scale
    )
    variances, centers = 2 * spreads**2, np.zeros(len(spreads))
    if request.expected_odds_ratio:
        center = math.copysign(1, effect) * math.log(request.expected_odds_ratio / request.odds_ratio_limit)
        weights = np.append(weights, 1) / 2
        variances, centers = np.append(variances, center**2 / 9), np.append(centers, center)
    shrinking, centers = 1 / (1 + np.outer(informations, variances)), np.outer(np.sqrt(informations), centers)
    heights = (
        request.significance_level * weights * np.sqrt(shrinking) * np.exp(-0.5 * centers**2 * shrinking)
    )
    slopes, curvatures, scores = centers * shrinking, 1 - shrinking, np.full((len(informations), 1), 3.2)
    for _ in range(20):
        terms = heights * np.exp(scores * (slopes + 0.5 * curvatures * scores))
        totals = terms.sum(1)
        steps = np.log(totals) * totals / (terms * (slopes + curvatures * scores)).sum(1)
        scores[:, 0] -= steps
        if np.abs(steps).max() < 3e-3:
            break
    return scores[:, 0]


@router.post("/compare/plan")
async def plan(request: Plan) -> ComparePlanAnswer:
    """A random walk against the monitor's boundary, convolved from look to look."""
    a_rate, b_rate, share, looks = (
        request.baseline,
        request.baseline * request.ratio,
        request.share_b,
        request.looks,
    )
    odds_ratio = request.ratio * (1 - a_rate) / (1 - b_rate)
    effect, total = math.log(odds_ratio / request.odds_ratio_limit), share * b_rate + (1 - share) * a_rate
    x = float(_fitted_successes(share, 1 - share, total, request.odds_ratio_limit))
    null = np.array([x, share - x, total - x, 1 - share - total + x])
    true = np.array([share * b_rate, share * (1 - b_rate), (1 - share) * a_rate, (1 - share) * (1 - a_rate)])
    logs, variances = np.log(true / null), np.array([true[0] * (1 - b_rate), true[2] * (1 - a_rate)])
    deviance = 2 * float(true @ logs)
    sd = math.sqrt(variances @ (logs[::2] - logs[1::2]) ** 2 / deviance)
    steps = np.arange(1.0, looks + 1)
    roots, target, used = np.sqrt(steps), special.ndtri(request.power), {}

    def surplus(score):
        drifts = score * roots / math.sqrt(looks)
        scores = _boundaries(request, effect, (drifts / effect) ** 2)
        skews = (sd - 1) * (4 / np.maximum(drifts, 0.5 * scores) - 2 / scores)
        tops = np.minimum((scores + skews - drifts) / sd, 6) * roots
        if looks == 1:
            used[score] = 1.0
            return -tops[0] - target
        shifts = np.diff(tops, prepend=0)
        lags = np.round(shifts / _GRID)
        kernels = np.exp(-0.5 * (_LAGS + (_GRID * lags - shifts)[:, None]) ** 2) * (
            _GRID / math.sqrt(2 * math.pi)
        )
        masses, running = np.ones(1), [1.0]
        for kernel, lag in zip(kernels, lags.astype(int).tolist(), strict=True):
            masses = np.convolve(masses, kernel)
            masses = masses[15 - lag : 140] if lag <= 15 else np.concatenate([np.zeros(lag - 15), masses])
            masses[:5] *= _GREGORY
            running.append(masses.sum())
        used[score] = sum(running[:-1]) / looks
        return -special.ndtri(running[-1]) - target

    score = optimize.brentq(surplus, 2.5, 5.5, xtol=1e-5)
    trials, null_variance = score**2 / deviance, 1 / (1 / null).sum()
    weight = null_variance * (1 / null[0] + 1 / null[1])
    critical = -special.ndtri(request.significance_level / 2) * math.sqrt(null_variance)
    fixed = ((critical + target * math.sqrt(variances @ [weight**2, (1 - weight) ** 2])) / (true[0] - x)) ** 2
    return ComparePlanAnswer(
        f"Plan {trials / 2:,.0f} trials an arm.", [], math.ceil(trials / 2), math.ceil(trials / 2 * used[score]),
        math.ceil(fixed / 2), math.ceil(trials * (1 - share)), math.ceil(trials * share), odds_ratio, "large_sample",
        **vars(request),
    )  # fmt: skip


@router.post("/compare/exposure")
async def exposure(request: Exposures) -> ExposureAnswer:
    """A Gauss rule on each side of the prior's peak, and Newton's method on the six ends of the rates at once."""
    a, b, tail = request.a, request.b, (1 - request.level) / 2
    offset, shape = math.log(b.exposure / a.exposure), a.events + b.events + 0.5
    guess = math.log((b.events + 0.5) / (a.events + 0.5)) - offset
    reach = 6 * math.sqrt(1 / (a.events + 0.5) + 1 / (b.events + 0.5))
    # Each side runs over the cube root of the distance from 0, which flattens the peak.
    bounds = np.cbrt(
        [
            min(guess - reach, -reach / 4),
            min(guess + reach, 0),
            max(guess - reach, 0),
            max(guess + reach, reach / 4),
        ]
    )
    starts, lengths = bounds[::2, None], (bounds[1::2] - bounds[::2])[:, None]
    places = starts + lengths * _PLACES
    effects = places**3
    logs = b.events * effects - (shape - 0.5) * (np.logaddexp(0, offset + effects) - np.logaddexp(0, offset))
    masses = (
        np.exp(logs - logs.max())
        * _effect_prior(effects, request.logit_sd_scale)
        * 3
        * places**2
        * lengths
        * _SHARES
    )
    log_factor = logs.max() + math.log(masses.sum())
    masses /= masses.sum()
    a_greater, b_greater = masses.sum(1).tolist()
    sums, fine = (
        (masses @ _TO_FINE_SUMS + [[0], [a_greater]]).ravel(),
        (starts + lengths * _FINE).ravel() ** 3,
    )
    median, lower, upper = np.exp(np.interp([0.5, tail, 1 - tail], sums, fine)).tolist()
    above = (
        b_greater if request.ratio_limit == 1 else 1 - np.interp(math.log(request.ratio_limit), fine, sums)
    )

    masses, b_shares = masses.ravel(), special.expit(offset + effects.ravel())
    shares = np.array(
        [
            (1 - b_shares) / a.exposure,
            b_shares / b.exposure,
            b_shares / b.exposure - (1 - b_shares) / a.exposure,
        ]
    )
    means = shape * shares @ masses
    sds = np.sqrt(shape * (shape + 1) * shares**2 @ masses - means**2)
    targets, shares = np.array([tail, 1 - tail]), shares[:, None]
    ends = means[:, None] + sds[:, None] * special.ndtri(targets)
    for _ in range(20):
        totals = (ends[:2, :, None] / shares[:2]).clip(1e-300)
        densities = np.exp(shape * np.log(totals) - totals - special.gammaln(shape)) @ masses / ends[:2]
        steps = (special.gammainc(shape, totals) @ masses - targets) / densities
        ends[:2] -= steps
        if (np.abs(steps) < 3e-3 * sds[:2, None]).all():
            break
    # The difference varies far more with the effect than with the total, so it is averaged over the total.
    totals = shape * (1 - 1 / (9 * shape) + _HERMITE / math.sqrt(9 * shape)) ** 3
    weights = _HERMITE_WEIGHTS * np.exp(
        (shape - 1 / 3) * np.log(totals / shape) - totals + shape + _HERMITE**2 / 2
    )
    fine_shares = special.expit(offset + fine) * (1 / a.exposure + 1 / b.exposure) - 1 / a.exposure
    for _ in range(20):
        near = ends[2, :, None] + [0, 1e-2 * sds[2]]
        below = np.interp(near[..., None] / totals, fine_shares, sums) @ weights / weights.sum()
        steps = (below[:, 0] - targets) * 1e-2 * sds[2] / (below[:, 1] - below[:, 0])
        ends[2] -= steps
        if np.abs(steps).max() < 1e-3 * sds[2]:
            break

    loss_a = shape * float(shares[2, 0].clip(0) @ masses)
    verdict = None
    if request.threshold:
        verdict = (
            "above"
            if above >= request.threshold
            else "below"
            if 1 - above >= request.threshold
            else "undecided"
        )
    means, intervals = means.tolist(), [Interval(*pair) for pair in ends.tolist()]
    return ExposureAnswer(
        f"b's rate is {median:.3g} times a's.", [], b_greater, a_greater, Ratio(median, Interval(lower, upper)),
        float(above), verdict, evidence(log_factor, "different", "same"), Difference(means[2], intervals[2]),
        ExpectedLoss(loss_a, loss_a - means[2]), EventRate(a.events, a.exposure, means[0], intervals[0]),
        EventRate(b.events, b.exposure, means[1], intervals[1]), request.logit_sd_scale, request.ratio_limit,
        request.threshold, request.level, request.evidence_scale,
    )  # fmt: skip


def requests(rng):
    def looks():
        rate, lift, trials = rng.uniform(0.03, 0.3), rng.uniform(0.95, 1.1), int(rng.integers(2000, 20_000))
        days = [
            {
                name: {"successes": int(rng.binomial(trials, each)), "trials": trials}
                for name, each in (("a", rate), ("b", rate * lift))
            }
            for _ in range(rng.integers(7, 29))
        ]
        return {"looks": days, "counting": "incremental"}

    def design():
        looks = int(rng.choice([1, 7, 14, 28]))
        return {"baseline": rng.uniform(0.01, 0.3), "ratio": rng.uniform(1.02, 1.2), "looks": looks}

    def events():
        rate = rng.uniform(0.5, 5)
        return {
            name: {"events": int(rng.poisson(rate * rng.uniform(0.85, 1.15) * hours)), "exposure": hours}
            for name, hours in zip("ab", rng.uniform(100, 400, 2).tolist(), strict=True)
        }

    return {
        name: (f"/compare/{name.split()[-1]}", [body() for _ in range(32)])
        for name, body in (
            ("compare sequential", looks),
            ("compare plan", design),
            ("compare exposure", events),
        )
    }
