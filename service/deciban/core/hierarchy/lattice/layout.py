"""Which spreads matter, and how fine and how long each one's lattice must be, by Laplace's method.

The integrand is even in σ. With σ = knee × sinh(u), the midpoint rule in u has no tail to cross near 0.
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.density import steps, tracing
from deciban.core.density.spline import Height
from deciban.core.hierarchy import sample
from deciban.core.hierarchy.sample import REPEATS, Sample
from deciban.core.jit import Table, entry, kernel
from deciban.core.numerics import search
from deciban.core.numerics.search import Probe

# The columns of a slice. CENTER and SD are the typical logit's. Its lattice is CENTER + TYPICAL_STEP × index, and
# ranks need only every SKIP-th of those. The samples' is CENTER + STEP × index, of which σ spreads over BAND.
# LOG_RULE is the log of σ's prior mass, and ODD corrects it for a figure that is odd in σ. SHARE is a log too.
SPREAD, LOG_RULE, ODD, CENTER, SD, SHARE, DEPTH, STEP, TYPICAL_STEP, BAND, SKIP, COLUMNS = range(12)
# The columns of a window: a range of indices, and the cell of its first. Each slice has a window for each sample,
# and then the TYPICAL and the NEXT sample's, which are on the typical logit's lattice.
LOW, HIGH, CELL, WINDOW_COLUMNS = range(4)
TYPICAL, NEXT, EXTRA_WINDOWS = range(3)
type Windows = np.ndarray[tuple[int, int, int], np.dtype[np.int64]]

_ODD_PLACES = np.arange(0.5, 6)
_ODD_ERRORS = [(0.5 ** (2 * index + 1) - 1) * each for index, each in enumerate(steps.BERNOULLI[:6])]
_ODD_WEIGHTS = 1 + steps.odd_rule(_ODD_PLACES, _ODD_ERRORS)

_DEPTH = 14.5  # In logs, how far what is left out lies below an interval's tail.
_MOST_SLICES = 300
_MOST_RARE = 1e7  # Of the rarer outcome. Past it, a plain log likelihood loses digits.
_FULL_DEPTH = 15.0  # A lighter slice gets longer steps.
_STEP_IN_LOGITS = 0.4
_PRODUCTS_A_STEP = 10.0  # What an exponential costs.
_MOST_CELLS = 2e6
_MOST_PRODUCTS = 1.5e5  # For each sample, past which the nested quadrature is the cheaper.


class _Model(NamedTuple):
    samples: Table
    prior: Sample
    spread: float


@kernel
def _height(model: _Model, logit: float) -> Height:
    """About the slice's log density at a typical logit."""
    (log, slope, curvature), pull = sample.likelihood(model.prior, logit), 1 / model.spread**2
    for row in range(len(model.samples)):
        own, repeats = sample.read(model.samples, row), model.samples[row, REPEATS]
        mode = sample.conditional_mode(own, logit, model.spread)
        following = mode.sd**2 * pull
        fall = 0.5 * (mode.shift**2 * pull - math.log(following))
        log += repeats * (sample.log_likelihood(own, logit + mode.shift) - fall)
        narrowing = following * (1 - following) * mode.side * (0.5 - mode.rate)
        slope += repeats * (mode.shift * pull - narrowing)
        curvature += repeats * (1 - following) * pull
    return Height(log, slope, curvature)


@entry
def _survey(samples: Table, prior: Sample, scale: float, knee: float, step: float, depth: float) -> Table:
    """Slices with their peaks and unscaled shares, out to where no more can matter. None if that is too far."""
    slices, center, top = np.empty((_MOST_SLICES, COLUMNS)), 0.0, -math.inf
    for row in range(_MOST_SLICES):
        spread = knee * math.sinh(step * (row + 0.5))
        hunt = search.begin(-50.0, 50.0, center)
        while True:
            log, slope, curvature = _height(_Model(samples, prior, spread), hunt.point)
            if slope * slope < 0.1 * curvature:
                break
            hunt = search.advance(hunt, slope < 0, slope / curvature)
            if search.is_exhausted(hunt):
                return slices[:0]
        center, width = hunt.point + slope / curvature, step * math.hypot(knee, spread) / scale
        slices[row, SPREAD], slices[row, CENTER], slices[row, SD] = spread, center, 1 / math.sqrt(curvature)
        slices[row, LOG_RULE] = math.log(width * math.sqrt(2 / math.pi)) - 0.5 * (spread / scale) ** 2
        slices[row, ODD] = _ODD_WEIGHTS[row] if row < len(_ODD_WEIGHTS) else 1.0
        slices[row, SHARE] = slices[row, LOG_RULE] + log + 0.5 * (slope**2 / curvature - math.log(curvature))
        top = max(top, slices[row, SHARE])
        if spread > 7 * max(scale, 1.0) and slices[row, SHARE] < top - depth + min(center, 0.0):
            return slices[: row + 1]
    return slices[:0]


@kernel
def _coarseness(slices: Table, step: float, tail_depth: float) -> float:
    """The step over the longest that will do. Where the logs' second difference is d, it errs by e^(−2π²/d)."""
    top, worst = -math.inf, 0.0
    for row in range(len(slices)):
        top = max(top, slices[row, SHARE])
    for row in range(len(slices) - 1):
        height = slices[row, SHARE] - top
        bend = 2 * slices[row, SHARE] - slices[max(row - 1, 0), SHARE] - slices[row + 1, SHARE]
        # A quantile's tail bends the integrand further: by its depth, and as the slices move with σ.
        drift = (slices[row + 1, CENTER] - slices[row, CENTER]) / slices[row, SD]
        bend = abs(bend) + drift**2 + (4 * tail_depth - 8) * step**2
        needed = _DEPTH + height + 6.5 * math.exp(height / 3)  # A peak is more lopsided than a normal curve.
        worst = max(worst, bend * needed / (2 * math.pi**2))
    return math.sqrt(worst)


@kernel
def _probe_end(logit: float, model: _Model, side: float, floor: float, log_rate: float) -> Probe:
    log, slope, _ = _height(model, logit)
    room = log + tracing.boost(logit, log_rate) - floor
    # The density is concave, so Newton's step ends beyond the true end.
    return Probe(side * room < 0, -room / (slope + (log_rate < logit < 0)), abs(room) < 4)


@kernel
def _reach(
    own: Sample, logit: float, spread: float, side: float, depth: float, log_rate: float
) -> tuple[float, float]:
    """How far from this typical logit a sample's own can lie on one side, and at most on either."""
    mode = sample.conditional_mode(own, logit, spread)
    depth += tracing.boost(logit + mode.shift + side * 6 * mode.sd, log_rate)
    offset = side * mode.side * min(math.sqrt(2 * depth) * mode.sd, 30.0)
    log, rise = sample.near_mode(own, mode, spread, offset, math.expm1(offset))
    offset += (log + depth) / (own.trials * rise + offset / spread**2)
    longest = math.sqrt(2 * depth) * spread
    return mode.shift + side * min(abs(offset), longest), abs(mode.shift) + longest


@kernel
def _choose_steps(samples: Table, slices: Table, index: int, count: float) -> None:
    spread, center, sd = slices[index, SPREAD], slices[index, CENTER], slices[index, SD]
    least, most = 1.0, 0.0  # How closely a sample follows the typical logit.
    for row in range(len(samples)):
        following = (sample.conditional_mode(sample.read(samples, row), center, spread).sd / spread) ** 2
        least, most = min(least, following), max(most, following)
    slack = min(math.sqrt(_FULL_DEPTH / slices[index, DEPTH]), 1.7)
    in_sds = min(0.45, 0.93 / (1 + 0.4 * math.log(count)))  # The extreme of many rates is narrower than each.
    own = slack / math.sqrt(1 / (least * (in_sds * spread) ** 2) + 1 / _STEP_IN_LOGITS**2)
    shared = slack / math.sqrt(1 / (0.4 * sd) ** 2 + 1 / spread**2 + 1 / _STEP_IN_LOGITS**2)
    finer = min(own, shared)  # The other step is a multiple of it.
    slices[index, STEP], slices[index, TYPICAL_STEP] = finer * (own // finer), finer * (shared // finer)
    # The ranks change with the typical logit only as far as the samples follow it unequally.
    drift = (most - least) ** 2 / (spread * spread * (most + least)) * (1 + math.log(count))
    for_ranks = 1.1 * slack / math.sqrt(1 / sd**2 + drift + 2)
    slices[index, SKIP] = max(math.floor(for_ranks / slices[index, TYPICAL_STEP]), 1)


@entry
def _place(
    samples: Table, prior: Sample, slices: Table, index: int, count: float, log_rate: float, windows: Windows
) -> None:
    """Fill in a slice's steps, its band and the ends of its windows."""
    _choose_steps(samples, slices, index, count)
    spread, center, depth = slices[index, SPREAD], slices[index, CENTER], slices[index, DEPTH]
    model, step, size = _Model(samples, prior, spread), slices[index, STEP], len(samples)
    floor, stride, band = _height(model, center).log - depth, slices[index, TYPICAL_STEP], 0.0
    for column, side in ((LOW, -1.0), (HIGH, 1.0)):
        low, high = (center, center + 200) if side > 0 else (center - 200, center)
        guess = center + side * math.sqrt(2 * depth) * slices[index, SD]
        end = search.find_root(_probe_end, (model, side, floor, log_rate), low, high, guess)
        strides = side * math.ceil(abs(end - center) / stride) + (side > 0)
        windows[index, size + TYPICAL, column] = strides
        windows[index, size + NEXT, column] = strides + side * math.ceil(
            math.sqrt(2 * depth) * spread / stride
        )
        for row in range(size):
            own_depth = depth + math.log(count) - 1
            shift, longest = _reach(sample.read(samples, row), end, spread, side, own_depth, log_rate)
            windows[index, row, column] = math.floor((end + shift - center) / step) + 2 * (side > 0)
            band = max(band, longest)
    slices[index, BAND] = 1 + math.ceil(band / step)


@kernel
def _keep_relevant(slices: Table, count: float, log_highest: float, depth: float) -> tuple[int, float]:
    """Move the slices that matter to the front, with their depths. Returns their number and the typical log rate."""
    best, area, moment, kept = 0, 0.0, 0.0, 0
    for row in range(len(slices)):
        best = row if slices[row, SHARE] > slices[best, SHARE] else best
    top, log_rate = slices[best, SHARE], min(slices[best, CENTER], 0.0)
    for row in range(len(slices)):
        weight = math.exp(slices[row, SHARE] - top)
        area, moment = area + weight, moment + weight * slices[row, SPREAD]
    for row in range(len(slices)):
        spread, center = slices[row, SPREAD], slices[row, CENTER]
        slices[row, SHARE] -= top + math.log(area)
        # A wide slice adds more than its share to the mean of σ, and to that of a rare rate.
        lifted = center + max(min(spread**2 / 2, log_highest - center), spread**2 / (2 * count))
        boost = max(tracing.boost(lifted, log_rate), math.log(max(spread * area / moment, 1.0)))
        own_depth = depth + slices[row, SHARE] + boost
        if own_depth > 0:
            slices[row, DEPTH] = max(own_depth, tracing.SHALLOWEST)
            for column in range(COLUMNS):
                slices[kept, column] = slices[row, column]
            kept += 1
    return kept, log_rate


@entry
def lay_out(samples: Table, prior: Sample, scale: float, tail_depth: float) -> tuple[Table, Windows]:
    """The slices, and their windows. There are none if the counts do not suit a lattice."""
    pooled, step, depth = sample.pool(samples), 0.22, tail_depth + _DEPTH
    knee = 1 / math.sqrt(
        1 + 1 / scale**2 + pooled.information + prior.successes * prior.failures / prior.trials
    )
    slices = np.empty((0, COLUMNS))
    if pooled.rarer < _MOST_RARE:
        step = min(
            step, 0.38 / pooled.samples**0.25
        )  # The typical logit narrows faster than the knee shrinks.
        slices = _survey(samples, prior, scale, knee, step, depth)
    while _coarseness(slices, step, tail_depth) > 1:
        step *= 0.95 / _coarseness(slices, step, tail_depth)
        slices = _survey(samples, prior, scale, knee, step, depth)
    kept, log_rate = (
        _keep_relevant(slices, pooled.samples, pooled.log_highest, depth) if len(slices) else (0, 0.0)
    )
    windows = np.empty((kept, len(samples) + EXTRA_WINDOWS, WINDOW_COLUMNS), np.int64)
    cells, products = steps.MARGIN, 0.0
    for index in range(kept):
        _place(samples, prior, slices, index, pooled.samples, log_rate, windows)
        typical = windows[index, len(samples), HIGH] - windows[index, len(samples), LOW]
        products += _PRODUCTS_A_STEP * slices[index, BAND]
        for row in range(len(samples) + EXTRA_WINDOWS):
            length = windows[index, row, HIGH] - windows[index, row, LOW]
            windows[index, row, CELL], cells = cells, cells + length
            products += typical * min(length, 2 * slices[index, BAND])
    is_cheap = cells < _MOST_CELLS and products < _MOST_PRODUCTS * (len(samples) + 10)
    return slices[: kept * is_cheap], windows[: kept * is_cheap]
