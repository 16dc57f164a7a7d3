"""The baseline's requests, lean on purpose, and its evidence object."""

import math

from pydantic import BaseModel, Field

from deciban.questions.model_comparison.schema import FAIR_OR_BIASED, Hypothesis
from deciban.schemas.answers import Evidence
from deciban.schemas.common import DEFAULT_FAIR_INTERVAL, FairInterval
from deciban.schemas.priors import UNIFORM, PriorSpec

BANDS = [(100, "extreme"), (30, "very_strong"), (10, "strong"), (3, "moderate"), (0, "anecdotal")]
LOG_BANDS = [(math.log(start) if start else 0, name) for start, name in BANDS]


class Counts(BaseModel):
    successes: int = Field(0, ge=0)
    trials: int = Field(0, ge=0)


class Assumptions(BaseModel):
    prior: PriorSpec = UNIFORM
    level: float = Field(0.95, gt=0, lt=1)
    evidence_scale: str = "lee_wagenmakers"
    fair_interval: FairInterval = DEFAULT_FAIR_INTERVAL
    threshold: float | None = None


class Single(Counts, Assumptions):
    pass


class Contest(Single):
    hypotheses: list[Hypothesis] = Field(default_factory=FAIR_OR_BIASED.copy)
    target_bayes_factor: float = 10.0
    power: float = 0.8


class Pool(Assumptions):
    samples: list[Counts]
    model: str = "auto"


class Columns(Assumptions):
    successes: list[int]
    trials: list[int]
    hypotheses: list[Hypothesis] = Field(default_factory=FAIR_OR_BIASED.copy)


class ArmRows(Columns):
    experiment: list[int]


class Looks(Assumptions):
    looks: list[Counts]
    counting: str
    null_value: float = 0.5
    significance_level: float = 0.05


class Categories(Assumptions):
    counts: list[int]


class CategoryRows(Assumptions):
    counts: list[list[int]]


class TwoArms(Assumptions):
    a: Counts
    b: Counts


class Arm(Counts):
    label: str


class Arms(Assumptions):
    arms: list[Arm]


class Paired(Assumptions):
    both: int
    only_a: int
    only_b: int
    neither: int


def evidence(log_factor, first, second):
    log_factor = float(log_factor)
    strength = next(name for start, name in LOG_BANDS if abs(log_factor) >= start)
    factor = math.exp(log_factor) if log_factor < 709 else None
    return Evidence(
        factor, log_factor, log_factor / math.log(10), first if log_factor > 0 else second, strength
    )


def log(value):
    return math.log(value) if value > 0 else -math.inf
