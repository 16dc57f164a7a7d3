"""A piece of a prior: one component between two rates, as a log-concave density in its own right."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.density import mixture, spline, tracing
from deciban.core.density.spline import Height
from deciban.core.jit import Table, entry
from deciban.core.numerics import wide
from deciban.core.numerics.rate import LOGIT_LIMIT, logit_of, rate_at_logit, rate_of
from deciban.core.priors import quadrature
from deciban.core.priors.component import LOG_WEIGHT, LOWER, UPPER, Prior, read
from deciban.core.priors.curve import POINT, slope_and_curvature

_TOLERANCE = 1e-8


class Piece(NamedTuple):
    anchor: quadrature.Anchored  # Its highest point.
    origin: float  # The anchor's logit. The rates 0 and 1 stand at the limits of the logit.
    lower: float  # As offsets, which are both 0 for a point.
    upper: float
    log_area: float  # In units of the anchor's height.
    detail: float  # Its curvature can change over about this distance.


@entry
def cut(prior: Prior, row: int, lower: float, upper: float) -> Piece:
    curve, start, end = read(prior, row).curve, rate_of(lower), rate_of(upper)
    if curve.family == POINT:
        anchor = quadrature.anchored(curve, start)
        return Piece(anchor, min(max(anchor.logit.high, -LOGIT_LIMIT), LOGIT_LIMIT), 0.0, 0.0, 0.0, 1.0)
    highest, _, masses = quadrature.nodes(curve, start, end)
    anchor, area = quadrature.anchored(curve, highest), 0.0
    for mass in masses:
        area += mass
    origin = wide.of(anchor.logit.high)
    below = max(wide.difference(logit_of(start), origin), -LOGIT_LIMIT)
    above = min(wide.difference(logit_of(end), origin), LOGIT_LIMIT)
    return Piece(anchor, origin.high, below, above, math.log(area), 1 / max(curve.inverse_scale.high, 1.0))


@entry
def height(piece: Piece, offset: float) -> Height:
    if piece.lower == piece.upper:
        return Height(0.0, 0.0, 0.0)
    slope, curvature = slope_and_curvature(piece.anchor.curve, rate_at_logit(piece.origin + offset))
    return Height(
        quadrature.rise(piece.anchor, offset - piece.anchor.logit.low) - piece.log_area, slope, curvature
    )


@entry
def as_mixture(prior: Prior, depth: float) -> tuple[Table, Table]:
    """The parts and knots of a prior or posterior, followed this far down in logs."""
    parts, knots = np.empty((len(prior), mixture.COLUMNS)), np.empty((0, spline.COLUMNS))
    count = stop = 0
    for row in range(len(prior)):
        if prior[row, LOG_WEIGHT] < -depth - tracing.LARGEST_BOOST:
            continue
        piece = cut(prior, row, prior[row, LOWER], prior[row, UPPER])
        goal = tracing.Goal(
            piece.origin,
            piece.lower,
            piece.upper,
            depth,
            piece.detail,
            _TOLERANCE,
            0.0,
            min(piece.origin, 0.0),
        )
        knots = spline.with_room(knots, stop + tracing.MAX_KNOTS)
        trace = tracing.begin(stop, min(max(0.0, piece.lower), piece.upper))
        while not trace.is_done:
            trace = tracing.advance(goal, knots, trace, height(piece, trace.offset))
        stop = trace.stop
        moments = spline.normalise(knots, trace.first, stop, piece.origin)
        mixture.write(parts, count, trace.first, stop, piece.origin, moments)
        parts[count, mixture.WEIGHT] = math.exp(prior[row, LOG_WEIGHT])
        count += 1
    return parts[:count], knots[:stop]
