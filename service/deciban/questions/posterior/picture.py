"""The prior and the posterior, and the forecast if there is one."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deciban.core.population.total import Total
from deciban.plots import scales, text
from deciban.plots.canvas import BLUE, GREEN, GREY, legend
from deciban.plots.densities import before_and_after
from deciban.plots.population import POINTS, PopulationPanel
from deciban.plots.shapes import Beliefs
from deciban.questions.common import priors, wording
from deciban.questions.common.curves import before_and_after_curves, bulk, framed, posterior_of
from deciban.questions.posterior.answer import finding
from deciban.questions.posterior.schema import PosteriorAnswer, PosteriorRequest, Predictive

_MOST_BARS = 100
_VISIBLE_SHARE = 1e-4


def draw(figure: Figure, request: PosteriorRequest, answer: PosteriorAnswer) -> str:
    interval, more_inches = answer.equal_tailed_interval, [1.8] if answer.predictive else []
    if answer.population:
        total = Total(posterior_of(answer), answer.successes, answer.trials, answer.population)
        items = PopulationPanel(figure, answer.population, *total.probabilities(POINTS), [], *more_inches)
        is_inside, more = (interval.lower <= items.rates) & (items.rates <= interval.upper), items.more
        items.fill(is_inside, color=BLUE, alpha=0.7, label=text.credible(answer.level))
        if answer.trials < answer.population:
            items.fill(~is_inside, color=GREY, alpha=0.5, label="Outside it")
            legend(items.axes)
    else:
        beliefs = curves(answer)
        panels, more = before_and_after(figure, beliefs, *more_inches)
        panels[0].interval(beliefs.posterior, interval, answer.level, BLUE)
        for panel in panels:
            panel.finish()
    if answer.predictive:
        _forecast(more[0], answer.predictive)
    return wording.sentences(finding(request, answer.mean, interval.lower, interval.upper)).removesuffix(".")


def _forecast(axes: Axes, predictive: Predictive) -> None:
    chances = np.array(predictive.probabilities)
    trials, counts = len(chances) - 1, np.arange(len(chances))
    if trials > _MOST_BARS:
        first, last = np.flatnonzero(chances > _VISIBLE_SHARE * chances.max())[[0, -1]]
        counts = counts[max(first - 3, 0) : last + 4]
    name = f"Successes in {trials:,} more trials (mean {predictive.mean:,.4g})"
    scales.linear(axes, "x", (counts[0] - 0.6, counts[-1] + 0.6), name, whole=True)
    scales.linear(axes, "y", (0, 1.05 * chances.max()), "Probability")
    if len(counts) <= _MOST_BARS:
        axes.bar(counts, chances[counts], color=GREEN)
    else:
        axes.fill_between(counts, chances[counts], step="mid", color=GREEN, rasterized=True)


def curves(answer: PosteriorAnswer) -> Beliefs:
    before, after = priors.resolve(answer.prior), posterior_of(answer)
    ends = answer.equal_tailed_interval.lower, answer.equal_tailed_interval.upper
    return before_and_after_curves(before, after, framed([*bulk(after), *ends]), ends)
