"""Each arm's verdict against its control, by `/compare`'s rule."""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy import special

from deciban.core import bias
from deciban.core.evidence import TIE
from deciban.core.experiments.arms import Arms, Flags, Indices
from deciban.core.experiments.quick.tables import beta_shapes
from deciban.core.hierarchy.experiments import Analysis, analyse
from deciban.core.priors import algebra
from deciban.core.priors.component import Prior
from deciban.errors import RefusalError
from deciban.questions.common import priors
from deciban.questions.compare import verdict
from deciban.questions.compare.schema import LimitVerdict
from deciban.questions.experiment.schema import ExperimentAssumptions
from deciban.schemas.answers import Caveat

BROKEN_SPLIT_P_VALUE = 1e-3
MOST_CLOSE_VERDICTS = 5000

# A smaller prior probability needs its own tail resolved, which `limit_verdict` does at more cost.
_SMALLEST_USUAL = 1e-3
_ACCURACY, _MARGIN = 1e-4, 1.1
_SPREADS = 32  # Each stands for an equal share of the half-normal spread.


class Model(NamedTuple):
    prior: Prior
    scale: float
    share_same: float = 0.0


class Verdicts(NamedTuple):
    verdicts: list[LimitVerdict | None]
    withheld: dict[int, Caveat]
    """By arm, where the probability reaches the threshold but the data do not carry it."""


def prior_of(request: ExperimentAssumptions) -> Prior:
    prior = priors.resolve(request.prior)
    if algebra.update(prior, 1, 2)[1] == -math.inf:
        detail = "Arms cannot differ if the rate is exactly 0 or 1. Give a prior that allows other rates."
        raise RefusalError("impossible_data", detail, "/prior")
    return prior


def judge(
    request: ExperimentAssumptions, model: Model, arms: Arms, found: Analysis, is_trusted: Flags
) -> Verdicts:
    """`is_trusted` is false for an experiment whose split is broken."""
    if request.threshold is None:
        return Verdicts([None] * len(arms.trials), {})
    verdicts = np.full(len(arms.trials), "undecided", object)
    verdicts[arms.controls] = None
    above, below = found.probability_above, found.probability_below
    rows = np.flatnonzero(
        arms.are_comparable(is_trusted) & (np.maximum(above, below) >= request.threshold * (1 - TIE))
    )
    is_clear = _are_clear(request, model, arms, found, rows)
    verdicts[rows[is_clear]] = np.where(above > below, "above", "below")[rows[is_clear]].tolist()
    if len(close := rows[~is_clear]) > MOST_CLOSE_VERDICTS:
        detail = (
            f"{len(close):,} verdicts lean on the prior enough to need a second integral, and a batch allows "
            f"{MOST_CLOSE_VERDICTS:,}. Split it, or leave `threshold` out and read `probability_above_limit`."
        )
        raise RefusalError("too_much_work", detail, "/threshold")
    rulings = dict(zip(close.tolist(), _rulings(request, model, arms, found, close), strict=True))
    verdicts[close] = [ruling.verdict for ruling in rulings.values()]
    return Verdicts(
        verdicts.tolist(), {row: ruling.caveats[0] for row, ruling in rulings.items() if ruling.caveats}
    )


def _are_clear(
    request: ExperimentAssumptions, model: Model, arms: Arms, found: Analysis, rows: Indices
) -> Flags:
    """Whether the data carry the verdict even against a generous estimate of the odds before them.

    A Beta's log density has a bounded slope on the logit scale, which bounds how far it pulls an empty arm.
    """
    shapes, limit = beta_shapes(model.prior), request.ratio_limit
    if shapes is None or request.threshold is None or not len(rows):
        return np.zeros(len(rows), bool)
    above, below, controls = (
        found.probability_above[rows],
        found.probability_below[rows],
        arms.each(arms.controls)[rows],
    )
    successes, trials = arms.successes[controls], arms.trials[controls]
    rates = np.minimum((successes + 4 * np.sqrt(successes) + 8) / trials, 1.0)  # Well above the control's.
    with np.errstate(divide="ignore"):
        gaps = (
            np.abs(np.log(limit * (1 - rates) / np.maximum(1 - limit * rates, 1e-300))) if limit != 1 else 0.0
        )
    holds_one = np.where(above > below, limit < 1, limit > 1)
    spreads = model.scale * special.ndtri(0.5 + (np.arange(_SPREADS) + 0.5) / (2 * _SPREADS))
    scores = (np.where(holds_one, gaps, 0.0)[:, None] + max(shapes) * spreads**2) / (math.sqrt(2) * spreads)
    other_before = (1 - model.share_same) * special.ndtr(-scores).mean(axis=1) + model.share_same * ~holds_one
    chance = np.maximum(above, below) - _ACCURACY
    needed = bias.required_factor(request.threshold)
    return np.asarray(chance * other_before > _MARGIN * needed * (1 - chance) * (1 - other_before))


def _rulings(
    request: ExperimentAssumptions, model: Model, arms: Arms, found: Analysis, rows: Indices
) -> list[verdict.Ruling]:
    """The odds before an arm's data are those of an empty arm beside its control."""
    if not len(rows):
        return []
    (prior, scale, same), limit, threshold = model, request.ratio_limit, request.threshold
    controls, pairs = np.unique(arms.each(arms.controls)[rows], return_inverse=True)
    counts, starts = np.zeros((2, 2 * len(controls))), np.arange(0, 2 * len(controls) + 1, 2)
    counts[:, ::2] = arms.successes[controls], arms.trials[controls]
    before, rulings = analyse(prior, counts[0], counts[1], starts, starts[:-1], scale, ratio_limit=limit), []
    for row, pair in zip(rows.tolist(), pairs.tolist(), strict=True):
        above, below = found.probability_above.item(row), found.probability_below.item(row)
        sides = before.probability_above.item(2 * pair + 1), before.probability_below.item(2 * pair + 1)
        if sides[above > below] > _SMALLEST_USUAL:
            mixed = same * (limit < 1) + (1 - same) * sides[0], same * (limit > 1) + (1 - same) * sides[1]
            rulings.append(verdict.rule(above, below, *mixed, threshold))
        else:
            control, treated = (
                (arms.successes.item(each), arms.trials.item(each)) for each in (controls[pair], row)
            )
            rulings.append(
                verdict.limit_verdict(prior, control, treated, scale, limit, above, below, threshold)
            )
    return rulings
