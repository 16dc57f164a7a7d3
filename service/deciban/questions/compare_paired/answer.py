"""Which of two systems does better on the same items?"""

from deciban.core.priors import build
from deciban.core.two_rates import paired
from deciban.core.two_rates.comparison import Contrast
from deciban.core.two_rates.paired import Outcomes
from deciban.questions.common import caveats, wording
from deciban.questions.common.evidence import evidence
from deciban.questions.compare import verdict
from deciban.questions.compare.two_rates import Findings, arm_answer, two_rates
from deciban.questions.compare_paired.schema import PairedAnswer, PairedRequest
from deciban.schemas.answers import Caveat
from deciban.schemas.priors import BetaPrior

_NO_DISAGREEMENT = Caveat(
    "no_disagreement", "The two agree on every item, so the data cannot say which of them is better."
)


def answer(request: PairedRequest) -> PairedAnswer:
    both, only_a, only_b, neither = request.both, request.only_a, request.only_b, request.neither
    items, shape = both + only_a + only_b + neither, 2 * request.pseudocount
    contrast = paired.contrast(posterior_shapes(request), request.level, request.ratio_limit)
    log_factor = paired.log_bayes_factor(only_a, only_b, request.pseudocount)
    spec = BetaPrior(type="beta", alpha=shape, beta=shape)  # The Dirichlet's margin for one system.
    a, b = (
        arm_answer(passed, items, spec, build.beta(passed + shape, items - passed + shape), request.level)
        for passed in (both + only_a, both + only_b)
    )
    factor = evidence(log_factor, "different", "same", request.evidence_scale)
    found = Findings(contrast, a, b, factor, _ruling(request, contrast, items), _warnings(request, items))
    closing = (
        f"b alone passed {wording.plural(only_b, 'item')} and a alone {only_a:,}" if only_a or only_b else ""
    )
    return PairedAnswer(
        **vars(two_rates(request, found, closing)),
        evidence=factor,
        both=both,
        only_a=only_a,
        only_b=only_b,
        neither=neither,
        pseudocount=request.pseudocount,
    )


def posterior_shapes(counted: PairedRequest | PairedAnswer) -> Outcomes:
    counts = counted.both, counted.only_a, counted.only_b, counted.neither
    return Outcomes(*(count + counted.pseudocount for count in counts))


def _ruling(request: PairedRequest, contrast: Contrast, items: int) -> verdict.Ruling:
    """Neither system's results come before the other's, so the factor is against the odds with no items."""
    above, below = contrast.probability_above, contrast.probability_below
    if ruling := verdict.foregone(above, below, items > 0, request.threshold):
        return ruling
    before = paired.chances(Outcomes(*[request.pseudocount] * 4), request.level, request.ratio_limit)
    return verdict.rule(above, below, *before, request.threshold)


def _warnings(request: PairedRequest, items: int) -> list[Caveat]:
    disagreeing = request.only_a + request.only_b
    if not disagreeing:
        return [_NO_DISAGREEMENT if items else caveats.NO_DATA]
    if disagreeing >= 2 * request.pseudocount:
        return caveats.about_weight(items, 4 * request.pseudocount)
    worth = wording.amount(2 * request.pseudocount)
    detail = (
        f"The prior is worth {worth} disagreements between the systems, and the data have only {disagreeing}."
    )
    return [Caveat("prior_dominates", detail)]
