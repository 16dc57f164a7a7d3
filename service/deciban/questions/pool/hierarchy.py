"""The part of `/pool` that lets each sample have a rate of its own."""

import math
from collections.abc import Sequence

from deciban.core.beta_mixture import fit_beta_mixture
from deciban.core.evidence import TIE
from deciban.core.hierarchy.model import MAX_RANKED, Hierarchy
from deciban.core.priors.component import Prior
from deciban.questions.common import caveats
from deciban.questions.common.assumed import FLAT
from deciban.questions.common.evidence import evidence, finite
from deciban.questions.common.fairness import Judgement, Withholding
from deciban.questions.pool.schema import NextSamplePrior, PoolAnswer, PoolRequest, RateEstimate
from deciban.questions.pool.summed import Headline
from deciban.schemas.answers import Caveat, Interval
from deciban.schemas.priors import BetaPrior, MixtureComponent, MixturePrior

LOG_FACTOR_TO_DIFFER = math.log(3) - TIE
_LOG_FACTOR_TO_WARN = math.log(2)

_MAY_DIFFER = Caveat(
    "samples_may_differ",
    "The counts are summed as they are, though the data lean towards different rates. "
    "If the rates do differ, this interval is too narrow: compare with `typical_rate`.",
)
_SPREAD_FROM_PRIOR = Caveat(
    "spread_from_prior",
    "With fewer than two non-empty samples, the spread between samples comes from its prior.",
)
_NEXT_SAMPLE = Withholding(
    "a new sample's rate could well be biased",
    Caveat(
        "next_sample_may_be_biased",
        "Together the samples look fair, but a new sample's rate could well lie outside the fair interval.",
    ),
)


class OwnRates:
    """The logit-normal hierarchy, fitted to the samples."""

    def __init__(self, request: PoolRequest, prior: Prior, counts: Sequence[tuple[int, int]]) -> None:
        self._request, self._counts = request, counts
        self._hierarchy = self._fit(prior)
        self._log_factor = self._hierarchy.log_heterogeneity
        fair = request.fair_interval
        self._found = found = self._hierarchy.estimates(fair=(fair.lower, fair.upper))
        self._typical = RateEstimate(
            found.typical.mean, found.median, Interval(found.typical.lower, found.typical.upper)
        )

    def score_typical(self, summed: Headline) -> Headline:
        request, fair, log_marginal = self._request, self._request.fair_interval, summed.log_marginal
        # A prior that the summed counts contradict may still suit the typical rate, so weigh it again.
        if (trials := sum(size for _, size in self._counts)) and caveats.about_data(trials, log_marginal):
            log_marginal += self._log_factor - self._fit(FLAT.prior).log_heterogeneity
        return Headline(
            self._typical,
            Judgement(request, *self._hierarchy.bias(fair.lower, fair.upper, self._found.median)),
            log_marginal,
        )

    def check_next_sample(self, judged: Judgement) -> None:
        """A fair average does not clear samples that differ."""
        fair, (lower, upper) = self._request.fair_interval, self._found.next_sample
        may_differ = self._request.model == "hierarchical" or self._log_factor >= LOG_FACTOR_TO_DIFFER
        if judged.verdict == "fair" and may_differ and not fair.lower <= lower <= upper <= fair.upper:
            judged.withhold(_NEXT_SAMPLE)

    def caveats(self, *, is_summed: bool) -> list[Caveat]:
        if not self._request.can_differ():
            return [_SPREAD_FROM_PRIOR]
        return [_MAY_DIFFER] if is_summed and self._log_factor >= _LOG_FACTOR_TO_WARN else []

    def fill_in(self, pooled: PoolAnswer) -> None:
        """Give the answer the figures that only the hierarchy has, and each sample its own rate."""
        request, found = self._request, self._found
        if request.can_differ():
            pooled.heterogeneity = evidence(self._log_factor, "different", "same", request.evidence_scale)
        pooled.typical_rate, pooled.logit_sd = self._typical, found.logit_sd
        pooled.next_sample_interval = Interval(*found.next_sample)
        assert found.probability_biased is not None
        for sample, own, biased in zip(pooled.samples, found.samples, found.probability_biased, strict=True):
            sample.shrunken_mean, sample.shrunken_interval = own.mean, Interval(own.lower, own.upper)
            sample.shrunken_probability_biased = biased
        if len(pooled.samples) <= MAX_RANKED:
            for sample, highest, lowest in zip(pooled.samples, *self._hierarchy.extremes(), strict=True):
                sample.probability_highest, sample.probability_lowest = highest, lowest
        if request.include:
            pooled.next_sample_prior = self._next_sample_prior()

    def _next_sample_prior(self) -> NextSamplePrior:
        fit = fit_beta_mixture(self._hierarchy.next_sample_cdf, robust_weight=self._request.robust_weight)
        components = [
            MixtureComponent(weight=weight, prior=BetaPrior(type="beta", alpha=alpha, beta=beta))
            for weight, alpha, beta in zip(fit.weights, fit.alphas, fit.betas, strict=True)
        ]
        prior = MixturePrior(type="mixture", components=components)
        return NextSamplePrior(
            prior, finite(fit.effective_sample_size), fit.largest_error, self._request.robust_weight
        )

    def _fit(self, prior: Prior) -> Hierarchy:
        return Hierarchy(prior, self._counts, self._request.logit_sd_scale, self._request.level)
