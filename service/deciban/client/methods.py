"""The clients' methods, each written once. They describe a call, and the client that they are on makes it.

Their parameters are the request's fields. One that is left as None takes the service's default.
"""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Concatenate, Generic, Literal, ParamSpec, overload

import numpy as np

from deciban.client.batches import Column, ask_columns, ask_rows
from deciban.client.calls import Call, Result, ask, given
from deciban.questions.bias_probability import schema as bias
from deciban.questions.compare.schema import Arm, CompareAnswer
from deciban.questions.compare_paired.schema import PairedAnswer
from deciban.questions.model_comparison import schema as models
from deciban.questions.multinomial.schema import MultinomialAnswer, MultinomialBatchAnswer
from deciban.questions.plan.schema import PlanAnswer
from deciban.questions.pool.schema import PoolAnswer, Sample
from deciban.questions.posterior.schema import PosteriorAnswer, PosteriorBatchAnswer, PosteriorBatchRequest
from deciban.questions.sequential.schema import Counting, Look, SequentialAnswer
from deciban.schemas.answers import Interval
from deciban.schemas.common import EvidenceScale, FairInterval
from deciban.schemas.priors import PriorSpec

if TYPE_CHECKING:
    from deciban.client.clients import AsyncClient, Client

Parameters = ParamSpec("Parameters")
Count = int | np.integer[Any]
Plain = Mapping[str, Any]
Prior = PriorSpec | Plain
Fair = FairInterval | Interval | Plain
Hypotheses = Iterable[models.Hypothesis | Plain]
Question = Literal[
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


class Method(Generic[Parameters, Result]):
    """Gives the result on a `Client`, and a coroutine for it on an `AsyncClient`."""

    def __init__(self, describe: Callable[Concatenate[Any, Parameters], Call[Result]]) -> None:
        self._describe = describe

    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[Parameters, Result]: ...
    @overload
    def __get__(
        self, client: "AsyncClient", owner: type
    ) -> Callable[Parameters, Coroutine[Any, Any, Result]]: ...
    @overload
    def __get__(self, client: None, owner: type) -> Callable[..., Any]: ...
    def __get__(self, client: "Methods | None", owner: type) -> Callable[..., Any]:
        @functools.wraps(self._describe)
        def method(client: "Methods", /, *arguments: Parameters.args, **fields: Parameters.kwargs) -> Any:
            return client.send(self._describe(client, *arguments, **fields))

        bound: Callable[..., Any] = method.__get__(client, owner)
        return bound


class Methods(ABC):
    batch_rows: int

    @abstractmethod
    def send(self, call: Call[Any]) -> Any: ...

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
    ) -> Call[PosteriorAnswer]:
        """What is the rate?"""
        return ask("/posterior", PosteriorAnswer, locals())

    @Method
    def bias_probability(
        self,
        successes: Count,
        trials: Count,
        *,
        prior: Prior | None = None,
        fair_interval: Fair | None = None,
        threshold: float | None = None,
        prior_probability_biased: float | None = None,
        evidence_scale: EvidenceScale | None = None,
    ) -> Call[bias.BiasProbabilityAnswer]:
        """Is the rate outside the fair interval?"""
        return ask("/bias-probability", bias.BiasProbabilityAnswer, locals())

    @Method
    def pool(
        self,
        samples: Iterable[Sample | Plain],
        *,
        prior: Prior | None = None,
        fair_interval: Fair | None = None,
        threshold: float | None = None,
        model: Literal["auto", "common", "hierarchical"] | None = None,
        logit_sd_scale: float | None = None,
        level: float | None = None,
        evidence_scale: EvidenceScale | None = None,
    ) -> Call[PoolAnswer]:
        """What do several samples say together?"""
        return ask("/pool", PoolAnswer, locals())

    @Method
    def model_comparison(
        self,
        successes: Count,
        trials: Count,
        *,
        hypotheses: Hypotheses | None = None,
        include: Iterable[Literal["deviance", "sensitivity", "p_value"]] | None = None,
        level: float | None = None,
        evidence_scale: EvidenceScale | None = None,
    ) -> Call[models.ModelComparisonAnswer]:
        """Which hypothesis explains the counts?"""
        return ask("/model-comparison", models.ModelComparisonAnswer, locals())

    @Method
    def plan(
        self,
        successes: Count | None = None,
        trials: Count | None = None,
        *,
        hypotheses: Hypotheses | None = None,
        target_bayes_factor: float | None = None,
        additional_trials: Count | None = None,
        power: float | None = None,
        truth: Prior | None = None,
        curve_points: Count | None = None,
        evidence_scale: EvidenceScale | None = None,
    ) -> Call[PlanAnswer]:
        """Is another test worth it, and how many?"""
        return ask("/plan", PlanAnswer, locals())

    @Method
    def sequential(
        self,
        looks: Iterable[Look | Plain],
        *,
        counting: Counting,
        null_value: float | None = None,
        prior: Prior | None = None,
        significance_level: float | None = None,
    ) -> Call[SequentialAnswer]:
        """May I stop now, having looked many times?"""
        return ask("/sequential", SequentialAnswer, locals())

    @Method
    def multinomial(
        self,
        counts: Column,
        *,
        expected: Column | None = None,
        labels: Iterable[str] | None = None,
        concentration: float | None = None,
        dirichlet: Column | None = None,
        level: float | None = None,
        evidence_scale: EvidenceScale | None = None,
    ) -> Call[MultinomialAnswer]:
        """Do the counts fit the expected shares?"""
        return ask("/multinomial", MultinomialAnswer, locals())

    @Method
    def compare(
        self,
        a: Arm | Plain,
        b: Arm | Plain,
        *,
        prior: Prior | None = None,
        level: float | None = None,
        evidence_scale: EvidenceScale | None = None,
    ) -> Call[CompareAnswer]:
        """Which of two rates is higher?"""
        return ask("/compare", CompareAnswer, locals())

    @Method
    def compare_paired(
        self,
        *,
        both: Count,
        only_a: Count,
        only_b: Count,
        neither: Count,
        level: float | None = None,
        evidence_scale: EvidenceScale | None = None,
    ) -> Call[PairedAnswer]:
        """Which of two systems does better on the same items?"""
        return ask("/compare/paired", PairedAnswer, locals())

    @Method
    def posterior_batch(
        self, successes: Column, trials: Column, *, prior: Prior | None = None, level: float | None = None
    ) -> Call[PosteriorBatchAnswer]:
        """`posterior` for any number of rows."""
        return ask_columns(
            "/posterior/batch", PosteriorBatchRequest, PosteriorBatchAnswer, locals(), self.batch_rows
        )

    @Method
    def bias_probability_batch(
        self,
        successes: Column,
        trials: Column,
        *,
        prior: Prior | None = None,
        fair_interval: Fair | None = None,
        threshold: float | None = None,
        prior_probability_biased: float | None = None,
    ) -> Call[bias.BiasProbabilityBatchAnswer]:
        """`bias_probability` for any number of rows."""
        return ask_columns(
            "/bias-probability/batch",
            bias.BiasProbabilityBatchRequest,
            bias.BiasProbabilityBatchAnswer,
            locals(),
            self.batch_rows,
        )

    @Method
    def model_comparison_batch(
        self, successes: Column, trials: Column, *, hypotheses: Hypotheses | None = None
    ) -> Call[models.ModelComparisonBatchAnswer]:
        """`model_comparison` for any number of rows."""
        return ask_columns(
            "/model-comparison/batch",
            models.ModelComparisonBatchRequest,
            models.ModelComparisonBatchAnswer,
            locals(),
            self.batch_rows,
        )

    @Method
    def multinomial_batch(
        self,
        counts: Column,
        *,
        expected: Column | None = None,
        concentration: float | None = None,
        dirichlet: Column | None = None,
    ) -> Call[MultinomialBatchAnswer]:
        """`multinomial` for any number of rows."""
        return ask_rows("/multinomial/batch", MultinomialBatchAnswer, locals(), self.batch_rows)

    @Method
    def plot(
        self, /, question: Question, *, format: Literal["svg", "png"] = "svg", **fields: Any
    ) -> Call[bytes]:
        """The picture for a question, named as its method is, and given that method's arguments by name."""
        path = question.replace("_paired", "/paired").replace("_", "-")
        return Call(f"/{path}/plot", [given(fields)], b"".join, "image/", {"format": format})
