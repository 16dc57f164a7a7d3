"""Two systems on the same items.

The share s of items on which they disagree, and b's share w of those, are independent Betas: b − a = s (2w − 1).
"""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.density import ladder
from deciban.core.jit import Column, Table, entry
from deciban.core.likelihood import log_binomial
from deciban.core.priors import algebra, build
from deciban.core.priors.component import Prior
from deciban.core.two_rates import comparison, contrasts
from deciban.core.two_rates.comparison import DEPTH, TOLERANCE, Contrast
from deciban.core.two_rates.contrasts import SKIP, Pairs
from deciban.core.two_rates.tails import PAIRED_DIFFERENCE, PAIRED_LOG_RATIO

# A smaller shape or a higher level makes a tail too long or too steep for even rungs.
_SMALLEST_EVEN_SHAPE, _HIGHEST_EVEN_LEVEL = 0.5, 0.999
# The rows of the ladders: s of all the items, s of those that either system passed, w, and 1 − w.
_OF_ALL, _OF_PASSED, _FORWARD, _BACKWARD = range(4)


class Outcomes(NamedTuple):
    """The shapes of a Dirichlet over what two systems do on one item."""

    both: float
    only_a: float
    only_b: float
    neither: float


def _ladders(shapes: Outcomes, level: float) -> tuple[Table, Table]:
    both, only_a, only_b, neither = shapes
    betas = [(only_a + only_b, both + neither), (only_a + only_b, both), (only_b, only_a), (only_a, only_b)]
    if min(shapes) >= _SMALLEST_EVEN_SHAPE and level <= _HIGHEST_EVEN_LEVEL:
        return ladder.of_betas(np.array(betas, float), DEPTH - math.log((1 - level) / 2))
    parts, rungs = comparison.ladders(level, *(build.beta(*each) for each in betas))
    return np.concatenate(parts), rungs


@entry
def _pairs(parts: Table, rungs: Table, row: int, tail_mass: float) -> Pairs:
    share, forward, backward = parts[row : row + 1], parts[_FORWARD:_BACKWARD], parts[_BACKWARD:]
    return Pairs(share, forward, share, backward, rungs, True, 0.0, tail_mass, TOLERANCE)


def difference_pairs(shapes: Outcomes, level: float) -> Pairs:
    return _pairs(*_ladders(shapes, level), _OF_ALL, (1 - level) / 2)


def chances(shapes: Outcomes, level: float, ratio_limit: float) -> tuple[float, float]:
    """The probabilities that b / a is above and below a limit."""
    return comparison.chances(_pairs(*_ladders(shapes, level), _OF_PASSED, (1 - level) / 2), ratio_limit)


@entry
def _figures(
    parts: Table, rungs: Table, b_wins: Prior, tail_mass: float, log_limit: float
) -> tuple[Column, float]:
    """The figures of `contrasts`, and the density of w at ½."""
    figures, of_passed = np.full(contrasts.FIGURES, math.nan), _pairs(parts, rungs, _OF_PASSED, tail_mass)
    less, greater, _, _ = algebra.tails(b_wins, 0.5)
    figures[contrasts.B_GREATER], figures[contrasts.A_GREATER] = greater, less
    against_limit = contrasts.chances(of_passed, log_limit) if log_limit else (greater, less)
    figures[contrasts.ABOVE], figures[contrasts.BELOW] = against_limit
    contrasts.fill_quantiles(of_passed, (PAIRED_LOG_RATIO, SKIP, SKIP), figures)
    contrasts.fill_quantiles(
        _pairs(parts, rungs, _OF_ALL, tail_mass), (SKIP, PAIRED_DIFFERENCE, SKIP), figures
    )
    return figures, algebra.densities(b_wins, np.full(1, 0.5))[0]


def contrast(shapes: Outcomes, level: float, ratio_limit: float) -> Contrast:
    """From the posterior of the four outcomes."""
    b_wins, total = build.beta(shapes.only_b, shapes.only_a), sum(shapes)
    figures, density = _figures(*_ladders(shapes, level), b_wins, (1 - level) / 2, math.log(ratio_limit))
    lead = (shapes.only_b - shapes.only_a) / total
    behind = figures.item(contrasts.A_GREATER if lead > 0 else contrasts.B_GREATER)
    # E[(w − E w) 1(w > ½)] = density(½) / (4 (α + β)), by parts.
    return comparison.read_contrast(figures, max(density / (2 * total) - abs(lead) * behind, 0.0), lead)


def log_bayes_factor(only_a: float, only_b: float, pseudocount: float) -> float:
    """b's share of the disagreements under the Dirichlet, against an even split."""
    disagreeing = only_a + only_b
    log_marginal = algebra.update(build.beta(pseudocount, pseudocount), only_b, disagreeing)[1]
    return log_marginal - log_binomial(only_b, disagreeing, 0.5)
