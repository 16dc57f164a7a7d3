"""The evidence of `multinomial` for many samples, each with expected shares of its own."""

from collections.abc import Sequence

import numpy as np

from deciban.core import multinomial
from deciban.core.jit import Column, Table, entry


def log_bayes_factors(
    counts: Table, expected: Table, concentration: float | None, dirichlet: Sequence[float] | None
) -> Column:
    """Both tables have a column for each sample. With neither of the last two, the alternative is the default."""
    is_default = not (concentration or dirichlet)
    totals = multinomial.default_concentrations(1) if is_default else [concentration] if concentration else []
    # Sorted, samples that expect the same are neighbours, and are scored together.
    order = np.lexsort(expected)
    factors = np.empty(len(order))
    factors[order] = _score_runs(
        counts.take(order, axis=1),
        expected.take(order, axis=1),
        np.array(dirichlet or [], float),
        np.array(totals, float),
        is_default,
    )
    return factors


@entry
def _score_runs(
    counts: Table, expected: Table, shapes: Column, totals: Column, is_per_category: bool
) -> Column:
    categories, samples = counts.shape
    factors, start = np.empty(samples), 0
    while start < samples:
        end = start + 1
        while end < samples and _is_same(expected, start, end):
            end += 1
        run, weights, possible = np.empty((categories, end - start)), np.empty(categories), 0
        for category in range(categories):
            weights[category] = expected[category, start]
            possible += weights[category] > 0
            for sample in range(start, end):
                run[category, sample - start] = counts[category, sample]
        concentrations = totals * (possible if is_per_category else 1)
        found = multinomial.log_bayes_factors(
            run, weights, shapes if len(shapes) else weights, concentrations
        )
        for sample in range(start, end):
            factors[sample] = found[sample - start]
        start = end
    return factors


@entry
def _is_same(expected: Table, first: int, second: int) -> bool:
    for category in range(len(expected)):  # noqa: SIM110 (Numba cannot compile a generator here)
        if expected[category, first] != expected[category, second]:
            return False
    return True
