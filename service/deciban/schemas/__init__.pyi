# Written from the catalogue by `make generated`.
from deciban.questions.bias_probability.schema import (
    BiasAssumptions as BiasAssumptions,
    BiasProbabilityAnswer as BiasProbabilityAnswer,
    BiasProbabilityBatchAnswer as BiasProbabilityBatchAnswer,
    BiasProbabilityBatchRequest as BiasProbabilityBatchRequest,
    BiasProbabilityRequest as BiasProbabilityRequest,
    FairnessAssumptions as FairnessAssumptions,
)
from deciban.questions.compare.schema import (
    Arm as Arm,
    ArmAnswer as ArmAnswer,
    CompareAnswer as CompareAnswer,
    CompareRequest as CompareRequest,
    Difference as Difference,
    ExpectedLoss as ExpectedLoss,
    TwoRatesAnswer as TwoRatesAnswer,
)
from deciban.questions.compare_paired.schema import (
    PairedAnswer as PairedAnswer,
    PairedRequest as PairedRequest,
)
from deciban.questions.model_comparison.schema import (
    Alternative as Alternative,
    Averaged as Averaged,
    Deviance as Deviance,
    Hypothesis as Hypothesis,
    HypothesisAnswer as HypothesisAnswer,
    HypothesisAssumptions as HypothesisAssumptions,
    HypothesisColumns as HypothesisColumns,
    ModelComparisonAnswer as ModelComparisonAnswer,
    ModelComparisonBatchAnswer as ModelComparisonBatchAnswer,
    ModelComparisonBatchRequest as ModelComparisonBatchRequest,
    ModelComparisonRequest as ModelComparisonRequest,
    Sensitivity as Sensitivity,
)
from deciban.questions.multinomial.schema import (
    Category as Category,
    MultinomialAnswer as MultinomialAnswer,
    MultinomialBatchAnswer as MultinomialBatchAnswer,
    MultinomialBatchRequest as MultinomialBatchRequest,
    MultinomialRequest as MultinomialRequest,
    ShareAssumptions as ShareAssumptions,
)
from deciban.questions.plan.schema import (
    Forecast as Forecast,
    PlanAnswer as PlanAnswer,
    PlanCurve as PlanCurve,
    PlanRequest as PlanRequest,
    Prospects as Prospects,
    ProspectsCurve as ProspectsCurve,
)
from deciban.questions.pool.schema import (
    PoolAnswer as PoolAnswer,
    PoolRequest as PoolRequest,
    Sample as Sample,
    SampleAnswer as SampleAnswer,
    Summed as Summed,
)
from deciban.questions.posterior.schema import (
    Density as Density,
    PointMass as PointMass,
    PosteriorAnswer as PosteriorAnswer,
    PosteriorAssumptions as PosteriorAssumptions,
    PosteriorBatchAnswer as PosteriorBatchAnswer,
    PosteriorBatchRequest as PosteriorBatchRequest,
    PosteriorRequest as PosteriorRequest,
    Predictive as Predictive,
    Quantile as Quantile,
    Tail as Tail,
)
from deciban.questions.sequential.schema import (
    Look as Look,
    LookAnswer as LookAnswer,
    SequentialAnswer as SequentialAnswer,
    SequentialRequest as SequentialRequest,
)
from deciban.schemas import priors as priors
from deciban.schemas.answers import (
    Answer as Answer,
    Caveat as Caveat,
    CountedAnswer as CountedAnswer,
    Evidence as Evidence,
    Interval as Interval,
    Output as Output,
)
from deciban.schemas.base import Input as Input, Request as Request
from deciban.schemas.batch import (
    BatchAnswer as BatchAnswer,
    BatchRequest as BatchRequest,
    CountColumns as CountColumns,
    RowError as RowError,
)
from deciban.schemas.common import Counts as Counts, FairInterval as FairInterval
from deciban.schemas.priors import (
    BetaMeanPrior as BetaMeanPrior,
    BetaPrior as BetaPrior,
    BetaQuantilesPrior as BetaQuantilesPrior,
    JeffreysPrior as JeffreysPrior,
    LogisticPrior as LogisticPrior,
    LogitNormalPrior as LogitNormalPrior,
    MixtureComponent as MixtureComponent,
    MixturePrior as MixturePrior,
    PointPrior as PointPrior,
    StatedQuantile as StatedQuantile,
    UniformPrior as UniformPrior,
)
from deciban.schemas.problem import FieldError as FieldError, Problem as Problem

def models() -> dict[str, type]: ...
