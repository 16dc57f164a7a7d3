"""Two hypotheses racing to a target Bayes factor: the chances after more trials, and the trials needed."""

import bisect
import itertools
import math
from typing import NamedTuple

import numpy as np

from deciban.core.evidence import TIE
from deciban.core.jit import Column
from deciban.core.plan.budget import Budget, check, full_budget
from deciban.core.plan.horizon import limiting_chance
from deciban.core.plan.outcomes import run_probability
from deciban.core.plan.walk import walk
from deciban.core.plan.wins import winning_edges
from deciban.core.priors.component import LOG_WEIGHT, Prior
from deciban.core.priors.moments import moments

FIRST, SECOND, UNDECIDED = range(3)

# The walk's running chance is good to about 1e-12. It stops this much early, and the exact chance decides.
_WALK_MARGIN = 1e-10
_LOOK_AHEAD = 4


class Belief(NamedTuple):
    """A distribution of the rate, with the mean of each component."""

    prior: Prior
    means: Column


def belief(prior: Prior) -> Belief:
    possible = prior[prior[:, LOG_WEIGHT] > -math.inf]
    return Belief(possible, np.array([moments(row[np.newaxis]).mean for row in possible]))


def _probability(truth: Belief, trials: int, runs: list[tuple[float, float]], budget: Budget) -> float:
    total = sum(run_probability(*truth, trials, start, stop, budget) for start, stop in runs)
    check(budget)
    return total


def _runs(edges: list[float]) -> list[tuple[float, float]]:
    return list(zip(edges[::2], edges[1::2], strict=True))


class _Contender:
    """One hypothesis, which needs the new trials to add `needed` to its log Bayes factor."""

    def __init__(self, own: Belief, rival: Belief, needed: float, budget: Budget) -> None:
        self.own, self.rival, self.needed, self.budget = own, rival, needed, budget
        self.limit = limiting_chance(own.prior, rival.prior, needed, budget)
        # Where the walk stands, and the last row known to have no new run.
        self._trials, self._chance, self._edges, self._clear_until = 0, 0.0, np.empty(0), 0

    def edges(self, trials: int) -> Column:
        edges = winning_edges(self.own.prior, self.rival.prior, self.needed, trials, self.budget)
        check(self.budget)
        return edges

    def _restart(self, trials: int) -> None:
        """Stand at a row, with its chance computed afresh."""
        self._trials, self._edges = trials, self.edges(trials)
        self._chance = _probability(self.own, trials, _runs(self._edges.tolist()), self.budget)

    def first_reach(self, goal: float, earliest: int, latest: int) -> int:
        """The first number of trials from `earliest` whose chance reaches `goal`; past `latest` if none does."""
        while self._trials < earliest or self._chance < goal:
            if self._trials == latest or earliest > latest:
                return latest + 1
            if self._trials < self._clear_until:
                trials, self._chance = walk(
                    *self.own,
                    self.rival.prior,
                    self.needed,
                    self._edges,
                    self._trials,
                    self._chance,
                    goal,
                    earliest,
                    self._clear_until,
                    self.budget,
                )
                self._trials = int(trials)
                check(self.budget)
            else:
                self._restart(max(self._trials + 1, earliest))
                self._clear_until = self._last_without_new_run(min(_LOOK_AHEAD * self._trials, latest))
        return self._trials

    def _last_without_new_run(self, latest: int) -> int:
        def inner_edges(trials: int) -> int:
            return sum(0 < edge <= trials for edge in self.edges(trials).tolist())

        present = inner_edges(self._trials)
        if inner_edges(latest) == present:
            return latest
        return bisect.bisect_right(range(latest), present, lo=self._trials + 1, key=inner_edges) - 1


class Planner:
    """`log_factor` is that of the counts so far, first against second, and the posteriors have seen them."""

    def __init__(self, posteriors: list[Prior], log_factor: float, target: float) -> None:
        self.beliefs = first, second = [belief(posterior) for posterior in posteriors]
        self._budget = full_budget()
        goal = max(math.log(target) - TIE, math.log(target) / 2)  # Both can never win at once.
        self.is_settled = abs(log_factor) >= goal
        # A hypothesis that is ruled out has no components left, and loses without a head start.
        head_start = log_factor if math.isfinite(log_factor) else 0.0
        self._contenders = (
            _Contender(first, second, goal - head_start, self._budget),
            _Contender(second, first, goal + head_start, self._budget),
        )

    def chances(self, trials: int, truths: list[Belief]) -> list[list[float]]:
        """For each truth, the probabilities of FIRST, SECOND and UNDECIDED. Each keeps its relative precision."""
        first, second = (contender.edges(trials).tolist() for contender in self._contenders)
        gaps = [run for run in _runs(sorted([0.0, *first, *second, trials + 1.0])) if run[0] < run[1]]
        outcomes = (_runs(first), _runs(second), gaps)
        masses = [[_probability(truth, trials, runs, self._budget) for runs in outcomes] for truth in truths]
        return [[mass / (sum(row) or math.nan) for mass in row] for row in masses]

    def trials_needed(self, power: float, latest: int) -> int | None:
        """The fewest trials with which each hypothesis, if true, wins with this probability."""
        if self.is_settled:
            return 0
        odds = power / (1 - power) * math.exp(-TIE)
        trials, agreed = 1, 0
        # They leapfrog until both stand at one number. The one likelier to find none goes first.
        for contender in itertools.cycle(sorted(self._contenders, key=lambda each: each.limit)):
            reached = contender.first_reach(odds / (1 + odds) - _WALK_MARGIN, trials, latest)
            if reached > latest:
                break
            trials, agreed = reached, agreed + 1 if reached == trials else 1
            if agreed == len(self._contenders):
                rows = enumerate(self.chances(trials, self.beliefs))
                if all(row[own] >= odds * (row[1 - own] + row[UNDECIDED]) for own, row in rows):
                    return trials
                trials, agreed = trials + 1, 0
        return None

    def limiting_chances(self) -> list[float]:
        """What each hypothesis's chance to win, if it is true, tends to as the trials grow without end."""
        return [each.limit for each in self._contenders]
