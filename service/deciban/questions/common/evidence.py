"""From a log Bayes factor to what the wire carries."""

import math
import sys

from deciban.core.evidence import TIE, strength
from deciban.schemas.answers import Evidence

# Where there is no `favors` to carry the sign, this stands for an infinite log.
INFINITE_LOG = 1e308

_LARGEST_LOG = math.log(sys.float_info.max)
_LOG_TEN = math.log(10)


def finite(value: float) -> float | None:
    """Null stands for the log of zero, and for a figure that does not exist."""
    return value if math.isfinite(value) else None


def evidence(log_factor: float, first: str, second: str, scale: str) -> Evidence:
    """`first` against `second`. The log may be infinite."""
    favors = first if log_factor > TIE else second if log_factor < -TIE else None
    factor = math.exp(log_factor) if log_factor < _LARGEST_LOG else None
    if math.isinf(log_factor):
        return Evidence(factor, None, None, favors, strength(log_factor, scale))
    return Evidence(factor, log_factor, log_factor / _LOG_TEN, favors, strength(log_factor, scale))
