"""The way in from Python."""

import math
from typing import NamedTuple, Self

from deciban.core.hierarchy.lattice import fit, pair, ranks
from deciban.core.hierarchy.lattice.layout import EXTRA_WINDOWS, Windows
from deciban.core.jit import Column, Table
from deciban.core.priors.component import ALPHA_SHAPE, BETA_SHAPE, FAMILY, LOWER, UPPER, Prior
from deciban.core.priors.curve import BETA

_MOST_SAMPLES = 1000
_LEVELS = 0.5, 0.999
_SHAPES = 0.4, 1e6
_LARGEST_SCALE = 3.0


def whole_beta(prior: Prior) -> tuple[float, float] | None:
    """The shapes, if the prior is one Beta that is not truncated."""
    first, *others = prior.tolist()
    is_whole = not others and (first[FAMILY], first[LOWER], first[UPPER]) == (BETA, 0, 1)
    return (first[ALPHA_SHAPE], first[BETA_SHAPE]) if is_whole else None


class Lattice(NamedTuple):
    samples: Table
    scale: float
    is_uniform: bool
    slices: Table
    windows: Windows
    cells: Table
    log_likelihood: float
    mean_spread: float

    @classmethod
    def attempt(
        cls, samples: Table, prior: Prior, scale: float, level: float, tail_depth: float
    ) -> Self | None:
        if (
            (shapes := whole_beta(prior))
            and _SHAPES[0] <= min(shapes) <= max(shapes) <= _SHAPES[1]
            and _LEVELS[0] <= level <= _LEVELS[1]
            and scale <= _LARGEST_SCALE
            and len(samples) <= _MOST_SAMPLES
        ):
            found = cls(samples, scale, shapes == (1, 1), *fit.fit(samples, *shapes, scale, tail_depth))
            return found if math.isfinite(found.log_likelihood) else None
        return None

    def figures(self, tail_mass: float, fair: tuple[float, float]) -> list[list[float]]:
        """Those of `fit.figures`: for each sample, then the typical rate and the next sample."""
        return self._figures(len(self.samples) + EXTRA_WINDOWS, tail_mass, fair)

    def rates(self, tail_mass: float) -> list[list[float]]:
        return self._figures(len(self.samples), tail_mass, (math.nan, math.nan))

    def _figures(self, rows: int, tail_mass: float, fair: tuple[float, float]) -> list[list[float]]:
        found: list[list[float]] = fit.figures(
            self.slices, self.windows, self.cells, rows, tail_mass, *fair
        ).tolist()
        return found

    def extremes(self) -> Table:
        return ranks.extremes(self.samples, self.slices, self.windows, self.cells)

    def contrast(self, a: int, b: int, tail_mass: float, log_limit: float) -> tuple[Column, float] | None:
        """Only where these two are all the samples."""
        if not self.is_uniform or self.scale > pair.LARGEST_SCALE or tail_mass < pair.SMALLEST_TAIL:
            return None
        ends = fit.ends(self.slices, self.windows, self.cells, pair.LEFT_OUT * min(tail_mass, 0.025))
        for step in pair.STEPS_IN_SDS:
            figures, loss = pair.compare(self.samples, a, b, self.scale, step, ends, tail_mass, log_limit)
            if not math.isnan(loss):
                return figures, loss
        return None
