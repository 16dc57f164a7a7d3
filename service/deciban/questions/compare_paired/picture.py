"""The two systems' rates, their difference, and the lift."""

import functools

from matplotlib.figure import Figure

from deciban.core.two_rates import comparison, paired
from deciban.plots.shapes import TwoRates
from deciban.questions.common.curves import SHOWN_MASS, posterior_of
from deciban.questions.compare.picture import MOST_CELLS, arm_curves, difference_curve, draw_two_rates
from deciban.questions.compare_paired.answer import posterior_shapes
from deciban.questions.compare_paired.schema import PairedAnswer, PairedRequest


def draw(figure: Figure, request: PairedRequest, answer: PairedAnswer) -> str:
    return draw_two_rates(figure, answer, curves(answer))


def curves(answer: PairedAnswer) -> TwoRates:
    shapes = posterior_shapes(answer)
    _, lower, upper = paired.contrast(shapes, SHOWN_MASS, 1.0).difference
    tails = functools.partial(comparison.difference_tails, paired.difference_pairs(shapes, SHOWN_MASS))
    difference = difference_curve(answer, (lower, upper), tails, MOST_CELLS, {})
    return TwoRates(arm_curves(posterior_of(answer.a), posterior_of(answer.b)), difference)
