"""The part of `/pool` that treats counts as those of one rate."""

import math
from typing import NamedTuple

import numpy as np

from deciban.core.one_rate import assess_counts, bias_of_views, estimate_counts
from deciban.questions.common import priors
from deciban.questions.common.assumed import assume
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
        self.prior, self.prior_size = assume(self.spec)
        self._bias_prior = self.prior if self.bias_spec is self.spec else priors.resolve(self.bias_spec)

    def score(self, successes: float, trials: float) -> Headline:
        request, fair = self._request, self._request.fair_interval
        log_marginal, odds, _, _ = assess_counts(
            self._bias_prior, successes, trials, fair.lower, fair.upper, math.nan
        )
        if log_marginal == -math.inf:
            raise priors.impossible_data("/prior")
        if self._bias_prior is not self.prior:
            log_marginal = (
                0.0  # The default priors are no belief of the caller's, so nothing conflicts with them.
            )
        mean, median, lower, upper = estimate_counts(self.prior, successes, trials, request.level)
        judged = Judgement(request, *odds)
        if judged.verdict and request.needs_classical_check():
            judged.check_classically(successes, trials)
        return Headline(RateEstimate(mean, median, Interval(lower, upper)), judged, log_marginal)

    def samples(self, counts: list[tuple[int, int]], summed: Headline) -> list[SampleAnswer]:
        """Each sample, taken to have the rate of the sums."""
        fair, rate, biased = self._request.fair_interval, summed.rate, summed.judged.biased
        views = bias_of_views(self._bias_prior, np.array(counts, float), fair.lower, fair.upper).tolist()
        shared = rate.mean, rate.equal_tailed_interval, biased, None, None
        return [
            SampleAnswer(sample.label, successes, trials, alone, so_far, without, *shared)
            for sample, (successes, trials), (alone, so_far, without) in zip(
                self._request.samples, counts, views, strict=True
            )
        ]
