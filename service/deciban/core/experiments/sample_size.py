"""How many trials an A/B test needs, for the classical test and for the monitor."""

import functools
import math
from statistics import NormalDist

lazy from scipy.optimize import brentq

from deciban.core.experiments.hypergeometric import Cells, central_table
from deciban.core.experiments.plan import Design, outlook
from deciban.core.numerics.search import AccuracyError

_NORMAL = NormalDist()
# The search runs over the expected normal score at the end, in which the power's own score is nearly straight.
_LEAST_SCORE, _USUAL_SCORE, _MOST_SCORE = 0.3, 4.0, 1e6
_SURE = 1e-7
_SIGNS = (1, -1, -1, 1)


class Truth:
    """Two true rates and a split, beside the rates of the limit's odds ratio that are most like them."""

    def __init__(self, a_rate: float, b_rate: float, share_b: float, limit: float) -> None:
        share_a = 1 - share_b
        self.cells = Cells(share_b * b_rate, share_b * (1 - b_rate), share_a * a_rate, share_a * (1 - a_rate))
        self.effect = math.log(b_rate / a_rate * (1 - a_rate) / (1 - b_rate) / limit)
        self._null = central_table(self.cells, limit)
        smallest = min(range(4), key=self._null.__getitem__)
        # Every cell is this far from the null's, since the two tables have the same margins.
        self._excess = (self.cells[smallest] - self._null[smallest]) * _SIGNS[smallest]
        self._null_variance = 1 / sum(1 / cell for cell in self._null)

    def fixed_trials(self, power: float, significance: float) -> float:
        """Both arms' trials for the two-sided score test, which at a limit of 1 is the pooled z test."""
        needed = self._critical_score(significance) + _NORMAL.inv_cdf(power) * self._score_sd()
        return (needed / self._excess) ** 2

    def fixed_power(self, trials: float, significance: float) -> float:
        surplus = abs(self._excess) * math.sqrt(trials) - self._critical_score(significance)
        return _NORMAL.cdf(surplus / self._score_sd())

    def _critical_score(self, significance: float) -> float:
        return -_NORMAL.inv_cdf(significance / 2) * math.sqrt(self._null_variance)

    def _score_sd(self) -> float:
        b_weight = self._null_variance * (1 / self._null.b_successes + 1 / self._null.b_failures)
        return math.sqrt(self._variance(b_weight, 1 - b_weight))

    def design(self, scale: float, expected: float, significance: float, looks: int) -> Design:
        changes = [sign * self._excess / cell for sign, cell in zip(_SIGNS, self._null, strict=True)]
        logs = [math.log1p(change) for change in changes]
        deviance = 2 * sum(map(_deviance, self._null, changes, logs, strict=True))
        sd = math.sqrt(self._variance(logs[0] - logs[1], logs[2] - logs[3]) / deviance)
        return Design(self.effect, deviance, sd, scale, expected, significance, looks)

    def _variance(self, b_weight: float, a_weight: float) -> float:
        """Of a weighted sum of the two arms' successes, for each trial."""
        cells = self.cells
        return b_weight**2 / (1 / cells.b_successes + 1 / cells.b_failures) + a_weight**2 / (
            1 / cells.a_successes + 1 / cells.a_failures
        )


def _deviance(cell: float, change: float, log: float) -> float:
    return cell * (change**2 * (0.5 - change / 6) if abs(change) < 1e-5 else (1 + change) * log - change)


def monitored_trials(design: Design, power: float) -> float:
    """Both arms' trials for the monitor to reach this power."""
    target = _NORMAL.inv_cdf(power)

    @functools.cache
    def surplus(score: float) -> float:
        reached = outlook(design, score**2 / design.deviance).power
        return _NORMAL.inv_cdf(min(max(reached, _SURE), 1 - _SURE)) - target

    # The slope is about 1, so a step a little longer than Newton's brackets the root closely.
    low, high = sorted([_USUAL_SCORE, max(_USUAL_SCORE - 1.1 * surplus(_USUAL_SCORE), _LEAST_SCORE)])
    while surplus(high) < 0:
        if high > _MOST_SCORE:
            raise AccuracyError("No size of test reaches this power.")
        low, high = high, 2 * high
    if surplus(low) > 0:
        low, high = _LEAST_SCORE, low
    return float(brentq(surplus, low, high, xtol=1e-6)) ** 2 / design.deviance
