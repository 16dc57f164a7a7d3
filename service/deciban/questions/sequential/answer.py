"""May I stop now, having looked many times?"""

import math

import numpy as np

from deciban.core.evidence import TIE
from deciban.core.sequential import monitor
from deciban.questions.common import caveats, priors, wording
from deciban.questions.common.evidence import INFINITE_LOG, finite
from deciban.questions.sequential.schema import LookAnswer, SequentialAnswer, SequentialRequest
from deciban.schemas.answers import Caveat, Interval

_EVIDENCE_FELL_BACK = Caveat(
    "evidence_fell_back",
    "The last look alone would not reject the null, and its interval readmits it. The rejection keeps its "
    "guarantee, but check whether the rate drifted.",
)
_PRIOR_RULED_OUT = Caveat(
    "prior_ruled_out", "The data rule out `prior`, so from there on the e-value is 0 and can reject no rate."
)


def answer(request: SequentialRequest) -> SequentialAnswer:
    successes, trials = request.totals()
    log_e_values, p_values, lowers, uppers = monitor(
        priors.resolve(request.prior),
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
    rejected_at = next((index for index, each in enumerate(log_e_values) if each >= needed), None)
    warnings = [caveats.NO_DATA] if trials[-1] == 0 else [_PRIOR_RULED_OUT] if last == -math.inf else []
    if rejected_at is not None and last < needed:
        warnings.append(_EVIDENCE_FELL_BACK)
    shown = [finite(min(each, INFINITE_LOG)) for each in log_e_values]
    looks = list(
        map(
            LookAnswer,
            successes,
            trials,
            shown,
            p_values,
            map(Interval, lowers, uppers, strict=True),
            strict=False,
        )
    )
    return SequentialAnswer(
        summary=_summary(request, looks, rejected_at),
        warnings=warnings,
        successes=successes[-1],
        trials=trials[-1],
        rejected_at=rejected_at,
        looks=looks,
        counting=request.counting,
        null_value=request.null_value,
        prior=request.prior,
        significance_level=request.significance_level,
    )


def _summary(request: SequentialRequest, looks: list[LookAnswer], rejected_at: int | None) -> str:
    last = looks[-1]
    p_value = f"{last.anytime_p_value:.3g}" if last.anytime_p_value > 1e-300 else "under 1e-300"
    if rejected_at is None:
        outcome = "is not rejected, which does not show that it is true"
    else:
        then = wording.counts(looks[rejected_at].successes, looks[rejected_at].trials)
        outcome = f"was rejected at look {rejected_at} (from 0; {then}), so you may stop"
    return (
        f"From {wording.counts(last.successes, last.trials)} (anytime p-value {p_value}), at the "
        f"{wording.stated_percent(request.significance_level)} level a rate of {request.null_value} {outcome}, "
        f"assuming that the alternative, {wording.prior(request.prior)}, was chosen before these data."
    )
