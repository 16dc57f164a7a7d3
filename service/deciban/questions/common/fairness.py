"""Judging a rate against a fair interval: the probabilities, the verdict, and the words for them."""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from deciban.core import bias
from deciban.core.evidence import TIE
from deciban.core.jit import Column
from deciban.core.one_rate import weigh
from deciban.questions.common import caveats, wording
from deciban.questions.common.assumed import FLAT
from deciban.questions.common.evidence import evidence
from deciban.schemas.answers import Caveat, Verdict
from deciban.schemas.common import EvidenceScale, FairInterval
from deciban.schemas.priors import PriorSpec

VERDICTS: dict[int, Verdict] = {
    bias.UNDECIDED: "undecided",
    bias.BIASED: "biased",
    bias.FAIR: "fair",
    bias.WITHHELD: "undecided",
}

ONE_SIDED_PRIOR = Caveat(
    "prior_rules_out_side", "The prior allows only fair rates or only biased ones, so the data cannot matter."
)


class Withholding(NamedTuple):
    """Why a probability that reaches the threshold gives no verdict."""

    reason: str
    caveat: Caveat


CLASSICAL = Withholding(
    "a classical test would need more data",
    Caveat(
        "verdict_withheld",
        "The probability reaches the threshold under the default prior, but a classical test would not decide "
        "yet. Gather more trials, or state a `prior`.",
    ),
)


class Standard(Protocol):
    """What a request says about judging."""

    @property
    def fair_interval(self) -> FairInterval: ...
    @property
    def threshold(self) -> float | None: ...
    @property
    def evidence_scale(self) -> EvidenceScale: ...


class Judgement:
    """Probabilities, evidence and verdict, from the log odds of `biased` before and after the data.

    `log_factor` is NaN if the prior rules one side out.
    """

    def __init__(self, request: Standard, prior_log_odds: float, log_odds: float, log_factor: float) -> None:
        self._request, self._reason = request, ""
        threshold = request.threshold
        before, after, outcome = weigh(prior_log_odds, log_odds, log_factor, threshold or math.nan)
        self.prior_biased, self._prior_fair = before
        self.biased, self.fair, self.log_biased, self.log_fair = after
        self.leader = "biased" if log_odds >= 0 else "fair"
        self.caveats: list[Caveat] = []
        if math.isnan(log_factor):
            self.evidence = None
            self.caveats.append(ONE_SIDED_PRIOR)
        else:
            self.evidence = evidence(log_factor, "biased", "fair", request.evidence_scale)
            if abs(log_odds) > TIE:
                side = math.copysign(1.0, log_odds)
                self.caveats += caveats.about_lead(side * prior_log_odds, side * log_factor)

        self.verdict: Verdict | None = VERDICTS[outcome] if threshold else None
        if threshold and outcome == bias.WITHHELD:
            self.withhold(_prior_alone(threshold))

    def is_decided(self) -> bool:
        return self.verdict in ("biased", "fair")

    def withhold(self, why: Withholding) -> None:
        self.verdict, self._reason = "undecided", why.reason
        self.caveats.append(why.caveat)

    def check_classically(self, successes: float, trials: float) -> None:
        """Withhold a verdict on these counts that `is_classical` does not bear out."""
        counts = np.array([successes], float), np.array([trials], float)
        if (
            self.is_decided()
            and not is_classical(self._request, *counts, np.array([self.verdict == "fair"]))[0]
        ):
            self.withhold(CLASSICAL)

    def chance(self, side: str) -> str:
        """Such as '96.2% likely to be over the limit of 1%'."""
        if (self.log_fair if side == "biased" else self.log_biased) == -math.inf:
            return f"certain to be {region(self._request.fair_interval, side)}"
        probability = wording.percent(self.biased if side == "biased" else self.fair, self._request.threshold)
        return f"{probability} likely to be {region(self._request.fair_interval, side)}"

    def finding(self, subject: str) -> str:
        """The first sentence of a summary: the verdict if one was asked for, and the likelier side."""
        claim = f"{subject} is {self.chance(self.leader)}"
        if (threshold := self._request.threshold) is None:
            return claim
        if self._reason:
            return f"the verdict is undecided: {claim}, but {self._reason}"
        relation = "short of" if self.verdict == "undecided" else "which meets"
        return f"the verdict is {self.verdict}: {claim}, {relation} the {wording.stated_percent(threshold)} threshold"

    def support(self, data: str, prior: str) -> str:
        """The sentence after `finding`: how much of it comes from the data, and how much from the prior."""
        if self.evidence is None:
            return f"that is assumed, whatever the data ({data}): {prior} allows nothing else"
        before = wording.percent(self.prior_biased if self.leader == "biased" else self._prior_fair)
        if self.evidence.favors is None:
            return f"that comes from {prior}: the data ({data}) favour neither side"
        if self.evidence.log_bayes_factor is None:
            return f"the data ({data}) rule out anything else, under {prior}"
        if self.evidence.favors == self.leader:
            return (
                f"the data ({data}) favour that by {wording.odds(self.evidence)}, from {before} under {prior}"
            )
        return (
            f"that comes from {prior}, which starts at {before}: the data ({data}) point the other way, "
            f"by {wording.odds(self.evidence)}"
        )


def region(fair: FairInterval, side: str) -> str:
    """The fair or the biased rates, in words."""
    if fair.lower == 0 and fair.upper < 1:
        return f"{'over' if side == 'biased' else 'within'} the limit of {wording.stated_rate(fair.upper)}"
    if fair.upper == 1 and fair.lower > 0:
        return f"{'under' if side == 'biased' else 'at or above'} the minimum of {wording.stated_rate(fair.lower)}"
    ends = f"{wording.stated_rate(fair.lower)} to {wording.stated_rate(fair.upper)}"
    return f"{'outside' if side == 'biased' else 'within'} {ends}"


def prior_phrase(stated: PriorSpec | None, used: PriorSpec) -> str:
    """Names the prior in a summary. The centred default's parameters would only distract there."""
    if stated is None and used.type == "logistic":
        return f"the default prior centred on {wording.stated_rate(_rounded(used.center))}"
    return wording.prior(used)


def is_classical(
    request: Standard, successes: Column, trials: Column, is_fair: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Whether each verdict against a one-sided limit also reaches the threshold under the uniform prior.

    That prior counts as one good trial, so `fair` must do without one. This makes it the exact binomial test:
    0 of 59 passes a limit of 5% at 95%, and 0 of 58 does not.
    """
    fair = request.fair_interval
    spared = np.minimum(is_fair, trials - successes if fair.lower == 0 else successes)
    successes = successes if fair.lower == 0 else successes - spared
    trials = np.maximum(trials - spared, successes)
    found = bias.assess_rows(FLAT.prior, successes, trials, fair.lower, fair.upper, math.nan, math.nan)
    log_odds: Column = np.where(is_fair, 1, -1) * (found.log_probability_fair - found.log_probability_biased)
    return log_odds >= least_log_odds(request)


def least_log_odds(request: Standard) -> float:
    assert request.threshold
    return math.log(request.threshold / (1 - request.threshold)) - TIE


def _rounded(rate: float) -> float:
    return float(f"{rate:.3g}") if rate < 0.5 else 1 - float(f"{1 - rate:.3g}")


def _prior_alone(threshold: float) -> Withholding:
    needed = wording.factor(math.log(bias.required_factor(threshold)))
    detail = (
        "The probability reaches the threshold, but a prior never decides alone: "
        f"the data must favour that side by {needed} to 1."
    )
    return Withholding("a prior never decides alone", Caveat("verdict_withheld", detail))
