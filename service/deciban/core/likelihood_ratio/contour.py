"""Any quantile of any log ratio of shares, from its cumulant function K.

P(X > x) is the integral of e^(K(s) − sx) / (2πi s) along any path that rises through the positive real axis before
K's first pole. After a perfect validation, the integrand on a vertical path only decays as a power, while it
oscillates. So the path starts at the saddle point and leans the way of steepest descent, where it decays exponentially.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from deciban.core.jit import Table, entry, kernel
from deciban.core.likelihood_ratio.cumulants import cumulant, first_pole, moments, slopes
from deciban.core.numerics.search import AccuracyError, Probe, find_root
from deciban.core.numerics.special import rough_normal_score

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)
_MAX_PANELS = 200
_NEGLIGIBLE_DEPTH = 27.0
_GREATEST_LEAN = math.pi / 4
# A path serves other values of x too, while the exponent at its far end moves by less than this.
_GREATEST_DRIFT = 2.0
_TOLERANCE = 1e-13

type Points = np.ndarray[tuple[int], np.dtype[np.complex128]]


class Path(NamedTuple):
    """P(X > x + shift) = e^log_scale × Im Σ masses × e^(−points × shift)."""

    points: Points
    masses: Points
    log_scale: float


@kernel
def _probe_saddle(logit: float, terms: Table, value: float, pole: float) -> Probe:
    """The logit is that of the point's share of the way to the pole."""
    point = pole / (1 + math.exp(-logit))
    found = slopes(terms, complex(point))
    slope, curvature = found.first.real - value - 1 / point, abs(found.second.real) + 1 / point**2
    is_near = slope * slope < 0.01 * curvature
    return Probe(slope > 0, 0.0 if is_near else -slope / (curvature * point * (1 - point / pole)), is_near)


@kernel
def _saddle(terms: Table, value: float, guess: float) -> float:
    """Roughly where the integrand is least on the real axis."""
    pole = first_pole(terms)
    logit = find_root(_probe_saddle, (terms, value, pole), -60.0, 30.0, math.log(guess / pole))
    return pole / (1 + math.exp(-logit))


@kernel
def _trace(terms: Table, value: float, saddle: float) -> Path:
    """Gauss–Legendre panels up the upper half of the path, until the integrand is negligible."""
    points = np.empty(_MAX_PANELS * len(_NODES), np.complex128)
    masses = np.empty_like(points)
    pole, start, depth = first_pole(terms), complex(saddle), 0.0
    top = cumulant(terms, start).real
    for panel in range(_MAX_PANELS):
        found = slopes(terms, start)
        slope, curvature = found.first - value - 1 / start, found.second + 1 / (start * start)
        lean = (
            min(max(math.atan2(-slope.real, slope.imag), -_GREATEST_LEAN), _GREATEST_LEAN) if panel else 0.0
        )
        # Deeper panels matter less, and may be longer.
        length = min(
            math.hypot(max(min(start.real, pole - start.real), 0.0), start.imag) * (1.1 + 0.04 * depth),
            (8 + 0.8 * depth) / abs(slope),
            (3 + 0.1 * depth) / math.sqrt(abs(curvature)),
        )
        half = 0.5 * length * complex(math.sin(lean), math.cos(lean))
        count = panel * len(_NODES)
        for node in range(len(_NODES)):
            point = start + half * (1 + _NODES[node])
            exponent = cumulant(terms, point) - top - (point - saddle) * value
            points[count], masses[count] = point, cmath.exp(exponent) * half * _WEIGHTS[node] / point
            depth, count = max(-exponent.real, 0.0), count + 1
        if depth > _NEGLIGIBLE_DEPTH:
            log_scale = top - cumulant(terms, 0j).real - saddle * value - math.log(math.pi)
            return Path(points[:count], masses[:count], log_scale)
        start += 2 * half
    raise AccuracyError("The likelihood ratio's integral ran out of panels.")


@kernel
def _newton_step(path: Path, shift: float, tail: float) -> float:
    """The step from x + shift that brings the log of the upper tail to log(`tail`)."""
    above = density = 0.0
    for index in range(len(path.points)):
        mass = path.masses[index] * cmath.exp(-path.points[index] * shift) if shift else path.masses[index]
        above, density = above + mass.imag, density + (mass * path.points[index]).imag
    return (path.log_scale + math.log(above / tail)) * above / abs(density)


@kernel
def _probe_quantile(score: float, terms: Table, tail: float, mean: float, sd: float) -> Probe:
    value, tolerance = mean + sd * score, _TOLERANCE * max(1.0, sd)
    saddle = _saddle(terms, value, (max(score, 0.0) + 0.5) / sd)
    log_bound = (cumulant(terms, complex(saddle)) - cumulant(terms, 0j)).real - saddle * value
    step = (log_bound - math.log(tail)) / saddle
    if step * saddle > -1:  # Otherwise Chernoff's bound already shows that the value is too high.
        path = _trace(terms, value, saddle)
        reach = abs(path.points[-1])
        shift = step = _newton_step(path, 0.0, tail)
        for _ in range(6):
            if not abs(shift) * reach < _GREATEST_DRIFT:
                break
            change = _newton_step(path, shift, tail)
            shift += change
            if change * change * reach < tolerance:
                return Probe(shift < 0, shift / sd, True)
    return Probe(not step > 0, step / sd, abs(step) < 0.01 * tolerance)


@entry
def upper_quantile(terms: Table, tail: float) -> float:
    mean, sd, skew = moments(terms)
    score = rough_normal_score(1 - tail, tail)
    # In units of the sd, Cantelli's inequality brackets the quantile, and Cornish and Fisher's series guesses it.
    guess = score + skew * (score * score - 1) / 6
    return mean + sd * find_root(_probe_quantile, (terms, tail, mean, sd), -2.0, 2 / math.sqrt(tail), guess)
