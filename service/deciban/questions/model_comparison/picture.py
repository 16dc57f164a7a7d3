"""What each hypothesis predicted, how probable each is, and how much the alternative matters."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deciban.core.priors import algebra, build
from deciban.plots import scales, text
from deciban.plots.canvas import BLUE, COLOURS, DASHES, GREY, INK, legend, stacked
from deciban.plots.shapes import Prediction, Predictions, Span
from deciban.questions.common import priors, wording
from deciban.questions.common.curves import WIDE_SHARE, bulk, framed
from deciban.questions.model_comparison.schema import (
    HypothesisAnswer,
    ModelComparisonAnswer,
    ModelComparisonRequest,
    Sensitivity,
)

_MOST_BARS = 12
_MOST_MARKERS = 40
# Peaks further apart than this need a logarithmic axis, which then reaches this far below the lowest.
_LOG_SPREAD = math.log(30)

_MOST_PREDICTIONS = 6
_PREDICTION_POINTS = 101
_PREDICTION_SDS = 4


def draw(figure: Figure, request: ModelComparisonRequest, answer: ModelComparisonAnswer) -> str:
    predictions = curves(answer)
    leaders = sorted(answer.hypotheses, key=lambda each: -each.posterior_probability)[:_MOST_BARS]
    shown = [each for each in answer.hypotheses if each in leaders]
    sensitivity = answer.sensitivity if answer.sensitivity and answer.sensitivity.alternatives else None
    panels = stacked(figure, 2.4, 0.2 + 0.36 * len(shown), *([1.8] if sensitivity else []))
    _predictions(panels[0], answer, predictions)
    _probabilities(panels[1], shown, len(answer.hypotheses))
    if sensitivity:
        _sensitivity(panels[2], sensitivity, answer.hypotheses[0].name)
    if answer.best is None:
        return "No single hypothesis is the most probable"
    after, before = _after(leaders[0]), _before(leaders[0])
    return f"'{text.label(answer.best)}' is the most probable: {after}, from {before} before the data"


def _before(hypothesis: HypothesisAnswer) -> str:
    return wording.percent(hypothesis.prior_probability)


def _after(hypothesis: HypothesisAnswer) -> str:
    return wording.percent_from_logs(hypothesis.posterior_probability, hypothesis.evidence.log_bayes_factor)


def _predictions(axes: Axes, answer: ModelComparisonAnswer, predictions: Predictions) -> None:
    name = f"Successes in {answer.trials:,} trials"
    if len(predictions.by_name) < len(answer.hypotheses):
        name += f", under the {len(predictions.by_name)} most probable hypotheses"
    across = scales.linear(axes, "x", scales.around(predictions.span), name, whole=True, share=0.75)

    peaks = [float(each.log_probabilities.max()) for each in predictions.by_name.values()]
    highest, lowest = max(peaks), min(peak for peak in peaks if peak > max(peaks) - 20 * _LOG_SPREAD)
    up: scales.Place = np.exp
    if highest - lowest > _LOG_SPREAD:
        up = scales.logarithmic(axes, scales.around([lowest - _LOG_SPREAD, highest]), "Predicted probability")
    else:
        scales.linear(axes, "y", (0, 1.08 * math.exp(highest)), "Predicted probability")

    for (hypothesis, each), colour, dashes in zip(predictions.by_name.items(), COLOURS, DASHES, strict=False):
        counts, heights = across(each.successes), up(each.log_probabilities)
        marked = None if len(counts) <= _MOST_MARKERS else (each.successes == answer.successes).tolist()
        # The quotes keep a name that starts with an underscore, which matplotlib would leave out.
        label = f"'{text.label(hypothesis, 16)}'"
        axes.plot(counts, heights, "o", color=colour, linestyle=dashes, markevery=marked, label=label)
    observed = f"Observed: {answer.successes:,}"
    axes.axvline(float(across(answer.successes)), color=INK, linewidth=1, label=observed, zorder=1)
    legend(axes, columns=3 if max(map(len, [*predictions.by_name, observed])) < 18 else 2)


def _probabilities(axes: Axes, hypotheses: list[HypothesisAnswer], total: int) -> None:
    rows = np.arange(len(hypotheses))
    for shift, label, colour, values, in_words in (
        (-0.2, "Before the data", "#BBBBBB", [each.prior_probability for each in hypotheses], _before),
        (0.2, "After the data", BLUE, [each.posterior_probability for each in hypotheses], _after),
    ):
        bars = axes.barh(rows + shift, values, 0.38, color=colour, label=label)
        axes.bar_label(bars, list(map(in_words, hypotheses)), padding=3, size=8)
    axes.set_yticks(rows, [text.label(each.name, 18) for each in hypotheses])
    some = f" of the {len(rows)} most probable of {total} hypotheses" if len(rows) < total else ""
    scales.probability(axes, "x", f"Probability{some}")
    axes.set(xlim=(0, 1.16), ylim=(len(rows) - 0.4, -0.6))
    legend(axes)


def _sensitivity(axes: Axes, sensitivity: Sensitivity, null: str) -> None:
    widths = np.log10([each.concentration for each in sensitivity.alternatives])
    logs, ceiling = (
        [each.log_bayes_factor for each in sensitivity.alternatives],
        sensitivity.max_log_bayes_factor,
    )
    up = scales.logarithmic(axes, scales.around([*logs, 0, ceiling or 0]), "Bayes factor")
    axes.plot(widths, up(logs), color=BLUE, label=f"A Beta alternative against '{text.label(null, 11)}'")
    if ceiling is not None:
        axes.axhline(float(up(ceiling)), color=INK, linewidth=1, linestyle="--", label="The best alternative")
    axes.axhline(0, color=GREY, linewidth=0.6)
    ticks = range(0, int(widths[-1]) + 1, 1 + int(widths[-1]) // 8)
    axes.set_xticks(ticks, map(text.power_of_ten, ticks))
    axes.set(xlim=(widths[0], widths[-1]), xlabel="Concentration of the alternative, from wide to narrow")
    legend(axes, columns=2)


def curves(answer: ModelComparisonAnswer) -> Predictions:
    """What the most probable hypotheses predicted."""
    observed, trials = answer.successes, answer.trials
    leaders = sorted(answer.hypotheses, key=lambda each: -each.posterior_probability)[:_MOST_PREDICTIONS]
    tables = {each.name: priors.resolve(each.prior) for each in answer.hypotheses if each in leaders}
    likely = {name: _likely_counts(bulk(table), trials) for name, table in tables.items()}
    around = _likely_counts([observed / max(trials, 1)], trials)
    narrow = [end for ends in likely.values() if ends[1] - ends[0] < WIDE_SHARE * trials for end in ends]
    is_close_up = narrow and trials >= _PREDICTION_POINTS
    span = framed([*narrow, *around], trials) if is_close_up else (0.0, float(trials))

    predictions = {}
    for name, table in tables.items():
        grids = [np.linspace(*ends, _PREDICTION_POINTS) for ends in (span, likely[name])]
        grids += [np.linspace(*_likely_counts([rate], trials), 21) for rate in build.point_masses(table)]
        counts = np.unique(np.clip(np.concatenate([*grids, [observed]]), *span).round())
        predictions[name] = Prediction(counts, algebra.log_predictive(table, counts, trials))
    return Predictions(span, predictions)


def _likely_counts(rates: Sequence[float], trials: int) -> Span:
    """The counts of successes to expect from rates between the first and the last of these."""
    lower, upper = (
        trials * rate + sign * _PREDICTION_SDS * (1 + math.sqrt(trials * rate * (1 - rate)))
        for sign, rate in ((-1, rates[0]), (1, rates[-1]))
    )
    return max(lower, 0), min(upper, trials)
