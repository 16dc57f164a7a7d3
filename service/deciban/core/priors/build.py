"""Making priors, and taking them apart."""

import math
from collections.abc import Sequence

import numpy as np

from deciban.core.jit import Column, entry, kernel
from deciban.core.numerics import wide
from deciban.core.numerics.rate import logit_of, rate_of
from deciban.core.priors.algebra import normalise
from deciban.core.priors.bell import NO_BELL, Bell
from deciban.core.priors.component import (
    ALPHA_SHAPE,
    BETA_SHAPE,
    COLUMNS,
    FAMILY,
    LOG_WEIGHT,
    LOWER,
    UPPER,
    Component,
    Prior,
    log_area,
    log_weight_of,
    set_log_weight,
    write,
)
from deciban.core.priors.curve import BELL, BETA, POINT, Curve, beta_curve


@kernel
def _single(curve: Curve, lower: float, upper: float) -> Prior:
    prior = np.empty((1, COLUMNS))
    write(prior, 0, Component(curve, lower, upper, log_area(curve, lower, upper), wide.of(0.0)))
    return prior


@entry
def point(value: float) -> Prior:
    zero = wide.of(0.0)
    return _single(Curve(POINT, zero, zero, zero, zero, NO_BELL), value, value)


@entry
def _beta(alpha: float, beta: float, lower: float, upper: float) -> Prior:
    return _single(beta_curve(wide.of(alpha), wide.of(beta)), lower, upper)


@entry
def bell(
    center: float, scale: float, normal: float, left: float, right: float, lower: float, upper: float
) -> Prior:
    """A logit-scale prior. `Bell` explains the three weights."""
    zero, inverse_scale = wide.of(0.0), wide.divide(wide.of(1.0), wide.of(scale))
    curve = Curve(BELL, zero, zero, logit_of(rate_of(center)), inverse_scale, Bell(normal, left, right))
    return _single(curve, lower, upper)


@entry
def _reweigh(prior: Prior, factors: Column) -> None:
    for row in range(len(prior)):
        set_log_weight(prior, row, wide.add(log_weight_of(prior, row), wide.log(wide.of(factors[row]))))
    normalise(prior)


def beta(alpha: float, beta: float, lower: float = 0.0, upper: float = 1.0) -> Prior:
    return _beta(alpha, beta, lower, upper)


def mixture(priors: Sequence[Prior], weights: Sequence[float]) -> Prior:
    """The rows of all the priors, in order. Weights are normalised, and some may be 0."""
    mixed = np.concatenate(priors)
    if len(mixed) > len(priors):
        weights = [weight for prior, weight in zip(priors, weights, strict=True) for _ in range(len(prior))]
    _reweigh(mixed, np.array(weights, dtype=float))
    return mixed


def with_log_weight(prior: Prior, log_weight: float) -> Prior:
    """A single component, to enter a mixture with a weight too small for a float."""
    scaled = prior.copy()
    scaled[0, LOG_WEIGHT] = log_weight
    return scaled


def log_weights(prior: Prior) -> list[float]:
    logs: list[float] = prior[:, LOG_WEIGHT].tolist()
    return logs


def weights(prior: Prior) -> list[float]:
    return [math.exp(log_weight) for log_weight in log_weights(prior)]


def beta_shapes(prior: Prior, row: int) -> tuple[float, float] | None:
    """The shapes of a component, if it is a Beta."""
    cells = prior[row].tolist()
    return (cells[ALPHA_SHAPE], cells[BETA_SHAPE]) if cells[FAMILY] == BETA else None


def bounds(prior: Prior) -> tuple[float, float]:
    """The least and the greatest rate that the prior allows."""
    possible = prior[prior[:, LOG_WEIGHT] > -math.inf]
    return float(possible[:, LOWER].min()), float(possible[:, UPPER].max())


def point_masses(prior: Prior) -> dict[float, float]:
    """The log probability at each rate that holds a point mass."""
    masses: dict[float, float] = {}
    for row in prior.tolist():
        if row[FAMILY] == POINT and row[LOG_WEIGHT] > -math.inf:
            masses[row[LOWER]] = float(np.logaddexp(masses.get(row[LOWER], -math.inf), row[LOG_WEIGHT]))
    return masses


def continuous_part(prior: Prior) -> Prior:
    """The prior given that the rate is none of its points. It has no rows if there are only points."""
    part: Prior = prior[(prior[:, FAMILY] != POINT) & (prior[:, LOG_WEIGHT] > -math.inf)]
    _reweigh(part, np.ones(len(part)))
    return part
