"""When the probability that a ratio is above or below its limit amounts to a verdict."""

import math
from typing import NamedTuple

from deciban.core import bias
from deciban.questions.common import wording
from deciban.questions.compare.schema import LimitVerdict
from deciban.schemas.answers import Caveat

_SMALLEST = 1e-300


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
    if above < below:
        log_odds, prior_log_odds = _log_odds(below, above), _log_odds(prior_below, prior_above)
    else:
        log_odds, prior_log_odds = _log_odds(above, below), _log_odds(prior_above, prior_below)
    return rule_on("below" if above < below else "above", log_odds, log_odds - prior_log_odds, threshold)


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
