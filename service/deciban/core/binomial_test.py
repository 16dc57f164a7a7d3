"""The exact two-sided binomial test, by the rule of R's `binom.test`."""

import bisect
import math

import numpy as np

from deciban.core.likelihood import log_binomial
from deciban.core.priors import algebra, build

# R counts an outcome as no more likely than the observed one up to this relative difference.
_LOG_SLACK = math.log1p(1e-7)


def _log_at_most(successes: int, trials: int, rate: float) -> float:
    return (
        algebra.tails(build.beta(successes + 1, trials - successes), rate).log_above
        if successes >= 0
        else -math.inf
    )


def _log_at_least(successes: int, trials: int, rate: float) -> float:
    return (
        algebra.tails(build.beta(successes, trials - successes + 1), rate).log_below
        if successes <= trials
        else -math.inf
    )


def log_p_value(successes: int, trials: int, rate: float) -> float:
    """The log probability of all outcomes that are no more likely than the observed one."""
    expected = trials * rate
    if successes == expected:
        return 0.0
    if rate in (0.0, 1.0):
        return -math.inf
    observed = log_binomial(successes, trials, rate) + _LOG_SLACK
    is_low = successes < expected
    other_side = range(trials, math.ceil(expected) - 1, -1) if is_low else range(math.floor(expected) + 1)
    as_unlikely = bisect.bisect_right(
        other_side, observed, key=lambda count: log_binomial(count, trials, rate)
    )
    last_low, first_high = (successes, trials - as_unlikely + 1) if is_low else (as_unlikely - 1, successes)
    if first_high <= last_low + 1:
        return 0.0
    return min(
        float(np.logaddexp(_log_at_most(last_low, trials, rate), _log_at_least(first_high, trials, rate))),
        0.0,
    )
