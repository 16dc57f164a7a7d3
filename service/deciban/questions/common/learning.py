"""A prior learned from all the rows of a batch, and the rows scored under it."""

import numpy as np

from deciban.core.bias import AssessmentColumns
from deciban.core.estimate import EstimateColumns
from deciban.core.jit import Column
from deciban.core.learning import Part, learn
from deciban.errors import RefusalError
from deciban.questions.common.rows import Rows
from deciban.schemas.priors import BetaPrior, MixtureComponent, MixturePrior, PointPrior

_LEAST_PARTS, _MOST_PARTS = 6, 16


class Learned:
    """Each part of the mixture costs as much as a whole prior, so rows with the same counts are scored once."""

    def __init__(self, rows: Rows, most_work: int, fair: tuple[float, float] | None = None) -> None:
        """`most_work` bounds the distinct rows times the parts."""
        is_bad = np.isnan(rows.trials)
        # A complex number sorts as a pair. All bad rows become one.
        pairs, self._places = np.unique(
            np.where(is_bad, -1, rows.trials) + 1j * np.where(is_bad, 0, rows.successes), return_inverse=True
        )
        self.successes: Column = pairs.imag.copy()
        self.trials: Column = np.where(pairs.real < 0, np.nan, pairs.real)
        parts = min(most_work // max(len(pairs), 1), _MOST_PARTS)
        if parts < _LEAST_PARTS:
            detail = (
                f"A prior can be learned from at most {most_work // _LEAST_PARTS:,} different pairs of counts. Learn "
                "it from a random sample of the rows, then send the answer's `prior` with all of them, in parts."
            )
            raise RefusalError("too_much_work", detail, "/prior")
        components = [
            MixtureComponent(weight=part.weight, prior=_in_grammar(part))
            for part in learn(rows.successes, rows.trials, fair=fair, most_parts=parts)
        ]
        self.spec = MixturePrior(type="mixture", components=components)

    def for_every_row[Columns: (AssessmentColumns, EstimateColumns)](self, columns: Columns) -> Columns:
        """From columns over the distinct `successes` and `trials`."""
        return type(columns)(*np.take(columns, self._places, axis=1))


def _in_grammar(part: Part) -> PointPrior | BetaPrior:
    if part.lower == part.upper:
        return PointPrior(type="point", value=part.lower)
    return BetaPrior(type="beta", alpha=part.alpha, beta=part.beta, lower=part.lower, upper=part.upper)
