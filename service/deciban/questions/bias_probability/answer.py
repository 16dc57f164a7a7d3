"""Is the rate outside the fair interval?"""

import math

import numpy as np

from deciban.core import bias
from deciban.core.numerics.special import from_log_odds
from deciban.core.priors.component import Prior
from deciban.errors import RefusalError
from deciban.questions.bias_probability.schema import (
    BiasAssumptions,
    BiasProbabilityAnswer,
    BiasProbabilityBatchAnswer,
    BiasProbabilityBatchRequest,
    BiasProbabilityRequest,
)
from deciban.questions.common import caveats, priors, wording
from deciban.questions.common.evidence import finite
from deciban.questions.common.fairness import ONE_SIDED_PRIOR, VERDICTS, Judgement
from deciban.questions.common.rows import Rows, column, each_alone, factor_column, heading

# Indexed by the core's outcome. The last is for a bad row.
_VERDICT_NAMES = np.array([*(VERDICTS[outcome] for outcome in sorted(VERDICTS)), None])


def answer(request: BiasProbabilityRequest) -> BiasProbabilityAnswer:
    successes, trials = request.successes, request.trials
    prior = priors.resolve(request.prior)
    posterior, log_marginal = priors.update(prior, successes, trials)
    judged, below_to_above = _judge(request, prior, posterior)
    below, above, _, _ = from_log_odds(below_to_above) if judged.biased else (0.0, 0.0, 0.0, 0.0)
    finding = judged.describe(request, "the rate", _prior_phrase(request))
    return BiasProbabilityAnswer(
        summary=f"From {wording.counts(successes, trials)}, {finding}{judged.ruling}.",
        warnings=caveats.about_data(trials, log_marginal) + judged.caveats,
        successes=successes,
        trials=trials,
        probability_biased=judged.biased,
        prior_probability_biased=request.prior_probability_biased or judged.prior_biased,
        evidence=judged.evidence,
        verdict=judged.verdict,
        probability_fair=judged.fair,
        probability_below=judged.biased * below,
        probability_above=judged.biased * above,
        log_probability_biased=finite(judged.log_biased),
        log_probability_fair=finite(judged.log_fair),
        prior=request.prior,
        fair_interval=request.fair_interval,
        threshold=request.threshold,
        evidence_scale=request.evidence_scale,
    )


def answer_batch(request: BiasProbabilityBatchRequest) -> BiasProbabilityBatchAnswer:
    rows, prior, fair = Rows(request), priors.resolve(request.prior), request.fair_interval
    before, _ = _judge(request, prior, prior)
    biased, log_biased, log_fair, log_factors, outcomes = bias.assess_rows(
        prior,
        rows.successes,
        rows.trials,
        fair.lower,
        fair.upper,
        _stated_log_odds(request),
        request.threshold or math.nan,
    )
    errors = rows.errors(biased)
    assumption = f"{_prior_phrase(request)} and that rates from {fair.lower} to {fair.upper} are fair"
    return BiasProbabilityBatchAnswer(
        **heading(rows.count, errors, each_alone(assumption), [] if before.evidence else [ONE_SIDED_PRIOR]),
        probability_biased=column(biased),
        log_probability_biased=column(log_biased),
        log_probability_fair=column(log_fair),
        log_bayes_factor=factor_column(log_factors),
        verdict=_VERDICT_NAMES[np.fmin(outcomes, len(VERDICTS)).astype(int)].tolist()
        if request.threshold
        else None,
        prior_probability_biased=request.prior_probability_biased or before.prior_biased,
        prior=request.prior,
        fair_interval=fair,
        threshold=request.threshold,
    )


def _prior_phrase(request: BiasAssumptions) -> str:
    phrase, stated = wording.prior(request.prior), request.prior_probability_biased
    return phrase if stated is None else f"{phrase} rescaled to {wording.stated_percent(stated)} biased"


def _stated_log_odds(request: BiasAssumptions) -> float:
    stated = request.prior_probability_biased
    return math.nan if stated is None else math.log(stated) - math.log1p(-stated)


def _judge(request: BiasAssumptions, prior: Prior, posterior: Prior) -> tuple[Judgement, float]:
    fair = request.fair_interval
    before, after, log_factor, below_to_above = bias.assess(
        prior, posterior, fair.lower, fair.upper, _stated_log_odds(request)
    )
    if math.isnan(after):
        detail = (
            "The prior has no mass on one side of the fair interval, so there is none to rescale. "
            "Remove this field, or widen the prior."
        )
        raise RefusalError("cannot_rescale_prior", detail, "/prior_probability_biased")
    return Judgement(request, before, after, log_factor), below_to_above
