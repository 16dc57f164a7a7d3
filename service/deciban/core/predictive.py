"""The successes that one component of a prior predicts in some trials, as terms for `long_sum`."""

from deciban.core.jit import entry
from deciban.core.numerics import wide
from deciban.core.numerics.special import log_gamma
from deciban.core.numerics.wide import Wide
from deciban.core.priors.component import Component, log_area, log_scale
from deciban.core.priors.curve import with_powers


@entry
def log_orders(successes: Wide, failures: Wide) -> Wide:
    """The log binomial coefficient, also between whole numbers."""
    if successes.high == 0 or failures.high == 0:
        return wide.of(0.0)
    repeats = wide.add(log_gamma(wide.plus(successes, 1.0)), log_gamma(wide.plus(failures, 1.0)))
    return wide.subtract(log_gamma(wide.plus(wide.add(successes, failures), 1.0)), repeats)


@entry
def log_chance(part: Component, trials: float, whole: float, offset: float) -> float:
    """The component's share of the probability of whole + offset successes. It is smooth between whole numbers."""
    successes = wide.exact_sum(whole, offset)
    failures = wide.subtract(wide.of(trials), successes)
    curve = with_powers(
        part.curve, wide.add(part.curve.alpha, successes), wide.add(part.curve.beta, failures)
    )
    sequence = wide.add(log_area(curve, part.lower, part.upper), log_scale(part))
    return wide.add(sequence, log_orders(successes, failures)).high
