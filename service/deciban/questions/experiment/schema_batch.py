"""`/experiment/batch`: a row for each arm of many experiments."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, GetPydanticSchema, WithJsonSchema, model_validator
from pydantic_core import core_schema

from deciban.questions.compare.schema import LimitVerdict, RatioLimit
from deciban.questions.compare_sequential.schema import EffectScale
from deciban.questions.experiment.schema import DEFAULT_SCALE, SPARSE_COST, ExperimentAssumptions
from deciban.schemas.batch import MAX_ROWS, BatchAnswer, Cells, CountColumns, NumberColumn, PerRow
from deciban.schemas.common import MAX_NAME_LENGTH, Level, Threshold, field_error
from deciban.schemas.priors import PriorSpec

MAX_EXPERIMENTS = 100_000
MAX_ARM_ROWS = 500_000
MOST_SECONDS = 29.0
FULL_INTEGRAL_SECONDS = 0.8
"""A table that takes no longer than this gets the very figures of `/experiment`. Series score a larger one."""

_TEXT = core_schema.str_schema(
    strict=False, coerce_numbers_to_str=True, min_length=1, max_length=MAX_NAME_LENGTH
)
# Anything but a name or a number reads as null, so that one bad cell fails its experiment and not the request.
Key = Annotated[
    str | int | None,
    GetPydanticSchema(
        lambda _type, _handler: core_schema.chain_schema(
            [core_schema.with_default_schema(_TEXT, default=None, on_error="default")]
        )
    ),
    WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "number"}, {"type": "null"}]}),
]
Keys = Annotated[list[Key], Field(max_length=MAX_ROWS)]


class ExperimentBatchRequest(ExperimentAssumptions, CountColumns):
    """A row for each arm. An experiment's rows need not be together."""

    columns: ClassVar[tuple[str, ...]] = ("successes", "trials", "experiment", "label", "weight")

    experiment: Keys
    """The name or number of each row's experiment."""
    label: Keys | None = None
    """The name of each row's arm. Only `control` needs it."""
    weight: Cells | None = None
    """Each arm's intended share of its experiment's trials, in any unit. Null skips that experiment's split check."""
    logit_sd_scale: EffectScale | Literal["learned"] | None = None
    """How large a difference to expect: 0.5 by default. `learned` fits it, and the share with no
    difference, to the table."""
    false_discovery_rate: Annotated[float, Field(gt=0, lt=0.5)] | None = None
    """The share of discoveries that may be wrong: 0.05 for 5%. It implies `learned`, and adds `q_value` and
    `discovery`."""

    def is_learned(self) -> bool:
        return self.logit_sd_scale == "learned" or self.false_discovery_rate is not None

    def is_separable(self) -> bool:
        return False

    def most_rows(self) -> int:
        return MAX_ARM_ROWS

    @model_validator(mode="after")
    def _table_fits(self) -> Self:
        for name in ("experiment", "label", "weight"):
            if (cells := getattr(self, name)) is not None and len(cells) != self.rows():
                message = f"Give `{name}` as many rows as `successes`: {self.rows():,}, not {len(cells):,}."
                raise field_error(name, message)
        if self.control and self.label is None:
            raise field_error("label", "`control` names an arm, so give each row's `label`.")
        if self.false_discovery_rate and isinstance(self.logit_sd_scale, float):
            message = "`false_discovery_rate` learns the scale from the table. Leave `logit_sd_scale` out."
            raise field_error("logit_sd_scale", message)
        return self

    def stated_scale(self) -> float:
        return self.logit_sd_scale if isinstance(self.logit_sd_scale, float) else DEFAULT_SCALE

    def series_seconds(self) -> float:
        return self.rows() * (5e-5 if self.is_learned() else 4e-5)

    def full_seconds(self, successes: NDArray[np.float64], trials: NDArray[np.float64]) -> float:
        """If these arms need the hierarchy's full integral."""
        sparse = np.count_nonzero((successes == 0) | (successes == trials))
        return self.seconds_an_arm(self.stated_scale()) * float(len(successes) + SPARSE_COST * sparse)

    def seconds(self) -> float:
        is_usual = self.prior.type in ("uniform", "jeffreys", "beta") and self.prior.effort() == 1
        is_usual &= self.level <= 0.95 and self.stated_scale() <= 1
        trials = np.broadcast_to(self.trials, self.successes.shape)
        # An arm with few counts takes the rest of its experiment with it.
        is_costly = (self.successes < 20) | (self.successes > trials - 20) | (trials > 1e9) | (not is_usual)
        seconds = self.series_seconds() + self.full_seconds(self.successes[is_costly], trials[is_costly])
        seconds = max(seconds, min(self.full_seconds(self.successes, trials), FULL_INTEGRAL_SECONDS))
        return 2e-3 + min(seconds, MOST_SECONDS)  # A costlier table is refused before any integral.


@dataclass
class ExperimentBatchAnswer(BatchAnswer):
    """Columns in the order of the rows. Those against the control are null for a control."""

    mean: NumberColumn
    """The posterior mean of the arm's rate, which is drawn towards the other arms'."""
    lower: NumberColumn
    """The lower end of its equal-tailed interval."""
    upper: NumberColumn
    """The upper end."""
    probability_highest: NumberColumn
    """That its rate is its experiment's highest. If the arms do not differ, they share this equally."""
    probability_lowest: NumberColumn
    """That its rate is the lowest."""
    expected_loss: NumberColumn
    """How much rate choosing it gives up on average, against the highest."""
    ratio_median: NumberColumn
    """The median of its rate over the control's."""
    ratio_lower: NumberColumn
    """The lower end of that ratio's equal-tailed interval."""
    ratio_upper: NumberColumn
    """The upper end."""
    difference_mean: NumberColumn
    """The mean of its rate minus the control's."""
    difference_lower: NumberColumn
    """The lower end of that difference's equal-tailed interval."""
    difference_upper: NumberColumn
    """The upper end."""
    probability_above_limit: NumberColumn
    """That the ratio exceeds `ratio_limit`."""
    verdict: Annotated[list[LimitVerdict | None], PerRow] | None
    """The side of `ratio_limit` that the ratio is on; null without a `threshold`."""
    log_bayes_factor: NumberColumn
    """Its experiment's: `different` against `same`."""
    probability_same: NumberColumn | None
    """That its experiment's arms do not differ at all; null unless the scale was learned."""
    split_anytime_p_value: NumberColumn | None
    """Its experiment's check of the trials against the weights. Under 0.001 it withholds verdicts and discoveries."""
    q_value: NumberColumn | None
    """The least false discovery rate at which it is a discovery; null without `false_discovery_rate`."""
    discovery: Annotated[list[bool | None], PerRow] | None
    """Whether it is shown to differ from its control, in the direction of `difference_mean`."""
    experiments: int
    """How many experiments were answered."""
    logit_sd_scale: float
    """The scale that was assumed or learned."""
    share_same: float | None
    """The learned share of experiments whose arms do not differ at all; null if nothing was learned."""
    false_discovery_rate: float | None
    """The share of discoveries that may be wrong."""
    control: str | None
    """The label of each experiment's control; null if it is the first row."""
    prior: PriorSpec
    """The prior assumed for each experiment's typical rate."""
    ratio_limit: RatioLimit
    threshold: Threshold
    level: Level
