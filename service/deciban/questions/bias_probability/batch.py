"""The bias of each row of a table."""

import math

import numpy as np

from deciban.core import bias
from deciban.core.priors.moments import effective_sample_size
from deciban.questions.bias_probability.odds import judge, prior_in_words, stated_log_odds
from deciban.questions.bias_probability.schema import BiasProbabilityBatchAnswer, BiasProbabilityBatchRequest
from deciban.questions.common import priors
from deciban.questions.common.fairness import ONE_SIDED_PRIOR, VERDICTS, is_classical, region
from deciban.questions.common.rows import Rows, about_weight, column, each_alone, factor_column, heading

# Indexed by the core's outcome. The last is for a bad row.
_VERDICT_NAMES = np.array([*(VERDICTS[outcome] for outcome in sorted(VERDICTS)), None])


def answer_batch(request: BiasProbabilityBatchRequest) -> BiasProbabilityBatchAnswer:
    rows, spec, fair = Rows(request), request.bias_prior(), request.fair_interval
    prior = priors.resolve(spec)
    before = judge(request, *bias.assess(prior, prior, fair.lower, fair.upper, stated_log_odds(request))[:3])
    biased, log_biased, log_fair, log_factors, outcomes = bias.assess_rows(
        prior,
        rows.successes,
        rows.trials,
        fair.lower,
        fair.upper,
        stated_log_odds(request),
        request.threshold or math.nan,
    )
    if request.threshold and request.needs_classical_check():
        decided = np.flatnonzero((outcomes == bias.FAIR) | (outcomes == bias.BIASED))
        holds = is_classical(
            request, rows.successes[decided], rows.trials[decided], outcomes[decided] == bias.FAIR
        )
        outcomes[decided[~holds]] = bias.WITHHELD
    errors = rows.errors(biased)
    assumption = f"{prior_in_words(request, spec)} and that a rate {region(fair, 'fair')} is fair"
    warnings = about_weight(rows.trials, effective_sample_size(prior)) + (
        [] if before.evidence else [ONE_SIDED_PRIOR]
    )
    return BiasProbabilityBatchAnswer(
        **heading(rows.count, errors, each_alone(assumption), warnings),
        probability_biased=column(biased),
        log_probability_biased=column(log_biased),
        log_probability_fair=column(log_fair),
        log_bayes_factor=factor_column(log_factors),
        verdict=_VERDICT_NAMES[np.fmin(outcomes, len(VERDICTS)).astype(int)].tolist()
        if request.threshold
        else None,
        prior_probability_biased=request.prior_probability_biased or before.prior_biased,
        prior=spec,
        fair_interval=fair,
        threshold=request.threshold,
    )
