# Written from the catalogue by `make generated`.

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from inspect import Signature
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from deciban import schemas
from deciban.client.calls import Call
from deciban.client.method import Method, Sender
from deciban.questions.question import Form

type Number = float | np.integer[Any] | np.floating[Any]
type Column = ArrayLike | Iterable[Any]
type Plain = Mapping[str, Any]
type Prior = schemas.priors.PriorSpec | Plain

def forms() -> Iterator[tuple[str, str, Form]]: ...
def signature(form: Form) -> Signature: ...

class QuestionMethods(Sender):
    @abstractmethod
    def send(self, call: Call[Any]) -> Any: ...
    @Method
    def posterior(
        self,
        successes: Number,
        trials: Number,
        *,
        population: Number | None = None,
        prior: Prior | None = None,
        level: Number | None = None,
        quantiles: Column | None = None,
        tails: Column | None = None,
        future_trials: Number | None = None,
        density_points: Number | None = None,
        support_factor: Number | None = None,
    ) -> Call[schemas.PosteriorAnswer]:
        """What is the rate?"""
    @Method
    def posterior_batch(
        self,
        successes: Column,
        trials: Column,
        *,
        prior: Prior | schemas.LearnedPrior | Plain | None = None,
        level: Number | None = None,
    ) -> Call[schemas.PosteriorBatchAnswer]:
        """The rate of each row"""
    @Method
    def bias_probability(
        self,
        successes: Number,
        trials: Number,
        *,
        population: Number | None = None,
        fair_interval: schemas.FairInterval | schemas.Interval | Plain | None = None,
        threshold: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
        prior: Prior | None = None,
        prior_probability_biased: Number | None = None,
    ) -> Call[schemas.BiasProbabilityAnswer]:
        """Is the rate outside the fair interval?"""
    @Method
    def bias_probability_batch(
        self,
        successes: Column,
        trials: Column,
        *,
        fair_interval: schemas.FairInterval | schemas.Interval | Plain | None = None,
        threshold: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
        prior_probability_biased: Number | None = None,
        prior: Prior | schemas.LearnedPrior | Plain | None = None,
        false_discovery_rate: Number | None = None,
    ) -> Call[schemas.BiasProbabilityBatchAnswer]:
        """The bias of each row"""
    @Method
    def pool(
        self,
        samples: Iterable[schemas.Sample | Plain],
        *,
        fair_interval: schemas.FairInterval | schemas.Interval | Plain | None = None,
        threshold: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
        prior: Prior | None = None,
        model: Literal["auto", "common", "hierarchical"] | None = None,
        logit_sd_scale: Number | None = None,
        level: Number | None = None,
        include: Iterable[Literal["next_sample_prior"]] | None = None,
        robust_weight: Number | None = None,
    ) -> Call[schemas.PoolAnswer]:
        """What do several samples say together?"""
    @Method
    def model_comparison(
        self,
        successes: Number,
        trials: Number,
        *,
        hypotheses: Iterable[schemas.Hypothesis | Plain] | None = None,
        level: Number | None = None,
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
        level: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
    ) -> Call[schemas.ModelComparisonBatchAnswer]:
        """The hypotheses on each row"""
    @Method
    def plan(
        self,
        successes: Number | None = None,
        trials: Number | None = None,
        *,
        hypotheses: Iterable[schemas.Hypothesis | Plain] | None = None,
        target_bayes_factor: Number | None = None,
        additional_trials: Number | None = None,
        power: Number | None = None,
        truth: Prior | None = None,
        curve_points: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
    ) -> Call[schemas.PlanAnswer]:
        """Is another test worth it, and how many?"""
    @Method
    def sequential(
        self,
        looks: Iterable[schemas.Look | Plain],
        *,
        counting: Literal["cumulative", "incremental"],
        null_value: Number | None = None,
        prior: Prior | None = None,
        significance_level: Number | None = None,
    ) -> Call[schemas.SequentialAnswer]:
        """May I stop now, having looked many times?"""
    @Method
    def multinomial(
        self,
        counts: Column,
        *,
        concentration: Number | None = None,
        dirichlet: Column | None = None,
        level: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
        expected: Column | None = None,
        labels: Iterable[str] | None = None,
    ) -> Call[schemas.MultinomialAnswer]:
        """Is the die fair? Did the traffic split as configured?"""
    @Method
    def multinomial_batch(
        self,
        counts: Column,
        *,
        concentration: Number | None = None,
        dirichlet: Column | None = None,
        level: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
        expected: Column | None = None,
    ) -> Call[schemas.MultinomialBatchAnswer]:
        """The split of each row"""
    @Method
    def compare(
        self,
        a: schemas.Arm | Plain,
        b: schemas.Arm | Plain,
        *,
        ratio_limit: Number | None = None,
        threshold: Number | None = None,
        level: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
        prior: Prior | None = None,
        logit_sd_scale: Number | None = None,
    ) -> Call[schemas.CompareAnswer]:
        """Which of two rates is higher?"""
    @Method
    def compare_paired(
        self,
        *,
        both: Number,
        only_a: Number,
        only_b: Number,
        neither: Number,
        ratio_limit: Number | None = None,
        threshold: Number | None = None,
        level: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
        pseudocount: Number | None = None,
    ) -> Call[schemas.PairedAnswer]:
        """Which of two systems does better on the same items?"""
    @Method
    def compare_exposure(
        self,
        a: schemas.Exposed | Plain,
        b: schemas.Exposed | Plain,
        *,
        logit_sd_scale: Number | None = None,
        ratio_limit: Number | None = None,
        threshold: Number | None = None,
        level: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
    ) -> Call[schemas.ExposureAnswer]:
        """Which has events more often?"""
    @Method
    def likelihood_ratio(
        self,
        tests: Iterable[schemas.ValidatedTest | Plain],
        *,
        pseudocount: Number | None = None,
        prior_probability: Number | None = None,
        level: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
    ) -> Call[schemas.LikelihoodRatioAnswer]:
        """What do these test results show, given how often the tests err?"""
    @Method
    def prevalence(
        self,
        successes: Number,
        trials: Number,
        *,
        sensitivity: Number | schemas.ValidationCounts | Plain | Prior,
        specificity: Number | schemas.ValidationCounts | Plain | Prior,
        prior: Prior | None = None,
        level: Number | None = None,
        fair_interval: schemas.FairInterval | schemas.Interval | Plain | None = None,
        prior_probability_biased: Number | None = None,
        threshold: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
    ) -> Call[schemas.PrevalenceAnswer]:
        """What is the true rate, seen through an imperfect test or judge?"""
    @Method
    def experiment(
        self,
        arms: Iterable[schemas.ExperimentArm | Plain],
        *,
        control: str | None = None,
        prior: Prior | None = None,
        ratio_limit: Number | None = None,
        threshold: Number | None = None,
        level: Number | None = None,
        logit_sd_scale: Number | None = None,
        evidence_scale: Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"] | None = None,
    ) -> Call[schemas.ExperimentAnswer]:
        """Which arm is best, and by how much?"""
    @Method
    def experiment_batch(
        self,
        successes: Column,
        trials: Column,
        experiment: Column,
        *,
        control: str | None = None,
        prior: Prior | None = None,
        ratio_limit: Number | None = None,
        threshold: Number | None = None,
        level: Number | None = None,
        label: Column | None = None,
        weight: Column | None = None,
        logit_sd_scale: Number | Literal["learned"] | None = None,
        false_discovery_rate: Number | None = None,
    ) -> Call[schemas.ExperimentBatchAnswer]:
        """Every arm of many experiments"""
    @Method
    def compare_sequential(
        self,
        looks: Iterable[schemas.TwoArmLook | Plain],
        *,
        counting: Literal["cumulative", "incremental"],
        significance_level: Number | None = None,
        logit_sd_scale: Number | None = None,
        odds_ratio_limit: Number | None = None,
        expected_odds_ratio: Number | None = None,
    ) -> Call[schemas.MonitorAnswer]:
        """May I stop this A/B test now?"""
    @Method
    def compare_plan(
        self,
        baseline: Number,
        ratio: Number,
        *,
        significance_level: Number | None = None,
        logit_sd_scale: Number | None = None,
        odds_ratio_limit: Number | None = None,
        expected_odds_ratio: Number | None = None,
        power: Number | None = None,
        looks: Number | None = None,
        share_b: Number | None = None,
    ) -> Call[schemas.ComparePlanAnswer]:
        """How long must this A/B test run?"""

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
    "compare_exposure",
    "likelihood_ratio",
    "prevalence",
    "experiment",
    "compare_sequential",
    "compare_plan",
]
