"""Which rows to call discoveries, so that the expected share of false ones stays within a stated rate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Discoveries:
    q_values: NDArray[np.float64]
    """The mean probability of being wrong over this row and every row at least as sure. NaN stays NaN."""
    is_discovery: NDArray[np.bool_]
    count: int


def discover(probability_wrong: NDArray[np.float64], rate: float) -> Discoveries:
    """The largest set of rows whose mean probability of being wrong is at most `rate`.

    Rows that tie are in or out together, so their order never matters.
    """
    is_known = ~np.isnan(probability_wrong)
    values, places, ties = np.unique(probability_wrong[is_known], return_inverse=True, return_counts=True)
    means = np.cumsum(values * ties) / np.cumsum(ties)
    q_values = np.full(len(probability_wrong), np.nan)
    # Rounding must not lift a mean above its largest term, nor make it fall as rows are added.
    q_values[is_known] = np.maximum.accumulate(np.minimum(means, values))[places]
    is_discovery = q_values <= rate
    return Discoveries(q_values, is_discovery, int(is_discovery.sum()))
