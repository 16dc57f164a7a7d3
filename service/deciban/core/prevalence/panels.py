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
from deciban.core.prevalence.interpolant import CHEBYSHEV, END, PLACES, POINTS, SPARE, START, VALUES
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

_TOLERANCE = 1e-7
_ROUNDING = 2e-15
_MAX_PANELS = 6000
_NEGLIGIBLE_DEPTH = 40.0
_AROUND_A_PEAK = np.array([-9.0, -4.5, 0.0, 4.5, 9.0])
_NARROW = 0.3  # On the logit scale. A wider prior needs no knots of its own.


@kernel
def _logit(value: float) -> float:
    return bounded_logit(rate_of(value))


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


@entry
def _curved_panel(prior: Prior, data: Likelihood, start: float, end: float) -> Table:
    """A table of one row. Its log mass is −∞ if the prior or the data rule it out."""
    panel, holds = np.zeros((1, _COLUMNS)), np.zeros(len(prior))
    panel[0, START], panel[0, END] = start, end
    half, top, size = 0.5 * (end - start), -math.inf, 0.0
    for row in range(len(prior)):
        part = read(prior, row)
        holds[row] = _logit(part.lower) <= start and end <= _logit(part.upper)
    for point in range(POINTS):
        rate = rate_at_logit(end if point == POINTS - 1 else start + half * (1 + CHEBYSHEV[point]))
        height = _log_prior(prior, holds, rate)
        likelihood = log_likelihood(data, rate) if height > -math.inf else 0.0
        if height + likelihood == -math.inf:
            panel[0, LOG_MASS] = panel[0, _LOG_DOUBT] = -math.inf
            return panel
        panel[0, PLACES + point], panel[0, SHARES + point] = CHEBYSHEV[point], height + likelihood
        panel[0, VALUES + point] = height + likelihood - rate.log.high - rate.log_complement.high
        panel[0, END_RATE if point else START_RATE] = rate.value
        top, size = max(top, height + likelihood), max(size, abs(height) + abs(likelihood))
    area, steepest = 0.0, abs(panel[0, VALUES] - panel[0, VALUES + POINTS - 1]) / half
    for point in range(POINTS):
        panel[0, SHARES + point] = math.exp(panel[0, SHARES + point] - top)
        area += QUADRATURE[point] * panel[0, SHARES + point]
    interpolant.set_weights(panel, 0, POINTS)
    # The quadrature is far more accurate than a polynomial through the shares would be.
    error = interpolant.roughness(panel, 0, VALUES) + 0.01 * interpolant.roughness(panel, 0, SHARES)
    noise = _ROUNDING * (100 * size + steepest * (1 + abs(start)))
    is_settled = error <= _TOLERANCE + noise or half < _ROUNDING * (1 + abs(start))
    panel[0, LOG_MASS] = top + math.log(half * area)
    panel[0, _LOG_DOUBT] = -math.inf if is_settled else top + math.log(2 * half * min(error, 1.0))
    return panel


@kernel
def _first_panels(prior: Prior, data: Likelihood, lower: float, upper: float) -> list[Table]:
    knots, panels = _knots(prior, data, lower, upper), [np.zeros((1, _COLUMNS)) for _ in range(0)]
    start = -math.inf
    while True:
        end = math.inf
        for knot in knots:
            end = knot if start < knot < end else end
        if end == math.inf:
            return panels
        if start > -math.inf:
            panels.append(_curved_panel(prior, data, start, end))
            panels[-1][0, SIDE] = (start >= _logit(lower)) + (start >= _logit(upper))
        for row in range(len(prior)):
            part = read(prior, row)
            if part.curve.family == POINT and _logit(part.lower) == end:
                point = np.zeros((1, _COLUMNS))
                point[0, START] = point[0, END] = end
                point[0, START_RATE] = point[0, END_RATE] = part.lower
                point[0, LOG_MASS] = part.log_weight.high + log_likelihood(data, rate_of(part.lower))
                point[0, SIDE], point[0, _LOG_DOUBT] = (part.lower >= lower) + (part.lower > upper), -math.inf
                panels.append(point)
        start = end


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
        sides, log_square = np.full(3, -math.inf), -math.inf
        for panel in panels:
            side = int(panel[0, SIDE])
            sides[side] = log_add(panel[0, LOG_MASS], sides[side])
            log_square = log_add(
                panel[0, LOG_MASS] + 2 * min(0.5 * (panel[0, START] + panel[0, END]), 0.0), log_square
            )
        finer = [panels[0] for _ in range(0)]
        is_settled = True
        for panel in panels:
            start, end, side = panel[0, START], panel[0, END], panel[0, SIDE]
            # A rare rate's sd may come from a tail with little mass.
            scale = min(sides[int(side)], log_square - 2 * min(end, 0.0))
            if panel[0, _LOG_DOUBT] > scale + log_tolerance:
                middle = _middle(start, end)
                for ends in ((start, middle), (middle, end)):
                    finer.append(_curved_panel(prior, data, ends[0], ends[1]))
                    finer[-1][0, SIDE] = side
                is_settled = False
            elif panel[0, LOG_MASS] > -math.inf:
                finer.append(panel)
        panels = finer
        if is_settled:
            return _joined(prior, panels)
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
