"""The successes that one component of a prior predicts in some trials, as terms for `long_sum`."""

import math

from deciban.core.jit import entry
from deciban.core.numerics import wide
from deciban.core.numerics.special import log_gamma
from deciban.core.priors.component import Component, log_area, log_scale
from deciban.core.priors.curve import Curve


@entry
def log_chance(part: Component, trials: float, whole: float, offset: float) -> float:
    """The component's share of the probability of whole + offset successes. It is smooth between whole numbers."""
    successes = wide.exact_sum(whole, offset)
    failures = wide.subtract(wide.of(trials), successes)
    old = part.curve
    curve = Curve(
        old.family,
        wide.add(old.alpha, successes),
        wide.add(old.beta, failures),
        old.center,
        old.inverse_scale,
    )
    sequence = wide.add(log_area(curve, part.lower, part.upper), log_scale(part))
    if sequence.high == -math.inf or successes.high == 0 or failures.high == 0:
        return sequence.high
    repeats = wide.add(log_gamma(wide.plus(successes, 1.0)), log_gamma(wide.plus(failures, 1.0)))
    return wide.difference(wide.add(sequence, log_gamma(wide.of(trials + 1))), repeats)
