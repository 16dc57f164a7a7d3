"""Is the die fair? Did the traffic split as configured?"""

import math
from itertools import chain

import numpy as np

from deciban.core import multinomial
from deciban.core.jit import Column, Table
from deciban.questions.common import caveats, wording
from deciban.questions.common.evidence import evidence
from deciban.questions.common.rows import COUNT_FAULTS, column, each_alone, factor_column, heading
from deciban.questions.multinomial.schema import (
    MAX_CATEGORIES,
    MIN_CATEGORIES,
    Category,
    MultinomialAnswer,
    MultinomialBatchAnswer,
    MultinomialBatchRequest,
    MultinomialRequest,
    ShareAssumptions,
)
from deciban.schemas.answers import Caveat, Interval
from deciban.schemas.batch import RowError
from deciban.schemas.common import MAX_TRIALS

_UNEXPECTED_CATEGORY = Caveat(
    "unexpected_category",
    "A category with an expected share of 0 has a count, which alone rules those shares out.",
)
_FAULTS = [
    ("missing", "The row is missing or is not a list."),
    ("wrong_length", "A row needs 2 to 10,000 counts, and one for each entry of `expected` or `dirichlet`."),
    *COUNT_FAULTS,
    ("too_large", "The counts sum to more than 10^15."),
]


def answer(request: MultinomialRequest) -> MultinomialAnswer:
    counts, trials = request.counts, sum(request.counts)
    log_factor = _log_factors(request, np.array(counts, dtype=float).reshape(-1, 1)).item()
    against_expected = evidence(log_factor, "different", "as_expected", request.evidence_scale)

    weights = request.expected or [1.0] * len(counts)
    total = math.fsum(weights)
    shares = [weight / total for weight in weights]
    if request.concentration:
        shapes = [request.concentration * share for share in shares]
    else:
        shapes = request.dirichlet or [1.0] * len(counts)
    estimates = multinomial.share_estimates(
        [shape + count for shape, count in zip(shapes, counts, strict=True)], request.level
    )
    labels: list[str] | list[None] = request.labels or [None] * len(counts)
    return MultinomialAnswer(
        summary=(
            f"From a total of {trials:,} in {len(counts):,} categories, {wording.data_say(against_expected)}, "
            f"assuming {_assumption(request)}."
        ),
        warnings=[caveats.NO_DATA]
        if trials == 0
        else [_UNEXPECTED_CATEGORY]
        if log_factor == math.inf
        else [],
        evidence=against_expected,
        anytime_p_value=math.exp(-max(log_factor, 0.0)),
        categories=[
            Category(label, count, share, mean, Interval(lower, upper))
            for label, count, share, (mean, lower, upper) in zip(
                labels, counts, shares, estimates, strict=True
            )
        ],
        trials=trials,
        concentrations=_concentrations(request, weights) or None,
        dirichlet=request.dirichlet,
        level=request.level,
        evidence_scale=request.evidence_scale,
    )


def answer_batch(request: MultinomialBatchRequest) -> MultinomialBatchAnswer:
    count, given = len(request.counts), request.expected or request.dirichlet
    lengths = np.array([-1 if row is None else len(row) for row in request.counts], dtype=int)
    starts = np.cumsum(lengths.clip(0)) - lengths
    cells = np.fromiter(chain.from_iterable(filter(None, request.counts)), float)
    fits = lengths == len(given) if given else (lengths >= MIN_CATEGORIES) & (lengths <= MAX_CATEGORIES)
    faults = np.where(lengths < 0, 0, 1)  # Places in `_FAULTS`. Only those of unanswered rows are read.

    log_factors = np.full(count, math.nan)
    order = np.flatnonzero(fits)[np.argsort(lengths[fits], kind="stable")]
    sizes, firsts = np.unique(lengths[order], return_index=True)
    for size, rows in zip(sizes, np.split(order, firsts)[1:], strict=True):
        counts = cells[starts[rows] + np.arange(size)[:, np.newaxis]]  # A sample in each column.
        faults[rows] = found = _count_faults(counts)
        log_factors[rows[found < 0]] = _log_factors(request, counts.compress(found < 0, axis=1))

    bad = np.flatnonzero(np.isnan(log_factors))
    errors = [
        RowError(row, *_FAULTS[fault]) for row, fault in zip(bad.tolist(), faults[bad].tolist(), strict=True)
    ]
    return MultinomialBatchAnswer(
        **heading(count, errors, each_alone(_assumption(request))),
        anytime_p_value=column(np.exp(-np.maximum(log_factors, 0.0))),
        log_bayes_factor=factor_column(log_factors),
        expected=request.expected,
        concentration=request.concentration,
        dirichlet=request.dirichlet,
    )


def _count_faults(counts: Table) -> np.ndarray[tuple[int, ...], np.dtype[np.int64]]:
    """Each sample's place in `_FAULTS`, or −1 if it is sound."""
    checks = [np.isnan(counts), counts < 0, np.floor(counts) != counts, counts > MAX_TRIALS]
    conditions = [
        *(check.any(axis=0) for check in checks),
        counts.clip(0, MAX_TRIALS).sum(axis=0) > MAX_TRIALS,
    ]
    return np.select(conditions, range(len(_FAULTS))[-len(conditions) :], -1)


def _concentrations(request: ShareAssumptions, weights: list[float]) -> list[float]:
    if request.dirichlet:
        return []
    if request.concentration:
        return [request.concentration]
    return multinomial.default_concentrations(len(weights) - weights.count(0))


def _log_factors(request: ShareAssumptions, counts: Table) -> Column:
    weights = request.expected or [1.0] * len(counts)
    expected = np.array(weights)
    center = np.array(request.dirichlet) if request.dirichlet else expected
    return multinomial.log_bayes_factors(
        counts, expected, center, np.array(_concentrations(request, weights))
    )


def _assumption(request: ShareAssumptions) -> str:
    if request.dirichlet:
        alternative = "the given Dirichlet"
    elif request.concentration:
        alternative = f"a Dirichlet of concentration {request.concentration:g} around them"
    else:
        alternative = "a mixture of gross and slight departures from them"
    return f"either {'the expected' if request.expected else 'equal'} shares or {alternative}"
