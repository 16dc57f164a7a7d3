"""The posterior of the true rate, as a table of panels on the logit scale, in order.

A panel interpolates the log density of the rate. A point mass is a panel of no width. Panels are halved until their
error is small beside the mass on their own side of the fair interval, so that a far tail keeps its digits.
"""

import math

import numpy as np

from deciban.core.jit import Column, Table, entry, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.rate import Rate, bounded_logit, rate_at_logit, rate_of
from deciban.core.numerics.search import AccuracyError
from deciban.core.numerics.special import log_add
from deciban.core.prevalence import interpolant
from deciban.core.prevalence.interpolant import (
    CHEBYSHEV,
    CHEBYSHEV_WEIGHTS,
    END,
    PLACES,
    POINTS,
    SPARE,
    START,
    VALUES,
    WEIGHTS,
)
from deciban.core.prevalence.likelihood import Likelihood, log_likelihood, pairs, screening
from deciban.core.priors.component import Prior, log_scale, read
from deciban.core.priors.curve import POINT, Curve, log_height, peak

# SHARES are the densities of the logit at a panel's points, over the highest of them. SIDE is 0, 1 or 2: below, within
# or above the fair interval. The rates at the ends are exact where they are bounds of the prior or point masses.
SHARES = SPARE
LOG_MASS, SIDE, START_RATE, END_RATE, _LOG_DOUBT, _COLUMNS = range(SHARES + POINTS, SHARES + POINTS + 6)

# Clenshaw and Curtis's rule: the weights that integrate each Chebyshev polynomial exactly.
QUADRATURE = np.linalg.solve(
    np.polynomial.chebyshev.chebvander(CHEBYSHEV, POINTS - 1).T,
    [0.0 if degree % 2 else 2 / (1 - degree**2) for degree in range(POINTS)],
)

_TOLERANCE = 3e-7
_ROUNDING = 2e-15
_MAX_PANELS = 6000
_BLANK_MARGIN = 1.0  # How far the log density may rise between two knots, away from its highest peak.
_LEAD = 8.0
_NARROWEST = 1e-9
_NEGLIGIBLE_DEPTH = 40.0
_AROUND_A_PEAK = np.array([-10.0, -6.5, 0.0, 6.5, 10.0])
_NARROW = 0.3  # On the logit scale. A wider prior needs no knots of its own.


@kernel
def _logit(value: float) -> float:
    return bounded_logit(rate_of(value))


@kernel
def _check_apart(lower: float, upper: float) -> None:
    start, end = _logit(lower), _logit(upper)
    if lower < upper and end - start < _NARROWEST * (1 + abs(start)) and lower > 0:
        raise AccuracyError(
            "A `lower` and its `upper` agree to nine digits, which is too close to integrate between."
        )


@kernel
def _far_end(curve: Curve, start: float, direction: float) -> float:
    """A logit beyond `start` at which the curve has fallen too low to matter."""
    top, width = peak(curve)
    start = direction * max(direction * start, direction * top)
    height, reach = log_height(curve, rate_at_logit(start)), 8 * min(width, 1.0)
    while (
        wide.difference(height, log_height(curve, rate_at_logit(start + direction * reach)))
        < _NEGLIGIBLE_DEPTH
    ):
        reach *= 1.5
    return start + direction * reach


@kernel
def _knots(prior: Prior, data: Likelihood, lower: float, upper: float) -> list[float]:
    """Logits at every jump, and around every narrow peak of the prior or the likelihood, in no order."""
    _check_apart(lower, upper)
    certain = math.log(data.items + 1) + 2  # Beyond it, the likelihood hardly grows.
    knots = [-certain, certain] + [_logit(end) for end in (lower, upper) if 0 < end < 1]
    observed = (data.positives + 0.5) / (data.items + 1)
    for pair in range(pairs(data)):
        test = screening(data, pair)
        youden = test.sensitivity.mean + test.specificity.mean - 1
        centre = min(max((observed + test.specificity.mean - 1) / youden, 0.0), 1.0)  # Rogan and Gladen's.
        errors = math.hypot(centre * test.sensitivity.sd, (1 - centre) * test.specificity.sd)
        width = math.hypot(math.sqrt(observed * (1 - observed) / (data.items + 1)), errors) / abs(youden)
        for score in _AROUND_A_PEAK:
            if 0 < centre + score * width < 1:
                knots.append(_logit(centre + score * width))
    least = most = 0.0
    for knot in knots:
        least, most = min(least, knot), max(most, knot)
    for row in range(len(prior)):
        part = read(prior, row)
        if part.curve.family == POINT:
            knots.append(_logit(part.lower))
            continue
        _check_apart(part.lower, part.upper)
        start, end = _logit(part.lower), _logit(part.upper)
        knots.append(start if part.lower > 0 else _far_end(part.curve, min(least, end), -1.0))
        knots.append(end if part.upper < 1 else _far_end(part.curve, max(most, start), 1.0))
        top, width = peak(part.curve)
        if width < _NARROW or len(prior) > 1:
            for score in _AROUND_A_PEAK:
                knots.append(top + score * min(width, 10.0))
    return knots


@kernel
def _log_prior(prior: Prior, holds: Column, rate: Rate) -> float:
    """The log density of the logit, from the components that hold the panel. A jump at its end is not its own."""
    total = -math.inf
    for row in range(len(prior)):
        if holds[row]:
            part = read(prior, row)
            total = log_add(wide.add(log_height(part.curve, rate), log_scale(part)).high, total)
    return total


@kernel
def _holders(prior: Prior, start: float, end: float) -> Column:
    holds = np.empty(len(prior))
    for row in range(len(prior)):
        part = read(prior, row)
        holds[row] = _logit(part.lower) <= start and end <= _logit(part.upper)
    return holds


@kernel
def _blank_panel(start: float, end: float, side: float) -> Table:
    """A table of one row."""
    panel = np.zeros((1, _COLUMNS))
    panel[0, START], panel[0, END], panel[0, SIDE] = start, end, side
    panel[0, LOG_MASS] = panel[0, _LOG_DOUBT] = -math.inf
    return panel


@entry
def _curved_panel(prior: Prior, data: Likelihood, start: float, end: float, side: float) -> Table:
    """Its log mass is −∞ if the prior or the data rule it out."""
    panel, holds = _blank_panel(start, end, side), _holders(prior, start, end)
    half, top, size = 0.5 * (end - start), -math.inf, 0.0
    for point in range(POINTS):
        rate = rate_at_logit(end if point == POINTS - 1 else start + half * (1 + CHEBYSHEV[point]))
        height = _log_prior(prior, holds, rate)
        likelihood = log_likelihood(data, rate) if height > -math.inf else 0.0
        if height + likelihood == -math.inf:
            return panel
        panel[0, PLACES + point], panel[0, SHARES + point] = CHEBYSHEV[point], height + likelihood
        panel[0, VALUES + point] = height + likelihood - rate.log.high - rate.log_complement.high
        panel[0, END_RATE if point else START_RATE] = rate.value
        top, size = max(top, height + likelihood), max(size, abs(height) + abs(likelihood))
    area = depth = 0.0
    for point in range(POINTS):
        depth = max(depth, top - panel[0, SHARES + point])
        panel[0, SHARES + point] = math.exp(panel[0, SHARES + point] - top)
        area += QUADRATURE[point] * panel[0, SHARES + point]
        panel[0, WEIGHTS + point] = CHEBYSHEV_WEIGHTS[point]
    # The quadrature is far more accurate than a polynomial through the shares would be.
    error = interpolant.roughness(panel, 0, VALUES) + 0.01 * interpolant.roughness(panel, 0, SHARES)
    noise = _ROUNDING * (100 * size + depth / half * (1 + abs(start)))
    is_resolved = error <= _TOLERANCE + noise and depth < _NEGLIGIBLE_DEPTH + noise
    is_settled = is_resolved or half < _ROUNDING * (1 + abs(start))
    panel[0, LOG_MASS] = top + math.log(half * area)
    panel[0, _LOG_DOUBT] = -math.inf if is_settled else top + math.log(2 * half * min(error, 1.0))
    return panel


@kernel
def _first_panels(prior: Prior, data: Likelihood, lower: float, upper: float) -> list[Table]:
    """The point masses, and between the knots blank panels, whose ends say how much they may hold."""
    knots, panels = _knots(prior, data, lower, upper), [np.zeros((1, _COLUMNS)) for _ in range(0)]
    start, at_start = -math.inf, 0.0
    while True:
        end = math.inf
        for knot in knots:
            end = knot if start < knot < end else end
        if end == math.inf:
            return panels
        at_end = log_likelihood(data, rate_at_logit(end))
        if start > -math.inf:
            holds, top = _holders(prior, start, end), -math.inf
            for logit, likelihood in ((start, at_start), (end, at_end)):
                top = max(top, _log_prior(prior, holds, rate_at_logit(logit)) + likelihood)
            panels.append(
                _blank_panel(start, end, float((start >= _logit(lower)) + (start >= _logit(upper))))
            )
            panels[-1][0, _LOG_DOUBT] = top + math.log(end - start) + _BLANK_MARGIN
        for row in range(len(prior)):
            part = read(prior, row)
            if part.curve.family == POINT and _logit(part.lower) == end:
                point = _blank_panel(end, end, float((part.lower >= lower) + (part.lower > upper)))
                point[0, START_RATE] = point[0, END_RATE] = part.lower
                point[0, LOG_MASS] = part.log_weight.high + log_likelihood(data, rate_of(part.lower))
                panels.append(point)
        start, at_start = end, at_end


@kernel
def _exact_end(prior: Prior, logit: float, rate: float) -> float:
    """The bound of the prior that this logit stands for, if any."""
    for row in range(len(prior)):
        part = read(prior, row)
        for bound in (part.lower, part.upper):
            if abs(bound - rate) <= 1e-12 * rate and _logit(bound) == logit:
                return bound
    return rate


@entry
def tabulate(prior: Prior, data: Likelihood, lower: float, upper: float, tail: float) -> Table:
    """The joint probability of the rate and the positives. `tail` is the least that a quantile will leave out."""
    panels = _first_panels(prior, data, lower, upper)
    log_tolerance = math.log(_TOLERANCE * min(1.0, 40 * tail))
    while len(panels) < _MAX_PANELS:
        masses, doubts, log_square = np.full(3, -math.inf), np.full(3, -math.inf), -math.inf
        for panel in panels:
            side, log_rate = int(panel[0, SIDE]), min(0.5 * (panel[0, START] + panel[0, END]), 0.0)
            masses[side] = log_add(panel[0, LOG_MASS], masses[side])
            doubts[side] = max(panel[0, _LOG_DOUBT], doubts[side])
            log_square = log_add(panel[0, LOG_MASS] + 2 * log_rate, log_square)
        finer, is_settled = [panels[0] for _ in range(0)], True
        for panel in panels:
            start, end, side = panel[0, START], panel[0, END], int(panel[0, SIDE])
            # A rare rate's sd may come from a tail with little mass.
            allowed = min(masses[side], log_square - 2 * min(end, 0.0)) + log_tolerance
            # Until the bulk is found, the rest cannot be judged.
            must_wait = max(masses[side], panel[0, _LOG_DOUBT]) < doubts[side] - _LEAD
            is_settled &= panel[0, _LOG_DOUBT] <= allowed
            if panel[0, _LOG_DOUBT] <= allowed or must_wait:
                finer.append(panel)
            elif panel[0, LOG_MASS] == -math.inf:
                finer.append(_curved_panel(prior, data, start, end, float(side)))
            else:
                finer.append(_curved_panel(prior, data, start, _middle(start, end), float(side)))
                finer.append(_curved_panel(prior, data, _middle(start, end), end, float(side)))
        panels = finer
        if is_settled:
            return _joined(prior, [panel for panel in panels if panel[0, LOG_MASS] > -math.inf])
    raise AccuracyError("The posterior of the true rate did not converge.")


@kernel
def _middle(start: float, end: float) -> float:
    """Far out on the logit scale the density changes slowly, so a long panel is cut nearer its inner end."""
    if end - start < 4:
        return 0.5 * (start + end)
    return math.sinh(0.5 * (math.asinh(start) + math.asinh(end)))


@kernel
def _joined(prior: Prior, panels: list[Table]) -> Table:
    table = np.empty((len(panels), _COLUMNS))
    for row, panel in enumerate(panels):
        for column in range(_COLUMNS):
            table[row, column] = panel[0, column]
        table[row, START_RATE] = _exact_end(prior, panel[0, START], panel[0, START_RATE])
        table[row, END_RATE] = _exact_end(prior, panel[0, END], panel[0, END_RATE])
    return table
