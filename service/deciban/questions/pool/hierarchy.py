"""The part of `/pool` that lets each sample have a rate of its own."""

import math
from dataclasses import replace

from deciban.core.evidence import TIE
from deciban.core.hierarchy.model import Hierarchy
from deciban.core.priors import algebra, build
from deciban.core.priors.component import Prior
from deciban.questions.common import caveats, wording
from deciban.questions.common.evidence import evidence
from deciban.questions.common.fairness import Judgement
from deciban.questions.pool.schema import PoolAnswer, PoolRequest
from deciban.schemas.answers import Caveat, Evidence, Interval, Verdict

_LOG_FACTOR_TO_SWITCH = math.log(3)
_LOG_FACTOR_TO_WARN = math.log(2)

_MAY_DIFFER = Caveat(
    "samples_may_differ",
    "The data lean towards different rates, short of the 3 to 1 at which `auto` switches. "
    "If the rates do differ, this interval is too narrow: compare with `model: hierarchical`.",
)
_SPREAD_FROM_PRIOR = Caveat(
    "spread_from_prior",
    "With fewer than two non-empty samples, the spread between samples comes from its prior.",
)
_NEXT_SAMPLE_REASON = "a new sample's rate could well lie outside the fair interval"


def reconsider(request: PoolRequest, prior: Prior, common: PoolAnswer) -> PoolAnswer:
    """The answer under `auto` or `hierarchical`, given the answer for the summed counts."""
    can_differ = sum(sample.trials > 0 for sample in request.samples) >= 2
    if request.model == "auto" and not can_differ:
        return replace(common, summary=_because(common.summary, "fewer than two samples have any trials"))
    hierarchy = _fit(request, prior)
    log_factor = hierarchy.log_heterogeneity()
    heterogeneity = evidence(log_factor, "different", "same", request.evidence_scale) if can_differ else None
    if request.model == "hierarchical" or log_factor >= _LOG_FACTOR_TO_SWITCH - TIE:
        return _hierarchical(request, prior, common, hierarchy, heterogeneity)
    return replace(
        common,
        summary=_because(common.summary, f"there is too little sign that they differ ({_odds(log_factor)})"),
        warnings=common.warnings + ([_MAY_DIFFER] if log_factor >= _LOG_FACTOR_TO_WARN else []),
        heterogeneity=heterogeneity,
    )


def _fit(request: PoolRequest, prior: Prior) -> Hierarchy:
    counts = [(sample.successes, sample.trials) for sample in request.samples]
    return Hierarchy(prior, counts, request.logit_sd_scale)


def _odds(log_factor: float) -> str:
    if abs(log_factor) < 0.005:
        return "even odds"
    return f"{wording.factor(log_factor)} to 1 {'for' if log_factor >= 0 else 'against'}"


def _because(summary: str, reason: str) -> str:
    return f"The common model is used because {reason}: {summary[0].lower()}{summary[1:]}"


def _hierarchical(
    request: PoolRequest,
    prior: Prior,
    common: PoolAnswer,
    hierarchy: Hierarchy,
    heterogeneity: Evidence | None,
) -> PoolAnswer:
    fair, found = request.fair_interval, hierarchy.estimates(request.level)
    judged = Judgement(request, *hierarchy.bias(fair.lower, fair.upper))
    next_sample = Interval(found.next_sample.lower, found.next_sample.upper)
    verdict, ruling = judged.verdict, judged.ruling
    warnings = _about_data(request, prior, common, hierarchy) + judged.caveats
    if heterogeneity is None:
        warnings.append(_SPREAD_FROM_PRIOR)
    if verdict == "fair" and not fair.lower <= next_sample.lower <= next_sample.upper <= fair.upper:
        verdict = "undecided"
        ruling = f"{ruling.removesuffix('fair')}undecided, withheld because {_NEXT_SAMPLE_REASON}"
        warnings.append(
            Caveat("next_sample_may_be_biased", f"The typical rate looks fair, but {_NEXT_SAMPLE_REASON}.")
        )
    if verdict != common.verdict:
        warnings.append(_summed_decides_otherwise(common.verdict))
    if request.model == "auto":
        reason = f"because the samples differ ({_odds(hierarchy.log_heterogeneity())})"
    else:
        reason = "as requested"
    return replace(
        common,
        summary=(
            f"The hierarchical model is used {reason}: with a rate for each sample, "
            f"{judged.describe(request, 'the typical rate', wording.prior(request.prior))}{ruling}."
        ),
        warnings=warnings,
        model="hierarchical",
        probability_biased=judged.biased,
        evidence=judged.evidence,
        verdict=verdict,
        mean=found.typical.mean,
        median=found.median,
        equal_tailed_interval=Interval(found.typical.lower, found.typical.upper),
        heterogeneity=heterogeneity,
        logit_sd=found.logit_sd,
        next_sample_interval=next_sample,
        samples=[
            replace(sample, shrunken_mean=own.mean, shrunken_interval=Interval(own.lower, own.upper))
            for sample, own in zip(common.samples, found.samples, strict=True)
        ],
    )


def _about_data(request: PoolRequest, prior: Prior, common: PoolAnswer, hierarchy: Hierarchy) -> list[Caveat]:
    """A prior that the summed counts contradict may still suit the typical rate, so weigh it again."""
    log_marginal = algebra.update(prior, common.successes, common.trials)[1]
    if common.trials and caveats.about_data(common.trials, log_marginal):
        log_marginal += (
            hierarchy.log_heterogeneity() - _fit(request, build.beta(1.0, 1.0)).log_heterogeneity()
        )
    return caveats.about_data(common.trials, log_marginal)


def _summed_decides_otherwise(summed: Verdict | None) -> Caveat:
    detail = f"The summed counts give the verdict '{summed}', which holds only if the samples share one rate."
    return Caveat("summed_decides_otherwise", detail)
