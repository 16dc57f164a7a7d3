"""What do several samples say together?"""

import math
from itertools import accumulate

import numpy as np

from deciban.core import bias
from deciban.core.estimate import estimate
from deciban.core.priors.component import Prior
from deciban.questions.common import caveats, priors, wording
from deciban.questions.common.fairness import Judgement
from deciban.questions.pool.hierarchy import reconsider
from deciban.questions.pool.schema import PoolAnswer, PoolRequest, SampleAnswer, Summed
from deciban.schemas.answers import Interval


def answer(request: PoolRequest) -> PoolAnswer:
    prior = priors.resolve(request.prior)
    common = _common(request, prior)
    return common if request.model == "common" else reconsider(request, prior, common)


def _views(counts: list[int]) -> list[int]:
    """Each sample alone, then the running sums, then the sums that leave each one out."""
    total = sum(counts)
    return [*counts, *accumulate(counts), *[total - count for count in counts]]


def _common(request: PoolRequest, prior: Prior) -> PoolAnswer:
    """The answer if all samples share one rate."""
    samples, fair, count = request.samples, request.fair_interval, len(request.samples)
    all_successes = _views([sample.successes for sample in samples])
    all_trials = _views([sample.trials for sample in samples])
    successes, trials = all_successes[2 * count - 1], all_trials[2 * count - 1]
    posterior, log_marginal = priors.update(prior, successes, trials)
    judged = Judgement(request, *bias.assess(prior, posterior, fair.lower, fair.upper, math.nan)[:3])
    mean, median, _, lower, upper = estimate(posterior, request.level)
    interval = Interval(lower, upper)
    views = bias.assess_rows(
        prior,
        np.array(all_successes, float),
        np.array(all_trials, float),
        fair.lower,
        fair.upper,
        math.nan,
        math.nan,
    )[0].tolist()
    return PoolAnswer(
        summary=(
            f"Summed to {wording.counts(successes, trials)} as if all samples share one rate, "
            f"{judged.describe(request, 'that rate', wording.prior(request.prior))}{judged.ruling}."
        ),
        warnings=caveats.about_data(trials, log_marginal) + judged.caveats,
        successes=successes,
        trials=trials,
        model="common",
        probability_biased=judged.biased,
        prior_probability_biased=judged.prior_biased,
        evidence=judged.evidence,
        verdict=judged.verdict,
        mean=mean,
        median=median,
        equal_tailed_interval=interval,
        heterogeneity=None,
        summed=Summed(judged.biased, judged.evidence, mean, interval),
        logit_sd=None,
        next_sample_interval=None,
        samples=[
            SampleAnswer(
                sample.label, sample.successes, sample.trials, alone, so_far, without, mean, interval
            )
            for sample, alone, so_far, without in zip(
                samples, views, views[count:], views[2 * count :], strict=False
            )
        ],
        prior=request.prior,
        fair_interval=fair,
        logit_sd_scale=request.logit_sd_scale,
        threshold=request.threshold,
        level=request.level,
        evidence_scale=request.evidence_scale,
    )
