"""What a validation study makes of a test's results. Each side's shares are Dirichlet(counts + pseudocount)."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from deciban.core.likelihood_ratio.interval import centred_interval

type Repeats = Mapping[int, int]  # How often each outcome was observed, by its index.


class Results(NamedTuple):
    """Some results, ready to be weighed or combined."""

    log_factor: float  # Of their predictive probabilities.
    log_centre: float  # Of their probabilities at the mean shares.
    terms: list[tuple[float, float, float]]  # Of the cumulant function: sign, shape and power.


class LogRatio(NamedTuple):
    """The log Bayes factor, and the interval of the log ratio over the uncertain shares."""

    factor: float
    lower: float
    upper: float


class Study:
    def __init__(self, if_true: Sequence[int], if_false: Sequence[int], pseudocount: float) -> None:
        self._true = [count + pseudocount for count in if_true]
        self._false = [count + pseudocount for count in if_false]
        self._all_true = sum(if_true) + pseudocount * len(if_true)
        self._all_false = sum(if_false) + pseudocount * len(if_false)
        self._if_true, self._if_false = if_true, if_false

    def is_left_out(self, outcome: int, repeats: int = 1) -> bool:
        """Whether the outcome, once or so repeated, would favour a side on which the study never saw it."""
        if self._if_true[outcome] and self._if_false[outcome]:
            return False
        if not (self._if_true[outcome] or self._if_false[outcome]):
            return True
        unseen_side = -1 if self._if_true[outcome] else 1
        return any(unseen_side * self._log_factor({outcome: times}) > 0 for times in {1, repeats})

    def results(self, repeats: Repeats) -> Results:
        """The results that count: those left out are a ratio of 1."""
        kept = {outcome: times for outcome, times in repeats.items() if not self.is_left_out(outcome, times)}
        if not kept:
            return Results(0.0, 0.0, [])
        total = float(sum(kept.values()))
        log_centre, terms = 0.0, [(-1.0, self._all_true, total), (-1.0, self._all_false, -total)]
        for outcome, times in kept.items():
            log_centre += times * self._log_step(outcome, 0, 0)
            terms += [(1.0, self._true[outcome], times), (1.0, self._false[outcome], -times)]
        return Results(log_centre if total == 1 else self._log_factor(kept), log_centre, terms)

    def _log_factor(self, repeats: Repeats) -> float:
        """Each result is predicted from the study and the results before it, as in Pólya's urn."""
        draws = [(outcome, alike) for outcome, times in repeats.items() for alike in range(times)]
        return math.fsum(
            self._log_step(outcome, alike, drawn) for drawn, (outcome, alike) in enumerate(draws)
        )

    def _log_step(self, outcome: int, alike: int, drawn: int) -> float:
        if_true = (self._true[outcome] + alike) / (self._all_true + drawn)
        return math.log(if_true * (self._all_false + drawn) / (self._false[outcome] + alike))


def combine(tests: Sequence[Results]) -> Results:
    """The results of tests that err independently, and were validated apart."""
    return Results(
        math.fsum(test.log_factor for test in tests),
        math.fsum(test.log_centre for test in tests),
        [term for test in tests for term in test.terms],
    )


def weigh(results: Results, level: float) -> LogRatio:
    lower, upper = centred_interval(np.array(results.terms), level) if results.terms else (0.0, 0.0)
    return LogRatio(results.log_factor, results.log_centre + lower, results.log_centre + upper)
