"""Judging the true rate against a fair interval."""

import math
from typing import NamedTuple

from deciban.core import bias
from deciban.core.prevalence.likelihood import Likelihood, prepare
from deciban.core.prevalence.model import TrueRate
from deciban.core.priors.component import Prior
from deciban.questions.bias_probability.odds import judge, stated_log_odds
from deciban.questions.bias_probability.schema import StatedOdds
from deciban.questions.common import priors
from deciban.questions.common.fairness import CLASSICAL, Judgement, least_log_odds
from deciban.questions.prevalence.schema import PrevalenceRequest
from deciban.schemas.priors import PriorSpec


class Judged(NamedTuple):
    assumptions: StatedOdds
    prior: PriorSpec
    judgement: Judgement
    log_odds_below: float  # Against above.


def judge_rate(request: PrevalenceRequest, data: Likelihood, estimated: TrueRate) -> Judged:
    """`estimated` is the posterior under the estimates' prior, already cut at the fair interval."""
    assumptions = StatedOdds.model_construct(
        **{name: getattr(request, name) for name in StatedOdds.model_fields}
    )
    spec, ends = (
        request.prior or assumptions.default_prior(),
        (assumptions.fair_interval.lower, assumptions.fair_interval.upper),
    )
    prior = priors.resolve(spec)
    posterior = estimated if spec == request.estimate_prior() else TrueRate(prior, data, fair=ends)
    before, after = bias.assess(prior, prior, *ends, math.nan)[0], posterior.log_odds_outside()
    log_factor = after - before if math.isfinite(before) else math.nan
    if not math.isnan(stated := stated_log_odds(assumptions)):
        before, after = stated, stated + log_factor
    judgement = judge(assumptions, before, after, log_factor)
    if judgement.is_decided() and request.prior is None and assumptions.has_off_centre_limit():
        _check_classically(assumptions, judgement, estimated.prior, data, estimated.log_odds_outside())
    return Judged(assumptions, spec, judgement, posterior.sides.below - posterior.sides.above)


def _check_classically(
    assumptions: StatedOdds, judgement: Judgement, uniform: Prior, data: Likelihood, log_odds: float
) -> None:
    """As `fairness.is_classical`, so that a perfect test gets the verdicts of `/bias-probability`."""
    fair, needed = assumptions.fair_interval, least_log_odds(assumptions)
    support = log_odds if judgement.verdict == "biased" else -log_odds
    positives = data.positives - (fair.lower > 0)
    if judgement.verdict == "fair" and support >= needed and 0 <= positives < data.items:
        one_fewer = prepare(positives, data.items - 1, data.sensitivity, data.specificity)
        support = -TrueRate(uniform, one_fewer, fair=(fair.lower, fair.upper)).log_odds_outside()
    if support < needed:
        judgement.withhold(CLASSICAL)
