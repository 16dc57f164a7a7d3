"""The split of each row of a table."""

import math

import numpy as np

from deciban.core import multinomial_rows
from deciban.core.jit import Table
from deciban.questions.common import rows
from deciban.questions.common.assumed import FLAT
from deciban.questions.multinomial.alternative import assumption, log_factors
from deciban.questions.multinomial.columns import Ragged
from deciban.questions.multinomial.schema import (
    MAX_CATEGORIES,
    MAX_WEIGHT,
    MIN_CATEGORIES,
    MIN_WEIGHT,
    MultinomialBatchAnswer,
    MultinomialBatchRequest,
)
from deciban.schemas.common import MAX_TRIALS

# Fault 0 is none, and the next are those of `count_faults`.
_FAULTS = [
    ("", ""),
    *rows.COUNT_FAULTS,
    ("too_large", "The counts sum to more than 10^15."),
    ("missing", "The row, or its `expected`, is missing or is not a list."),
    ("wrong_length", "A row needs 2 to 10,000 counts, and one for each entry of `expected` or `dirichlet`."),
    ("bad_expected", "Each weight of `expected` must be 0 or from 1e-100 to 1e100, and one must be above 0."),
]
_SUM_TOO_LARGE, _MISSING, _WRONG_LENGTH, _BAD_EXPECTED = range(len(_FAULTS))[-4:]


def answer_batch(request: MultinomialBatchRequest) -> MultinomialBatchAnswer:
    counts, count = request.counts, request.rows()
    own = request.expected if isinstance(request.expected, Ragged) else None
    shared = None if isinstance(request.expected, Ragged) else request.expected

    fits = (counts.lengths >= MIN_CATEGORIES) & (counts.lengths <= MAX_CATEGORIES)
    if given := shared or request.dirichlet:
        fits &= counts.lengths == len(given)
    if own is not None:
        fits &= counts.lengths == own.lengths
    shortest = counts.lengths if own is None else np.minimum(counts.lengths, own.lengths)
    faults = np.where(shortest < 0, _MISSING, _WRONG_LENGTH).astype(np.int8)

    factors, trials = np.full(count, math.nan), np.zeros(count)
    for places in counts.by_length(fits):
        table = counts.table(places)
        weights = None if own is None else own.table(places)
        faults[places] = found = _faults(table, weights)
        table, sound = table.compress(found == 0, axis=1), places[found == 0]
        trials[sound] = table.sum(axis=0)
        factors[sound] = (
            log_factors(request, shared, table)
            if weights is None
            else multinomial_rows.log_bayes_factors(
                table, weights.compress(found == 0, axis=1), request.concentration, request.dirichlet
            )
        )

    shares = "equal" if request.expected is None else "the expected" if own is None else "its own expected"
    warnings = rows.about_weight(trials, request.concentration or sum(request.dirichlet or ()) or FLAT.size)
    assumptions = rows.each_alone(assumption(request, shares), warnings)
    return MultinomialBatchAnswer(
        **rows.heading(count, rows.row_errors(factors, faults, _FAULTS), assumptions, warnings),
        anytime_p_value=rows.column(np.exp(-np.maximum(factors, 0.0))),
        log_bayes_factor=rows.factor_column(factors),
        expected=shared,
        concentration=request.concentration,
        dirichlet=request.dirichlet,
    )


def _faults(counts: Table, weights: Table | None) -> rows.Faults:
    """For each column of the tables, which is a row of the batch."""
    faults = rows.count_faults(*counts)
    faults[(counts.clip(0, MAX_TRIALS).sum(axis=0) > MAX_TRIALS) & (faults == 0)] = _SUM_TOO_LARGE
    if weights is not None:
        is_positive = (weights >= MIN_WEIGHT) & (weights <= MAX_WEIGHT)
        is_sound = (is_positive | (weights == 0)).all(axis=0) & is_positive.any(axis=0)
        faults[~is_sound & (faults == 0)] = _BAD_EXPECTED
    return faults
