"""Is the die fair? Did the traffic split as configured?"""

import math
from collections.abc import Iterable

import numpy as np

from deciban.core import multinomial
from deciban.core.one_rate import share_intervals
from deciban.questions.common import caveats, wording
from deciban.questions.common.assumed import FLAT
from deciban.questions.common.evidence import evidence
from deciban.questions.multinomial.alternative import assumption, concentrations, log_factors
from deciban.questions.multinomial.batch import answer_batch
from deciban.questions.multinomial.schema import Category, MultinomialAnswer, MultinomialRequest
from deciban.schemas.answers import Caveat, Evidence, Interval

__all__ = ["answer", "answer_batch"]

_UNEXPECTED_CATEGORY = Caveat(
    "unexpected_category",
    "A category with an expected share of 0 has a count, which alone rules those shares out.",
)
_LOG_FACTOR_TO_CLAIM = math.log(3)


def answer(request: MultinomialRequest) -> MultinomialAnswer:
    counts, trials = request.counts, sum(request.counts)
    log_factor = log_factors(request, request.expected, np.array(counts, float).reshape(-1, 1)).item()
    against_expected = evidence(log_factor, "different", "as_expected", request.evidence_scale)

    weights = request.expected or [1.0] * len(counts)
    total = math.fsum(weights)
    shares = [weight / total for weight in weights]
    shapes = (
        [request.concentration * share for share in shares] if request.concentration else request.dirichlet
    )
    if shapes:
        updated = [shape + count for shape, count in zip(shapes, counts, strict=True)]
        estimates: Iterable[tuple[float, float, float]] = multinomial.share_estimates(updated, request.level)
    else:
        estimates = _each_against_the_rest(counts, request.level)
    labels: list[str] | list[None] = request.labels or [None] * len(counts)
    categories = [
        Category(label, count, share, mean, Interval(lower, upper))
        for label, count, share, (mean, lower, upper) in zip(labels, counts, shares, estimates, strict=True)
    ]

    warnings = caveats.about_weight(trials, sum(shapes) if shapes else FLAT.size)
    if trials == 0 or log_factor == math.inf:
        warnings.append(_UNEXPECTED_CATEGORY if trials else caveats.NO_DATA)
    assumed = assumption(request, "the expected" if request.expected else "equal")
    return MultinomialAnswer(
        summary=wording.sentences(
            finding(request, against_expected),
            _furthest(categories, trials) if log_factor >= _LOG_FACTOR_TO_CLAIM else "",
            caveats.with_caution(f"this is from a total of {trials:,}, assuming {assumed}", warnings),
        ),
        warnings=warnings,
        evidence=against_expected,
        anytime_p_value=math.exp(-max(log_factor, 0.0)),
        categories=categories,
        trials=trials,
        concentrations=concentrations(request, weights) or None,
        dirichlet=request.dirichlet,
        level=request.level,
        evidence_scale=request.evidence_scale,
    )


def finding(request: MultinomialRequest, found: Evidence) -> str:
    expected, is_different = "as expected" if request.expected else "equal", found.favors == "different"
    if found.log_bayes_factor is None:
        return "the shares are not as expected: a category that should be empty has a count"
    if abs(found.log_bayes_factor) >= _LOG_FACTOR_TO_CLAIM:
        return f"the shares {'are not' if is_different else 'look'} {expected}: {wording.data_say(found, 'that')}"
    side = "a departure" if is_different else "that they are"
    return f"it is not yet clear whether the shares are {expected}: {wording.data_say(found, side)}"


def _each_against_the_rest(counts: list[int], level: float) -> list[tuple[float, float, float]]:
    """The mean and interval of each share. A uniform Dirichlet would add a trial for every category."""
    trials, added = sum(counts), FLAT.size / len(counts)
    intervals = share_intervals(FLAT.prior, np.array(counts, float), trials, level).tolist()
    return [
        ((count + added) / (trials + FLAT.size), lower, upper)
        for count, (lower, upper) in zip(counts, intervals, strict=True)
    ]


def _furthest(categories: list[Category], trials: int) -> str:
    """The category that is the most standard deviations from its expected count."""

    def departure(each: Category) -> float:
        expected = trials * each.expected_share
        return (each.count - expected) ** 2 / expected if expected else each.count * 1e300

    place = max(range(len(categories)), key=lambda index: departure(categories[index]))
    each = categories[place]
    name, observed = wording.named("category", each.label, place), each.count / trials
    gap = abs(observed - each.expected_share)
    against = f"{wording.rate(observed, gap)} against {wording.rate(each.expected_share, gap)}"
    return f"{name} is the furthest out, at {against}"
