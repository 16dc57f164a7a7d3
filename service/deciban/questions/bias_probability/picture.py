"""The posterior, split by the fair interval."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deciban.core.priors.rescale import rescaled
from deciban.plots.canvas import GREY, PALE, SKY, VERMILION
from deciban.plots.densities import before_and_after
from deciban.plots.scales import Place
from deciban.plots.shapes import Beliefs
from deciban.questions.bias_probability.schema import BiasProbabilityAnswer, BiasProbabilityRequest
from deciban.questions.common import priors, wording
from deciban.questions.common.curves import before_and_after_curves, bulk, framed, with_nearby
from deciban.questions.pool.schema import PoolAnswer
from deciban.schemas.common import FairInterval


def draw(figure: Figure, request: BiasProbabilityRequest, answer: BiasProbabilityAnswer) -> str:
    beliefs = curves(request)
    panels, _ = before_and_after(figure, beliefs)
    fair, main = answer.fair_interval, panels[0]
    inside, outside = [(fair.lower, fair.upper)], [(0, fair.lower), (fair.upper, 1)]
    main.shade(
        beliefs.posterior,
        inside,
        label=f"Fair: {wording.percent(answer.probability_fair)}",
        color=SKY,
        alpha=0.7,
    )
    biased = f"Biased: {wording.percent(answer.probability_biased)}"
    main.shade(beliefs.posterior, outside, label=biased, color=VERMILION, alpha=0.55)
    for panel in panels:
        mark_fair(panel.axes, panel.place, fair)
        panel.finish()
    return headline(answer)


def headline(answer: BiasProbabilityAnswer | PoolAnswer) -> str:
    after = wording.percent(answer.probability_biased, answer.threshold)
    before = wording.percent(answer.prior_probability_biased)
    title = f"Probability of bias: {after}, from {before} before the data"
    if answer.threshold is None:
        return title
    return f"{title}. Verdict at {wording.stated_percent(answer.threshold)}: {answer.verdict}"


def mark_fair(axes: Axes, place: Place, fair: FairInterval) -> None:
    """A band behind the fair rates, if any are in view."""
    start, end = axes.get_xlim()
    lower, upper = place([fair.lower, fair.upper])
    if lower <= end and start <= upper:
        ends = max(lower, 2 * start - end), min(upper, 2 * end - start)
        axes.axvspan(*ends, label="Fair interval", facecolor=PALE, edgecolor=GREY, linewidth=0.6, zorder=0)


def curves(request: BiasProbabilityRequest) -> Beliefs:
    before, ends = priors.resolve(request.prior), (request.fair_interval.lower, request.fair_interval.upper)
    if request.prior_probability_biased is not None:
        before = rescaled(before, *ends, request.prior_probability_biased)
    after, _ = priors.update(before, request.successes, request.trials)
    return before_and_after_curves(before, after, framed(with_nearby(bulk(after), ends)), ends)
