"""The part of `/pool` that treats counts as those of one rate."""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from deciban.core import bias
from deciban.core.estimate import estimate
from deciban.core.priors.component import Prior
from deciban.questions.common import priors
from deciban.questions.common.fairness import Judgement
from deciban.questions.pool.schema import PoolRequest, RateEstimate, SampleAnswer
from deciban.schemas.answers import Interval


class Headline(NamedTuple):
    """A rate's estimate and its judgement."""

    rate: RateEstimate
    judged: Judgement
    log_marginal: float


class OneRate:
    """The request's priors, ready to score any counts. The estimate's prior never depends on the limit."""

    def __init__(self, request: PoolRequest) -> None:
        self._request = request
        self.spec, self.bias_spec = request.estimate_prior(), request.bias_prior()
        self.prior = priors.resolve(self.spec)
        self._bias_prior: Prior = (
            self.prior if self.bias_spec is self.spec else priors.resolve(self.bias_spec)
        )

    def score(self, successes: float, trials: float) -> Headline:
        request, fair = self._request, self._request.fair_interval
        posterior, log_marginal = priors.update(self.prior, successes, trials)
        mean, median, _, lower, upper = estimate(posterior, request.level)
        if self._bias_prior is not self.prior:
            posterior, _ = priors.update(self._bias_prior, successes, trials)
        judged = Judgement(
            request, *bias.assess(self._bias_prior, posterior, fair.lower, fair.upper, math.nan)[:3]
        )
        if judged.verdict and request.needs_classical_check():
            judged.check_classically(successes, trials)
        return Headline(RateEstimate(mean, median, Interval(lower, upper)), judged, log_marginal)

    def samples(self, summed: Headline) -> list[SampleAnswer]:
        """Each sample, taken to have the rate of the sums."""
        samples, fair = self._request.samples, self._request.fair_interval
        views = bias.assess_rows(
            self._bias_prior,
            np.array(_views([sample.successes for sample in samples]), float),
            np.array(_views([sample.trials for sample in samples]), float),
            fair.lower,
            fair.upper,
            math.nan,
            math.nan,
        )[0].tolist()
        shared = summed.rate.mean, summed.rate.equal_tailed_interval, summed.judged.biased, None, None
        return [
            SampleAnswer(sample.label, sample.successes, sample.trials, alone, so_far, without, *shared)
            for sample, alone, so_far, without in zip(
                samples, views, views[len(samples) :], views[2 * len(samples) :], strict=False
            )
        ]


def _views(counts: list[int]) -> list[int]:
    """Each sample alone, then the running sums, then the sums that leave each one out."""
    total = sum(counts)
    return [*counts, *accumulate(counts), *[total - count for count in counts]]
