"""Which hypothesis explains the counts?"""

import math
import operator

import numpy as np

from deciban.core import comparison, likelihood
from deciban.core.binomial_test import log_p_value
from deciban.core.comparison import Standing
from deciban.core.deviance import deviance
from deciban.core.evidence import TIE
from deciban.core.one_rate import compare_counts
from deciban.core.priors import build
from deciban.core.priors.component import Prior
from deciban.questions.common import caveats, priors, wording
from deciban.questions.common.evidence import INFINITE_LOG, evidence, finite
from deciban.questions.common.rows import Rows, about_weight, column, each_alone, factor_column, heading
from deciban.questions.model_comparison.rivals import CAUTIONS, Rivals
from deciban.questions.model_comparison.schema import (
    FAIR_OR_BIASED,
    Alternative,
    Averaged,
    Deviance,
    HypothesisAnswer,
    HypothesisColumns,
    ModelComparisonAnswer,
    ModelComparisonBatchAnswer,
    ModelComparisonBatchRequest,
    ModelComparisonRequest,
    Sensitivity,
)
from deciban.schemas.answers import Caveat, Interval

_ALTERNATIVES = 41
_PROBABILITY = operator.attrgetter("posterior_probability")
_DEFAULT_RIVALS = Rivals.of(FAIR_OR_BIASED)


def answer(request: ModelComparisonRequest) -> ModelComparisonAnswer:
    successes, trials, level = request.successes, request.trials, request.level
    rivals = Rivals.of(request.hypotheses) if "hypotheses" in request.model_fields_set else _DEFAULT_RIVALS
    log_marginal, results, factors, (mean, sd, lower, upper) = compare_counts(
        *rivals.contest, successes, trials, level
    )
    if log_marginal == -math.inf:
        raise priors.impossible_data("/hypotheses")
    hypotheses = [_hypothesis(request, index, *row) for index, row in enumerate(results.tolist())]
    best = _best(hypotheses)

    include, sensitivity, log_p = request.include or (), None, None
    if include and (null := request.hypotheses[0].prior).type == "point":
        sensitivity = _sensitivity(successes, trials, null.value) if "sensitivity" in include else None
        log_p = log_p_value(successes, trials, null.value) if "p_value" in include else None
    warnings = caveats.about_data(trials, log_marginal) + caveats.about_weight(trials, *rivals.heaviest)
    return ModelComparisonAnswer(
        summary=_summary(request, rivals, best, warnings),
        warnings=warnings + _leans_on_weights(best),
        successes=successes,
        trials=trials,
        best=best.name if best else None,
        hypotheses=hypotheses,
        log_bayes_factors=[
            [math.copysign(INFINITE_LOG, each) if math.isinf(each) else each for each in row]
            for row in factors.tolist()
        ],
        averaged=Averaged(mean, sd, Interval(lower, upper)),
        deviance=_deviance(rivals.contest.prior, request) if "deviance" in include else None,
        sensitivity=sensitivity,
        p_value=None if log_p is None else math.exp(log_p),
        log_p_value=None if log_p is None else finite(log_p),
        level=level,
        evidence_scale=request.evidence_scale,
    )


def answer_batch(request: ModelComparisonBatchRequest) -> ModelComparisonBatchAnswer:
    rows, rivals = Rows(request), Rivals.of(request.hypotheses)
    before = [Standing(*row) for row in comparison.compare(*rivals.contest, 0, 0).standings.tolist()]
    probabilities, factors = comparison.compare_rows(*rivals.contest, rows.successes, rows.trials)
    errors = rows.errors(probabilities[0])
    warnings = about_weight(rows.trials, *rivals.heaviest)
    assumptions = each_alone(rivals.phrase, warnings)
    columns = [
        HypothesisColumns(
            each.name,
            each.prior,
            before[index].prior_probability,
            column(probabilities[index]),
            factor_column(factors[index]),
        )
        for index, each in enumerate(request.hypotheses)
    ]
    return ModelComparisonBatchAnswer(
        **heading(rows.count, errors, assumptions, warnings), hypotheses=columns
    )


def _hypothesis(request: ModelComparisonRequest, index: int, *standing: float) -> HypothesisAnswer:
    before, after, log_after, log_marginal, log_factor, mean_rate = standing
    hypotheses = request.hypotheses
    own, rival = hypotheses[index], hypotheses[1 - index].name if len(hypotheses) == 2 else "others"
    return HypothesisAnswer(
        own.name,
        own.prior,
        before,
        after,
        finite(log_after),
        finite(log_marginal),
        finite(mean_rate),
        evidence(log_factor, own.name, rival, request.evidence_scale),
    )


def _best(hypotheses: list[HypothesisAnswer]) -> HypothesisAnswer | None:
    *_, second, first = sorted(hypotheses, key=_PROBABILITY)
    return first if second.posterior_probability < first.posterior_probability * (1 - TIE) else None


def _summary(
    request: ModelComparisonRequest, rivals: Rivals, best: HypothesisAnswer | None, warnings: list[Caveat]
) -> str:
    counts = wording.counts(request.successes, request.trials)
    assumption = caveats.with_caution(f"this assumes {rivals.phrase}", warnings, CAUTIONS)
    if best is None:
        return wording.sentences(f"no single hypothesis is the most probable after {counts}", assumption)
    found, before = best.evidence, wording.percent(best.prior_probability)
    after = wording.percent(best.posterior_probability)
    if found.favors is None:
        support = f"that comes from its weight: the data ({counts}) favour neither side"
    elif found.log_bayes_factor is None:
        after, support = "100%", f"the data ({counts}) rule out every other"
    elif found.log_bayes_factor > 0:
        support = f"the data ({counts}) favour it by {wording.odds(found)}, from {before} beforehand"
    else:
        rival = f"'{found.favors}'" if len(request.hypotheses) == 2 else "the other hypotheses"
        support = f"it started at {before}, and the data ({counts}) favour {rival} by {wording.odds(found)}"
    return wording.sentences(
        f"'{best.name}' is the most probable hypothesis, at {after}", support, assumption
    )


def _leans_on_weights(best: HypothesisAnswer | None) -> list[Caveat]:
    if best is None or best.evidence.log_bayes_factor is None:
        return []
    before = best.prior_probability
    prior_log_odds = (
        math.log(before / (1 - before)) if 0 < before < 1 else math.copysign(math.inf, before - 0.5)
    )
    return caveats.about_lead(prior_log_odds, best.evidence.log_bayes_factor)


def _deviance(prior: Prior, request: ModelComparisonRequest) -> Deviance:
    posterior, _ = priors.update(prior, request.successes, request.trials)
    mean, sd, lower, upper = deviance(posterior, request.successes, request.trials, request.level)
    penalty = sd * sd / 2
    return Deviance(mean, sd, Interval(lower, upper), penalty, mean + penalty)


def _sensitivity(successes: int, trials: int, null: float) -> Sensitivity:
    ceiling = finite(likelihood.max_log_bayes_factor(successes, trials, null))
    if null in (0, 1):
        return Sensitivity([], ceiling)
    # From U-shaped to so narrow that these data cannot tell it from the point.
    concentrations = np.geomspace(1, min(1000 * max(trials, 1), 1e16), _ALTERNATIVES).tolist()
    betas = [build.beta(null * each, (1 - null) * each) for each in concentrations]
    field = comparison.contest([build.point(null), *betas], [1.0] * (1 + len(betas)))
    factors = comparison.compare(*field, successes, trials).log_factors[1:, 0].tolist()
    return Sensitivity(list(map(Alternative, concentrations, factors, strict=True)), ceiling)
