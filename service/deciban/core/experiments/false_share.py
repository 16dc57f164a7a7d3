"""Discoveries among many arms, held to a classical estimate of their false share as well as to the model's.

The effect prior has a sharp peak at 0. When real effects are more alike in size than it expects, that peak takes in
the experiments with no effect, the learned share of those is far too low, and so is every probability of being
wrong. The arms' p-values do not depend on the prior's shape, so they give the q-values a floor.
"""

import numpy as np
lazy from scipy import special

from deciban.core.discoveries import Discoveries, discover
from deciban.core.jit import Column

# The classical estimate counts every small effect as none, so it overrules the model only when well above it.
_TRUST = 0.8
_LARGE_P_VALUE = 0.5


def pooled_p_values(a_successes: Column, a_trials: Column, b_successes: Column, b_trials: Column) -> Column:
    """Of the two-sided pooled z test; NaN where the counts leave nothing to test."""
    trials, successes = a_trials + b_trials, a_successes + b_successes
    with np.errstate(invalid="ignore", divide="ignore"):
        variances = a_trials * b_trials * successes * (trials - successes) / trials
        scores = (b_successes * a_trials - a_successes * b_trials) / np.sqrt(variances)
    return np.asarray(2 * special.ndtr(-np.abs(scores)))


def guarded_discoveries(probability_wrong: Column, p_values: Column, rate: float) -> Discoveries:
    """The n surest rows get a q-value no lower than Storey's for the n least p-values. NaN marks a row to skip."""
    q_values, is_known = discover(probability_wrong, rate).q_values, ~np.isnan(probability_wrong)
    known, tested = q_values[is_known], np.sort(p_values[is_known & ~np.isnan(p_values)])
    nulls = min((np.count_nonzero(tested > _LARGE_P_VALUE) + 1) / (1 - _LARGE_P_VALUE), len(tested))
    floors = np.ones(len(known))
    floors[: len(tested)] = nulls * tested / np.arange(1, len(tested) + 1)
    floors = _TRUST * np.minimum.accumulate(floors[::-1])[::-1]
    q_values[is_known] = np.maximum(known, floors[np.searchsorted(np.sort(known), known, "right") - 1])
    return Discoveries(q_values, q_values <= rate, int(np.count_nonzero(q_values <= rate)))
