"""Between the wire's grammar of priors and the core's tables."""

import math
from collections.abc import Sequence
from typing import assert_never

from deciban.core.priors import algebra, build
from deciban.core.priors.component import Prior
from deciban.core.priors.elicitation import beta_shapes
from deciban.errors import RefusalError
from deciban.questions.model_comparison.schema import Hypothesis
from deciban.schemas.priors import BetaPrior, MixtureComponent, MixturePrior, PriorSpec, SinglePrior
from deciban.schemas.priors.family import MAX_SHAPE, MIN_SHAPE, BellForm, BetaForm, QuantilesForm

_LOG_SMALLEST_WEIGHT = math.log(1e-300)


def resolve(spec: PriorSpec, pointer: str = "/prior") -> Prior:
    """The core's form of a prior. `pointer` is its place in the request, for a refusal."""
    if spec.type == "mixture":
        return _mixture(spec, pointer)
    if spec.type == "point":
        return build.point(spec.value)
    match form := spec.form():
        case BetaForm():
            return build.beta(*form, spec.lower, spec.upper)
        case BellForm():
            return build.bell(*form, spec.lower, spec.upper)
        case QuantilesForm():
            return build.beta(*_fitted(form, pointer), spec.lower, spec.upper)
        case _:
            assert_never(form)


def resolve_hypotheses(hypotheses: Sequence[Hypothesis]) -> list[Prior]:
    return [resolve(each.prior, f"/hypotheses/{index}/prior") for index, each in enumerate(hypotheses)]


def _mixture(spec: MixturePrior, pointer: str) -> Prior:
    priors, weights = [], []
    for index, part in enumerate(spec.components):
        prior, weight = resolve(part.prior, f"{pointer}/components/{index}/prior"), part.weight
        if weight == 0 and part.log_weight is not None:
            prior, weight = build.with_log_weight(prior, part.log_weight), 1.0
        priors.append(prior)
        weights.append(weight)
    return build.mixture(priors, weights)


def _fitted(quantiles: QuantilesForm, pointer: str) -> BetaForm:
    shapes = BetaForm(*beta_shapes(*quantiles))
    if not all(MIN_SHAPE <= shape <= MAX_SHAPE for shape in shapes):
        detail = "No Beta with shapes from 1e-6 to 1e16 has these quantiles. State less extreme ones."
        raise RefusalError("no_such_beta", detail, f"{pointer}/quantiles")
    return shapes


def impossible_data(pointer: str) -> RefusalError:
    detail = (
        "These counts cannot happen if the rate is exactly 0 or 1, and no other rate is allowed. "
        "Check the counts, or allow other rates."
    )
    return RefusalError("impossible_data", detail, pointer)


def update(prior: Prior, successes: int, trials: int, pointer: str = "/prior") -> tuple[Prior, float]:
    """The posterior and the log marginal likelihood. Refuses counts that the prior rules out."""
    posterior, log_marginal = algebra.update(prior, successes, trials)
    if log_marginal == -math.inf:
        raise impossible_data(pointer)
    return posterior, log_marginal


def express(spec: PriorSpec, posterior: Prior) -> PriorSpec | None:
    """The posterior of `spec` in the grammar of priors, if it has a form there."""
    if spec.type != "mixture":
        return _express_row(spec, posterior, 0)
    components = []
    for row, log_weight in enumerate(build.log_weights(posterior)):
        part = _express_row(spec.components[row].prior, posterior, row)
        if part is None:
            return None
        if -math.inf < log_weight < _LOG_SMALLEST_WEIGHT:
            components.append(MixtureComponent(weight=0, prior=part, log_weight=log_weight))
        else:
            components.append(MixtureComponent(weight=math.exp(log_weight), prior=part))
    return MixturePrior(type="mixture", components=components)


def _express_row(spec: SinglePrior, posterior: Prior, row: int) -> SinglePrior | None:
    if spec.type == "point":
        return spec
    shapes = build.beta_shapes(posterior, row)
    if shapes is None or max(shapes) > MAX_SHAPE:
        return None
    alpha, beta = max(shapes[0], MIN_SHAPE), max(shapes[1], MIN_SHAPE)
    return BetaPrior(type="beta", alpha=alpha, beta=beta, lower=spec.lower, upper=spec.upper)
