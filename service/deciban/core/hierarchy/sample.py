"""One sample's likelihood at a given typical logit and spread: an integral over the sample's own logit.

Likelihoods are relative to the best that any rate gives the sample, so that they stay small at any count.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.density.spline import Height, expit
from deciban.core.jit import Table, entry, inlined, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.rate import LOGIT_LIMIT
from deciban.core.numerics.search import AccuracyError

# The columns of a table of samples. A row stands for REPEATS equal samples.
SUCCESSES, FAILURES, REPEATS, _RARER_RATE, _RARER_LOGIT, SAMPLE_COLUMNS = range(6)

_MAX_STEPS = 100
_MODE_TOLERANCE = 1e-3
_LARGEST_EXPONENT = 30.0
_FEW_TRIALS = 1e4
# Past this spread, a likelihood that is flat on one side would need too many even steps.
WIDE_SPREAD = 8.0
_STRETCH_FROM = 3.0
_OUT_OF_REACH = 9.0

# Four Gauss–Hermite rules, end to end. The weights are divided by the normal curve.
_ORDERS = (3, 5, 9, 15)
HERMITE_STARTS = np.cumsum([0, *_ORDERS])
HERMITE_NODES, _weights = np.hstack([np.polynomial.hermite_e.hermegauss(order) for order in _ORDERS])
HERMITE_WEIGHTS = _weights * np.exp(0.5 * HERMITE_NODES**2)


class Sample(NamedTuple):
    successes: float
    failures: float
    trials: float
    rarer_rate: float  # Of successes or of failures, whichever is at most ½.
    rarer_logit: float


class Pooled(NamedTuple):
    """All the samples at a glance."""

    information: float  # About σ² near 0, as a precision.
    logit: float  # Of the summed counts.
    rarer: float  # Their successes or their failures, whichever are fewer.
    samples: float  # Those that have trials.
    log_highest: float  # About the highest mean rate that a sample's counts allow.


class Mode(NamedTuple):
    """Where a sample's logit most probably lies, given the typical logit."""

    shift: float  # From the typical logit.
    sd: float
    rate: float  # The rate there, or its complement if that is smaller,
    side: float  # which makes this −1.


class Precision(NamedTuple):
    tolerance: float
    step_in_sds: float
    step_in_logits: float


class _Sums(NamedTuple):
    """Integrals of 1, of the offset from the mode, of the change in the score, and of those two multiplied."""

    area: float
    offset: float
    score: float
    product: float


@entry
def tabulate(counts: Table) -> Table:
    """From rows of successes, trials and repeats."""
    samples = np.empty((len(counts), SAMPLE_COLUMNS))
    for row in range(len(counts)):
        successes, trials = counts[row, 0], counts[row, 1]
        rarer = min(successes, trials - successes)
        samples[row, SUCCESSES], samples[row, FAILURES] = successes, trials - successes
        samples[row, REPEATS], samples[row, _RARER_RATE] = counts[row, 2], rarer / max(trials, 1.0)
        samples[row, _RARER_LOGIT] = math.log(rarer / max(trials - rarer, 1.0))
    return samples


@kernel
def of_counts(successes: float, failures: float) -> Sample:
    rarer, commoner = min(successes, failures), max(successes, failures)
    trials = rarer + commoner
    return Sample(successes, failures, trials, rarer / trials, math.log(rarer / commoner))


@inlined
def read(samples: Table, row: int) -> Sample:
    successes, failures = samples[row, SUCCESSES], samples[row, FAILURES]
    return Sample(
        successes, failures, successes + failures, samples[row, _RARER_RATE], samples[row, _RARER_LOGIT]
    )


@kernel
def pool(samples: Table) -> Pooled:
    information, successes, failures, count, highest = 0.0, 0.5, 0.5, 0.0, 0.0
    for row in range(len(samples)):
        ups, downs, repeats = samples[row, SUCCESSES], samples[row, FAILURES], samples[row, REPEATS]
        information += repeats * (ups * downs / max(ups + downs, 1.0)) ** 2
        successes, failures = successes + repeats * ups, failures + repeats * downs
        count, highest = count + repeats * (ups + downs > 0), max(highest, (ups + 1) / (ups + downs + 1))
    logit, rarer = math.log(successes / failures), min(successes, failures)
    return Pooled(math.sqrt(information), logit, rarer, max(count, 1.0), math.log(highest))


@kernel
def precision(tolerance: float) -> Precision:
    """The trapezoid rule's steps on a normal curve and near the logistic function's poles.

    Its error falls exponentially with both (Trefethen and Weideman 2014, SIAM Review 56).
    """
    depth = 2.5 - math.log(tolerance)
    return Precision(tolerance, math.pi * math.sqrt(2 / depth), math.pi**2 / depth)


@inlined
def hermite_rule(sd: float, share: float, tolerance: float) -> int:
    """The shortest Gauss–Hermite rule for a normal curve times a likelihood, or −1 if none will do.

    `share` is the likelihood's part of their curvature. The bounds were measured on binomial likelihoods.
    """
    skew = sd * sd * (share + 0.003)  # About the square of the skewness.
    if sd > 0.6 or 0.03 * skew**4 > tolerance:
        return -1
    if 0.3 * skew * (share + 0.01) < tolerance:
        return 0
    return 1 if 0.15 * skew * skew < tolerance else 2 if 0.3 * skew**3 < tolerance else 3


@inlined
def _softplus(logit: float) -> float:
    return max(logit, 0.0) + wide.log1p(math.exp(-abs(logit)))


@kernel
def log_likelihood(sample: Sample, logit: float) -> float:
    rarer = min(sample.successes, sample.failures)
    if rarer < sample.successes:
        logit = -logit
    if rarer == 0:
        return -sample.trials * _softplus(logit) if sample.trials > 0 else 0.0
    offset = logit - sample.rarer_logit
    if offset > _LARGEST_EXPONENT:
        return rarer * offset - sample.trials * (_softplus(logit) + math.log1p(-sample.rarer_rate))
    return rarer * offset - sample.trials * wide.log1p(sample.rarer_rate * math.expm1(offset))


@kernel
def likelihood(sample: Sample, logit: float) -> Height:
    rate = expit(-abs(logit))
    expected = sample.trials * rate
    score = expected - sample.failures if logit > 0 else sample.successes - expected
    return Height(log_likelihood(sample, logit), score, expected * (1 - rate))


@entry
def conditional_mode(sample: Sample, typical: float, spread: float) -> Mode:
    """Mirrored so that the mode is negative, the equation is convex, and Newton's method needs no bracket."""
    pull = 1 / (spread * spread)
    side = -1.0 if sample.successes - 0.5 * sample.trials + typical * pull > 0 else 1.0
    count = sample.successes if side > 0 else sample.failures
    center = side * typical
    rough_information = (count + 0.5) * (sample.trials - count + 0.5) / (sample.trials + 1)
    rough_logit = math.log((count + 0.5) / (sample.trials - count + 0.5))
    shift = min((rough_logit - center) * rough_information / (rough_information + pull), -center)
    for _ in range(_MAX_STEPS):
        rate = expit(center + shift)
        variance = 1 / (sample.trials * rate * (1 - rate) + pull)
        step = (count - sample.trials * rate - shift * pull) * variance
        if step * step <= _MODE_TOLERANCE**2 * min(variance, 1.0):
            return Mode(side * shift, math.sqrt(variance), rate, side)
        shift = min(shift + step, -center)
    raise AccuracyError("A sample's most probable rate was not found.")


@inlined
def near_mode(sample: Sample, mode: Mode, spread: float, offset: float, growth: float) -> tuple[float, float]:
    """The log integrand and the rate's rise, at a mirrored offset from the mode. `growth` is e^offset − 1."""
    count, excess = sample.successes if mode.side > 0 else sample.failures, mode.rate * growth
    # `log` is the faster, and its rounding shows only in a large sample.
    log_growth = math.log(1 + excess) if sample.trials < _FEW_TRIALS else wide.log1p(excess)
    pull = count - (mode.side * mode.shift + 0.5 * offset) * (1 / (spread * spread))
    return offset * pull - sample.trials * log_growth, excess * (1 - mode.rate) / (1 + excess)


@inlined
def _add(sums: _Sums, term: float, offset: float, score: float) -> _Sums:
    weighted = term * offset
    return _Sums(
        sums.area + term, sums.offset + weighted, sums.score + term * score, sums.product + weighted * score
    )


@inlined
def _hermite(sample: Sample, mode: Mode, spread: float, rule: int) -> _Sums:
    middle = (HERMITE_STARTS[rule] + HERMITE_STARTS[rule + 1]) // 2
    sums = _Sums(HERMITE_WEIGHTS[middle] * mode.sd, 0.0, 0.0, 0.0)
    for node in range(middle + 1, HERMITE_STARTS[rule + 1]):
        reach, weight = mode.sd * HERMITE_NODES[node], mode.sd * HERMITE_WEIGHTS[node]
        up = math.expm1(reach)
        for offset, growth in ((reach, up), (-reach, -up / (1 + up))):
            log, rise = near_mode(sample, mode, spread, offset, growth)
            sums = _add(sums, weight * math.exp(log), mode.side * offset, -mode.side * sample.trials * rise)
    return sums


@kernel
def _even_steps(sample: Sample, mode: Mode, spread: float, goal: Precision) -> _Sums:
    step = 1 / math.sqrt(1 / (goal.step_in_sds * mode.sd) ** 2 + 1 / goal.step_in_logits**2)
    sums = _Sums(step, 0.0, 0.0, 0.0)
    for stride in (step, -step):
        stride_growth = math.expm1(stride)
        offset, growth, term = 0.0, 0.0, 1.0
        while term > goal.tolerance:
            offset += stride
            growth += stride_growth * (1 + growth)
            log, rise = near_mode(sample, mode, spread, offset, growth)
            term = math.exp(log)
            sums = _add(sums, step * term, mode.side * offset, -mode.side * sample.trials * rise)
    return sums


@kernel
def _stretched_steps(sample: Sample, mode: Mode, logit: float, spread: float, goal: Precision) -> _Sums:
    """The trapezoid rule, with steps that grow away from the logit where the likelihood stops being flat."""
    bend = math.copysign(math.log(sample.trials), logit)
    start, top = math.asinh((logit - bend) / _STRETCH_FROM), likelihood(sample, logit)
    step = 0.22 * min(goal.step_in_logits, 2 * goal.step_in_sds * spread / (spread + abs(logit - bend)))
    sums = _Sums(step * _STRETCH_FROM * math.cosh(start), 0.0, 0.0, 0.0)
    for stride in (step, -step):
        position, term = start, math.inf
        while term > 0.1 * goal.tolerance * sums.area:
            position += stride
            stretch = _STRETCH_FROM * math.sinh(position)
            offset, here = bend + stretch - logit, likelihood(sample, bend + stretch)
            fall = offset * (mode.shift + 0.5 * offset) / (spread * spread)
            term = step * math.sqrt(_STRETCH_FROM**2 + stretch**2) * math.exp(here.log - top.log - fall)
            sums = _add(sums, term, offset, here.slope - top.slope)
    return sums


@entry
def marginal(sample: Sample, typical: float, spread: float, goal: Precision) -> Height:
    """∫ likelihood(θ) Normal(θ; typical, spread) dθ, as a function of the typical logit."""
    if sample.trials == 0 or abs(typical) == LOGIT_LIMIT:  # The caller has checked that the counts allow it.
        return Height(0.0, 0.0, 0.0)
    mode = conditional_mode(sample, typical, spread)
    logit, information = typical + mode.shift, sample.trials * mode.rate * (1 - mode.rate)
    share, pull = information * mode.sd**2, 1 / (spread * spread)
    rule = hermite_rule(mode.sd, share, goal.tolerance)
    if rule >= 0:
        sums = _hermite(sample, mode, spread, rule)
    elif abs(logit) - math.log(sample.trials) > _OUT_OF_REACH * max(spread, 4.0):
        sums = _Sums(mode.sd * math.sqrt(math.tau), 0.0, 0.0, 0.0)  # The integrand is a normal curve.
    elif spread > WIDE_SPREAD and information < 1:
        sums = _stretched_steps(sample, mode, logit, spread, goal)
    else:
        sums = _even_steps(sample, mode, spread, goal)
    drift, change = sums.offset / sums.area, sums.score / sums.area
    score = mode.side * ((sample.successes if mode.side > 0 else sample.failures) - sample.trials * mode.rate)
    # The slope is both the mean shift over σ² and the mean score. This blend of them cancels most of their errors.
    slope = share * (mode.shift + drift) * pull + mode.sd**2 * pull * (score + change)
    log = log_likelihood(sample, logit) - 0.5 * mode.shift**2 * pull
    log += math.log(sums.area / (spread * math.sqrt(math.tau)))
    return Height(log, slope, (drift * change - sums.product / sums.area) * pull)
