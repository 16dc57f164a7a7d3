"""The posterior of the true rate, as Python sees it."""

import math

import numpy as np

from deciban.core.jit import Column
from deciban.core.prevalence import panels, region, summary
from deciban.core.prevalence.likelihood import Likelihood
from deciban.core.priors import build
from deciban.core.priors.component import Prior

_SLIVER = 1e-6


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
        if build.point_masses(self.prior):
            points = self._panels[self._panels[:, panels.START] == self._panels[:, panels.END]]
            for rate, log_mass in points[:, [panels.START_RATE, panels.LOG_MASS]].tolist():
                masses[rate] = masses.get(rate, 0.0) + math.exp(log_mass)
        return masses

    def highest_density_region(self, median: float) -> list[tuple[float, float]]:
        wanted, points = self._level, []
        for rate, mass in sorted(self.point_masses().items(), key=lambda point: -point[1]):
            if wanted > 1e-12:
                wanted -= mass
                points.append(rate)
        pieces = region.densest_rates(self._panels, wanted, median) if wanted > 1e-12 or not points else []
        if pieces:  # The panels stop where the mass does, just short of the prior's bounds.
            (least, most), (first, last) = build.bounds(self.prior), (pieces[0], pieces[-1])
            pieces[0] = least if first[0] - least < _SLIVER * (first[1] - least) else first[0], first[1]
            pieces[-1] = pieces[-1][0], most if most - last[1] < _SLIVER * (most - last[0]) else last[1]
        apart = [(rate, rate) for rate in points if not any(low <= rate <= high for low, high in pieces)]
        return sorted(pieces + apart)

    def densities(self, rates: Column) -> Column:
        return summary.densities(self._panels, rates)
