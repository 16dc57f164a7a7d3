"""Each arm's chance of being the highest and the lowest. At one node the arms are independent."""

import math

import numpy as np

from deciban.core.experiments.quick import arm
from deciban.core.experiments.quick.arm import LOGIT, TRIALS, VARIABLES
from deciban.core.experiments.quick.slices import NODES, SPREAD, TYPICAL, Nodes, rough_shift
from deciban.core.jit import Column, Table, entry, kernel

HIGHEST, LOWEST = range(2)

_REACH = 4.7
_TOLERANCE = 3e-6
_MOST_POINTS = 2000
_BELOW, _DENSITY = range(2)

# Row n holds the Gauss rule of n points for a normal curve.
_MOST_TYPICALS = 20
_ROOTS, _WEIGHTS = np.zeros((2, _MOST_TYPICALS + 1, _MOST_TYPICALS))
for _count in range(1, _MOST_TYPICALS + 1):
    _ROOTS[_count, :_count], _WEIGHTS[_count, :_count] = np.polynomial.hermite_e.hermegauss(_count)
_WEIGHTS /= math.sqrt(math.tau)


@kernel
def _narrowing(arms: Table) -> float:
    """How many times smaller the variance of the extreme arm is than that of one."""
    return 0.5 + 0.75 * math.log(len(arms))


@kernel
def _add_node(
    arms: Table, typical: float, spread: float, weight: float, leader: int, chances: Table
) -> float:
    """Add one node's chances, by the trapezoid rule. Returns its part of the leader's expected loss."""
    curves = [
        arm.curve_of(
            arms[row, TRIALS],
            arm.mode_of(arms, row, typical, spread, rough_shift(arms, row, typical, spread)),
        )
        for row in range(len(arms))
    ]
    ends, points, least_sd = np.empty((2, len(arms))), np.empty((2, len(arms))), math.inf
    for row, curve in enumerate(curves):
        ends[0, row] = curve.mode.shift + arm.offset_at(curve, -_REACH)
        ends[1, row] = curve.mode.shift + arm.offset_at(curve, _REACH)
        least_sd = min(least_sd, curve.mode.sd)
    step = least_sd * min(math.pi * math.sqrt(1 / (3 + math.log(max(weight, 1e-5) / _TOLERANCE))), 1.4)
    step /= math.sqrt(_narrowing(arms))
    shift, last, lowest_ends, highest_starts = ends[0].min(), ends[1].max(), ends[1].min(), ends[0, leader]
    loss = 0.0
    for _ in range(_MOST_POINTS):
        shift = highest_starts if lowest_ends < shift < highest_starts else shift
        if shift > last:
            return weight * step * loss
        all_below = all_above = 1.0
        for row in range(len(arms)):
            if ends[0, row] < shift < ends[1, row]:
                points[_BELOW, row], points[_DENSITY, row] = arm.at(
                    curves[row], shift - curves[row].mode.shift
                )
            else:
                points[_BELOW, row], points[_DENSITY, row] = 1.0 * (shift > ends[0, row]), 0.0
            all_below, all_above = all_below * points[_BELOW, row], all_above * (1 - points[_BELOW, row])
        for row in range(len(arms)):
            mass = weight * step * points[_DENSITY, row]
            if mass > 0:
                chances[HIGHEST, row] += mass * all_below / points[_BELOW, row]
                chances[LOWEST, row] += mass * all_above / (1 - points[_BELOW, row])
        odds = math.exp(typical + shift)
        loss += (points[_BELOW, leader] - all_below) * odds / (1 + odds) ** 2
        shift += step
    return math.nan


@entry
def rank(arms: Table, nodes: Nodes, weights: Column, leader: int, chances: Table) -> float:
    """Add the chances of the slices that have a spread. Returns the expected loss of `leader`, the
    likeliest highest."""
    table, loss = nodes.table, 0.0
    for first in range(NODES, len(table), NODES):
        weight = mean = variance = third = fourth = 0.0
        for node in range(first, first + NODES):
            weight, mean = weight + weights[node], mean + weights[node] * table[node, TYPICAL]
        if weight < 0.3 * _TOLERANCE:
            continue
        for node in range(first, first + NODES):
            gap = table[node, TYPICAL] - mean / weight
            term = weights[node] * gap * gap / weight
            variance, third, fourth = variance + term, third + term * gap, fourth + term * gap * gap
        skew, kurtosis = third / variance**1.5 / 6, (fourth / variance**2 - 3) / 24
        # The ranks change with the typical logit only as far as the arms follow it at different rates.
        spread, least, most = table[first, SPREAD], math.inf, 0.0
        for row in range(len(arms)):
            own = nodes.cumulants[((first + NODES // 2) * len(arms) + row) * VARIABLES + LOGIT, 1]
            least, most = min(least, own), max(most, own)
        change = variance / spread**4 * ((most - least) ** 2 / (most + least) + 0.3 * most * most)
        gain = math.log1p(2.5 / (change * _narrowing(arms)))  # By each further point, in logs of the error.
        count = int(min(max(math.log(0.4 * weight / _TOLERANCE) / gain, 0.0) + 1, _MOST_TYPICALS))
        for point in range(count):
            root = _ROOTS[count, point]
            if count > 2:  # Cornish and Fisher's expansion.
                root += skew * (root**2 - 1) + root * (kurtosis * (root**2 - 3) - skew**2 * (2 * root**2 - 5))
            typical, share = mean / weight + math.sqrt(variance) * root, weight * _WEIGHTS[count, point]
            if share > 0.03 * _TOLERANCE:
                loss += _add_node(arms, typical, spread, share, leader, chances)
    return loss
