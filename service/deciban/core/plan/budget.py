"""The work that one plan may take. It is counted, not timed, so a request is always answered or always refused."""

import numpy as np

from deciban.core.jit import Column, kernel
from deciban.core.priors.curve import BETA, POINT, Curve

# One cell, which holds the work still allowed. Loops stop once it is negative, and their results are void.
Budget = Column

# In microseconds, roughly, as measured.
_WORK_LIMIT = 1.5e6
_CALL = 5.0
DENSITY_COST = 0.15
_POINT, _WHOLE_BETA, _TRUNCATED_BETA, _BETA_NEAR_BOUND = 0.35, 0.5, 1.3, 6.0
_BELL, _NARROW_BELL = 6.5, 6.5
_NEAR_VARIANCES = 1.0


class WorkLimitError(Exception):
    """The exact answer would take more than the work allowed."""


def full_budget() -> Budget:
    return np.array([_WORK_LIMIT])


def check(budget: Budget) -> None:
    """Follows every call of compiled code that spends from the budget."""
    budget[0] -= _CALL
    if budget[0] < 0:
        raise WorkLimitError


@kernel
def area_cost(curve: Curve, lower: float, upper: float) -> float:
    """What `component.log_area` takes."""
    alpha, total = curve.alpha.high, curve.alpha.high + curve.beta.high
    if curve.family == POINT:
        return _POINT
    if curve.family != BETA:
        is_narrow = curve.inverse_scale.high**2 * total > alpha * curve.beta.high
        cost = _NARROW_BELL if is_narrow else _BELL
        # Cut off short of its peak, a curve has only one flank to integrate.
        return cost if is_narrow or lower * total <= alpha <= upper * total else cost / 2
    for bound in (lower, upper):
        if (alpha - total * bound) ** 2 < _NEAR_VARIANCES * total * bound * (1 - bound):
            return _BETA_NEAR_BOUND
    return _WHOLE_BETA if lower == 0 and upper == 1 else _TRUNCATED_BETA
