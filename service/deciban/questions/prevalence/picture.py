"""The true rate's posterior, beside what the counts would say of a perfect test."""

import numpy as np
from matplotlib.figure import Figure

from deciban.core.prevalence.model import TrueRate
from deciban.core.priors import algebra, build
from deciban.plots import text
from deciban.plots.canvas import BLUE, GREY, ORANGE, stacked
from deciban.plots.densities import DensityPanel, peak
from deciban.plots.shapes import Shape
from deciban.questions.bias_probability.picture import mark_fair
from deciban.questions.common.curves import SHOWN_MASS, bulk, framed, shape, with_nearby
from deciban.questions.prevalence.accuracy import likelihood_of
from deciban.questions.prevalence.answer import true_rate
from deciban.questions.prevalence.schema import PrevalenceAnswer, PrevalenceRequest

_POINTS = 300
_EDGE = 1e-6  # The posterior is tabulated only as far toward 0 and 1 as it has mass.


def draw(figure: Figure, request: PrevalenceRequest, answer: PrevalenceAnswer) -> str:
    rate, interval, fair = (
        true_rate(request, likelihood_of(request)),
        answer.equal_tailed_interval,
        answer.fair_interval,
    )
    uncorrected = algebra.update(build.beta(1.0, 1.0), answer.successes, answer.trials)[0]
    ends, most = (interval.lower, interval.upper), rate.equal_tailed(SHOWN_MASS)
    marks = [*bulk(uncorrected), *((fair.lower, fair.upper) if fair else ())]
    span = framed([*with_nearby(most, marks), *ends])
    before, naive = shape(rate.prior, span, ends), shape(uncorrected, span, ())
    after = _posterior(rate, before, most)

    (axes,) = stacked(figure, 3)
    panel = DensityPanel(
        axes, span, max(peak(after), min(peak(naive), 3.5 * peak(after))), "Rate", percent=True
    )
    panel.curve(before, "Prior", color=GREY, linestyle="--", linewidth=1.3)
    if span[0] <= (answer.uncorrected_rate or 0) <= span[1] and answer.trials:
        panel.curve(naive, "If the test never erred", color=ORANGE, linewidth=1.3)
    panel.curve(after, "True rate", color=BLUE)
    panel.interval(after, interval, answer.level, BLUE)
    if fair:
        mark_fair(axes, panel.place, fair)
    panel.finish()
    return f"The true rate is about {text.rate(answer.mean, interval, answer.level)}"


def _posterior(rate: TrueRate, prior: Shape, bulk: tuple[float, float]) -> Shape:
    """On the prior's grid, which resolves its jumps and peaks, and finely over the posterior's own bulk."""
    rates = np.union1d(prior.values, np.linspace(*bulk, _POINTS)[1:-1])
    rates = rates[(rates > _EDGE * prior.span[1]) & (1 - rates > _EDGE * (1 - prior.span[0]))]
    lower, upper = prior.span
    points = {value: mass for value, mass in rate.point_masses().items() if lower <= value <= upper}
    return Shape(prior.span, rates, rate.densities(rates), points)
