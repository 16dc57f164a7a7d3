"""The bias of each row of a table."""

import math

import numpy as np

from deciban.core import bias
from deciban.core.discoveries import discover
from deciban.core.jit import Column
from deciban.questions.bias_probability.odds import judge, prior_in_words, stated_log_odds
from deciban.questions.bias_probability.schema import (
    MAX_LEARNING_WORK,
    BiasProbabilityBatchAnswer,
    BiasProbabilityBatchRequest,
)
from deciban.questions.common import wording
from deciban.questions.common.assumed import assume
from deciban.questions.common.fairness import ONE_SIDED_PRIOR, VERDICTS, is_classical, region
from deciban.questions.common.learning import Learned
from deciban.questions.common.rows import Rows, about_weight, column, each_alone, factor_column, heading

# Indexed by the core's outcome. The last is for a bad row.
_VERDICT_NAMES = np.array([*(VERDICTS[outcome] for outcome in sorted(VERDICTS)), None])
_MANY_VERDICTS = 10
_BY_CHANCE = (
    " Among so many verdicts some will be wrong by chance: "
    '`false_discovery_rate`, or `prior: {"type": "learned"}`, allows for that.'
)


def answer_batch(request: BiasProbabilityBatchRequest) -> BiasProbabilityBatchAnswer:
    rows, spec, fair = Rows(request), request.fixed_prior(), request.fair_interval
    learned = None
    if spec is None:
        learned = Learned(rows, MAX_LEARNING_WORK, (fair.lower, fair.upper))
        spec = learned.spec
    (prior, prior_size), scored = assume(spec), learned or rows
    question = fair.lower, fair.upper, stated_log_odds(request)
    unseen = bias.assess(prior, prior, *question)
    before = judge(request, unseen.prior_log_odds, unseen.log_odds, unseen.log_factor)
    found = bias.assess_rows(prior, scored.successes, scored.trials, *question, request.threshold or math.nan)
    if learned:
        found = learned.for_every_row(found)

    warnings = about_weight(rows.trials, prior_size)
    if learned:
        chance = f"{wording.percent(before.prior_biased)} likely to be {region(fair, 'biased')}"
        assumptions = f"The prior was learned from all the rows, leaning to fair: each starts {chance}."
    else:
        words = prior_in_words(request, spec, is_default=request.prior is None)
        assumptions = each_alone(f"{words} and that a rate {region(fair, 'fair')} is fair", warnings)
        if request.threshold and rows.count >= _MANY_VERDICTS:
            assumptions += _BY_CHANCE
        if request.threshold and request.prior is None and request.has_off_centre_limit():
            _withhold_unless_classical(request, rows, found.verdict)
    answer = BiasProbabilityBatchAnswer(
        **heading(
            rows.count,
            rows.errors(found.probability_biased),
            assumptions,
            warnings + ([] if before.evidence else [ONE_SIDED_PRIOR]),
        ),
        probability_biased=column(found.probability_biased),
        log_probability_biased=column(found.log_probability_biased),
        log_probability_fair=column(found.log_probability_fair),
        log_bayes_factor=factor_column(found.log_factor),
        verdict=_VERDICT_NAMES[np.fmin(found.verdict, len(VERDICTS)).astype(int)].tolist()
        if request.threshold
        else None,
        q_value=None,
        discovery=None,
        prior_probability_biased=request.prior_probability_biased or before.prior_biased,
        prior=spec,
        fair_interval=fair,
        threshold=request.threshold,
        false_discovery_rate=request.false_discovery_rate,
    )
    if request.false_discovery_rate:
        # A row with no trials would be found on the strength of the other rows alone.
        _add_discoveries(
            answer,
            np.where(rows.trials == 0, 1.0, np.exp(found.log_probability_fair)),
            request.false_discovery_rate,
        )
    return answer


def _withhold_unless_classical(request: BiasProbabilityBatchRequest, rows: Rows, outcomes: Column) -> None:
    decided = np.flatnonzero((outcomes == bias.FAIR) | (outcomes == bias.BIASED))
    holds = is_classical(
        request, rows.successes[decided], rows.trials[decided], outcomes[decided] == bias.FAIR
    )
    outcomes[decided[~holds]] = bias.WITHHELD


def _add_discoveries(answer: BiasProbabilityBatchAnswer, probability_fair: Column, rate: float) -> None:
    found = discover(probability_fair, rate)
    answer.q_value, answer.discovery = column(found.q_values), found.is_discovery.tolist()
    assert answer.discovery is not None
    for error in answer.errors:
        answer.discovery[error.row] = None
    where, most = region(answer.fair_interval, "biased"), wording.stated_percent(rate)
    lead = (
        f"Found {wording.plural(found.count, 'row')} {where}, of which at most {most} are expected to be false alarms."
        if found.count
        else f"Found no row {where} at a false discovery rate of {most}."
    )
    answer.summary = f"{lead} {answer.summary}"
