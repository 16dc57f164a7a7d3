"""Whether a test tells anything: it does only if its sensitivity and specificity sum to more than 1."""

from deciban.core.jit import entry
from deciban.core.priors.algebra import tails
from deciban.core.priors.component import Prior
from deciban.core.priors.moments import moments
from deciban.core.priors.quantile import quantile

_SLICES = 200
_ROUNDING = 1e-15  # 0.7 and 0.3 sum to 1.


@entry
def chance_of_no_use(sensitivity: Prior, specificity: Prior, negligible: float) -> float:
    """The probability of a sum of at most 1, to within 0.0025. One that is surely `negligible` is 0."""
    first, second = moments(sensitivity), moments(specificity)
    margin, variance = first[0] - second[1] - _ROUNDING, first[2] ** 2 + second[2] ** 2
    if margin > 0 and variance < negligible * (variance + margin * margin):  # Cantelli's inequality.
        return 0.0
    chance = 0.0
    for index in range(_SLICES):
        share = (index + 0.5) / _SLICES
        missed = min(1 - quantile(sensitivity, share, 1 - share) + _ROUNDING, 1.0)
        chance += (1 - tails(specificity, missed)[1]) / _SLICES
    return chance
