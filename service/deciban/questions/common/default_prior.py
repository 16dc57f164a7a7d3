"""The prior that a question about a limit uses when none is stated: the uniform prior, moved to that limit."""

import math
import sys

from deciban.schemas.common import FairInterval
from deciban.schemas.priors import UNIFORM, LogisticPrior, PriorSpec


def centred_on(rate: float) -> PriorSpec:
    """On the logit scale the uniform prior is the standard logistic, so at 0.5 the two are the same."""
    if rate == 0.5 or not 0 < rate < 1:
        return UNIFORM
    return LogisticPrior(type="logistic", center=rate, scale=1.0)


def middle_of(fair: FairInterval) -> float:
    """On the logit scale, or the one inner end of an interval that reaches 0 or 1."""
    lower, upper = fair.lower, fair.upper
    if (lower == 0) != (upper == 1):
        return lower or upper
    # 0.3 and 0.7 mirror each other as typed, though their floats do not quite.
    if abs(lower + upper - 1) <= sys.float_info.epsilon:
        return 0.5
    hits, misses = math.sqrt(lower) * math.sqrt(upper), math.sqrt((1 - lower) * (1 - upper))
    return hits / (hits + misses)
