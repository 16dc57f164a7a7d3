"""Is the rate outside the fair interval?"""

import math

from deciban.core.numerics.special import from_log_odds
from deciban.core.one_rate import assess_counts
from deciban.core.population import total
from deciban.errors import RefusalError
from deciban.questions.bias_probability.batch import answer_batch
from deciban.questions.bias_probability.odds import judge, prior_in_words, stated_log_odds
from deciban.questions.bias_probability.schema import BiasProbabilityAnswer, BiasProbabilityRequest
from deciban.questions.common import caveats, priors, wording
from deciban.questions.common.assumed import FLAT, assume
from deciban.questions.common.evidence import finite
from deciban.questions.common.fairness import CLASSICAL, Judgement, least_log_odds
from deciban.schemas.answers import Caveat

__all__ = ["answer", "answer_batch"]


def answer(request: BiasProbabilityRequest) -> BiasProbabilityAnswer:
    successes, trials, spec = request.successes, request.trials, request.bias_prior()
    prior, prior_size = assume(spec)
    fair, population, stated = request.fair_interval, request.population, stated_log_odds(request)
    no_fair_rate = None
    if population:
        posterior, log_marginal = priors.update(prior, successes, trials)
        before, after, log_factor, below_to_above = total.assess(
            prior, posterior, successes, trials, population, fair.lower, fair.upper, stated
        )
        odds, (below, above, _, _) = (before, after, log_factor), from_log_odds(below_to_above)
        no_fair_rate = _no_fair_rate(request, population) if math.isnan(log_factor) else None
    else:
        log_marginal, odds, below, above = assess_counts(
            prior, successes, trials, fair.lower, fair.upper, stated
        )
        if log_marginal == -math.inf:
            raise priors.impossible_data("/prior")
    judged = judge(request, *odds)
    if request.needs_classical_check() and judged.is_decided():
        if population:
            _check_among_items(request, population, judged)
        else:
            judged.check_classically(successes, trials)
    warnings = judged.caveats
    if population != trials:
        # The default prior is no belief of the caller's, so a rate far from the limit is no conflict with it.
        log_marginal = log_marginal if request.prior else 0.0
        warnings = caveats.about_prior(trials, log_marginal, prior_size) + warnings
    if no_fair_rate:
        warnings = [no_fair_rate]
        summary = f"The rate is {judged.chance('biased')}, whatever the data. {no_fair_rate.detail}"
    else:
        summary = wording.sentences(
            judged.finding(wording.subject(population)),
            judged.support(
                wording.counts(successes, trials),
                prior_in_words(request, spec, is_default=request.prior is None),
            ),
            caveats.caution(warnings),
        )
    return BiasProbabilityAnswer(
        summary=summary,
        warnings=warnings,
        successes=successes,
        trials=trials,
        probability_biased=judged.biased,
        prior_probability_biased=request.prior_probability_biased or judged.prior_biased,
        evidence=judged.evidence,
        verdict=judged.verdict,
        probability_fair=judged.fair,
        probability_below=judged.biased and judged.biased * below,
        probability_above=judged.biased and judged.biased * above,
        log_probability_biased=finite(judged.log_biased),
        log_probability_fair=finite(judged.log_fair),
        prior=spec,
        fair_interval=fair,
        population=population,
        threshold=request.threshold,
        evidence_scale=request.evidence_scale,
    )


def _no_fair_rate(request: BiasProbabilityRequest, population: int) -> Caveat | None:
    """The warning for a fair interval that lies between two of the rates that so few items can have."""
    fair = request.fair_interval
    if total.Total(FLAT.prior, 0, 0, population).log_masses(fair.lower, fair.upper).within > -math.inf:
        return None
    detail = f"No whole number out of {population:,} gives a rate in `fair_interval`. Widen it."
    if request.prior_probability_biased is not None:
        raise RefusalError("cannot_rescale_prior", detail, "/fair_interval")
    return Caveat("no_fair_rate", detail)


def _check_among_items(request: BiasProbabilityRequest, population: int, judged: Judgement) -> None:
    """As `fairness.is_classical`. Without one good item, seen and in the population, it is the hypergeometric test."""
    successes, trials, fair = request.successes, request.trials, request.fair_interval
    if math.isinf(judged.log_biased - judged.log_fair):
        return  # The unseen items cannot change the answer.
    is_fair, counts_successes = judged.verdict == "fair", fair.lower > 0
    spared = min(int(is_fair), successes if counts_successes else trials - successes, population - 1)
    dropped = spared * counts_successes
    ends = [(end * population - dropped) / (population - spared) for end in (fair.lower, fair.upper)]
    posterior, _ = priors.update(FLAT.prior, successes - dropped, trials - spared)
    among = total.Total(posterior, successes - dropped, trials - spared, population - spared)
    log_odds = among.log_masses(max(ends[0], 0.0), min(ends[1], 1.0)).log_odds_outside()
    if (-log_odds if is_fair else log_odds) < least_log_odds(request):
        judged.withhold(CLASSICAL)
