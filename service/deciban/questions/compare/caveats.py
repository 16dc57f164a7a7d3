"""The warnings of a comparison under the hierarchy."""

import math
from collections.abc import Sequence

from deciban.core.hierarchy.model import Hierarchy
from deciban.core.priors import algebra, build
from deciban.core.priors.component import Prior
from deciban.core.priors.moments import effective_sample_size
from deciban.questions.common import caveats
from deciban.schemas.answers import Caveat, Evidence

_CONVINCING = 0.95
_LOG_CLEAR_DIFFERENCE = math.log(3)

_MAY_BE_SAME = Caveat(
    "direction_without_difference",
    "The chance that one rate is higher assumes that they differ, yet the evidence favours equal rates.",
)
_FEW_EVENTS = Caveat(
    "prior_dominates",
    "The counts say less about the ratio than `logit_sd_scale` does, which holds it near 1. "
    "If far larger differences are plausible, raise that scale.",
)


def about_direction(likeliest_chance: float, evidence: Evidence | None) -> list[Caveat]:
    return (
        [_MAY_BE_SAME] if likeliest_chance >= _CONVINCING and evidence and evidence.favors == "same" else []
    )


def about_noise(variance: float, scale: float, log_factor: float) -> list[Caveat]:
    """Warn if the observed log ratio has a larger variance than the effect prior, and shows no clear difference."""
    return [_FEW_EVENTS] if variance > 2 * scale**2 and log_factor < _LOG_CLEAR_DIFFERENCE else []


def about_prior_fit(
    counts: Sequence[tuple[int, int]], prior: Prior, scale: float, log_factor: float
) -> list[Caveat]:
    """Warn if the prior of the typical rate conflicts with the counts, or outweighs them."""
    successes, trials = map(sum, zip(*counts, strict=True))
    log_marginal = algebra.update(prior, successes, trials)[1]
    warnings = caveats.about_data(trials, log_marginal) if trials else []
    if warnings:  # A prior that the summed counts contradict may still suit the typical rate.
        flat = Hierarchy(build.beta(1.0, 1.0), counts, scale).log_heterogeneity
        warnings = caveats.about_data(trials, log_marginal + log_factor - flat)
    return warnings + caveats.about_weight(trials, effective_sample_size(prior))
