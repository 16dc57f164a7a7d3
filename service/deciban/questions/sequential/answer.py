"""May I stop now, having looked many times?"""

import math

import numpy as np

from deciban.core.evidence import TIE
from deciban.core.sequential import monitor
from deciban.questions.common import caveats, priors, wording
from deciban.questions.common.assumed import assume
from deciban.questions.common.evidence import INFINITE_LOG, finite
from deciban.questions.common.fairness import prior_phrase
from deciban.questions.sequential.schema import LookAnswer, SequentialAnswer, SequentialRequest
from deciban.schemas.answers import Caveat, Interval
from deciban.schemas.priors import PriorSpec

_EVIDENCE_FELL_BACK = Caveat(
    "evidence_fell_back",
    "The last look alone would not reject the null, and its interval readmits it. The rejection keeps its "
    "guarantee, but check whether the rate drifted.",
)
_PRIOR_RULED_OUT = Caveat(
    "prior_ruled_out", "The data rule out `prior`, so from there on the e-value is 0 and can reject no rate."
)
_CAUTIONS = caveats.CAUTIONS | {
    "evidence_fell_back": "the evidence has since fallen back, so check whether the rate drifted",
    "prior_ruled_out": "the data rule it out, so it can reject nothing more",
}


def answer(request: SequentialRequest) -> SequentialAnswer:
    successes, trials = request.totals()
    spec = request.alternative()
    prior, prior_size = assume(spec)
    log_e_values, p_values, lowers, uppers = monitor(
        prior,
        np.array(successes, dtype=float),
        np.array(trials, dtype=float),
        request.null_value,
        request.significance_level,
    ).tolist()
    last = log_e_values[-1]
    if math.isnan(last):
        first_impossible = next(index for index, each in enumerate(log_e_values) if math.isnan(each))
        raise priors.impossible_data(f"/looks/{first_impossible}")

    needed = -math.log(request.significance_level) - TIE
    rejected_at = None
    if max(log_e_values) >= needed:
        rejected_at = next(index for index, each in enumerate(log_e_values) if each >= needed)
    warnings = [caveats.NO_DATA] if trials[-1] == 0 else [_PRIOR_RULED_OUT] if last == -math.inf else []
    if rejected_at is not None and last < needed:
        warnings.append(_EVIDENCE_FELL_BACK)
    # A point is a claim to test, and not an estimate for the data to move.
    if spec.type != "point":
        warnings += caveats.about_weight(trials[-1], prior_size)
    # Once the data rule a side out they always will, so only a last look that is infinite can follow one that is.
    shown = [finite(min(each, INFINITE_LOG)) for each in log_e_values] if math.isinf(last) else log_e_values
    intervals = map(Interval, lowers, uppers, strict=True)
    looks = list(map(LookAnswer, successes, trials, shown, p_values, intervals, strict=True))
    return SequentialAnswer(
        summary=wording.sentences(
            finding(request, looks, rejected_at),
            _last_look(request, looks[-1]),
            _assumption(request, spec, warnings),
        ),
        warnings=warnings,
        successes=successes[-1],
        trials=trials[-1],
        rejected_at=rejected_at,
        looks=looks,
        counting=request.counting,
        null_value=request.null_value,
        prior=spec,
        significance_level=request.significance_level,
    )


def finding(request: SequentialRequest, looks: list[LookAnswer], rejected_at: int | None) -> str:
    null = f"a rate of {wording.stated_rate(request.null_value)}"
    level = f"at the {wording.stated_percent(request.significance_level)} level"
    if rejected_at is None:
        so_far = wording.plural(len(looks), "look")
        return f"{null} is not rejected {level} after {so_far}, which does not show that it is true"
    then = wording.counts(looks[rejected_at].successes, looks[rejected_at].trials)
    return f"you may stop: {null} was rejected {level} at look {rejected_at + 1:,} ({then})"


def _last_look(request: SequentialRequest, last: LookAnswer) -> str:
    p_value = f"{last.anytime_p_value:.3g}" if last.anytime_p_value > 1e-300 else "under 1e-300"
    interval = wording.interval(last.confidence_interval.lower, last.confidence_interval.upper)
    return (
        f"with {wording.counts(last.successes, last.trials)} so far, the rate is {interval} "
        f"({wording.stated_percent(1 - request.significance_level)} confidence, anytime p-value {p_value})"
    )


def _assumption(request: SequentialRequest, spec: PriorSpec, warnings: list[Caveat]) -> str:
    chosen = ", which must have been chosen before these data" if request.prior else ""
    alternative = prior_phrase(request.prior, spec)
    return caveats.with_caution(f"the alternative is {alternative}{chosen}", warnings, _CAUTIONS)
