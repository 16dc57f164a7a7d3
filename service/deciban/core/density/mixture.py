"""A weighted mixture of splines: a table with a row for each part, beside the table of their knots."""

import math

import numpy as np

from deciban.core.density import spline
from deciban.core.density.spline import MASS, NODES, OFFSET, Moments
from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.numerics.search import Probe, find_root
from deciban.core.numerics.special import rough_normal_score

# The columns of a part. Its knots are the rows from FIRST up to STOP. MEAN and SD are its offset's.
FIRST, STOP, ORIGIN, WEIGHT, MEAN_RATE, MEAN, SD, COLUMNS = range(8)

_LOGIT_RANGE = 800.0  # Rates beyond it round to 0 and 1.
_TIE = 1e-12


@kernel
def write(parts: Table, part: int, first: int, stop: int, origin: float, moments: Moments) -> None:
    """All but the weight."""
    parts[part, FIRST], parts[part, STOP], parts[part, ORIGIN] = first, stop, origin
    parts[part, MEAN_RATE], parts[part, MEAN], parts[part, SD] = moments.mean_rate, moments.mean, moments.sd


@entry
def tail(parts: Table, knots: Table, logit: float, is_upper: bool) -> tuple[float, float]:
    """The mass up to and at a logit, or else above it, and the density there."""
    total = density = 0.0
    for part in range(len(parts)):
        first, last, offset = int(parts[part, FIRST]), int(parts[part, STOP]) - 1, logit - parts[part, ORIGIN]
        if not knots[first, OFFSET] <= offset < knots[last, OFFSET]:
            total += parts[part, WEIGHT] * ((offset < knots[first, OFFSET]) == is_upper)
            continue
        row, mass = spline.find(knots, first, last, first, offset), 0.0
        for cell in range(row + 1 if is_upper else first, last if is_upper else row):
            mass += knots[cell, MASS]
        distance = offset - knots[row, OFFSET]
        start, width = (distance, knots[row + 1, OFFSET] - offset) if is_upper else (0.0, distance)
        for node in range(len(NODES)):
            mass += spline.node_mass(knots, row, start, width, node)
        total += parts[part, WEIGHT] * mass
        density += parts[part, WEIGHT] * math.exp(spline.height_at(knots, row, distance).log)
    return total, density


@kernel
def _probe_quantile(logit: float, parts: Table, knots: Table, mass: float, is_upper: bool) -> Probe:
    found, density = tail(parts, knots, logit, is_upper)
    excess = math.log(mass / found if is_upper else found / mass)
    step = -excess * found / density
    return Probe(excess >= -_TIE, step, abs(excess) < 1e-4 and abs(step) < 1e-4)


@entry
def quantile(parts: Table, knots: Table, mass: float, is_upper: bool) -> float:
    """The rate with this much mass beyond it: Newton's method on the log of the tail."""
    center, mean, square = parts[0, ORIGIN] + parts[0, MEAN], 0.0, 0.0
    for part in range(len(parts)):
        shift = parts[part, ORIGIN] + parts[part, MEAN] - center
        mean += parts[part, WEIGHT] * shift
        square += parts[part, WEIGHT] * (shift * shift + parts[part, SD] ** 2)
    reach = rough_normal_score(1 - mass, mass) * math.sqrt(max(square - mean * mean, 0.0))
    guess, arguments = center + mean + (reach if is_upper else -reach), (parts, knots, mass, is_upper)
    return spline.expit(find_root(_probe_quantile, arguments, -_LOGIT_RANGE, _LOGIT_RANGE, guess))


@entry
def describe(parts: Table, knots: Table, tail_mass: float) -> tuple[float, float, float]:
    """The mean rate, and the rates that leave `tail_mass` below and above."""
    total = mean = 0.0
    for part in range(len(parts)):
        total += parts[part, WEIGHT]
        mean += parts[part, WEIGHT] * parts[part, MEAN_RATE]
    lower, upper = quantile(parts, knots, tail_mass, False), quantile(parts, knots, tail_mass, True)
    return mean / total, lower, max(lower, upper)


@entry
def distribution(parts: Table, knots: Table, logits: Column) -> Column:
    """The mass of a mixture up to each logit."""
    masses = np.empty(len(logits))
    for index in range(len(logits)):
        masses[index] = min(tail(parts, knots, logits[index], False)[0], 1.0)
    return masses
