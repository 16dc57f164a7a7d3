"""Which of two rates of events is higher?"""

import math

from deciban.core.experiments import exposure
from deciban.core.experiments.exposure import Estimate, Events
from deciban.core.numerics.special import from_log_odds
from deciban.questions.common import caveats, wording
from deciban.questions.common.evidence import evidence
from deciban.questions.compare import verdict
from deciban.questions.compare.caveats import about_direction, about_noise
from deciban.questions.compare.schema import Difference, ExpectedLoss, Ratio
from deciban.questions.compare.wording import against_limit, lift_of
from deciban.questions.compare_exposure.schema import EventRate, Exposed, ExposureAnswer, ExposureRequest
from deciban.schemas.answers import Caveat, Interval

# Only a very wide prior with no events in a group reaches a ratio that a float cannot hold.
_LARGEST_LOG = 700.0

_NO_EVENTS = Caveat("no_data", "There are no events, so the ratio is the prior's alone.")
_CAUTIONS = caveats.CAUTIONS | {
    "no_data": "with no events, this is the prior alone",
    "verdict_withheld": "the verdict is withheld, because it would rest on the prior",
}


def answer(request: ExposureRequest) -> ExposureAnswer:
    a, b = request.a, request.b
    events = Events(float(a.events), a.exposure, float(b.events), b.exposure)
    found = exposure.compare(events, request.logit_sd_scale, request.ratio_limit, request.level)
    b_greater, a_greater, _, _ = from_log_odds(found.log_odds_b_greater)
    lower, median, upper = sorted(math.exp(min(log, _LARGEST_LOG)) for log in found.log_ratio)
    # With no events the factor is exactly 1, which the integral gives only to its last digits.
    log_factor = found.log_factor if a.events or b.events else 0.0
    different = evidence(log_factor, "different", "same", request.evidence_scale)
    ruling = _ruling(request, found.log_odds_above)
    noise = 1 / (a.events + 0.5) + 1 / (b.events + 0.5)
    warnings = (
        about_noise(noise, request.logit_sd_scale, log_factor) if a.events or b.events else [_NO_EVENTS]
    )
    warnings += ruling.caveats + about_direction(max(a_greater, b_greater), different)
    result = ExposureAnswer(
        summary="",
        warnings=warnings,
        probability_b_greater=b_greater,
        probability_a_greater=a_greater,
        ratio=Ratio(median, Interval(lower, upper)),
        probability_above_limit=from_log_odds(found.log_odds_above)[0],
        verdict=ruling.verdict,
        evidence=different,
        difference=Difference(found.difference.center, _interval(found.difference)),
        expected_loss=ExpectedLoss(found.loss_a, found.loss_b),
        a=_rate(a, found.a),
        b=_rate(b, found.b),
        logit_sd_scale=request.logit_sd_scale,
        ratio_limit=request.ratio_limit,
        threshold=request.threshold,
        level=request.level,
        evidence_scale=request.evidence_scale,
    )
    result.summary = _summary(result)
    return result


def _ruling(request: ExposureRequest, log_odds: float) -> verdict.Ruling:
    """a's events alone say nothing of the ratio, so the odds before b's are the prior's."""
    if request.threshold is None:
        return verdict.NOT_ASKED
    before = exposure.log_odds_above(
        Events(0.0, 1.0, 0.0, 1.0), request.logit_sd_scale, math.log(request.ratio_limit)
    )
    log_factor = math.copysign(1.0, log_odds) * (log_odds - before)
    return verdict.rule_on("above" if log_odds > 0 else "below", abs(log_odds), log_factor, request.threshold)


def _rate(group: Exposed, rate: Estimate) -> EventRate:
    return EventRate(group.events, group.exposure, rate.center, _interval(rate))


def _interval(estimate: Estimate) -> Interval:
    """At a tiny level, rounding can swap the ends."""
    return Interval(*sorted([estimate.lower, estimate.upper]))


def finding(answer: ExposureAnswer) -> str:
    above = answer.probability_above_limit
    chance = wording.percent(max(above, 1 - above), answer.threshold)
    return (
        f"the rate of events in b is {chance} likely to be {against_limit(above >= 0.5, answer.ratio_limit)}"
    )


def _summary(answer: ExposureAnswer) -> str:
    a, b = answer.a, answer.b
    opening = finding(answer)
    if answer.threshold:
        opening += f", and at a threshold of {wording.stated_percent(answer.threshold)} the verdict is {answer.verdict}"
    return wording.sentences(
        opening,
        f"from {wording.plural(b.events, 'event')} in an exposure of {b.exposure:,.15g} for b and {a.events:,} in "
        f"{a.exposure:,.15g} for a, b's rate is about {lift_of(answer.ratio, answer.level)}",
        caveats.caution(answer.warnings, _CAUTIONS)
        or f"on whether the rates differ at all, {wording.data_say(answer.evidence)}",
    )
