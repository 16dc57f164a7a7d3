"""Each sample's chance of being the highest and the lowest. Given the typical logit, the samples are independent.

A change in the sign of σ would swap the two, so their mean is even in σ and their difference is odd.
"""

import math

import numpy as np

from deciban.core.density import steps
from deciban.core.hierarchy import sample
from deciban.core.hierarchy.lattice.fit import LIKELIHOOD, MASS, overlap, spreading_in
from deciban.core.hierarchy.lattice.layout import (
    BAND,
    CELL,
    ODD,
    SHARE,
    SKIP,
    TYPICAL,
    Windows,
)
from deciban.core.hierarchy.sample import REPEATS
from deciban.core.jit import Column, Table, entry, inlined, kernel
from deciban.core.jit.sums import loose_add

_LIGHTEST = 3e-6
_TRIMMED = 1e-7  # The mass under which a density's ends are cut off, over all the samples.
_PADDING = len(steps.ROUGH)
_LEAST = 1e-12  # A tail that is divided out again.


@inlined
def _write_density(
    cells: Table, cell: int, bell: Column, place: int, count: int, masses: Column, first: int, least: float
) -> tuple[int, int]:
    """Write a sample's masses given the typical logit. Returns the range of them above a share of `least`."""
    total, start, first, count = 0.0, 0, max(first, 0), max(count, 0)
    for step in range(count):
        masses[first + step] = cells[LIKELIHOOD, cell + step] * bell[place + step]
        total = loose_add(total, masses[first + step])
    while count > 1 and masses[first + count - 1] < least * total:
        count -= 1
    while start < count - 1 and masses[first + start] < least * total:
        start += 1
    for step in range(_PADDING):
        masses[first + count + step] = masses[first + start - 1 - step] = 0.0
    return start, count


@inlined
def _multiply_in(
    below: Column, first: int, count: int, scale: float, repeats: int, products: Table, place: int
) -> None:
    """Make shares of a sample's running totals, and count it in the chances that all are below and all above."""
    first, place = max(first, 0), max(place, 0)
    for step in range(count):
        share = below[first + step] * scale
        below[first + step] = _LEAST if share < _LEAST else 1 - _LEAST if share > 1 - _LEAST else share
    for step in range(count if repeats == 1 else 0):
        products[0, place + step] *= below[first + step]
        products[1, place + step] *= 1 - below[first + step]
    for step in range(0 if repeats == 1 else count):
        products[0, place + step] *= below[first + step] ** repeats
        products[1, place + step] *= (1 - below[first + step]) ** repeats


@inlined
def _terms(
    masses: Column, below: Column, first: int, count: int, products: Table, place: int
) -> tuple[float, float]:
    """A sample's masses times the chances that the others are all below, and all above."""
    first, place, highest, lowest = max(first, 0), max(place, 0), 0.0, 0.0
    for step in range(count):
        share = below[first + step]
        hazard = masses[first + step] / (share * (1 - share))
        highest = loose_add(highest, hazard * (1 - share) * products[0, place + step])
        lowest = loose_add(lowest, hazard * share * products[1, place + step])
    return highest, lowest


@entry
def _in_slice(samples: Table, slices: Table, windows: Windows, cells: Table, index: int) -> Table:
    """The chances at one spread, up to a factor."""
    size, band, skip = len(samples), int(slices[index, BAND]), int(slices[index, SKIP])
    low, high, typical = windows[index, size + TYPICAL]
    spreading, around = spreading_in(slices, windows, index)
    masses = np.empty(typical - windows[index, 0, CELL] + _PADDING * (size + 1))
    products = np.empty(
        (2, 2 * band + 1)
    )  # The chances that all are below, and all above, a place in the band.
    below, chances, scales = np.empty(len(masses)), np.zeros((2, size)), np.empty(size)
    ranges = np.empty((size, 3), np.int64)  # Each sample's first mass, how many, and their place in the band.
    lightest = min(_LIGHTEST, 0.01 * math.exp(slices[index, SHARE]))
    negligible = _TRIMMED / sample.pool(samples).samples
    for node in range(low + -low % skip, high, skip):
        weight, first = skip * cells[MASS, typical + node - low], _PADDING
        if weight < lightest:
            continue
        start, stop, highest_start, lowest_stop = len(spreading), 0, 0, len(spreading)
        for row in range(size):
            cell, place, count = overlap(windows, index, row, around[node - low, 0], band)
            curve, least = max(place + around[node - low, 1], 0), min(negligible / weight, 0.01)
            since, until = _write_density(cells, cell, spreading, curve, count, masses, first, least)
            ranges[row, 0], ranges[row, 1], ranges[row, 2] = first + since, until - since, place + since
            start, highest_start = min(start, place + since), max(highest_start, place + since)
            stop, lowest_stop = max(stop, place + until), min(lowest_stop, place + until)
            first += until + _PADDING
        for place in range(max(start, 0), stop):
            products[0, place], products[1, place] = place >= highest_start, place < lowest_stop
        for row in range(size):
            first, count, place = ranges[row, 0], ranges[row, 1], ranges[row, 2]
            scales[row] = 1 / (steps.accumulate(masses, below, first, count, steps.ROUGH) + 1e-300)
            _multiply_in(below, first, count, scales[row], int(samples[row, REPEATS]), products, place)
        for row in range(size):
            highest, lowest = _terms(masses, below, ranges[row, 0], ranges[row, 1], products, ranges[row, 2])
            chances[0, row] += weight * scales[row] * highest
            chances[1, row] += weight * scales[row] * lowest
    return chances


@kernel
def _scale_to(samples: Table, chances: Table, total: float) -> None:
    for side in range(2):
        found = 0.0
        for row in range(len(samples)):
            chances[side, row] = max(chances[side, row], 0.0)
            found += samples[row, REPEATS] * chances[side, row]
        for row in range(len(samples)):
            chances[side, row] = min(chances[side, row] * total / found, 1.0)


@entry
def extremes(samples: Table, slices: Table, windows: Windows, cells: Table) -> Table:
    """A row of the samples' chances of being highest, and one of lowest."""
    size, chances = len(samples), np.zeros((2, len(samples)))
    for index in range(len(slices)):
        share = math.exp(slices[index, SHARE])
        if share < _LIGHTEST:
            continue
        own = _in_slice(samples, slices, windows, cells, index)
        _scale_to(samples, own, share)
        for row in range(size):
            even, odd = (own[0, row] + own[1, row]) / 2, slices[index, ODD] * (own[0, row] - own[1, row]) / 2
            chances[0, row], chances[1, row] = chances[0, row] + even + odd, chances[1, row] + even - odd
    _scale_to(samples, chances, 1.0)
    return chances
