"""The probability of the positives at a true rate: a sum over the number of carriers, which is binomial."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Table, entry, inlined, kernel
from deciban.core.long_sum import knots_around, summing
from deciban.core.numerics import wide
from deciban.core.numerics.rate import Rate
from deciban.core.numerics.special import log_add
from deciban.core.numerics.wide import Wide
from deciban.core.predictive import log_orders
from deciban.core.prevalence import carriers
from deciban.core.prevalence.carriers import Accuracy, Screening
from deciban.core.priors.component import Prior, read
from deciban.core.priors.curve import POINT
from deciban.core.priors.moments import moments

_MOST_REMEMBERED = 2**20  # Up to this many items, plain floats also hold a term's log well enough.
_MOST_SUMMED_AFRESH = 15_000  # With more items, so many terms are read that interpolating them pays.
_MOST_RANGES = 4000
_TOLERANCE = 5e-5
_WIDTH_IN_STRIDES = 1.5
# A strided sum's error is the terms' Fourier transform at one turn a stride. The check is its size at 0.4 of a turn.
# At half a turn it would be real, and so could vanish by chance.
_TURN = cmath.exp(0.8j * math.pi)
_TOLERATED = np.minimum(1e-7 * 2.5 ** np.arange(12), 1e-3)  # By the power at which the transform falls.
_NEGLIGIBLE = 5e-9


class Likelihood(NamedTuple):
    """The counts and the test, with what has been computed for each pair of components of its two accuracies."""

    positives: float
    items: float
    sensitivity: Prior
    specificity: Prior
    moments: Table  # The mean and sd of each component: the sensitivity's, then the specificity's.
    tree: Table  # Of `carriers`.
    memory: Table  # For each pair and number of carriers, the log term but for the rate's powers.


@kernel
def pairs(data: Likelihood) -> int:
    return len(data.sensitivity) * len(data.specificity)


@inlined
def screening(data: Likelihood, pair: int) -> Screening:
    first, second = divmod(pair, len(data.specificity))
    below = len(data.sensitivity) + second
    return Screening(
        data.positives,
        data.items,
        Accuracy(read(data.sensitivity, first), data.moments[first, 0], data.moments[first, 1]),
        Accuracy(read(data.specificity, second), data.moments[below, 0], data.moments[below, 1]),
    )


@entry
def prepare(positives: float, items: float, sensitivity: Prior, specificity: Prior) -> Likelihood:
    count = len(sensitivity) * len(specificity)
    spreads = np.empty((len(sensitivity) + len(specificity), 2))
    for row in range(len(spreads)):
        prior, index = (sensitivity, row) if row < len(sensitivity) else (specificity, row - len(sensitivity))
        spreads[row, 0], _, spreads[row, 1] = moments(prior[index : index + 1])
    tree = np.empty((count * int(min(items / 3 + 8, _MOST_RANGES)), carriers.COLUMNS))
    remembered = int(items) + 1 if items <= _MOST_REMEMBERED else 0
    data = Likelihood(
        positives, items, sensitivity, specificity, spreads, tree, np.full((count, remembered), math.nan)
    )
    tree[0, carriers.ROWS_USED] = count
    for pair in range(count):
        carriers.plant(tree, pair, screening(data, pair))
    return data


@kernel
def _log_blend(rate: Rate, if_carrier: Wide, otherwise: Wide) -> Wide:
    """log(rate × if_carrier + (1 − rate) × otherwise)."""
    if otherwise.high == 0 or if_carrier.high == 0:
        first, second = (
            wide.add(rate.log, wide.log(if_carrier)),
            wide.add(rate.log_complement, wide.log(otherwise)),
        )
        return wide.log_add(first, second)
    if rate.value <= rate.complement:
        return wide.log(wide.add(otherwise, wide.times(wide.subtract(if_carrier, otherwise), rate.value)))
    return wide.log(wide.add(if_carrier, wide.times(wide.subtract(otherwise, if_carrier), rate.complement)))


@kernel
def _log_known(test: Screening, rate: Rate) -> float:
    """With both accuracies known, the positives are binomial."""
    sensitivity, specificity = test.sensitivity.part, test.specificity.part
    positive = _log_blend(rate, wide.of(sensitivity.lower), wide.exact_sum(1.0, -specificity.lower))
    negative = _log_blend(rate, wide.exact_sum(1.0, -sensitivity.lower), wide.of(specificity.lower))
    weight = sensitivity.log_weight.high + specificity.log_weight.high
    return weight + _log_binomial(wide.of(test.positives), test.items, positive, negative)


@kernel
def _log_binomial(successes: Wide, trials: float, log_rate: Wide, log_complement: Wide) -> float:
    failures = wide.subtract(wide.of(trials), successes)
    powers = wide.add(wide.multiply(successes, log_rate), wide.multiply(failures, log_complement))
    return wide.add(powers, log_orders(successes, failures)).high


class _AtRate(NamedTuple):
    test: Screening
    tree: Table
    pair: int
    rate: Rate


@kernel
def _log_term(at: _AtRate, whole: float, offset: float) -> float:
    binomial = _log_binomial(
        wide.exact_sum(whole, offset), at.test.items, at.rate.log, at.rate.log_complement
    )
    return binomial + carriers.interpolated(at.tree, at.pair, at.test, whole, offset)


_log_sum = summing(_log_term)


@kernel
def _remember(data: Likelihood, pair: int, test: Screening, count: int) -> float:
    whole = float(count)
    if test.items <= _MOST_SUMMED_AFRESH:
        chance = carriers.log_chance_given(test, whole)
    else:
        chance = carriers.interpolated(data.tree, pair, test, whole, 0.0)
    data.memory[pair, count] = carriers.log_plain_orders(whole, test.items - whole) + chance
    return float(data.memory[pair, count])


@inlined
def _log_strided_sum(data: Likelihood, pair: int, test: Screening, rate: Rate) -> float:
    """A smooth bell's sum is that of every few terms, times the stride."""
    fewest, most = carriers.possible_carriers(test)
    memory, logit, stride = data.memory, wide.difference(rate.log, rate.log_complement), 1

    def log_term(count: int) -> float:
        known = float(memory[pair, count])
        return (_remember(data, pair, test, count) if math.isnan(known) else known) + count * logit

    variance = data.items * rate.value * rate.complement
    while _WIDTH_IN_STRIDES**2 * 4 * stride * stride <= variance and 4 * stride < most - fewest:
        stride *= 2
    while True:
        first, last = math.ceil(fewest / stride), math.floor(most / stride)
        # The peak is sought outward from the binomial's own, where the terms are likely to be known already.
        peak, beyond, probe, leap = first, last, int(data.items * rate.value / stride), 1
        while peak < beyond:
            probe = probe if peak <= probe < beyond else (peak + beyond) // 2
            if log_term((probe + 1) * stride) > log_term(probe * stride):
                peak, probe, leap = probe + 1, probe + leap, 2 * leap
            else:
                beyond, probe, leap = probe, probe - leap, 2 * leap
        top, total, wave = log_term(peak * stride), 1.0, 1 + 0j
        for direction, rotation in ((-1, _TURN.conjugate()), (1, _TURN)):
            index, turn, term = peak + direction, rotation, 1.0
            while first <= index <= last and term > _NEGLIGIBLE * total:
                term = math.exp(log_term(index * stride) - top)
                total, wave = total + term, wave + complex(term * turn.real, term * turn.imag)
                index, turn = index + direction, turn * rotation
        check = math.sqrt(wave.real**2 + wave.imag**2) / total
        if stride == 1 or check < _TOLERATED[int(min(carriers.smoothness(test), len(_TOLERATED) - 1))]:
            return top + data.items * rate.log_complement.high + math.log(stride * total)
        stride //= 2


@entry
def _log_long_sum(test: Screening, tree: Table, pair: int, rate: Rate) -> float:
    fewest, most = carriers.possible_carriers(test)
    centres = np.array([test.items * rate.value, test.positives, test.items - test.positives])
    widths = np.array([math.sqrt(test.items * rate.value * rate.complement), 0.0, 0.0])
    knots = knots_around(fewest, most, centres, widths)
    return _log_sum(_AtRate(test, tree, pair, rate), knots, _TOLERANCE)


@entry
def log_likelihood(data: Likelihood, rate: Rate) -> float:
    total = -math.inf
    for pair in range(pairs(data)):
        test = screening(data, pair)
        sensitivity, specificity = test.sensitivity.part, test.specificity.part
        fewest, most = carriers.possible_carriers(test)
        if min(sensitivity.log_weight.high, specificity.log_weight.high) == -math.inf:
            continue
        if sensitivity.curve.family == POINT and specificity.curve.family == POINT:
            part = _log_known(test, rate)
        elif min(rate.log.high, rate.log_complement.high) == -math.inf:
            count = data.items * rate.value
            part = carriers.log_chance_given(test, count) if fewest <= count <= most else -math.inf
        elif data.items <= _MOST_REMEMBERED and carriers.has_simple_steps(test):
            part = _log_strided_sum(data, pair, test, rate)
        else:
            part = _log_long_sum(test, data.tree, pair, rate)
        total = log_add(part, total)
    return total
