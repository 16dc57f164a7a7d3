"""Which of two systems does better on the same items?"""

from deciban.core.two_rates import comparison
from deciban.questions.common import caveats
from deciban.questions.common.evidence import evidence
from deciban.questions.compare.answer import arm_answer, two_rates
from deciban.questions.compare.schema import (
    Arm,
)
from deciban.questions.compare_paired.schema import PairedAnswer, PairedRequest
from deciban.schemas.answers import Caveat
from deciban.schemas.priors import BetaPrior

# What Dirichlet(1, 1, 1, 1) implies for one system's rate.
_PAIRED_PRIOR = BetaPrior(type="beta", alpha=2.0, beta=2.0)


_NO_DISAGREEMENT = Caveat(
    "no_disagreement", "The two agree on every item, so the data cannot say which of them is better."
)


def answer(request: PairedRequest) -> PairedAnswer:
    both, only_a, only_b, neither = request.both, request.only_a, request.only_b, request.neither
    items = both + only_a + only_b + neither
    result = comparison.paired(both, only_a, only_b, neither, request.level)
    factor = evidence(
        comparison.paired_log_bayes_factor(only_a, only_b), "different", "same", request.evidence_scale
    )
    a, b = (
        arm_answer(name, Arm(successes=both + wins, trials=items), _PAIRED_PRIOR, request.level)[0]
        for name, wins in (("a", only_a), ("b", only_b))
    )
    warnings = [] if only_a or only_b else [_NO_DISAGREEMENT if items else caveats.NO_DATA]
    opening = (
        f"With {only_b:,} of {items:,} items passed by b alone and {only_a:,} by a alone, "
        "under a uniform prior on the four outcomes"
    )
    shared = two_rates(request, result, factor, (a, b), opening, warnings)
    return PairedAnswer(
        **vars(shared), evidence=factor, both=both, only_a=only_a, only_b=only_b, neither=neither
    )
