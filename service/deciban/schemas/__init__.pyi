# Written from the catalogue by `make generated`.
from deciban.questions.bias_probability.schema import (
    BiasProbabilityAnswer as BiasProbabilityAnswer,
    BiasProbabilityBatchAnswer as BiasProbabilityBatchAnswer,
    BiasProbabilityBatchRequest as BiasProbabilityBatchRequest,
    BiasProbabilityRequest as BiasProbabilityRequest,
    FairnessAssumptions as FairnessAssumptions,
    FairnessOptions as FairnessOptions,
    StatedOdds as StatedOdds,
)
from deciban.questions.common.learned_prior import LearnedPrior as LearnedPrior
from deciban.questions.common.population import DrawnCounts as DrawnCounts
from deciban.questions.compare.schema import (
    Arm as Arm,
    ArmAnswer as ArmAnswer,
    CompareAnswer as CompareAnswer,
    CompareRequest as CompareRequest,
    Difference as Difference,
    ExpectedLoss as ExpectedLoss,
    Ratio as Ratio,
    TwoRatesAnswer as TwoRatesAnswer,
    TwoRatesRequest as TwoRatesRequest,
)
from deciban.questions.compare_exposure.schema import (
    EventRate as EventRate,
    Exposed as Exposed,
    ExposureAnswer as ExposureAnswer,
    ExposureRequest as ExposureRequest,
)
from deciban.questions.compare_paired.schema import (
    PairedAnswer as PairedAnswer,
    PairedRequest as PairedRequest,
)
from deciban.questions.compare_plan.schema import (
    ComparePlanAnswer as ComparePlanAnswer,
    ComparePlanRequest as ComparePlanRequest,
)
from deciban.questions.compare_sequential.schema import (
    ArmCounts as ArmCounts,
    MonitorAnswer as MonitorAnswer,
    MonitorAssumptions as MonitorAssumptions,
    MonitorLook as MonitorLook,
    MonitorRequest as MonitorRequest,
    OddsRatioInterval as OddsRatioInterval,
    Totals as Totals,
    TwoArmLook as TwoArmLook,
)
from deciban.questions.experiment.schema import (
    ExperimentAnswer as ExperimentAnswer,
    ExperimentArm as ExperimentArm,
    ExperimentArmAnswer as ExperimentArmAnswer,
    ExperimentAssumptions as ExperimentAssumptions,
    ExperimentRequest as ExperimentRequest,
)
from deciban.questions.experiment.schema_batch import (
    ExperimentBatchAnswer as ExperimentBatchAnswer,
    ExperimentBatchRequest as ExperimentBatchRequest,
)
from deciban.questions.likelihood_ratio.schema import (
    LikelihoodRatioAnswer as LikelihoodRatioAnswer,
    LikelihoodRatioRequest as LikelihoodRatioRequest,
    RatioInterval as RatioInterval,
    ValidatedTest as ValidatedTest,
    WeighedOutcome as WeighedOutcome,
    WeighedTest as WeighedTest,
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
    NextSamplePrior as NextSamplePrior,
    PoolAnswer as PoolAnswer,
    PoolRequest as PoolRequest,
    RateEstimate as RateEstimate,
    Sample as Sample,
    SampleAnswer as SampleAnswer,
    Summed as Summed,
)
from deciban.questions.posterior.schema import (
    Density as Density,
    PointMass as PointMass,
    PosteriorAnswer as PosteriorAnswer,
    PosteriorBatchAnswer as PosteriorBatchAnswer,
    PosteriorBatchRequest as PosteriorBatchRequest,
    PosteriorRequest as PosteriorRequest,
    Predictive as Predictive,
    Quantile as Quantile,
    Tail as Tail,
)
from deciban.questions.prevalence.schema import (
    PrevalenceAnswer as PrevalenceAnswer,
    PrevalenceRequest as PrevalenceRequest,
    ValidationCounts as ValidationCounts,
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
from deciban.schemas.priors import MixtureComponent as MixtureComponent, MixturePrior as MixturePrior
from deciban.schemas.priors.beta import BetaPrior as BetaPrior
from deciban.schemas.priors.beta_mean import BetaMeanPrior as BetaMeanPrior
from deciban.schemas.priors.beta_quantiles import (
    BetaQuantilesPrior as BetaQuantilesPrior,
    StatedQuantile as StatedQuantile,
)
from deciban.schemas.priors.jeffreys import JeffreysPrior as JeffreysPrior
from deciban.schemas.priors.logistic import LogisticPrior as LogisticPrior
from deciban.schemas.priors.logit_normal import LogitNormalPrior as LogitNormalPrior
from deciban.schemas.priors.point import PointPrior as PointPrior
from deciban.schemas.priors.uniform import UniformPrior as UniformPrior
from deciban.schemas.problem import FieldError as FieldError, Problem as Problem

def models() -> dict[str, type]: ...
