"""The two rates that `/posterior` can describe, with the same methods."""

from collections.abc import Sequence

from deciban.core.estimate import Estimate, estimate
from deciban.core.population import region
from deciban.core.population.total import Total
from deciban.core.priors import algebra, build, highest_density
from deciban.core.priors.component import Prior
from deciban.core.priors.quantile import quantile
from deciban.questions.posterior.schema import PosteriorRequest

type ModeAndRegion = tuple[float, Sequence[Sequence[float]]]


class InTheLongRun:
    """The chance that a trial succeeds."""

    def __init__(self, posterior: Prior) -> None:
        self._posterior = posterior

    def estimate(self, level: float) -> Estimate:
        return estimate(self._posterior, level)

    def mode_and_region(self, level: float) -> ModeAndRegion:
        return highest_density.mode_and_region(self._posterior, level)

    def quantile(self, probability: float) -> float:
        if probability in (0, 1):
            return build.bounds(self._posterior)[int(probability)]
        return quantile(self._posterior, probability, 1 - probability)

    def tails(self, value: float) -> algebra.Tails:
        return algebra.tails(self._posterior, value)


class AmongItems:
    """The share of successes among all the items that the trials were drawn from."""

    def __init__(self, posterior: Prior, request: PosteriorRequest) -> None:
        assert request.population
        self._total = Total(posterior, request.successes, request.trials, request.population)

    def estimate(self, level: float) -> Estimate:
        return Estimate(
            self._total.mean, self.quantile(0.5), self._total.sd, *self._total.equal_tailed(level)
        )

    def mode_and_region(self, level: float) -> ModeAndRegion:
        return region.mode_and_region(self._total, level)

    def quantile(self, probability: float) -> float:
        return self._total.quantile(probability, 1 - probability)

    def tails(self, value: float) -> algebra.Tails:
        return algebra.Tails(*self._total.tails(value))
