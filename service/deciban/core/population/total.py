"""The posterior of the rate among all the items: the successes seen and unseen, over the population."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column
from deciban.core.numerics.search import MAX_STEPS, AccuracyError
from deciban.core.numerics.special import from_log_odds
from deciban.core.population import unseen
from deciban.core.priors import build
from deciban.core.priors.component import Prior
from deciban.core.priors.moments import moments
from deciban.core.priors.quantile import quantile

_WHOLE_WITHIN = 1e-9
# A distribution function that meets a probability but for rounding does reach it.
_LOG_ROUNDING = 1e-12
_RESOLUTION = 1e-11  # Of a quantile, once that is more than one item.
_BULK_LEVEL = 1 - 1e-6


class LogMasses(NamedTuple):
    below: float
    within: float
    above: float

    def log_odds_outside(self) -> float:
        return float(np.logaddexp(self.below, self.above)) - self.within


class Total:
    """Arguments and results are rates. Inside, a count is that of the unseen successes."""

    def __init__(self, posterior: Prior, successes: int, trials: int, population: int) -> None:
        self.posterior, self._successes, self._population = posterior, successes, population
        self.items = items = population - trials
        mean, complement, sd = moments(posterior)
        self._centre, self._spread = items * mean, math.sqrt(items * mean * complement)
        self._widening = math.sqrt(items * (items - 1)) * sd
        self.mean = self.rate(self._centre)
        self.sd = math.hypot(self._spread, self._widening) / population

    def rate(self, count: float) -> float:
        return float(self._successes + count) / self._population

    def log_mass(self, first: float, last: float) -> float:
        return unseen.log_mass(self.posterior, self.items, first, last)

    def log_masses(self, lower: float, upper: float) -> LogMasses:
        """Below, within and above a closed interval."""
        first, last = math.ceil(self._count(lower)), math.floor(self._count(upper))
        return LogMasses(
            self.log_mass(0, first - 1), self.log_mass(first, last), self.log_mass(last + 1, self.items)
        )

    def tails(self, value: float) -> tuple[float, float, float, float]:
        """The probabilities strictly below and strictly above a rate, then their logs."""
        below, at, above = self.log_masses(value, value)
        lower = from_log_odds(below - float(np.logaddexp(at, above)))
        upper = from_log_odds(above - float(np.logaddexp(at, below)))
        return lower[0], upper[0], lower[2], upper[2]

    def quantile(self, probability: float, complement: float) -> float:
        return self.rate(self._count_at(probability, complement))

    def equal_tailed(self, level: float) -> tuple[float, float]:
        tail, rest = (1 - level) / 2, (1 + level) / 2
        return self.quantile(tail, rest), self.quantile(rest, tail)

    def probabilities(self, points: int) -> tuple[Column, Column]:
        """Up to `points` possible rates across the bulk, and the probability of each."""
        tail = (1 - _BULK_LEVEL) / 2
        first, last = self._count_at(tail, 1 - tail), self._count_at(1 - tail, tail)
        counts = np.unique(np.rint(np.linspace(first, last, points)))
        logs = unseen.log_probabilities(self.posterior, self.items, counts)
        return (self._successes + counts) / self._population, np.exp(logs)

    def _count(self, rate: float) -> Fraction | int:
        """A rate stands for a whole number of items if it is next to one, or is the float nearest to it."""
        count = Fraction(rate) * self._population
        whole = round(count)
        is_whole = abs(count - whole) <= _WHOLE_WITHIN or whole / self._population == rate
        return (whole if is_whole else count) - self._successes

    def _count_at(self, probability: float, complement: float) -> int:
        """The least count whose distribution function reaches the probability: Newton's method on the nearer tail."""
        if probability == 0 or complement == 0:
            least, greatest = build.bounds(self.posterior)
            return self.items * (least == 1 if probability == 0 else greatest > 0)
        is_low = probability <= complement
        target = math.log(min(probability, complement))
        short, enough, stride = -1, self.items, math.inf
        count = round(self._guess(probability, complement))
        for _ in range(MAX_STEPS):
            if enough - short <= 1:
                return enough
            count = min(max(count, short + 1), enough - 1)
            log_tail = self.log_mass(0, count) if is_low else self.log_mass(count + 1, self.items)
            excess = _LOG_ROUNDING + (log_tail - target if is_low else target - log_tail)
            short, enough = (short, count) if excess >= 0 else (count, enough)
            log_width = log_tail - unseen.log_probability(self.posterior, self.items, count)
            step = -excess * math.exp(min(log_width, 100.0))
            if abs(step) + 1 < _RESOLUTION * (self._successes + count) and abs(excess) < 1e-3:
                return min(max(count + round(step), short + 1), enough)
            if abs(step) < 0.5 * stride and short - 1 <= count + step <= enough + 1:
                count, stride = count + round(step), max(abs(step), 0.7 * stride if stride < 8 else 0.0)
            else:
                count, stride = (short + enough) // 2, math.inf
        raise AccuracyError("A quantile of the population's rate did not converge.")

    def _guess(self, probability: float, complement: float) -> float:
        """The rate's own quantile, moved out to allow for the items' chance variation."""
        departure = self.items * quantile(self.posterior, probability, complement) - self._centre
        return self._centre + departure * math.hypot(1, self._spread / max(self._widening, 1e-9))


def assess(
    prior: Prior,
    posterior: Prior,
    successes: int,
    trials: int,
    population: int,
    lower: float,
    upper: float,
    stated_log_odds: float,
) -> tuple[float, float, float, float]:
    """As `bias.assess`, for the rate among all the items."""
    before = Total(prior, 0, 0, population).log_masses(lower, upper).log_odds_outside()
    masses = Total(posterior, successes, trials, population).log_masses(lower, upper)
    after = masses.log_odds_outside()
    log_factor = after - before if math.isfinite(before) else math.nan
    if not math.isnan(stated_log_odds):
        before, after = stated_log_odds, stated_log_odds + log_factor
    return before, after, log_factor, masses.below - masses.above
