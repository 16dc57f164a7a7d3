"""What validation studies make of tests' results. Each side's shares are Dirichlet(counts + pseudocount)."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Table, entry, kernel
from deciban.core.likelihood_ratio.cumulants import POWER, SHAPE, SIGN
from deciban.core.likelihood_ratio.interval import centred_interval
from deciban.core.numerics import wide

# A table of outcomes has a row for each outcome of each test in turn. TIMES is how often this case gave it.
TEST, IF_TRUE, IF_FALSE, TIMES = range(4)

type Figures = tuple[float, float, float, float]


class _Study(NamedTuple):
    outcomes: Table
    pseudocount: float
    all_true: float
    all_false: float


class _Results(NamedTuple):
    """Some results, as the logs of two ratios, and the rows in use in the table of their cumulant function's terms."""

    factor: float  # Of their predictive probabilities.
    centre: float  # Of their probabilities at the mean shares.
    rows: int


@kernel
def _study(outcomes: Table, first: int, pseudocount: float) -> _Study:
    """That of the test whose outcomes start at row `first`."""
    end, all_true, all_false = first, 0.0, 0.0
    while end < len(outcomes) and outcomes[end, TEST] == outcomes[first, TEST]:
        all_true, all_false = all_true + outcomes[end, IF_TRUE], all_false + outcomes[end, IF_FALSE]
        end += 1
    extra = pseudocount * (end - first)
    return _Study(outcomes[first:end], pseudocount, all_true + extra, all_false + extra)


@kernel
def _log_factor(study: _Study, outcome: int, times: float, earlier: float) -> float:
    """Pólya's urn: each result is predicted from the study and those before it, of which `earlier` were others."""
    total = wide.of(0.0)
    for alike in range(int(times)):
        extra, drawn = study.pseudocount + alike, earlier + alike
        if_true = (study.outcomes[outcome, IF_TRUE] + extra) / (study.all_true + drawn)
        if_false = (study.outcomes[outcome, IF_FALSE] + extra) / (study.all_false + drawn)
        total = wide.plus(total, math.log(if_true / if_false))
    return total.high


@kernel
def _is_left_out(study: _Study, outcome: int, times: float) -> bool:
    """Whether the outcome, once or so repeated, would favour a side on which the study never saw it."""
    seen_if_true, seen_if_false = study.outcomes[outcome, IF_TRUE] > 0, study.outcomes[outcome, IF_FALSE] > 0
    if seen_if_true == seen_if_false:
        return not seen_if_true
    once, repeated = _log_factor(study, outcome, 1.0, 0.0), _log_factor(study, outcome, times, 0.0)
    return min(once, repeated) < 0 if seen_if_true else max(once, repeated) > 0


@kernel
def _add_terms(terms: Table, row: int, sign: float, if_true: float, if_false: float, times: float) -> int:
    terms[row, SIGN], terms[row, SHAPE], terms[row, POWER] = sign, if_true, times
    terms[row + 1, SIGN], terms[row + 1, SHAPE], terms[row + 1, POWER] = sign, if_false, -times
    return row + 2


@kernel
def _results(study: _Study, only: int, terms: Table) -> _Results:
    """Of the outcome `only`, once, or if that is −1 of all that was observed. Those left out are a ratio of 1."""
    factor, centre, drawn, rows = 0.0, 0.0, 0.0, 0
    for outcome, counts in enumerate(study.outcomes):
        times = counts[TIMES] if only < 0 else 1.0 * (outcome == only)
        if times and not _is_left_out(study, outcome, times):
            factor += _log_factor(study, outcome, times, drawn)
            centre += times * _log_factor(study, outcome, 1.0, 0.0)
            if_true, if_false = counts[IF_TRUE] + study.pseudocount, counts[IF_FALSE] + study.pseudocount
            rows, drawn = _add_terms(terms, rows, 1.0, if_true, if_false, times), drawn + times
    if rows:
        rows = _add_terms(terms, rows, -1.0, study.all_true, study.all_false, drawn)
    return _Results(factor, centre, rows)


@kernel
def _figures(results: _Results, terms: Table, level: float, is_left_out: bool) -> Figures:
    lower, upper = centred_interval(terms[: results.rows], level) if results.rows else (0.0, 0.0)
    return results.factor, results.centre + lower, results.centre + upper, 1.0 * is_left_out


@entry
def weigh(outcomes: Table, pseudocount: float, level: float) -> list[Figures]:
    """For each test, figures for one result of each outcome and then for all its results. Last, for all the tests.

    The figures are the log Bayes factor, the interval of the log ratio over the uncertain shares, and 1 for an
    outcome that is left out. The tests err independently, and were validated apart.
    """
    terms = np.empty((3 * len(outcomes) + 4, 3))
    found: list[Figures] = []
    together, first = _Results(0.0, 0.0, 0), 0
    while first < len(outcomes):
        study, spare = _study(outcomes, first, pseudocount), terms[together.rows :]
        observed, latest = 0.0, 0
        for outcome, counts in enumerate(study.outcomes):
            observed, latest = observed + counts[TIMES], len(found) if counts[TIMES] else latest
            is_left_out = _is_left_out(study, outcome, counts[TIMES])
            found.append(_figures(_results(study, outcome, spare), spare, level, is_left_out))
        own = _results(study, -1, spare)
        found.append(found[latest] if observed == 1 else _figures(own, spare, level, False))
        together = _Results(
            together.factor + own.factor, together.centre + own.centre, together.rows + own.rows
        )
        first += len(study.outcomes)
    is_one_test = outcomes[0, TEST] == outcomes[-1, TEST]
    found.append(found[-1] if is_one_test else _figures(together, terms, level, False))
    return found
