"""Is another test worth it, and how many?"""

import math

from deciban.core import comparison
from deciban.core.evidence import TIE
from deciban.core.plan.budget import WorkLimitError
from deciban.core.plan.planner import FIRST, SECOND, UNDECIDED, Planner, belief
from deciban.core.priors import algebra
from deciban.errors import RefusalError
from deciban.questions.common import caveats, priors, wording
from deciban.questions.common.evidence import evidence, finite
from deciban.questions.model_comparison.rivals import CAUTIONS, Rivals
from deciban.questions.plan.schema import (
    DEFAULT_POWER,
    MAX_ADDITIONAL_TRIALS,
    Forecast,
    PlanAnswer,
    PlanCurve,
    PlanRequest,
    Prospects,
    ProspectsCurve,
)
from deciban.schemas.answers import Caveat

# For each hypothesis, the probabilities of FIRST, SECOND and UNDECIDED if it is true.
Chances = list[list[float]]

_SHORTEST_CURVE = 20
_ALREADY_SETTLED = Caveat("already_settled", "The counts so far already reach the target.")
_THINNED = Caveat("curve_thinned", "The curve has fewer points than asked for: the rest would take too long.")


def answer(request: PlanRequest) -> PlanAnswer:
    successes, trials, (first, second) = request.successes, request.trials, request.hypotheses
    rivals = Rivals.of(request.hypotheses)
    so_far = comparison.compare(*rivals.contest, successes, trials)
    if so_far.log_marginal == -math.inf:
        raise priors.impossible_data("/hypotheses")
    standings = [comparison.Standing(*row) for row in so_far.standings.tolist()]
    log_factor, weights = so_far.log_factors[0, 1].item(), [each.probability for each in standings]
    posteriors = [algebra.update(table, successes, trials).posterior for table in rivals.priors]
    planner = Planner(posteriors, log_factor, request.target_bayes_factor)
    truths = [belief(priors.resolve(request.truth, "/truth"))] if request.truth else []

    power = (request.power or DEFAULT_POWER) if request.additional_trials is None else None
    try:
        needed = planner.trials_needed(power, MAX_ADDITIONAL_TRIALS) if power else request.additional_trials
        evaluated = MAX_ADDITIONAL_TRIALS if needed is None else needed
        chances = planner.chances(evaluated, planner.beliefs + truths)
    except WorkLimitError:
        raise _too_much_work(power) from None
    forecast = chances.pop() if truths else _averaged(chances, weights)
    limits = planner.limiting_chances()
    hypotheses = [
        Prospects(
            each.name,
            each.prior,
            standings[index].prior_probability,
            weights[index],
            *_own_view(chances, index),
            finite(limits[index]),
        )
        for index, each in enumerate(request.hypotheses)
    ]

    warnings = caveats.about_data(trials, so_far.log_marginal) if trials else []
    warnings += caveats.about_weight(trials, *rivals.heaviest)
    if planner.is_settled:
        warnings.append(_ALREADY_SETTLED)
    elif not power or needed is None:
        warnings += _out_of_reach(hypotheses, power)
    curve = _curve(request, planner, evaluated, chances, warnings) if request.curve_points else None
    return PlanAnswer(
        summary=wording.sentences(
            *_finding(request, hypotheses, needed, power, log_factor), _assumption(request, rivals, warnings)
        ),
        warnings=warnings,
        successes=successes,
        trials=trials,
        additional_trials=needed,
        evaluated_trials=evaluated,
        hypotheses=hypotheses,
        forecast=Forecast([forecast[FIRST], forecast[SECOND]], forecast[UNDECIDED]),
        evidence=evidence(log_factor, first.name, second.name, request.evidence_scale),
        curve=curve,
        target_bayes_factor=request.target_bayes_factor,
        power=power,
        truth=request.truth,
        evidence_scale=request.evidence_scale,
    )


def _too_much_work(power: float | None) -> RefusalError:
    remedy = "a lower `power` or `target_bayes_factor`" if power else "fewer `additional_trials`"
    detail = (
        "The exact answer takes more work than one plan is allowed. "
        f"Use fewer components, Beta priors in place of logit-scale ones, or {remedy}."
    )
    return RefusalError("too_much_work", detail, "/hypotheses")


def _own_view(chances: Chances, index: int) -> tuple[float | None, float | None, float | None]:
    """Right, misleading and undecided, for one hypothesis."""
    row = chances[index]
    return finite(row[index]), finite(row[1 - index]), finite(row[UNDECIDED])


def _averaged(chances: Chances, weights: list[float]) -> list[float]:
    possible = [(weight, row) for weight, row in zip(weights, chances, strict=True) if weight > 0]
    return [
        min(sum(weight * row[outcome] for weight, row in possible), 1.0)
        for outcome in (FIRST, SECOND, UNDECIDED)
    ]


def _capped(hypotheses: list[Prospects], power: float | None) -> tuple[str, float] | None:
    """A hypothesis whose chance stays under `power` however many trials are run, and that chance."""
    limit, name = min((each.limiting_probability_right or 0.0, each.name) for each in hypotheses)
    return (name, limit) if limit <= (power or 0.0) * (1 + TIE) else None


def _out_of_reach(hypotheses: list[Prospects], power: float | None) -> list[Caveat]:
    if capped := _capped(hypotheses, power):
        detail = (
            f"The hypotheses allow the same rates, so even endless trials, which reveal the rate, let '{capped[0]}' "
            f"win only {wording.percent(capped[1])} of the time if it is true."
        )
        return [Caveat("target_unreachable", detail)]
    return [Caveat("too_many_trials", "The plan needs more than 10^6 trials.")] if power else []


def _curve(
    request: PlanRequest, planner: Planner, evaluated: int, chances: Chances, warnings: list[Caveat]
) -> PlanCurve:
    """Fills in from coarse to fine, so that the curve has its full span even if the work allowed runs out."""
    assert request.curve_points
    span, gaps = min(max(2 * evaluated, _SHORTEST_CURVE), MAX_ADDITIONAL_TRIALS), request.curve_points - 1
    known = {evaluated: chances}
    try:
        for step in [0, gaps, *sorted(range(1, gaps), key=lambda step: -(step & -step))]:
            trials = round(span * step / gaps)
            if trials not in known:
                known[trials] = planner.chances(trials, planner.beliefs)
    except WorkLimitError:
        warnings.append(_THINNED)
    numbers = sorted(known)
    curves = []
    for index, hypothesis in enumerate(request.hypotheses):
        views = [_own_view(known[trials], index) for trials in numbers]
        curves.append(ProspectsCurve(hypothesis.name, *map(list, zip(*views, strict=True))))
    return PlanCurve(numbers, curves)


def _finding(
    request: PlanRequest,
    hypotheses: list[Prospects],
    needed: int | None,
    power: float | None,
    log_factor: float,
) -> tuple[str, str]:
    """The answer, and what it means."""
    target = f"{request.target_bayes_factor:,.15g} to 1"
    if power is None:
        outlooks = [
            (each.name, each.probability_right, each.probability_misleading)
            for each in hypotheses
            if each.probability_right is not None and each.probability_misleading is not None
        ]
        chances = ", and ".join(
            f"{wording.percent(right)} if that is '{name}'" for name, right, _ in outlooks
        )
        worst = wording.percent(max(misleading for *_, misleading in outlooks))
        return (
            f"after {wording.plural(needed or 0, 'more trial')}, the chance that the true hypothesis leads by "
            f"{target} is {chances}",
            f"at worst, the chance that the wrong one does is {worst}",
        )
    if needed == 0:
        winner = hypotheses[FIRST if log_factor > 0 else SECOND].name
        lead = (
            "is the only one left"
            if math.isinf(log_factor)
            else f"leads by {wording.factor(log_factor)} to 1"
        )
        return "no more trials are needed", f"'{winner}' {lead}, and the target is {target}"
    goal = f"whichever hypothesis is true at least {wording.stated_percent(power)} likely to lead by {target}"
    if needed:
        return (
            f"it takes {wording.plural(needed, 'more trial')} to make {goal}",
            "the chance rises unevenly, so a slightly larger number can fall short",
        )
    if capped := _capped(hypotheses, power):
        return (
            f"no number of trials up to {MAX_ADDITIONAL_TRIALS:,} can make {goal}",
            f"even with endless trials, the chance for '{capped[0]}' is only {wording.percent(capped[1])}",
        )
    return f"it takes more than the limit of {MAX_ADDITIONAL_TRIALS:,} more trials to make {goal}", ""


def _assumption(request: PlanRequest, rivals: Rivals, warnings: list[Caveat]) -> str:
    start = wording.counts(request.successes, request.trials) if request.trials else "no data"
    return caveats.with_caution(f"this starts from {start}, and assumes {rivals.phrase}", warnings, CAUTIONS)
