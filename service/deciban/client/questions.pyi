# Written from the catalogue by `make generated`.

from collections.abc import Iterable, Iterator, Mapping, Sequence
from inspect import Signature
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from deciban import schemas
from deciban.client.calls import Call
from deciban.client.method import Method, Sender
from deciban.questions.question import Form

type Count = int | np.integer[Any]
type Column = ArrayLike | Sequence[Any]
type Plain = Mapping[str, Any]
type Prior = schemas.priors.PriorSpec | Plain

def forms() -> Iterator[tuple[str, str, Form]]: ...
def signature(form: Form) -> Signature: ...

type QuestionName = Literal[
    "posterior",
    "bias_probability",
    "pool",
    "model_comparison",
    "plan",
    "sequential",
    "multinomial",
    "compare",
    "compare_paired",
]

class QuestionMethods(Sender):
    @Method
    def posterior(
        self,
        successes: Count,
        trials: Count,
        *,
        prior: Prior | None = None,
        level: float | None = None,
        quantiles: Column | None = None,
        tails: Column | None = None,
        future_trials: Count | None = None,
        density_points: Count | None = None,
        support_factor: float | None = None,
    ) -> Call[schemas.PosteriorAnswer]:
        """What is the rate?"""
    @Method
    def posterior_batch(
        self, successes: Column, trials: Column, *, prior: Prior | None = None, level: float | None = None
    ) -> Call[schemas.PosteriorBatchAnswer]:
        """The rate of each row"""
    @Method
    def bias_probability(
        self,
        successes: Count,
        trials: Count,
        *,
        prior: Prior | None = None,
        fair_interval: schemas.FairInterval | schemas.Interval | Plain | None = None,
        threshold: float | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
        prior_probability_biased: float | None = None,
    ) -> Call[schemas.BiasProbabilityAnswer]:
        """Is the rate outside the fair interval?"""
    @Method
    def bias_probability_batch(
        self,
        successes: Column,
        trials: Column,
        *,
        prior: Prior | None = None,
        fair_interval: schemas.FairInterval | schemas.Interval | Plain | None = None,
        threshold: float | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
        prior_probability_biased: float | None = None,
    ) -> Call[schemas.BiasProbabilityBatchAnswer]:
        """The bias of each row"""
    @Method
    def pool(
        self,
        samples: Iterable[schemas.Sample | Plain],
        *,
        prior: Prior | None = None,
        fair_interval: schemas.FairInterval | schemas.Interval | Plain | None = None,
        threshold: float | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
        model: Literal["auto", "common", "hierarchical"] | None = None,
        logit_sd_scale: float | None = None,
        level: float | None = None,
    ) -> Call[schemas.PoolAnswer]:
        """What do several samples say together?"""
    @Method
    def model_comparison(
        self,
        successes: Count,
        trials: Count,
        *,
        hypotheses: Iterable[schemas.Hypothesis | Plain] | None = None,
        level: float | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
        include: Iterable[Literal["deviance", "sensitivity", "p_value"]] | None = None,
    ) -> Call[schemas.ModelComparisonAnswer]:
        """Which hypothesis explains the counts?"""
    @Method
    def model_comparison_batch(
        self,
        successes: Column,
        trials: Column,
        *,
        hypotheses: Iterable[schemas.Hypothesis | Plain] | None = None,
        level: float | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
    ) -> Call[schemas.ModelComparisonBatchAnswer]:
        """The hypotheses on each row"""
    @Method
    def plan(
        self,
        successes: Count | None = None,
        trials: Count | None = None,
        *,
        hypotheses: Iterable[schemas.Hypothesis | Plain] | None = None,
        target_bayes_factor: float | None = None,
        additional_trials: Count | None = None,
        power: float | None = None,
        truth: Prior | None = None,
        curve_points: Count | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
    ) -> Call[schemas.PlanAnswer]:
        """Is another test worth it, and how many?"""
    @Method
    def sequential(
        self,
        looks: Iterable[schemas.Look | Plain],
        *,
        counting: Literal["cumulative", "incremental"],
        null_value: float | None = None,
        prior: Prior | None = None,
        significance_level: float | None = None,
    ) -> Call[schemas.SequentialAnswer]:
        """May I stop now, having looked many times?"""
    @Method
    def multinomial(
        self,
        counts: Column,
        *,
        expected: Column | None = None,
        concentration: float | None = None,
        dirichlet: Column | None = None,
        level: float | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
        labels: Iterable[str] | None = None,
    ) -> Call[schemas.MultinomialAnswer]:
        """Is the die fair? Did the traffic split as configured?"""
    @Method
    def multinomial_batch(
        self,
        counts: Column,
        *,
        expected: Column | None = None,
        concentration: float | None = None,
        dirichlet: Column | None = None,
        level: float | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
    ) -> Call[schemas.MultinomialBatchAnswer]:
        """The split of each row"""
    @Method
    def compare(
        self,
        a: schemas.Arm | Plain,
        b: schemas.Arm | Plain,
        *,
        prior: Prior | None = None,
        level: float | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
    ) -> Call[schemas.CompareAnswer]:
        """Which of two rates is higher?"""
    @Method
    def compare_paired(
        self,
        *,
        both: Count,
        only_a: Count,
        only_b: Count,
        neither: Count,
        level: float | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
    ) -> Call[schemas.PairedAnswer]:
        """Which of two systems does better on the same items?"""
