"""How likely the rate is to lie outside a fair interval, and when that amounts to a verdict."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.evidence import TIE
from deciban.core.jit import Column, entry, inlined, inlined_entry
from deciban.core.numerics import wide
from deciban.core.numerics.rate import Rate, rate_of
from deciban.core.numerics.special import from_log_odds
from deciban.core.numerics.wide import Wide
from deciban.core.priors.algebra import log_masses, update_into
from deciban.core.priors.bell_odds import bell_log_odds
from deciban.core.priors.beta_odds import beta_log_odds
from deciban.core.priors.component import Prior, read
from deciban.core.priors.curve import has_bell
from deciban.core.priors.rows import first_occurrences

UNDECIDED, BIASED, FAIR, WITHHELD = range(4)

# A prior never decides alone: the data must give at least this factor, and prior odds count for at most that.
_LEAST_FACTOR = 2.0
_MOST_PRIOR_ODDS = 4.0
# Up to these prior log odds, a log factor keeps its digits as a difference of two floats.
_MODEST_LOG_ODDS = 1000.0


class Assessment(NamedTuple):
    """The odds and the factor are of `biased` against `fair`."""

    prior_log_odds: float
    log_odds: float
    log_factor: float  # NaN if the prior rules a side out.
    log_below_to_above: float


class AssessmentColumns(NamedTuple):
    """A row is NaN where its counts are, or where the prior rules them out."""

    probability_biased: Column
    log_probability_biased: Column
    log_probability_fair: Column
    log_factor: Column
    verdict: Column  # NaN without a threshold.


@entry
def _log_odds(prior: Prior, lower: Rate, upper: Rate) -> tuple[Wide, float]:
    """The log odds of outside against inside, and of below against above."""
    below, within, above = log_masses(prior, lower, upper)
    return wide.subtract(wide.log_add(below, above), within), wide.difference(below, above)


@inlined
def _is_simple(prior: Prior, prior_log_odds: Wide) -> bool:
    """One whole Beta, or one whole bell that has seen no data."""
    part = read(prior, 0)
    has_data = has_bell(part.curve) and part.curve.alpha.high + part.curve.beta.high > 0
    is_whole = part.lower == 0 and part.upper == 1
    return len(prior) == 1 and is_whole and not has_data and abs(prior_log_odds.high) < _MODEST_LOG_ODDS


@entry
def _simple_log_odds(prior: Prior, successes: Column, trials: Column, lower: Rate, upper: Rate) -> Column:
    """NaN for a row that needs more care."""
    part = read(prior, 0)
    if has_bell(part.curve):
        return bell_log_odds(part.curve, successes, trials, lower, upper)
    return beta_log_odds(part, successes, trials, lower, upper)


@inlined
def _weigh(log_odds: Wide, prior_log_odds: Wide, stated_log_odds: float) -> tuple[float, float]:
    """The posterior log odds and the log Bayes factor, which is NaN if the prior rules a side out."""
    log_factor = wide.difference(log_odds, prior_log_odds) if math.isfinite(prior_log_odds.high) else math.nan
    return log_odds.high if math.isnan(stated_log_odds) else stated_log_odds + log_factor, log_factor


@entry
def assess(prior: Prior, posterior: Prior, lower: float, upper: float, stated_log_odds: float) -> Assessment:
    """`stated_log_odds` replaces the prior's own odds, unless it is NaN."""
    start, end = rate_of(lower), rate_of(upper)
    before = _log_odds(prior, start, end)[0]
    after, below_to_above = _log_odds(posterior, start, end)
    if _is_simple(prior, before):  # As in a batch, to the last bit.
        old, new, counts = read(prior, 0).curve, read(posterior, 0).curve, np.empty(2)
        successes, failures = wide.subtract(new.alpha, old.alpha).high, wide.subtract(new.beta, old.beta).high
        counts[0], counts[1] = successes, successes + failures
        if counts[1] > 0 and counts[1] - successes == failures:  # Discounted counts may not add exactly.
            quick = _simple_log_odds(prior, counts[:1], counts[1:], start, end)[0]
            after = after if math.isnan(quick) else wide.of(quick)
    log_odds, log_factor = _weigh(after, before, stated_log_odds)
    prior_log_odds = before.high if math.isnan(stated_log_odds) else stated_log_odds
    return Assessment(prior_log_odds, log_odds, log_factor, below_to_above)


@inlined_entry
def required_factor(threshold: float) -> float:
    """The Bayes factor that a verdict at this threshold needs."""
    return max(_LEAST_FACTOR, threshold / (_MOST_PRIOR_ODDS * (1 - threshold)))


@inlined_entry
def verdict(log_odds: float, log_factor: float, threshold: float) -> int:
    """WITHHELD means that the probability reaches the threshold, but the data alone do not carry it."""
    if not abs(log_odds) >= math.log(threshold / (1 - threshold)) - TIE:
        return UNDECIDED
    if not math.copysign(1.0, log_odds) * log_factor >= math.log(required_factor(threshold)) - TIE:
        return WITHHELD
    return BIASED if log_odds > 0 else FAIR


@entry
def assess_rows(
    prior: Prior,
    successes: Column,
    trials: Column,
    lower: float,
    upper: float,
    stated_log_odds: float,
    threshold: float,
) -> AssessmentColumns:
    start, end, rows = rate_of(lower), rate_of(upper), len(trials)
    before, posterior = _log_odds(prior, start, end)[0], np.empty(prior.shape)
    is_simple = _is_simple(prior, before)
    log_odds = _simple_log_odds(prior, successes, trials, start, end) if is_simple else np.empty(rows)
    # A Beta's rows are so quick that finding their repeats would not pay.
    seeks_repeats = not is_simple or has_bell(read(prior, 0).curve)
    firsts = first_occurrences(successes, trials[: rows if seeks_repeats else 0])
    log_factors, verdicts = np.empty(rows), np.empty(rows)
    for row in range(rows):
        if is_simple and trials[row] > 0 and not math.isnan(log_odds[row]):
            found = _weigh(wide.of(log_odds[row]), before, stated_log_odds)
        elif seeks_repeats and firsts[row] < row:
            found = log_odds[firsts[row]], log_factors[firsts[row]]
        elif trials[row] >= 0 and update_into(posterior, prior, successes[row], trials[row]).high > -math.inf:
            found = _weigh(_log_odds(posterior, start, end)[0], before, stated_log_odds)
        else:
            found = math.nan, math.nan
        log_odds[row], log_factors[row] = found
        verdicts[row] = math.nan if math.isnan(threshold + found[0]) else verdict(*found, threshold)
    biased, log_biased, log_fair = np.empty(rows), np.empty(rows), np.empty(rows)
    for row in range(rows):
        biased[row], _, log_biased[row], log_fair[row] = from_log_odds(log_odds[row])
    return AssessmentColumns(biased, log_biased, log_fair, log_factors, verdicts)
