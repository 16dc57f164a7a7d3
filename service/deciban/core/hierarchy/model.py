"""Do the samples differ, is their typical rate fair, what is each one's rate, and how do they compare?"""

import functools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deciban.core.density import mixture, piece
from deciban.core.density.mixture import FIRST, STOP, WEIGHT
from deciban.core.hierarchy import nodes, ranking, sample, shrinkage, spread, typical
from deciban.core.hierarchy.lattice.model import Lattice
from deciban.core.hierarchy.pieces import Piece, allowing, pieces_of, side_shares
from deciban.core.hierarchy.spread import Demand, Fit
from deciban.core.hierarchy.stand_ins import StandIns
from deciban.core.hierarchy.typical import SPREAD
from deciban.core.jit import Column, Table, entry
from deciban.core.likelihood import likelihood_curve, log_maximum
from deciban.core.numerics import wide
from deciban.core.numerics.search import AccuracyError
from deciban.core.numerics.special import from_log_odds
from deciban.core.priors import algebra
from deciban.core.priors.component import Prior
from deciban.core.two_rates import comparison
from deciban.core.two_rates.comparison import Contrast, Estimate
from deciban.core.two_rates.contrasts import Pairs
from deciban.errors import RefusalError

MAX_WORK = 40_004  # Distinct samples × prior components: four for the largest request.
MAX_RANKED = 1_000

# The complement of a larger probability would keep too few digits.
_LARGEST_TO_COMPLEMENT = 0.75
_DEEPER_FOR_NEXT = 1.5  # The next sample's interval is promised to 1e-6, and its density is the widest.
_SAME_RATE = 1e-12
_NO_INTERVAL = (math.nan, math.nan)


@dataclass(frozen=True)
class Estimates:
    typical: Estimate
    median: float
    logit_sd: float
    next_sample: tuple[float, float]  # The ends of its interval.
    samples: list[Estimate]
    probability_biased: list[float] | None


class Ranks(NamedTuple):
    """For each sample. Equal rates share the chance of being the extreme one."""

    highest: list[float]
    lowest: list[float]
    expected_loss: list[float]  # E[highest rate − its rate]


@entry
def log_common_likelihood(samples: Table, prior: Prior, successes: float, trials: float) -> float:
    """The marginal likelihood of one common rate, in the units of the samples' likelihoods."""
    log_sequence = algebra.update_into(np.empty_like(prior), prior, successes, trials)
    log = wide.difference(log_sequence, log_maximum(likelihood_curve(successes, trials)))
    if 0 < successes < trials:
        for row in range(len(samples)):
            own = sample.log_likelihood(sample.read(samples, row), math.log(successes / (trials - successes)))
            log += samples[row, sample.REPEATS] * own
    return log


class Hierarchy:
    """logit(rateⱼ) ~ Normal(logit m, σ), with m from `prior` and σ ~ HalfNormal(`scale`).

    With prior probability `share_same`, σ is 0 instead. The prior must not rule out the summed counts. Each figure
    comes from the lattice if that suits the counts, and otherwise from the nested quadrature.
    """

    def __init__(
        self,
        prior: Prior,
        counts: Sequence[tuple[float, float]],
        scale: float = 1.0,
        level: float = 0.95,
        share_same: float = 0.0,
    ) -> None:
        """`counts` holds each sample's successes and trials, and `level` is the mass of every interval."""
        self._prior, self._scale, self._level, self._share_same = prior, scale, level, share_same
        self._successes, self._trials = map(sum, zip(*counts, strict=True))
        repeats = Counter(counts)  # Equal samples are integrated once.
        rows = {pair: row for row, pair in enumerate(repeats)}
        self._rows = [rows[pair] for pair in counts]
        self._distinct = np.array([(*pair, count) for pair, count in repeats.items()], float)
        self._samples = sample.tabulate(self._distinct)
        rarer = min(self._successes, self._trials - self._successes)
        self._demand, self._tail = spread.demand_for(level, scale, rarer), (1 - level) / 2
        self._depth = self._demand.tail_depth + spread.DEPTH

    @functools.cached_property
    def log_heterogeneity(self) -> float:
        """The log Bayes factor of different rates against one common rate."""
        log_common = log_common_likelihood(self._samples, self._prior, self._successes, self._trials)
        return self._log_likelihood - log_common

    @property
    def probability_same(self) -> float:
        return self._same_and_different()[0]

    def estimates(self, fair: tuple[float, float] | None = None) -> Estimates:
        """With a `fair` interval, each sample gets the probability that its own rate is outside it."""
        logits = _NO_INTERVAL if fair is None else _logits(*fair)
        if self._lattice:
            *own, (mean, lower, upper, median), upcoming = self._lattice.figures(self._tail, logits)
            mean_spread = self._lattice.mean_spread
        else:
            slices, knots, _ = self._fit
            mean, lower, upper = map(self._tidy, mixture.describe(slices, knots, self._tail))
            median = min(max(self._tidy(mixture.quantile(slices, knots, 0.5, False)), lower), upper)
            own, upcoming = self._shrink(logits), list(mixture.describe(*self._next_sample, self._tail))
            mean_spread = float(slices[:, WEIGHT] @ slices[:, SPREAD])
        self.rates = self._each_given(own)
        return Estimates(
            Estimate(mean, lower, upper),
            median,
            mean_spread,
            (upcoming[1], upcoming[2]),
            self.rates,
            None if fair is None else [own[row][3] for row in self._rows],
        )

    @functools.cached_property
    def rates(self) -> list[Estimate]:
        """Each sample's own."""
        return self._each_given(
            self._lattice.rates(self._tail) if self._lattice else self._shrink(_NO_INTERVAL)
        )

    def next_sample_cdf(self, logits: Column) -> Column:
        """The probability that a new sample's logit is at most each of these."""
        return mixture.distribution(*self._next_sample, np.asarray(logits, float))

    def posterior(self, index: int) -> tuple[Table, Table]:
        """One sample's logit, as a `density.mixture`."""
        return shrinkage.posterior(self._samples, self._rows[index], self._fit, self._depth)

    def bias(self, lower: float, upper: float, median: float) -> tuple[float, float, float]:
        """The log odds that m is outside an interval, before and after the data, and the log Bayes factor.

        The factor is NaN if a side has no prior mass. The less probable side gets an integral of its own, so
        that it is right however far out it lies. The `median` of m says which side to try first.
        """
        shares, log_prior_biased, log_prior_fair = side_shares(self._prior, lower, upper)
        before = log_prior_biased - log_prior_fair
        if math.isinf(before):
            return before, before, math.nan
        below, within, above = (
            [
                Piece(each.row, max(each.lower, start), min(each.upper, end), log_share)
                for log_share, each in zip(shares[:, region].tolist(), self._pieces, strict=True)
            ]
            for region, (start, end) in enumerate([(0.0, lower), (lower, upper), (upper, 1.0)])
        )
        outside = below + above if median < (lower + upper) / 2 else above + below
        sides = [
            (1, outside, log_prior_biased, log_prior_fair),
            (-1, within, log_prior_fair, log_prior_biased),
        ]
        for sign, pieces, log_prior, log_prior_other in (
            sides if lower <= median <= upper else reversed(sides)
        ):
            log_gain = self._integrate(pieces, Demand()).log_likelihood - self._log_likelihood
            if log_prior + log_gain < math.log(_LARGEST_TO_COMPLEMENT):
                log_other = math.log1p(-math.exp(log_prior + log_gain))
                log_odds = log_prior + log_gain - log_other
                return before, sign * log_odds, sign * (log_gain - log_other + log_prior_other)
        raise AccuracyError("The probabilities of the two sides do not sum to 1.")

    def ranks(self) -> Ranks:
        means = [rate.mean for rate in self.rates]
        best = max(means)
        chances, loss = ranking.ranks(self._samples, self._nodes, self._rows[means.index(best)])
        highest, lowest = chances.take(self._rows, axis=1).tolist()
        return Ranks(highest, lowest, [best - mean + loss for mean in means])

    def extremes(self) -> tuple[list[float], list[float]]:
        """The first two of `ranks`, which the lattice can give."""
        if not self._lattice:
            return self.ranks()[:2]
        highest, lowest = self._lattice.extremes().take(self._rows, axis=1).tolist()
        return highest, lowest

    def pairs(self, a: int, b: int) -> Pairs:
        """Two samples, by their places in the counts, as `two_rates` takes them."""
        return ranking.pairs(self._samples, self._rows[a], self._rows[b], self._nodes)

    def contrast(self, a: int, b: int, ratio_limit: float = 1.0) -> Contrast:
        lead = self.rates[b].mean - self.rates[a].mean
        if found := self._of_two(a, b, ratio_limit):
            return comparison.read_contrast(*found, lead)
        return comparison.unpaired_contrast(self.pairs(a, b), lead, ratio_limit)

    def contrasts(self, control: int, ratio_limit: float) -> Table:
        """The figures of `two_rates.contrasts` for each sample against one of them. It may lack the odds ratio."""
        if found := self._of_two(control, 1 - control, ratio_limit):
            figures = np.array([found[0]] * 2)
        else:
            figures = ranking.against(self._samples, self._rows[control], self._nodes, math.log(ratio_limit))
            figures = figures.take(self._rows, axis=0)
        figures[control] = math.nan
        return figures

    def _of_two(self, a: int, b: int, ratio_limit: float) -> tuple[Column, float] | None:
        if len(self._rows) > 2 or not self._lattice:
            return None
        return self._lattice.contrast(self._rows[a], self._rows[b], self._tail, math.log(ratio_limit))

    @functools.cached_property
    def _next_sample(self) -> tuple[Table, Table]:
        return shrinkage.posterior(
            sample.tabulate(np.zeros((1, 3))), 0, self._fit, self._depth + _DEEPER_FOR_NEXT
        )

    @functools.cached_property
    def _nodes(self) -> nodes.Nodes:
        return nodes.place(self._samples, self._fit, self._tail)

    @functools.cached_property
    def _lattice(self) -> Lattice | None:
        if self._share_same:
            return None
        return Lattice.attempt(self._samples, self._prior, self._scale, self._level, self._demand.tail_depth)

    @property
    def _log_likelihood(self) -> float:
        return (self._lattice or self._fit_apart).log_likelihood

    @functools.cached_property
    def _pieces(self) -> list[Piece]:
        return pieces_of(self._prior)

    @functools.cached_property
    def _stand_ins(self) -> StandIns:
        found, parts = StandIns(self._distinct), len(self._prior)
        if len(found.samples) * parts > MAX_WORK:
            detail = (
                f"With {parts} prior components, the hierarchical model takes about {MAX_WORK // parts:,} "
                "distinct samples. Use fewer components, or `model: common`."
            )
            raise RefusalError("too_much_work", detail, "/samples")
        return found

    @functools.cached_property
    def _fit_apart(self) -> Fit:
        return self._integrate(self._pieces, self._demand)

    @functools.cached_property
    def _fit(self) -> Fit:
        """With `share_same`, it has slices of no spread too: the posterior of the summed counts."""
        if not self._share_same:
            return self._fit_apart
        (apart, knots, log_likelihood), (same, different) = self._fit_apart, self._same_and_different()
        posterior = algebra.update(self._prior, self._successes, self._trials)[0]
        parts, more_knots = piece.as_mixture(posterior, self._depth)
        slices = np.concatenate([apart, np.zeros((len(parts), typical.COLUMNS))])
        parts[:, FIRST : STOP + 1] += len(knots)
        parts[:, WEIGHT] *= same
        slices[:, WEIGHT] *= different
        slices[-len(parts) :, : mixture.COLUMNS] = parts
        return Fit(slices, np.concatenate([knots, more_knots]), log_likelihood)

    def _same_and_different(self) -> tuple[float, float]:
        if (share := self._share_same) in (0, 1):
            return share, 1 - share
        return from_log_odds(math.log(share / (1 - share)) - self.log_heterogeneity)[:2]

    def _integrate(self, pieces: Sequence[Piece], demand: Demand) -> Fit:
        possible = allowing(pieces, self._successes, self._trials)
        return spread.integrate(self._stand_ins.samples, self._prior, possible, self._scale, demand)

    def _shrink(self, fair: tuple[float, float]) -> list[list[float]]:
        found = shrinkage.shrink(self._stand_ins.samples, self._fit, self._depth, self._tail, fair)
        figures: list[list[float]] = self._stand_ins.as_given(found).tolist()
        return figures

    def _each_given(self, figures: list[list[float]]) -> list[Estimate]:
        distinct = [Estimate(mean, lower, upper) for mean, lower, upper, _ in figures]
        return [distinct[row] for row in self._rows]

    def _tidy(self, rate: float) -> float:
        """Undo the rounding of a trip through the logit scale, which would move a point or cross a bound."""
        for each in self._pieces:
            if each.lower == each.upper and abs(rate - each.lower) <= _SAME_RATE * each.lower:
                return each.lower
        lowest, highest = min(each.lower for each in self._pieces), max(each.upper for each in self._pieces)
        return min(max(rate, lowest), highest)


def _logits(lower: float, upper: float) -> tuple[float, float]:
    """The ends of a closed interval. The rates 0 and 1 stand at the limits of the logit, inside these."""
    start = math.log(lower / (1 - lower)) if lower > 0 else -math.inf
    return start, math.log(upper / (1 - upper)) if upper < 1 else math.inf
