"""Warnings that several questions give. Their codes are stable."""

import math

from deciban.core.evidence import TIE
from deciban.questions.common import wording
from deciban.schemas.answers import Caveat

# A flat prior gives every count the same chance, so it is a yardstick that no data can conflict with.
_LOG_CONFLICT = math.log(20)

NO_DATA = Caveat("no_data", "There are no trials, so the answer is the prior alone.")
_AGAINST_DATA = Caveat(
    "leans_on_prior", "The likeliest side leads only by its prior: the data point the other way."
)
_MOSTLY_PRIOR = Caveat(
    "leans_on_prior", "The likeliest side owes more of its lead to its prior odds than to the data."
)


def about_data(trials: int, log_marginal: float) -> list[Caveat]:
    """Warn if there are no data, or if the prior made them a surprise."""
    if trials == 0:
        return [NO_DATA]
    log_surprise = -math.log1p(trials) - log_marginal
    if log_surprise < _LOG_CONFLICT:
        return []
    detail = (
        f"A flat prior predicts these counts {wording.factor(log_surprise)} times better than what was assumed. "
        "Check the assumptions and the data."
    )
    return [Caveat("prior_data_conflict", detail)]


def about_prior(trials: int, log_marginal: float, prior_size: float) -> list[Caveat]:
    """As `about_data`, and warn if the prior's effective sample size outweighs the data."""
    caveats = about_data(trials, log_marginal)
    if prior_size > trials > 0:
        if prior_size == math.inf:
            detail = "The prior fixes the rate, so no data can move it."
        else:
            detail = f"The prior is worth about {prior_size:.3g} trials, and the data have only {trials:,}."
        caveats.append(Caveat("prior_dominates", detail))
    return caveats


def about_lead(prior_log_odds: float, log_factor: float) -> list[Caveat]:
    """Warn if the prior did more than the data for the likeliest side. Both logs are in that side's favour."""
    if log_factor < -TIE:
        return [_AGAINST_DATA]
    return [_MOSTLY_PRIOR] if log_factor < prior_log_odds - TIE else []
