"""Prior odds that the caller stated, in place of the prior's own."""

import math

from deciban.errors import RefusalError
from deciban.questions.bias_probability.schema import StatedOdds
from deciban.questions.common import wording
from deciban.questions.common.fairness import Judgement, prior_phrase
from deciban.schemas.priors import PriorSpec


def stated_log_odds(request: StatedOdds) -> float:
    """NaN if there are none."""
    stated = request.prior_probability_biased
    return math.nan if stated is None else math.log(stated) - math.log1p(-stated)


def judge(request: StatedOdds, prior_log_odds: float, log_odds: float, log_factor: float) -> Judgement:
    if math.isnan(log_odds):
        detail = (
            "The prior has no mass on one side of the fair interval, so there is none to rescale. "
            "Remove this field, or widen the prior."
        )
        raise RefusalError("cannot_rescale_prior", detail, "/prior_probability_biased")
    return Judgement(request, prior_log_odds, log_odds, log_factor)


def prior_in_words(request: StatedOdds, spec: PriorSpec, *, is_default: bool) -> str:
    phrase, stated = prior_phrase(None if is_default else spec, spec), request.prior_probability_biased
    return phrase if stated is None else f"{phrase} rescaled to {wording.stated_percent(stated)} biased"
