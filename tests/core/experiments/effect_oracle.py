"""The monitor and events over exposure the slow way: each look's whole law, and SciPy's adaptive quadrature."""

import math
from itertools import pairwise

import mpmath
import numpy as np
from scipy import integrate, optimize, special, stats


def table_log_likelihood(b_successes, b_failures, a_successes, a_failures):
    """A function of the log odds ratio, up to a constant, by enumerating the tables with these margins."""
    down, up = np.arange(min(b_successes, a_failures)), np.arange(min(b_failures, a_successes))
    rises = np.log(
        (b_failures - up) / (b_successes + up + 1.0) * (a_successes - up) / (a_failures + up + 1.0)
    )
    falls = np.log(
        (b_successes - down) / (b_failures + down + 1.0) * (a_failures - down) / (a_successes + down + 1.0)
    )
    logs = np.concatenate([falls.cumsum()[::-1], [0.0], rises.cumsum()])
    shifts = np.arange(-len(down), len(up) + 1)

    def log_likelihood(log_odds_ratio):
        terms = logs + shifts * log_odds_ratio
        return -terms.max() - math.log(np.exp(terms - terms.max()).sum())

    return log_likelihood


def table_score(b_successes, b_failures, a_successes, a_failures, odds_ratio):
    """b's successes less their mean, in 60 digits, summing outward from the table with that odds ratio."""
    with mpmath.workdps(60):
        odds = mpmath.mpf(odds_ratio)

        def ratio(shift):
            numerator = odds * (b_failures - shift) * (a_successes - shift)
            return numerator / ((b_successes + shift + 1) * (a_failures + shift + 1))

        least, most = -min(b_successes, a_failures), min(b_failures, a_successes)
        low, high = least, most
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if ratio(middle) > 1 else (low, middle)
        total, moment = mpmath.mpf(1), mpmath.mpf(0)
        for step, end in ((1, most), (-1, least)):
            shift, term = low, mpmath.mpf(1)
            while shift != end and term > 1e-25:
                term = term * ratio(shift) if step > 0 else term / ratio(shift - 1)
                shift += step
                total, moment = total + term, moment + term * (shift - low)
        return float(-low - moment / total)


def log_prior(effect, scale, expected=None):
    size = math.sqrt(2) * scale
    general = math.log(special.k0e(abs(effect) / size) / (math.pi * size)) - abs(effect) / size
    if expected is None:
        return general
    sd = abs(expected) / 3
    normal = -0.5 * ((effect - expected) / sd) ** 2 - math.log(sd * math.sqrt(2 * math.pi))
    return float(np.logaddexp(general, normal)) - math.log(2)


class Posterior:
    """Of an effect, from its log likelihood less that at 0."""

    def __init__(self, log_likelihood, scale, expected=None):
        self.log_density = lambda effect: log_likelihood(effect) + log_prior(effect, scale, expected)
        side = np.geomspace(1e-9 * min(scale, 1), 80 * max(scale, 1), 150)
        grid = np.concatenate([-side[::-1], side])
        index = int(np.argmax([self.log_density(each) + math.log(abs(each)) for each in grid]))
        bounds = grid[max(index - 1, 0)], grid[min(index + 1, len(grid) - 1)]
        self.mode = optimize.minimize_scalar(
            lambda each: -self.log_density(each), bounds=bounds, options={"xatol": 1e-12}
        ).x
        self.top = self.log_density(self.mode)
        near = self.mode * (1 + np.outer([-1, 1], [1e-4, 1e-3, 1e-2, 0.1, 0.5]).ravel())
        self.cuts = sorted({*side[::10], *-side[::10], side[-1], -side[-1], 0.0, *near})
        self.total = self._integral(lambda _: 1.0, -math.inf, math.inf)
        self.log_factor = self.top + math.log(self.total)

    def _integral(self, function, lower, upper, cuts=()):
        ends = np.unique(np.clip([*self.cuts, *cuts], lower, upper))
        return sum(
            integrate.quad(
                lambda each: function(each) * math.exp(self.log_density(each) - self.top),
                low, high, epsabs=0, epsrel=1e-11, full_output=True,
            )[0]
            for low, high in pairwise(ends)
        )  # fmt: skip

    def mean(self, function, lower=-math.inf, upper=math.inf, cuts=()):
        return self._integral(function, lower, upper, cuts) / self.total

    def mass(self, lower=-math.inf, upper=math.inf):
        return self.mean(lambda _: 1.0, lower, upper)


def looks_log_likelihood(looks, limit=1.0):
    parts, origin = [table_log_likelihood(*look) for look in looks], math.log(limit)
    start = sum(part(origin) for part in parts)
    return lambda effect: sum(part(origin + effect) for part in parts) - start


def events_log_likelihood(a_events, a_exposure, b_events, b_exposure):
    offset = math.log(b_exposure / a_exposure)

    def binomial(logit):
        return b_events * special.log_expit(logit) + a_events * special.log_expit(-logit)

    return lambda effect: binomial(offset + effect) - binomial(offset)


def rate_below(posterior, share, shape, value):
    """The chance that Gamma(shape) × share(effect) is under this value. The share is monotonic."""

    def chance(effect):
        each = share(effect)
        if each * value <= 0:
            return float(value > 0)
        return (special.gammainc if each > 0 else special.gammaincc)(shape, value / each)

    def gap(effect, total):
        return share(effect) * total - value

    totals, far = stats.gamma.ppf([1e-9, 1e-3, 0.5, 1 - 1e-3, 1 - 1e-9], shape), posterior.cuts[-1]
    cuts = [
        optimize.brentq(gap, -far, far, (each,)) for each in totals if gap(-far, each) * gap(far, each) < 0
    ]
    return posterior.mean(chance, cuts=cuts)
