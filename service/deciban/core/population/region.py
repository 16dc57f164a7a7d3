"""The likeliest count and the highest-density region of a population's rate, for probabilities of any shape.

The region is every count above some height. The probabilities are cut into slopes, each of which crosses that
height at most once.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
lazy from scipy import optimize, special

from deciban.core.jit import Column
from deciban.core.numerics.search import AccuracyError
from deciban.core.population import unseen
from deciban.core.population.total import Total

type Runs = tuple[tuple[float, float], ...]  # The first and last counts of each.

_SAME_HEIGHT = 1e-11  # On the log scale.
_SUMMIT_DEPTH = 1e-9
_ROUNDING = 1e-12
_AROUND_A_LANDMARK = np.linspace(-8, 8, 17)
_ACROSS_ALL_LOGITS = np.arange(-35, 35.5, 0.5)


class _Turn(NamedTuple):
    place: float  # A count.
    log_height: float


class _Outline:
    def __init__(self, total: Total) -> None:
        self._total = total
        self._log_mass = functools.cache(total.log_mass)
        turns = self._turns()
        self.peak, self.top = max(turns, key=lambda turn: turn.log_height)
        self._slopes = [sorted(pair, key=lambda turn: -turn.log_height) for pair in itertools.pairwise(turns)]

    def runs_above(self, log_height: float) -> Runs:
        total = self._total
        runs: list[tuple[float, float]] = []
        for high, low in self._slopes:
            if high.log_height >= log_height:
                end = unseen.last_above(total.posterior, total.items, high.place, low.place, log_height)
                first, last = sorted((high.place, end))
                runs.append((runs.pop()[0] if runs and first <= runs[-1][1] + 1 else first, last))
        return tuple(runs)

    def mass(self, runs: Runs) -> float:
        return sum(math.exp(self._log_mass(*run)) for run in runs)

    def _logs(self, counts: Column) -> Column:
        return unseen.log_probabilities(self._total.posterior, self._total.items, counts)

    def _turns(self) -> list[_Turn]:
        """Both ends, and the peaks and valleys between, from a grid that resolves every component."""
        posterior, items = self._total.posterior, self._total.items
        centres, widths = np.hstack(
            [unseen.landmarks(posterior, row, items) for row in range(len(posterior))]
        )
        near = centres[:, np.newaxis] + widths[:, np.newaxis] * _AROUND_A_LANDMARK
        counts = np.unique(
            np.clip(np.rint(np.append(near, items * special.expit(_ACROSS_ALL_LOGITS))), 0, items)
        )
        logs = self._logs(counts)
        with np.errstate(invalid="ignore"):
            changes = np.diff(logs)
        moving = np.flatnonzero(np.abs(changes) > _SAME_HEIGHT)
        turns = [
            self._turn(counts[before], counts[after + 1], math.copysign(1, changes[before]))
            for before, after in itertools.pairwise(moving)
            if (changes[before] > 0) != (changes[after] > 0)
        ]
        return sorted([_Turn(counts[0], logs[0]), *turns, _Turn(counts[-1], logs[-1])])

    def _turn(self, first: float, last: float, sign: float) -> _Turn:
        """Zoom in on a peak, or on a valley if `sign` is −1."""
        while True:
            counts = np.unique(np.rint(np.linspace(first, last, 17)))
            logs = self._logs(counts)
            best = int(np.argmax(sign * logs))
            if last - first < len(counts) or np.ptp(logs) < _ROUNDING:
                return _Turn(counts[best], logs[best])
            first, last = counts[max(best - 1, 0)], counts[min(best + 1, len(counts) - 1)]


def mode_and_region(total: Total, level: float) -> tuple[float, list[tuple[float, float]]]:
    """The likeliest rate, or NaN if there is no single one, and the likeliest rates until they hold `level`."""
    outline = _Outline(total)
    runs = _region(outline, total.items, level)
    return total.rate(_mode(outline, total.items)), [
        (total.rate(first), total.rate(last)) for first, last in runs
    ]


def _mode(outline: _Outline, items: int) -> float:
    """Among very many items, rounding hides the top of a peak, so its middle is found from just below."""
    summit = outline.runs_above(outline.top - _SUMMIT_DEPTH)
    (first, last), wider = summit[0], outline.runs_above(outline.top - 16 * _SUMMIT_DEPTH)[0]
    is_flat = first < last and wider[1] - wider[0] < 2 * (last - first)
    if is_flat or len(summit) > 1:
        return math.nan
    return outline.peak if first == 0 or last == items else (first + last) // 2


def _region(outline: _Outline, items: int, level: float) -> Runs:
    # The counts below this height cannot hold what the level leaves out.
    floor = math.log((1 - level) / (items + 1)) - 1
    wanted = level * (1 - _ROUNDING)

    def surplus(log_height: float) -> float:
        return outline.mass(outline.runs_above(log_height)) - wanted

    found = optimize.root_scalar(
        surplus, bracket=(floor, outline.top + 1), xtol=0.1 * _SAME_HEIGHT, maxiter=500
    )
    if not found.converged:
        raise AccuracyError("The population's highest-density region did not converge.")
    held, reached = (outline.runs_above(found.root + side * _SAME_HEIGHT) for side in (1, -1))
    gap = outline.mass(reached) - outline.mass(held)
    share = min(max((wanted - outline.mass(held)) / gap, 0.0), 1.0) if gap > 0 else 1.0
    return tuple(_share_of_ties(run, held, share) for run in reached)


def _share_of_ties(run: tuple[float, float], held: Runs, share: float) -> tuple[float, float]:
    """Equally likely counts join from the inside out, and on both sides alike."""
    inside = [each for each in held if run[0] <= each[0] <= run[1]]
    if not inside:
        spare = math.floor((1 - share) * (run[1] - run[0] + 1) / 2 - _ROUNDING)
        return run[0] + max(spare, 0), run[1] - max(spare, 0)
    first, last = inside[0][0], inside[-1][1]
    return first - math.ceil(share * (first - run[0])), last + math.ceil(share * (run[1] - last))
