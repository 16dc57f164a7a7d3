"""What a prior adds to a request's estimate of its cost, beside its `effort`."""

from deciban.schemas.priors import PriorSpec, SinglePrior

_FITTING_SECONDS = 1.5e-3


def parts(prior: PriorSpec) -> list[SinglePrior]:
    return [each.prior for each in prior.components] if prior.type == "mixture" else [prior]


def setup_seconds(prior: PriorSpec) -> float:
    """Before any counts are scored. Only a Beta that is fitted to quantiles takes long."""
    if prior.type == "mixture":
        return sum(map(setup_seconds, parts(prior)))
    return _FITTING_SECONDS if prior.type == "beta_quantiles" else 0.0
