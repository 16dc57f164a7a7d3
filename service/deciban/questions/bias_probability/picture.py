"""The posterior, split by the fair interval."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from deciban.core.numerics.special import from_log_odds
from deciban.core.population.total import Total
from deciban.core.priors.rescale import rescaled
from deciban.plots.canvas import GREY, PALE, SKY, VERMILION, legend
from deciban.plots.densities import before_and_after
from deciban.plots.population import POINTS, PopulationPanel
from deciban.plots.scales import Place
from deciban.plots.shapes import Beliefs, Numbers
from deciban.questions.bias_probability.schema import BiasProbabilityAnswer, BiasProbabilityRequest
from deciban.questions.common import fairness, priors, wording
from deciban.questions.common.curves import before_and_after_curves, bulk, framed, posterior_of, with_nearby
from deciban.questions.pool.schema import PoolAnswer
from deciban.schemas.common import FairInterval


def draw(figure: Figure, request: BiasProbabilityRequest, answer: BiasProbabilityAnswer) -> str:
    fair, logs = answer.fair_interval, (answer.log_probability_biased, answer.log_probability_fair)
    as_fair: dict[str, Any] = {
        "label": f"Fair: {wording.percent_from_logs(answer.probability_fair, *logs)}",
        "color": SKY,
        "alpha": 0.7,
    }
    as_biased: dict[str, Any] = {
        "label": f"Biased: {wording.percent_from_logs(answer.probability_biased, *logs)}",
        "color": VERMILION,
        "alpha": 0.55,
    }
    if request.population:
        rates, chances = _possible_rates(request, answer, request.population)
        near = with_nearby((rates[0], rates[-1]), [fair.lower, fair.upper])[2:]
        items = PopulationPanel(figure, request.population, rates, chances, near)
        is_fair = _is_fair(items.rates, fair, request.population)
        items.fill(is_fair, **as_fair)
        items.fill(~is_fair, **as_biased)
        mark_fair(items.axes, items.place, fair)
        legend(items.axes)
        return headline(answer, *logs)

    beliefs = curves(request)
    panels, _ = before_and_after(figure, beliefs)
    panels[0].shade(beliefs.posterior, [(fair.lower, fair.upper)], **as_fair)
    panels[0].shade(beliefs.posterior, [(0, fair.lower), (fair.upper, 1)], **as_biased)
    for panel in panels:
        mark_fair(panel.axes, panel.place, fair)
        panel.finish()
    return headline(answer, *logs)


def headline(answer: BiasProbabilityAnswer | PoolAnswer, *logs: float | None) -> str:
    fair = answer.fair_interval
    after = wording.percent_from_logs(answer.probability_biased, *logs, threshold=answer.threshold)
    # Without evidence, one side was ruled out from the start.
    before = wording.percent(answer.prior_probability_biased) if answer.evidence else after
    event = "bias" if fair.lower > 0 and fair.upper < 1 else f"a rate {fairness.region(fair, 'biased')}"
    title = f"Probability of {event}: {after}, from {before} before the data"
    if answer.threshold is None:
        return title
    return f"{title}\nVerdict at {wording.stated_percent(answer.threshold)}: {answer.verdict}"


def _is_fair(rates: Numbers, fair: FairInterval, population: int) -> NDArray[np.bool_]:
    slack = 1e-9 / population
    return (fair.lower - slack <= rates) & (rates <= fair.upper + slack)


def _possible_rates(
    request: BiasProbabilityRequest, answer: BiasProbabilityAnswer, population: int
) -> tuple[Numbers, Numbers]:
    """With their probabilities, each side's scaled to its share in the answer, which stated prior odds change."""
    total, fair = (
        Total(posterior_of(answer), answer.successes, answer.trials, population),
        answer.fair_interval,
    )
    rates, chances = total.probabilities(POINTS)
    if request.prior_probability_biased is not None:
        plain = from_log_odds(total.log_masses(fair.lower, fair.upper).log_odds_outside())
        gains = (
            answer.probability_fair / (plain.complement or 1),
            answer.probability_biased / (plain.probability or 1),
        )
        chances *= np.where(_is_fair(rates, fair, population), *gains)
    return rates, chances


def mark_fair(axes: Axes, place: Place, fair: FairInterval) -> None:
    """A band behind the fair rates, if any are in view."""
    start, end = axes.get_xlim()
    lower, upper = place([fair.lower, fair.upper])
    if lower <= end and start <= upper:
        ends = max(lower, 2 * start - end), min(upper, 2 * end - start)
        axes.axvspan(*ends, label="Fair interval", facecolor=PALE, edgecolor=GREY, linewidth=0.6, zorder=0)


def curves(request: BiasProbabilityRequest) -> Beliefs:
    before, ends = (
        priors.resolve(request.bias_prior()),
        (request.fair_interval.lower, request.fair_interval.upper),
    )
    if request.prior_probability_biased is not None:
        before = rescaled(before, *ends, request.prior_probability_biased)
    after, _ = priors.update(before, request.successes, request.trials)
    return before_and_after_curves(before, after, framed(with_nearby(bulk(after), ends)), ends)
