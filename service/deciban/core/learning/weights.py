"""The mixture weights of highest likelihood, by Newton's method with the weights kept at or above 0."""

import numpy as np
lazy from scipy import linalg, optimize

from deciban.core.jit import Column, Table
from deciban.core.numerics.search import AccuracyError

_MOST_STEPS = 300
_FIRST_STEPS = 5
_TOLERANCE = 1e-6
"""On the log likelihood that is still to gain, for each row."""
_RIDGE = 1e-10


def best_weights(likelihoods: Table, rows: Column) -> Column:
    """`likelihoods[i, j]` is that of row i under part j, and `rows[i]` is how often row i counts."""
    shares, parts = rows / rows.sum(), likelihoods.shape[1]
    weights = np.full(parts, 1 / parts)
    for step in range(_MOST_STEPS):
        ratios = likelihoods / (likelihoods @ weights)[:, None]
        slopes = shares @ ratios
        # The problem is concave, so the steepest slope bounds what is left to gain.
        if slopes.max() - 1 < _TOLERANCE:
            return weights
        if step < _FIRST_STEPS:
            weights = weights * slopes  # Steps of EM, which bring each weight to its order of size.
            continue
        direction = _newton_point(ratios, shares, slopes, weights) - weights
        weights = weights + _step_length(ratios @ direction, shares, direction.sum()) * direction
        weights /= weights.sum()
    raise AccuracyError("The learned prior's weights did not settle.")


def _newton_point(ratios: Table, shares: Column, slopes: Column, weights: Column) -> Column:
    """The top, over weights ≥ 0, of the quadratic that matches Σ share × log(likelihood) − Σ weights here."""
    curvature = (ratios.T * shares) @ ratios
    scales = np.sqrt(np.maximum(curvature.diagonal(), 1e-6))
    root = linalg.cholesky(curvature / np.outer(scales, scales) + _RIDGE * np.eye(len(scales)))
    target = linalg.solve_triangular(root, (2 * slopes - 1) / scales + _RIDGE * scales * weights, trans="T")
    point: Column = optimize.nnls(root, target, maxiter=100 * len(scales))[0] / scales
    return point


def _step_length(changes: Column, shares: Column, total_change: float) -> float:
    """Halved until the step gains. No row may lose most of its likelihood, as the quadratic cannot see that cost."""
    length, slope = min(1.0, 0.9 / max(-changes.min(), 1e-300)), shares @ changes - total_change
    while (
        length > 1e-9 and shares @ np.log1p(length * changes) - length * total_change < 0.01 * length * slope
    ):
        length /= 2
    return length
