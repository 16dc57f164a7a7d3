"""Judging a rate against a fair interval: the part that `/bias-probability` and `/pool` share."""

import math

from deciban.core import bias
from deciban.core.evidence import TIE
from deciban.core.numerics.special import from_log_odds
from deciban.questions.bias_probability.schema import FairnessAssumptions
from deciban.questions.common import caveats, wording
from deciban.questions.common.evidence import evidence
from deciban.schemas.answers import Caveat, Verdict

VERDICTS: dict[int, Verdict] = {
    bias.UNDECIDED: "undecided",
    bias.BIASED: "biased",
    bias.FAIR: "fair",
    bias.WITHHELD: "undecided",
}

ONE_SIDED_PRIOR = Caveat(
    "prior_rules_out_side", "The prior allows only fair rates or only biased ones, so the data cannot matter."
)


class Judgement:
    """Probabilities, evidence and verdict, from the log odds of `biased` before and after the data.

    `log_factor` is NaN if the prior rules one side out.
    """

    def __init__(
        self, request: FairnessAssumptions, prior_log_odds: float, log_odds: float, log_factor: float
    ) -> None:
        self.prior_biased = from_log_odds(prior_log_odds)[0]
        self.biased, self.fair, self.log_biased, self.log_fair = from_log_odds(log_odds)
        self.caveats: list[Caveat] = []
        if math.isnan(log_factor):
            self.evidence = None
            self.caveats.append(ONE_SIDED_PRIOR)
        else:
            self.evidence = evidence(log_factor, "biased", "fair", request.evidence_scale)
            if abs(log_odds) > TIE:
                side = math.copysign(1.0, log_odds)
                self.caveats += caveats.about_lead(side * prior_log_odds, side * log_factor)

        self.verdict: Verdict | None = None
        self.ruling = ""  # The verdict as the last clause of a summary.
        if (threshold := request.threshold) is not None:
            outcome = bias.verdict(log_odds, log_factor, threshold)
            self.verdict = VERDICTS[outcome]
            self.ruling = (
                f"; at a threshold of {wording.stated_percent(threshold)} the verdict is {self.verdict}"
            )
            if outcome == bias.WITHHELD:
                needed = wording.factor(math.log(bias.required_factor(threshold)))
                reason = f"a prior never decides alone: the data must favour that side by {needed} to 1"
                self.ruling += f", withheld because {reason}"
                self.caveats.append(
                    Caveat("verdict_withheld", f"The probability reaches the threshold, but {reason}.")
                )

    def describe(self, request: FairnessAssumptions, subject: str, prior: str) -> str:
        """The body of a summary, up to the verdict."""
        fair = request.fair_interval
        data = wording.data_say(self.evidence) if self.evidence else "the prior rules one side out"
        return (
            f"{subject} is {wording.percent(self.biased, request.threshold)} likely to be outside "
            f"{fair.lower} to {fair.upper}, "
            f"against {wording.percent(self.prior_biased)} before the data under {prior}, "
            f"so {data}"
        )
