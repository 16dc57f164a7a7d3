"""Signs of trouble in how the trials fall between two arms and among the looks."""

import math

import numpy as np
from numpy.typing import NDArray

from deciban.core.jit import Table, entry, kernel

# A G statistic that chance alone reaches about once in 20 million tests, since each look brings two.
_CHANGED = 30.0
_FEWEST_TO_GROW = 4


@kernel
def _g_statistic(a_part: float, b_part: float, a_all: float, b_all: float) -> float:
    """Of a part's split against that of the rest."""
    part, trials, total = a_part + b_part, a_all + b_all, 0.0
    for arm_part, arm_all in ((a_part, a_all), (b_part, b_all)):
        for count, size in ((arm_part, part), (arm_all - arm_part, trials - part)):
            expected = size * arm_all / trials
            total += expected - count + (count * math.log1p((count - expected) / expected) if count else 0.0)
    return 2 * total


@entry
def one_sided(looks: Table) -> NDArray[np.intp]:
    """The looks in which just one arm has trials."""
    return np.flatnonzero((looks[:, 0] + looks[:, 1] == 0) != (looks[:, 2] + looks[:, 3] == 0))


@entry
def only_grow(looks: Table) -> bool:
    """Whether several looks read as running totals: no count falls, and the trials rise and at least double."""
    for look in range(1, len(looks)):
        if (looks[look] < looks[look - 1]).any() or looks[look].sum() == looks[look - 1].sum():
            return False
    return bool(len(looks) >= _FEWEST_TO_GROW and looks[-1].sum() >= 2 * looks[0].sum())


@entry
def changed_at(looks: Table) -> int:
    """The look that most clearly differs from the rest or starts a new split; −1 if chance explains them all."""
    a_all, b_all = looks[:, 2:].sum(), looks[:, :2].sum()
    a_before = b_before = 0.0
    clearest, highest = -1, _CHANGED
    for look in range(len(looks) if a_all and b_all else 0):
        a, b = looks[look, 2] + looks[look, 3], looks[look, 0] + looks[look, 1]
        for statistic in (_g_statistic(a_before, b_before, a_all, b_all), _g_statistic(a, b, a_all, b_all)):
            if look and statistic > highest:
                clearest, highest = look, statistic
        a_before, b_before = a_before + a, b_before + b
    return clearest
