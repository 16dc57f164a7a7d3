"""The two systems' rates, and their difference."""

import functools

from matplotlib.figure import Figure

from deciban.core.two_rates import comparison
from deciban.plots.shapes import TwoRates
from deciban.questions.common.curves import (
    SHOWN_MASS,
    posterior_of,
)
from deciban.questions.compare.picture import MOST_CELLS, arm_curves, difference_curve, draw_two_rates
from deciban.questions.compare_paired.schema import PairedAnswer, PairedRequest


def draw(figure: Figure, request: PairedRequest, answer: PairedAnswer) -> str:
    return draw_two_rates(figure, answer, curves(answer))


def curves(answer: PairedAnswer) -> TwoRates:
    counts = answer.both, answer.only_a, answer.only_b, answer.neither
    found, tails = comparison.paired(*counts, SHOWN_MASS), functools.partial(comparison.paired_tails, *counts)
    difference = difference_curve(answer, (found.lower, found.upper), tails, MOST_CELLS, {})
    return TwoRates(arm_curves(posterior_of(answer.a), posterior_of(answer.b)), difference)
