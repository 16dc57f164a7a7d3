"""A rate that is as precise next to 1 as next to 0, and that survives underflow."""

import math
from typing import NamedTuple

from deciban.core.jit import inlined, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.wide import Wide

# No accepted prior has any mass that a float can hold beyond this logit.
LOGIT_LIMIT = 1e10
_SMALLEST_PRECISE = 1e-300


class Rate(NamedTuple):
    """The smaller of `value` and `complement` is exact unless it underflows. The logs always are."""

    value: float
    complement: float
    log: Wide
    log_complement: Wide


NEVER = Rate(0.0, 1.0, wide.LOG_ZERO, Wide(0.0, 0.0))
ALWAYS = Rate(1.0, 0.0, Wide(0.0, 0.0), wide.LOG_ZERO)


@kernel
def _inner_rate(value: float) -> Rate:
    log, log_complement = (
        wide.log_of_positive(wide.of(value)),
        wide.log_of_positive(wide.exact_sum(1.0, -value)),
    )
    return Rate(value, 1 - value, log, log_complement)


@inlined
def rate_of(value: float) -> Rate:
    if value == 0.0:
        return NEVER
    if value == 1.0:
        return ALWAYS
    return _inner_rate(value)


@kernel
def mirrored(rate: Rate) -> Rate:
    return Rate(rate.complement, rate.value, rate.log_complement, rate.log)


@kernel
def rate_at_logit(logit: float) -> Rate:
    odds = math.exp(-abs(logit))
    if odds < _SMALLEST_PRECISE:
        smaller = Rate(odds, 1.0, wide.of(-abs(logit)), wide.of(-odds))
    else:
        smaller = _inner_rate(odds / (1 + odds))
    return mirrored(smaller) if logit > 0 else smaller


@kernel
def logit_of(rate: Rate) -> Wide:
    return wide.subtract(rate.log, rate.log_complement)


@kernel
def bounded_logit(rate: Rate) -> float:
    """The logit as a finite float, to bracket a search."""
    return min(max(logit_of(rate).high, -LOGIT_LIMIT), LOGIT_LIMIT)


@inlined
def is_below(first: Rate, second: Rate) -> bool:
    if first.value != second.value:
        return first.value < second.value
    return wide.difference(logit_of(first), logit_of(second)) < 0


@inlined
def clip(rate: Rate, lower: Rate, upper: Rate) -> Rate:
    if is_below(rate, lower):
        return lower
    return upper if is_below(upper, rate) else rate
