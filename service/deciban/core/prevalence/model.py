"""The posterior of the true rate, as Python sees it."""

import numpy as np

from deciban.core.jit import Column
from deciban.core.prevalence import panels, region, summary
from deciban.core.prevalence.likelihood import Likelihood
from deciban.core.priors.component import Prior

_ROUNDING = 1e-12


class TrueRate:
    """`sides` has the log probabilities of the positives. Nothing else has a meaning if their total is −∞."""

    def __init__(
        self, prior: Prior, data: Likelihood, level: float = 0.95, fair: tuple[float, float] = (0.0, 1.0)
    ) -> None:
        self.prior, self._level = prior, level
        self._panels = panels.tabulate(prior, data, *fair, (1 - level) / 2)
        self.sides = summary.normalise(self._panels)

    def log_odds_outside(self) -> float:
        return float(np.logaddexp(self.sides.below, self.sides.above)) - self.sides.within

    def mean_and_sd(self) -> tuple[float, float]:
        return summary.mean_and_sd(self._panels)

    def median(self) -> float:
        return summary.quantile(self._panels, 0.5, False)

    def equal_tailed(self, level: float) -> tuple[float, float]:
        lower = summary.quantile(self._panels, (1 - level) / 2, False)
        return lower, max(lower, summary.quantile(self._panels, (1 - level) / 2, True))

    def point_masses(self) -> dict[float, float]:
        masses: dict[float, float] = {}
        for rate, mass in summary.point_masses(self._panels):
            masses[rate] = masses.get(rate, 0.0) + mass
        return masses

    def highest_density_region(self) -> list[tuple[float, float]]:
        """Point masses first, heaviest first, then the densest rates, until they hold the level."""
        wanted, points = self._level, []
        for rate, mass in sorted(self.point_masses().items(), key=lambda point: -point[1]):
            wanted -= mass
            points.append((rate, rate))
            if wanted <= _ROUNDING:
                return points
        return points + region.densest_rates(self._panels, self.prior, wanted)

    def densities(self, rates: Column) -> Column:
        return summary.densities(self._panels, rates)
