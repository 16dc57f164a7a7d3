"""Every arm of many experiments, judged alone or in the light of the whole table."""

import functools
import math

import numpy as np

from deciban.core.experiments.arms import Arms, Flags
from deciban.core.experiments.false_share import guarded_discoveries, pooled_p_values
from deciban.core.experiments.quick.tables import TableAnalysis, log_factors, suit_series
from deciban.core.experiments.scale import Learned, Profile, learn
from deciban.core.jit import Column
from deciban.core.priors.component import Prior
from deciban.core.priors.moments import effective_sample_size
from deciban.errors import RefusalError
from deciban.questions.common import caveats, wording
from deciban.questions.common.rows import about_weight, column, heading
from deciban.questions.experiment.groups import Groups
from deciban.questions.experiment.schema_batch import (
    FULL_INTEGRAL_SECONDS,
    MOST_SECONDS,
    ExperimentBatchAnswer,
    ExperimentBatchRequest,
)
from deciban.questions.experiment.verdicts import BROKEN_SPLIT_P_VALUE, Model, judge, prior_of
from deciban.questions.multinomial import batch as multinomial
from deciban.questions.multinomial.columns import Ragged
from deciban.questions.multinomial.schema import MultinomialBatchRequest
from deciban.schemas.answers import Caveat
from deciban.schemas.batch import NumberColumn

MIN_TO_LEARN = 20


def answer_batch(request: ExperimentBatchRequest) -> ExperimentBatchAnswer:
    prior, groups = prior_of(request), Groups(request)
    arms, split = groups.arms, _split_p_values(groups)
    is_trusted = ~(split < BROKEN_SPLIT_P_VALUE)
    scale = request.stated_scale()
    _check_work(request, arms.only(~suit_series(prior, arms, scale, request.level)))
    learned = _learn(request, prior, arms, is_trusted) if request.is_learned() else None
    scale, share_same = (learned.scale, learned.share_same) if learned else (scale, 0.0)
    by_series = request.full_seconds(arms.successes, arms.trials) > FULL_INTEGRAL_SECONDS
    analysis = TableAnalysis(
        prior, arms, scale, request.level, request.ratio_limit, share_same, by_series=by_series
    )
    _check_work(request, analysis.left)
    found = analysis.finish()
    verdicts, withheld = judge(request, Model(prior, scale, share_same), arms, found, is_trusted)

    discoveries = None
    if request.false_discovery_rate:
        wrong = (1 - np.maximum(found.probability_greater, found.probability_less)).clip(0)
        wrong[~arms.are_comparable(is_trusted)], controls = math.nan, arms.each(arms.controls)
        p_values = pooled_p_values(
            arms.successes[controls], arms.trials[controls], arms.successes, arms.trials
        )
        discoveries = guarded_discoveries(wrong, p_values, request.false_discovery_rate)

    warnings = about_weight(np.add.reduceat(arms.trials, arms.starts[:-1]), effective_sample_size(prior))
    if broken := int(np.count_nonzero(~is_trusted)):
        detail = (
            f"The trials do not fit the weights in {wording.plural(broken, 'experiment')}, which therefore give "
            "no verdicts or discoveries and teach nothing. See `split_anytime_p_value`."
        )
        warnings.append(Caveat("split_mismatch", detail))
    if withheld:
        detail = f"Verdicts withheld because a prior never decides alone: {len(withheld):,}."
        warnings.append(Caveat("verdict_withheld", detail))

    def own(values: Column) -> NumberColumn:
        return column(groups.by_row(values))

    def shared(values: Column) -> NumberColumn:
        return own(arms.each(values))

    is_discovery = None
    if discoveries:
        is_discovery = discoveries.is_discovery.astype(object)
        is_discovery[arms.controls] = None
    assumptions = _assumptions(request, len(split), scale, learned, discoveries.count if discoveries else 0)
    if caution := caveats.caution(warnings):
        assumptions = f"{assumptions[:-1]}; in some experiments {caution}."
    if broken:
        assumptions = f"{assumptions[:-1]}; the split is broken in {wording.plural(broken, 'experiment')}."
    return ExperimentBatchAnswer(
        **heading(groups.rows, groups.errors, assumptions, warnings),
        mean=own(found.mean),
        lower=own(found.lower),
        upper=own(found.upper),
        probability_highest=own(found.probability_highest),
        probability_lowest=own(found.probability_lowest),
        expected_loss=own(found.expected_loss),
        ratio_median=own(found.ratio_median),
        ratio_lower=own(found.ratio_lower),
        ratio_upper=own(found.ratio_upper),
        difference_mean=own(found.difference_mean),
        difference_lower=own(found.difference_lower),
        difference_upper=own(found.difference_upper),
        probability_above_limit=own(found.probability_above),
        verdict=groups.by_row(np.array(verdicts, object), None).tolist() if request.threshold else None,
        log_bayes_factor=shared(found.log_factor),
        probability_same=shared(found.probability_same) if learned else None,
        split_anytime_p_value=None if request.weight is None else shared(split),
        q_value=own(discoveries.q_values) if discoveries else None,
        discovery=None if is_discovery is None else groups.by_row(is_discovery, None).tolist(),
        experiments=len(split),
        logit_sd_scale=scale,
        share_same=share_same if learned else None,
        false_discovery_rate=request.false_discovery_rate,
        control=request.control,
        prior=request.prior,
        ratio_limit=request.ratio_limit,
        threshold=request.threshold,
        level=request.level,
    )


def _check_work(request: ExperimentBatchRequest, costly: Arms) -> None:
    """`costly` holds the experiments that need the hierarchy's full integral."""
    if request.series_seconds() + request.full_seconds(costly.successes, costly.trials) > MOST_SECONDS:
        detail = (
            f"{len(costly.controls):,} experiments need the full integral, which is too many for one batch. The "
            "quick one needs 20 successes and 20 failures in every arm, a Beta prior, a `logit_sd_scale` up to 1 "
            "and a `level` up to 0.95. Split the table."
        )
        raise RefusalError("too_much_work", detail, "/experiment")


def _split_p_values(groups: Groups) -> Column:
    """For each experiment; NaN if it has no weights."""
    sizes = np.diff(groups.arms.starts)
    has_weights, p_values = ~np.isnan(groups.weights), np.full(len(sizes), math.nan)
    if has_weights.any():
        checked = has_weights[groups.arms.controls]
        request = MultinomialBatchRequest.model_construct(
            counts=Ragged(groups.arms.trials[has_weights], sizes[checked]),
            expected=Ragged(groups.weights[has_weights], sizes[checked]),
        )
        p_values[checked] = multinomial.answer_batch(request).anytime_p_value
    return p_values


def _learn(request: ExperimentBatchRequest, prior: Prior, arms: Arms, is_trusted: Flags) -> Learned:
    teaches = (
        is_trusted
        & (arms.tally(arms.trials > 0) >= 2)
        & (arms.tally(arms.successes > 0) > 0)
        & (arms.tally(arms.successes < arms.trials) > 0)
    )
    if teaches.sum() < MIN_TO_LEARN:
        detail = (
            f"Learning needs at least {MIN_TO_LEARN} sound experiments with both successes and "
            "failures, and this table has "
            f"{teaches.sum()}. Send more, or give `logit_sd_scale` a number and no `false_discovery_rate`."
        )
        raise RefusalError(
            "too_few_rows",
            detail,
            "/false_discovery_rate" if request.false_discovery_rate else "/logit_sd_scale",
        )
    teachers = arms.only(teaches)
    return learn(Profile(teachers, functools.partial(log_factors, prior, teachers)).log_factors)


def _assumptions(
    request: ExperimentBatchRequest, count: int, scale: float, learned: Learned | None, discoveries: int
) -> str:
    if learned is None:
        return wording.sentences(
            f"each experiment was judged alone and at one look, assuming a `logit_sd_scale` of {scale:g} and "
            f"{wording.prior(request.prior)}",
            "to learn from all of them, set `logit_sd_scale` to `learned`, or give a `false_discovery_rate`"
            if count >= MIN_TO_LEARN
            else "",
        )
    found = ""
    if request.false_discovery_rate:
        rate = wording.stated_percent(request.false_discovery_rate)
        found = (
            f"arms that differ from their control: {discoveries:,}, of which about {rate} at most are "
            "expected to be wrong"
            if discoveries
            else f"no arm is shown to differ from its control at a false discovery rate of {rate}"
        )
    return wording.sentences(
        found,
        f"every figure is for one look, and uses what the {count:,} experiments show together: no difference at all in "
        f"about {learned.share_same:.0%} of them, and a `logit_sd_scale` of {scale:.3g} in the rest",
    )
