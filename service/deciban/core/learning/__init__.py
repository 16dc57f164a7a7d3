"""A prior learned from all the rows of a table: empirical Bayes over a grid of components.

The weights are those of highest likelihood, with a pull toward fair (after Stephens 2017, Biostatistics 18). Where
the counts cannot tell a fair rate from a nearly fair one, the pull settles it, which keeps discoveries cautious.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from deciban.core.jit import Column, Table, entry
from deciban.core.learning.grid import Fair, Part, Sample, broad_parts, fine_parts, merged, representatives
from deciban.core.learning.weights import best_weights
from deciban.core.priors import build
from deciban.core.priors.algebra import update
from deciban.core.priors.component import Prior
from deciban.errors import RefusalError

__all__ = ["MIN_ROWS", "Part", "learn"]

MIN_ROWS = 10

# The pull is that of so many more rows, known to be fair. It grows with the table, since a grid never fits exactly.
_FAIR_ROWS, _FAIR_SHARE = 9.0, 0.005
# A broad part on each side keeps this many rows' weight, so that no rate is ruled out.
_BROAD_ROWS = 0.25
# A part that adds less than this to the log likelihood describes noise. A merge saves a weight and two shapes, and
# smooths the prior, whose spikes would make intervals too short.
_DROP_REWARD, _MERGE_REWARD = 1.0, 3.0
_TINY = 1e-290


def learn(successes: Column, trials: Column, fair: Fair = None, most_parts: int = 16) -> list[Part]:
    """The mixture, in order of rate. Rows with NaN or 0 trials are skipped, and the rows' order does not matter."""
    is_used = trials > 0
    if (rows := int(is_used.sum())) < MIN_ROWS:
        detail = (
            f"Learning needs at least {MIN_ROWS} rows with trials, and there {'is' if rows == 1 else 'are'} {rows}. "
            "Send more, or state a prior."
        )
        raise RefusalError("too_few_rows", detail, "/prior")
    sample = representatives(successes[is_used], trials[is_used])
    fit = _Fit(sample, fair)
    while fit.simplify(is_forced=len(fit.parts) > most_parts):
        pass
    parts = [
        replace(part, weight=weight) for part, weight in zip(fit.parts, fit.weights.tolist(), strict=True)
    ]
    return sorted(parts, key=lambda part: (part.lower, part.upper, part.mean()))


class _Fit:
    """Parts, each one's likelihood for each row, and their best weights. The broad parts come first and stay."""

    def __init__(self, sample: Sample, fair: Fair) -> None:
        self._sample, self._fair, self._broad = sample, fair, broad_parts(fair)
        pulls = [_BROAD_ROWS] * len(self._broad) + [_FAIR_ROWS + _FAIR_SHARE * sample.rows.sum()] * bool(fair)
        self._rows = np.concatenate([sample.rows, pulls])
        self._logs: dict[Part, Column] = {}
        self._refit([*self._broad, *fine_parts(sample, fair)])

    def simplify(self, *, is_forced: bool) -> bool:
        """Drop the part, or merge the two, that the likelihood misses least. Returns whether it did."""
        gain, parts = max(self._simpler(), key=lambda change: change[0], default=(-math.inf, []))
        if not parts or not (is_forced or gain > 0):
            return False
        self._refit(parts)
        return True

    def _simpler(self) -> Iterator[tuple[float, list[Part]]]:
        """Each mixture with one part fewer, and its gain in log likelihood plus the reward for being simpler."""
        parts, weights = self.parts, self.weights
        fitted = self._likelihoods @ weights
        shares = self._likelihoods * weights / fitted[:, None]
        for index in range(len(self._broad), len(parts)):
            ratios = np.maximum(1 - shares[:, index], _TINY) / (1 - weights[index])
            yield self._rows @ np.log(ratios) + _DROP_REWARD, parts[:index] + parts[index + 1 :]
            pair = slice(index, index + 2)
            if index + 1 < len(parts) and (both := merged(parts[pair], weights[pair])):
                likelihoods = np.exp(np.minimum(self._log_likelihoods(both) - self._tops, 100))
                ratios = (
                    np.maximum(1 - shares[:, pair].sum(axis=1), _TINY)
                    + weights[pair].sum() * likelihoods / fitted
                )
                yield self._rows @ np.log(ratios) + _MERGE_REWARD, [*parts[:index], both, *parts[index + 2 :]]

    def _refit(self, parts: list[Part]) -> None:
        logs = np.column_stack([self._log_likelihoods(part) for part in parts])
        self._tops = logs.max(axis=1)
        likelihoods: Table = np.exp(logs - self._tops[:, None])
        weights = best_weights(likelihoods, self._rows)
        is_kept = weights * self._rows.sum() > _BROAD_ROWS / 100
        self.parts = [part for part, kept in zip(parts, is_kept, strict=True) if kept]
        self.weights, self._likelihoods = weights[is_kept] / weights[is_kept].sum(), likelihoods[:, is_kept]

    def _log_likelihoods(self, part: Part) -> Column:
        """For the sample's rows, then for the imagined ones, which only some parts can explain."""
        if part not in self._logs:
            is_point = part.lower == part.upper
            prior = (
                build.point(part.lower)
                if is_point
                else build.beta(part.alpha, part.beta, part.lower, part.upper)
            )
            explains = [part is broad for broad in self._broad]
            if self._fair:
                explains.append(self._fair[0] <= part.lower and part.upper <= self._fair[1])
            logs = _log_marginals(prior, self._sample.successes, self._sample.trials)
            self._logs[part] = np.concatenate([logs, np.where(explains, 0.0, -math.inf)])
        return self._logs[part]


@entry
def _log_marginals(prior: Prior, successes: Column, trials: Column) -> Column:
    logs = np.empty(len(trials))
    for row in range(len(trials)):
        logs[row] = update(prior, successes[row], trials[row]).log_marginal
    return logs
