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
from deciban.core.numerics import search
from deciban.core.numerics.search import AccuracyError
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
def _saddle(terms: Table, value: float, guess: float) -> float:
    """Roughly where the integrand is least on the real axis."""
    pole = first_pole(terms)
    hunt = search.begin(
        -60.0, 30.0, math.log(guess / pole)
    )  # On the logit of its share of the way to the pole.
    for _ in range(search.MAX_STEPS):
        point = pole / (1 + math.exp(-hunt.point))
        found = slopes(terms, complex(point))
        slope, curvature = found.first.real - value - 1 / point, abs(found.second.real) + 1 / point**2
        if slope * slope < 0.01 * curvature or search.is_exhausted(hunt):
            return point
        hunt = search.advance(hunt, slope > 0, -slope / (curvature * point * (1 - point / pole)))
    raise AccuracyError("No saddle point was found for the likelihood ratio.")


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


@entry
def upper_quantile(terms: Table, tail: float) -> float:
    mean, sd, skew = moments(terms)
    score = rough_normal_score(1 - tail, tail)
    # In units of the sd, Cantelli's inequality brackets the quantile, and Cornish and Fisher's series guesses it.
    hunt = search.begin(-2.0, 2 / math.sqrt(tail), score + skew * (score * score - 1) / 6)
    tolerance = _TOLERANCE * max(1.0, sd)
    for _ in range(search.MAX_STEPS):
        value = mean + sd * hunt.point
        saddle = _saddle(terms, value, (max(hunt.point, 0.0) + 0.5) / sd)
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
                    return value + shift
        if (hunt.high - hunt.low) * sd < tolerance or search.is_exhausted(hunt):
            return value
        hunt = search.advance(hunt, not step > 0, step / sd)
    raise AccuracyError("The likelihood ratio's interval did not converge.")
