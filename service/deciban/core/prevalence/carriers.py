"""The probability of the positives, given how many of the items carry the trait.

It is a sum over the true positives. Its log is smooth in the number of carriers, so it is interpolated, on a tree of
ranges that grows only where it is read.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Column, Table, entry, inlined, kernel
from deciban.core.long_sum import knots_around, summing
from deciban.core.numerics import elementary
from deciban.core.numerics.search import AccuracyError
from deciban.core.predictive import log_chance
from deciban.core.prevalence import interpolant
from deciban.core.prevalence.interpolant import CHEBYSHEV, END, PLACES, POINTS, SPARE, START, VALUES
from deciban.core.priors.component import Component, is_whole_beta, log_scale
from deciban.core.priors.curve import POINT

# A range's CHILD is the row of its first half, once it is split. The first row's also counts the rows in use.
CHILD, ROWS_USED, COLUMNS = SPARE, SPARE + 1, SPARE + 2
_UNREAD, _FITTED = -1.0, 0.0

_SUM_TOLERANCE = 2e-5
_FIT_TOLERANCE = 5e-8
_ROUNDING = 1e-13
_NEGLIGIBLE = 1e-9
_LONGEST_WALK, _WIDEST_WALK = 2e6, 1000.0
_GREATEST_CLIMB = 200.0  # In e-folds, from where a walk starts to the peak. Much more would overflow.
_BLOCK = 16
_PLAIN_UP_TO = 3e5
_STIRLING = (-1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_HALF_LOG_TWO_PI = 0.5 * math.log(2 * math.pi)


class Accuracy(NamedTuple):
    """One component of the prior of the sensitivity or of the specificity."""

    part: Component
    mean: float
    sd: float


class Screening(NamedTuple):
    positives: float
    items: float
    sensitivity: Accuracy
    specificity: Accuracy


@kernel
def is_exactly(accuracy: Accuracy, value: float) -> bool:
    return accuracy.part.curve.family == POINT and accuracy.part.lower == value


@kernel
def possible_carriers(test: Screening) -> tuple[float, float]:
    """The fewest and the most. Only an accuracy of exactly 0 or 1 rules any out."""
    fewest, most, negatives = 0.0, test.items, test.items - test.positives
    for accuracy, count in ((1.0, test.positives), (0.0, negatives)):
        fewest = count if is_exactly(test.specificity, accuracy) else fewest
        most = count if is_exactly(test.sensitivity, accuracy) else most
    return fewest, most


@kernel
def smoothness(test: Screening) -> float:
    """The chance of the positives may have an edge as sharp as a Beta's at 0 or 1. This is the least of the shapes."""
    least = math.inf
    for part in (test.sensitivity.part, test.specificity.part):
        if part.curve.family != POINT:
            least = min(least, part.curve.alpha.high, part.curve.beta.high)
    return least


class _Split(NamedTuple):
    test: Screening
    carriers: float


@kernel
def _log_term(split: _Split, found: float, offset: float) -> float:
    """`found` carriers test positive, and so the other positives are false."""
    test, others = split.test, split.test.items - split.carriers
    true_positives = log_chance(test.sensitivity.part, split.carriers, found, offset)
    return true_positives + log_chance(test.specificity.part, others, others - test.positives + found, offset)


_log_sum = summing(_log_term)


@kernel
def has_simple_steps(test: Screening) -> bool:
    """Whether the terms are log-concave, with a rational ratio between neighbours. Then every sum has one peak."""
    for part in (test.sensitivity.part, test.specificity.part):
        is_concave_beta = is_whole_beta(part) and min(part.curve.alpha.high, part.curve.beta.high) >= 1
        if not (is_concave_beta or part.curve.family == POINT):
            return False
    return True


@inlined
def _urn(part: Component) -> tuple[float, float, float]:
    """Pólya's urn: its weights for a right and a wrong result, and what each result adds to its own."""
    if part.curve.family == POINT:
        return part.lower, 1 - part.lower, 0.0
    return part.curve.alpha.high, part.curve.beta.high, 1.0


@inlined
def _log_gamma(value: float) -> float:
    """Stirling's series in plain floats, without a branch, so that the compiler runs several side by side."""
    ends = value * (value + 7)
    skipped = ends * (ends + 6) * ((ends + 10) * (ends + 12))  # Γ(x + 8) / Γ(x).
    inverse = 1 / (value + 8)
    remainder = inverse * elementary.polynomial(_STIRLING, inverse * inverse)
    leading = (value + 7.5) * elementary.log(value + 8) - (value + 8)
    return leading + _HALF_LOG_TWO_PI + remainder - elementary.log(skipped)


@kernel
def log_plain_orders(first: float, second: float) -> float:
    """The log binomial coefficient, where the counts are small enough for plain floats."""
    return _log_gamma(first + second + 1) - _log_gamma(first + 1) - _log_gamma(second + 1)


@kernel
def _log_plain_term(split: _Split, found: float, block: Column) -> float:
    """`_log_term` for whole Betas and counts that are small enough for plain floats: 12 Gamma functions."""
    test, alarms = split.test, split.test.positives - found
    first, second = test.sensitivity.part, test.specificity.part
    sides = (first, found, split.carriers - found), (second, test.items - split.carriers - alarms, alarms)
    for side, (part, right, wrong) in enumerate(sides):
        alpha, beta = part.curve.alpha.high + right, part.curve.beta.high + wrong
        block[side], block[side + 2], block[side + 4] = alpha, beta, right + wrong + 1
        block[side + 6], block[side + 8], block[side + 10] = alpha + beta, right + 1, wrong + 1
    for index in range(len(block)):
        block[index] = _log_gamma(block[index])
    total = log_scale(first).high + log_scale(second).high
    for index in range(6):
        total += block[index] - block[index + 6]
    return float(total)


@kernel
def _log_walked_sum(split: _Split, fewest: float, most: float, guess: float, block: Column) -> float:
    """Outward from near the largest term, each from its neighbour."""
    test = split.test
    hit, miss, first_gain = _urn(test.sensitivity.part)
    clear, alarm, second_gain = _urn(test.specificity.part)

    def growth(found: float) -> tuple[float, float]:
        """The next term over this one, as a fraction: a missed carrier and a false alarm both turn right."""
        missed, alarms = split.carriers - found, test.positives - found
        cleared = test.items - split.carriers - alarms
        gain = missed * alarms * (hit + first_gain * found) * (clear + second_gain * cleared)
        wrong = (miss + first_gain * (missed - 1)) * (alarm + second_gain * (alarms - 1))
        return gain, (found + 1) * (cleared + 1) * wrong

    start, beyond, probe = fewest, most, min(max(np.rint(guess), fewest), most - 1)
    while start < beyond:
        gain, loss = growth(probe)
        if abs(gain - loss) * (beyond - start) < _GREATEST_CLIMB * min(gain, loss):
            start = probe
            break
        start, beyond = (probe + 1, beyond) if gain > loss else (start, probe)
        probe = np.floor(0.5 * (start + beyond))
    total = highest = 1.0
    for direction, steps in ((1.0, most - start), (-1.0, start - fewest)):
        term, found = 1.0, start + min(direction, 0.0)
        while steps > 0 and term > _NEGLIGIBLE * highest:
            for step in range(len(block)):  # Apart from the running product, so that they run side by side.
                gain, loss = growth(found + direction * step)
                block[step] = (gain if direction > 0 else loss) / (loss if direction > 0 else gain)
            for step in range(int(min(steps, len(block)))):
                term *= block[step]
                total += term
            found, steps, highest = found + direction * len(block), steps - len(block), max(highest, term)
    is_plain = first_gain * second_gain > 0 and test.items + hit + miss + clear + alarm <= _PLAIN_UP_TO
    return math.log(total) + (
        _log_plain_term(split, start, block) if is_plain else _log_term(split, start, 0.0)
    )


@kernel
def _variance(accuracy: Accuracy, items: float) -> float:
    return items * (accuracy.mean * (1 - accuracy.mean) + items * accuracy.sd**2) + 1e-9


@entry
def log_chance_given(test: Screening, carriers: float) -> float:
    split, others = _Split(test, carriers), test.items - carriers
    fewest, most = max(0.0, test.positives - others), min(carriers, test.positives)
    first, second = _variance(test.sensitivity, carriers), _variance(test.specificity, others)
    width = math.sqrt(first * second / (first + second))
    by_sensitivity = carriers * test.sensitivity.mean
    by_specificity = test.positives - others * (1 - test.specificity.mean)
    centre = (by_sensitivity * second + by_specificity * first) / (first + second)
    if has_simple_steps(test) and most - fewest < _LONGEST_WALK and width < _WIDEST_WALK:
        return _log_walked_sum(split, fewest, most, centre, np.empty(_BLOCK))
    knots = knots_around(fewest, most, np.array([centre]), np.array([width]))
    return _log_sum(split, knots, _SUM_TOLERANCE)


@kernel
def _add_range(tree: Table, row: int, start: float, end: float) -> None:
    tree[row, START], tree[row, END], tree[row, CHILD] = start, end, _UNREAD


@kernel
def plant(tree: Table, row: int, test: Screening) -> None:
    """Make this row the root for one test."""
    fewest, most = possible_carriers(test)
    _add_range(tree, row, fewest, most)


@entry
def _fit_or_split(tree: Table, row: int, test: Screening) -> None:
    start, end = tree[row, START], tree[row, END]
    length = end - start
    points, middle = int(min(length + 1, POINTS)), start + np.floor(0.5 * length)
    # The sum's limits change here, so its log may have a corner.
    corners = [each for each in (test.positives, test.items - test.positives) if start < each < end]
    if corners and points == POINTS:
        middle = corners[0]
    else:
        size = 0.0
        for point in range(POINTS):
            nearest = np.rint(0.5 * length * (1 + CHEBYSHEV[point]))
            step = min(max(nearest, point), length - (POINTS - 1 - point)) if points == POINTS else point
            tree[row, PLACES + point] = 2 * step / max(length, 1.0) - 1
            tree[row, VALUES + point] = log_chance_given(test, start + step) if point < points else 0.0
            size = max(size, abs(tree[row, VALUES + point]))
        interpolant.set_weights(tree, row, points)
        if length < POINTS or interpolant.roughness(tree, row, VALUES) <= _FIT_TOLERANCE + _ROUNDING * size:
            tree[row, CHILD] = _FITTED
            return
    child = int(tree[0, ROWS_USED])
    if child + 2 > len(tree):
        raise AccuracyError("The chance of the positives could not be interpolated.")
    tree[row, CHILD], tree[0, ROWS_USED] = child, child + 2
    _add_range(tree, child, start, middle)
    _add_range(tree, child + 1, middle, end)


@kernel
def interpolated(tree: Table, row: int, test: Screening, whole: float, offset: float) -> float:
    """`log_chance_given` at whole + offset carriers, from the tree whose root is `row`."""
    while tree[row, CHILD] != _FITTED:
        if tree[row, CHILD] == _UNREAD:
            _fit_or_split(tree, row, test)
        else:
            row = int(tree[row, CHILD])
            row += (whole - tree[row, END]) + offset > 0
    length = max(tree[row, END] - tree[row, START], 1.0)
    return interpolant.value_at(tree, row, 2 * ((whole - tree[row, START]) + offset) / length - 1)
