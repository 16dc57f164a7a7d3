"""What the answers of `/compare` and `/compare/paired` have in common."""

from typing import NamedTuple

from deciban.core.estimate import estimate
from deciban.core.priors.component import Prior
from deciban.core.two_rates.comparison import Contrast, Quantiles
from deciban.questions.common import caveats, wording
from deciban.questions.compare.caveats import about_direction
from deciban.questions.compare.schema import (
    ArmAnswer,
    Difference,
    ExpectedLoss,
    Ratio,
    TwoRatesAnswer,
    TwoRatesRequest,
)
from deciban.questions.compare.verdict import Ruling
from deciban.questions.compare.wording import against_limit, lift
from deciban.schemas.answers import Caveat, Evidence, Interval
from deciban.schemas.priors import PriorSpec

_CAUTIONS = caveats.CAUTIONS | {
    "no_data": "with no trials on one side, the comparison is the prior's",
    "no_disagreement": "the two agree on every item",
}


class Findings(NamedTuple):
    contrast: Contrast
    a: ArmAnswer
    b: ArmAnswer
    evidence: Evidence | None
    ruling: Ruling
    warnings: list[Caveat]


def arm_answer(successes: int, trials: int, spec: PriorSpec, posterior: Prior, level: float) -> ArmAnswer:
    mean, _, _, lower, upper = estimate(posterior, level)
    return ArmAnswer(successes, trials, spec, mean, Interval(lower, upper))


def ratio_answer(ratio: Quantiles) -> Ratio | None:
    return Ratio(ratio.median, Interval(ratio.lower, ratio.upper)) if ratio.is_finite() else None


def two_rates(request: TwoRatesRequest, found: Findings, closing: str) -> TwoRatesAnswer:
    """`closing` is the last clause of the summary."""
    contrast, evidence = found.contrast, found.evidence
    likeliest = max(contrast.probability_a_greater, contrast.probability_b_greater)
    warnings = found.warnings + found.ruling.caveats + about_direction(likeliest, evidence)
    remarks = [caveats.caution(warnings, _CAUTIONS) or _whether_they_differ(evidence), closing]
    return TwoRatesAnswer(
        summary=wording.sentences(
            _finding(request, found), _size(found, request.level), "; ".join(filter(None, remarks))
        ),
        warnings=warnings,
        probability_b_greater=contrast.probability_b_greater,
        probability_a_greater=contrast.probability_a_greater,
        ratio=ratio_answer(contrast.ratio),
        probability_above_limit=contrast.probability_above,
        probability_below_limit=contrast.probability_below,
        verdict=found.ruling.verdict,
        difference=Difference(contrast.difference.mean, Interval(*contrast.difference[1:])),
        expected_loss=ExpectedLoss(contrast.loss_a, contrast.loss_b),
        a=found.a,
        b=found.b,
        ratio_limit=request.ratio_limit,
        threshold=request.threshold,
        level=request.level,
        evidence_scale=request.evidence_scale,
    )


def _finding(request: TwoRatesRequest, found: Findings) -> str:
    above, below = found.contrast.probability_above, found.contrast.probability_below
    is_above = above >= below - 1e-6
    chance = wording.percent(above if is_above else below, request.threshold)
    claim = f"the rate of b is {chance} likely to be {against_limit(is_above, request.ratio_limit)}"
    if request.threshold is None:
        return claim
    if found.ruling.caveats:
        return f"the verdict is undecided: {claim}, but that owes too much to the prior"
    relation = "short of" if found.ruling.verdict == "undecided" else "which meets"
    threshold = wording.stated_percent(request.threshold)
    return f"the verdict is {found.ruling.verdict}: {claim}, {relation} the {threshold} threshold"


def _size(found: Findings, level: float) -> str:
    a, b, difference = found.a, found.b, found.contrast.difference
    if not found.contrast.ratio.is_finite():
        return f"the difference b − a is about {wording.number_estimate(*difference, level)}"
    data = f"{wording.counts(b.successes, b.trials)} against {wording.counts(a.successes, a.trials)}"
    return f"from {data}, it is estimated to be {lift(found.contrast.ratio, level)}"


def _whether_they_differ(evidence: Evidence | None) -> str:
    if evidence is None:
        return ""
    return wording.data_say(
        evidence, "a real difference" if evidence.favors == "different" else "equal rates"
    )
