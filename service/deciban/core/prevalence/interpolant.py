"""Polynomials through up to 17 points, in barycentric form. Each is a row of a table."""

import numpy as np

from deciban.core.jit import Table, inlined, kernel

POINTS = 17
CHEBYSHEV = -np.cos(np.pi * np.arange(POINTS) / (POINTS - 1))
CHEBYSHEV_WEIGHTS = 1 / (2 * np.subtract.outer(CHEBYSHEV, CHEBYSHEV) + np.eye(POINTS)).prod(axis=1)

# The columns. Places run from −1 at START to 1 at END. The owner of a table may add columns from SPARE on.
START, END, PLACES, WEIGHTS, VALUES, SPARE = 0, 1, *range(2, 3 + 3 * POINTS, POINTS)


@kernel
def set_weights(table: Table, row: int, points: int) -> None:
    """From the first `points` places. The others get no weight."""
    for point in range(POINTS):
        product = 1.0
        for other in range(points):
            gap = table[row, PLACES + point] - table[row, PLACES + other]
            product *= 1.0 if other == point else 2 * gap
        table[row, WEIGHTS + point] = 1 / product if point < points else 0.0


@inlined
def value_at(table: Table, row: int, place: float) -> float:
    middle, top, bottom = table[row, VALUES + POINTS // 2], 0.0, 0.0
    for point in range(POINTS):
        gap = place - table[row, PLACES + point]
        if gap == 0:
            return float(table[row, VALUES + point])
        share = table[row, WEIGHTS + point] / gap
        top, bottom = top + share * (table[row, VALUES + point] - middle), bottom + share
    return float(middle + top / bottom)


@kernel
def roughness(table: Table, row: int, column: int) -> float:
    """The last two Chebyshev coefficients of the values from `column` on. In practice they bound the error."""
    last = before = 0.0
    for point in range(POINTS):
        share = table[row, WEIGHTS + point] * (table[row, column + point] - table[row, column + POINTS // 2])
        last, before = last + share, before + share * table[row, PLACES + point]
    return 2 * abs(last) + 4 * abs(before)
