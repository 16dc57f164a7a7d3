"""The numbers that a plot needs beyond its answer. They never go on the wire."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Span = tuple[float, float]


@dataclass
class Shape:
    """A distribution over a span that shows its peaks."""

    span: Span
    values: Numbers
    densities: Numbers
    point_masses: dict[float, float]


@dataclass
class Beliefs:
    """A rate before and after the data."""

    prior: Shape
    posterior: Shape
    overview: Shape | None
    """The prior over a wider span, if the other two are a close-up."""


@dataclass
class Prediction:
    """The probability that a hypothesis gave to some counts of successes, the observed one among them."""

    successes: Numbers
    log_probabilities: Numbers


@dataclass
class Predictions:
    span: Span
    by_name: dict[str, Prediction]


@dataclass
class TwoRates:
    arms: list[Shape]
    """The posteriors of a and b. Their spans differ only if one span cannot show both peaks."""
    difference: Shape
