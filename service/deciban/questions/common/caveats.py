"""Warnings that several questions give. Their codes are stable."""

import math
from collections.abc import Mapping, Sequence

from deciban.core.evidence import TIE
from deciban.questions.common import wording
from deciban.schemas.answers import Caveat

# A flat prior gives every count the same chance, so it is a yardstick that no data can conflict with.
_LOG_CONFLICT = math.log(20)

CAUTIONS = {
    "no_data": "with no trials, this is the prior alone",
    "prior_data_conflict": "the data conflict with the prior",
    "prior_dominates": "the prior outweighs the data",
}

NO_DATA = Caveat("no_data", "There are no trials, so the answer is the prior alone.")
_AGAINST_DATA = Caveat(
    "leans_on_prior", "The likeliest side leads only by its prior: the data point the other way."
)
_MOSTLY_PRIOR = Caveat(
    "leans_on_prior", "The likeliest side owes more of its lead to its prior odds than to the data."
)


def about_data(trials: float, log_marginal: float) -> list[Caveat]:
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


def about_prior(trials: float, log_marginal: float, prior_size: float) -> list[Caveat]:
    found = about_data(trials, log_marginal)
    return found + about_weight(trials, prior_size) if prior_size > trials else found


def about_weight(trials: float, prior_size: float, whose: str = "The prior") -> list[Caveat]:
    """Warn if a prior's effective sample size outweighs the data."""
    if not prior_size > trials > 0:
        return []
    if prior_size == math.inf:
        return [Caveat("prior_dominates", f"{whose} fixes the rate, so no data can move it.")]
    worth, data = wording.amount(prior_size), wording.amount(trials)
    return [Caveat("prior_dominates", f"{whose} is worth about {worth} trials, and the data only {data}.")]


def about_lead(prior_log_odds: float, log_factor: float) -> list[Caveat]:
    """Warn if the prior did more than the data for the likeliest side. Both logs are in that side's favour."""
    if log_factor < -TIE:
        return [_AGAINST_DATA]
    return [_MOSTLY_PRIOR] if log_factor < prior_log_odds - TIE else []


def caution(warnings: Sequence[Caveat], clauses: Mapping[str, str] = CAUTIONS) -> str:
    """The warnings that change how to read a summary, as a clause of it. Empty if there are none."""
    if not warnings:
        return ""
    return ", and ".join(dict.fromkeys([clauses[each.code] for each in warnings if each.code in clauses]))


def with_caution(clause: str, warnings: Sequence[Caveat], clauses: Mapping[str, str] = CAUTIONS) -> str:
    found = caution(warnings, clauses) if warnings else ""
    return f"{clause}; {found}" if found else clause
