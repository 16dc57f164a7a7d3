"""The prior and the posterior, and the forecast if there is one."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deciban.plots import scales, text
from deciban.plots.canvas import BLUE, GREEN
from deciban.plots.densities import before_and_after
from deciban.plots.shapes import Beliefs
from deciban.questions.common import priors
from deciban.questions.common.curves import before_and_after_curves, bulk, framed, posterior_of
from deciban.questions.posterior.schema import PosteriorAnswer, PosteriorRequest, Predictive

_MOST_BARS = 100
_VISIBLE_SHARE = 1e-4


def draw(figure: Figure, request: PosteriorRequest, answer: PosteriorAnswer) -> str:
    beliefs = curves(answer)
    panels, more = before_and_after(figure, beliefs, *([1.8] if answer.predictive else []))
    interval = answer.equal_tailed_interval
    panels[0].interval(beliefs.posterior, interval, answer.level, BLUE)
    for panel in panels:
        panel.finish()
    if answer.predictive:
        _forecast(more[0], answer.predictive)
    return f"The rate is about {text.estimate(answer.mean, interval, answer.level)}"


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
