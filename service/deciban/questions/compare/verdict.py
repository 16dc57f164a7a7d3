"""When the probability that a ratio is above or below its limit amounts to a verdict."""

import math
from typing import NamedTuple

from deciban.core import bias
from deciban.core.hierarchy.model import Hierarchy
from deciban.core.likelihood import log_binomial
from deciban.core.priors.component import Prior
from deciban.core.two_rates import comparison
from deciban.questions.common import wording
from deciban.questions.compare.schema import LimitVerdict
from deciban.schemas.answers import Caveat

_SMALLEST = 1e-300
# A smaller probability must be found again with its own tail resolved, and the last cannot be.
_SMALLEST_USUAL, _SMALLEST_RESOLVED = 1e-3, 1e-7
_FAR_LEVEL = 1 - 1e-7
_NO_DATA = (0, 0)

type Counts = tuple[float, float]


class Ruling(NamedTuple):
    verdict: LimitVerdict | None
    caveats: list[Caveat]


NOT_ASKED, UNDECIDED = Ruling(None, []), Ruling("undecided", [])


def reaches(above: float, below: float, threshold: float) -> bool:
    """Whether either side could get a verdict, so that the odds before the data are worth finding."""
    return max(above, below) >= threshold * (1 - 1e-9)


def rule(
    above: float, below: float, prior_above: float, prior_below: float, threshold: float | None
) -> Ruling:
    """Each side is strict, and the prior's are the same two before b's data. A tie counts against either."""
    if threshold is None:
        return NOT_ASKED
    side, log_odds = _likelier(above, below)
    before = _log_odds(prior_above, prior_below) if side == "above" else _log_odds(prior_below, prior_above)
    return rule_on(side, log_odds, log_odds - before, threshold)


def foregone(above: float, below: float, has_data: bool, threshold: float | None) -> Ruling | None:
    """The ruling, if it does not depend on the odds before the data."""
    if threshold is None:
        return NOT_ASKED
    if not reaches(above, below, threshold):
        return UNDECIDED
    return None if has_data else rule(above, below, above, below, threshold)


def limit_verdict(
    prior: Prior,
    control: Counts,
    treated: Counts,
    scale: float,
    ratio_limit: float,
    above: float,
    below: float,
    threshold: float | None,
) -> Ruling:
    """Under the hierarchy, where the factor is taken against the odds given the control's counts alone."""
    if ruling := foregone(above, below, min(control[1], treated[1]) > 0, threshold):
        return ruling
    assert threshold is not None

    def chances(b: Counts, level: float) -> tuple[float, float]:
        return comparison.chances(Hierarchy(prior, [control, b], scale, level).pairs(0, 1), ratio_limit)

    other = int(above > below)
    before = chances(_NO_DATA, 0.95)
    if before[other] > _SMALLEST_USUAL:
        return rule(above, below, *before, threshold)
    before = chances(_NO_DATA, _FAR_LEVEL)
    if before[other] > _SMALLEST_RESOLVED:
        return rule(*chances(treated, _FAR_LEVEL), *before, threshold)
    # The prior all but excludes the other side, so each side's mass lies at its nearest to the control's rate.
    rate = (control[0] + 0.5) / (control[1] + 1)
    log_factor = log_binomial(*treated, rate) - log_binomial(*treated, min(ratio_limit * rate, 1.0))
    side, log_odds = _likelier(above, below)
    return rule_on(side, log_odds, log_factor, threshold)


def _likelier(above: float, below: float) -> tuple[LimitVerdict, float]:
    return ("below", _log_odds(below, above)) if above < below else ("above", _log_odds(above, below))


def rule_on(side: LimitVerdict, log_odds: float, log_factor: float, threshold: float) -> Ruling:
    """From the log odds of the likelier side, and the log of the factor by which b's data raised them."""
    outcome = bias.verdict(max(log_odds, 0.0), log_factor, threshold)
    if outcome != bias.WITHHELD:
        return UNDECIDED if outcome == bias.UNDECIDED else Ruling(side, [])
    needed = wording.factor(math.log(bias.required_factor(threshold)))
    detail = (
        "The probability reaches the threshold, but a prior never decides alone: "
        f"the data must favour that side by {needed} to 1."
    )
    return Ruling("undecided", [Caveat("verdict_withheld", detail)])


def _log_odds(side: float, other: float) -> float:
    """The other side keeps more digits than 1 − `side`, unless a tie makes up part of that."""
    rest = 1 - side if 1 - side - other > 1e-9 else other
    return math.log(max(side, _SMALLEST)) - math.log(max(rest, _SMALLEST))
