"""The other priors that a report tries. They start from the request's own, so a rare rate never gets a coin's."""

from collections.abc import Sequence
from typing import Any

from deciban.core.priors.elicitation import beta_shapes
from deciban.questions.common import wording
from deciban.questions.common.account import Variation
from deciban.questions.common.default_prior import centred_on
from deciban.questions.model_comparison.schema import Hypothesis
from deciban.schemas.priors import (
    UNIFORM,
    BetaPrior,
    BetaQuantilesPrior,
    JeffreysPrior,
    LogisticPrior,
    PriorSpec,
)

_WIDTHS = {"Narrower": 0.5, "Wider": 2.0}
_FLAT_SHAPES = {"uniform": 1.0, "jeffreys": 0.5}
JEFFREYS = JeffreysPrior(type="jeffreys")


def for_estimate(prior: PriorSpec) -> list[Variation]:
    """Priors that add next to nothing to the counts, and a weaker form of one that adds more."""
    bounds = _bounds(prior)
    flat = [each.model_copy(update=bounds) for each in (UNIFORM, JEFFREYS)]
    others = [_using("Another standard choice", each) for each in flat if each != prior]
    if prior.type in _FLAT_SHAPES:
        return [*others, _using("Weaker still", stretched(flat[1], 2))]
    weaker = stretched(prior, 2)
    return others if weaker == prior else [_using("Weaker", weaker), *others]


def for_test(prior: PriorSpec, center: float) -> list[Variation]:
    """A Bayes factor depends most on how wide the prior is. `center` is the rate that the question is about."""
    default = centred_on(center)
    # A flat prior is centred on one half, however far from that the question lies.
    is_off_centre = prior.type in _FLAT_SHAPES and default != UNIFORM
    start = _centred(center, 1.0, prior) if is_off_centre else prior
    others = [
        _using(name, other) for name, width in _WIDTHS.items() if (other := stretched(start, width)) != prior
    ]
    if prior == default:
        return others
    return [*others, Variation(f"The default: {wording.prior(default)}", {"prior": None})]


def for_pseudocount(pseudocount: float) -> list[Variation]:
    return [
        Variation(
            f"{name}: {pseudocount * factor:g} added to each count", {"pseudocount": pseudocount * factor}
        )
        for name, factor in (("Weaker", 0.5), ("Stronger", 2.0))
    ]


def for_spread(scale: float) -> list[Variation]:
    """Other values of `logit_sd_scale`."""
    return [
        Variation(
            f"Expecting differences {size} as large: a scale of {scale * factor:g}",
            {"logit_sd_scale": scale * factor},
        )
        for size, factor in (("a quarter", 0.25), ("twice", 2.0))
    ]


def for_hypotheses(hypotheses: Sequence[Hypothesis]) -> list[Variation]:
    """The same rivals, each stated more or less sharply."""
    priors = [each.prior for each in hypotheses]
    points = [each.value for each in priors if each.type == "point"]
    if len(points) == len(priors):
        choices = {
            f"Each rate is uncertain by about {spread:.0%} of its odds": [
                _near(rate, spread) for rate in points
            ]
            for spread in (0.1, 0.25)
        }
    elif len(priors) == 2 and points and 0 < points[0] < 1 and points[0] != 0.5 and _has_flat(priors):
        # A flat alternative is centred on one half, however far from that the tested rate lies.
        choices = {
            f"The alternative is centred on {wording.stated_rate(points[0])}: logistic, with scale {scale:g}": [
                _json(each if each.type == "point" else _centred(points[0], scale, each)) for each in priors
            ]
            for scale in (0.5, 1.0, 2.0)
        }
    else:
        choices = {
            f"{name} priors, where a hypothesis allows a range of rates": [
                _json(stretched(each, width)) for each in priors
            ]
            for name, width in _WIDTHS.items()
        }
    return [
        Variation(
            name,
            {
                "hypotheses": [
                    each.model_dump(exclude_unset=True) | {"prior": prior}
                    for each, prior in zip(hypotheses, changed, strict=True)
                ]
            },
        )
        for name, changed in choices.items()
        if changed != [_json(each) for each in priors]
    ]


def stretched(prior: PriorSpec, width: float) -> PriorSpec:
    """About the same centre: a logit scale times `width`, or a Beta worth 1 / `width` as many trials."""
    match prior.type:
        case "point":
            return prior
        case "uniform" | "jeffreys":
            shape = _FLAT_SHAPES[prior.type] / width
            return BetaPrior(type="beta", alpha=shape, beta=shape, **_bounds(prior))
        case "beta":
            return prior.model_copy(update={"alpha": prior.alpha / width, "beta": prior.beta / width})
        case "beta_mean":
            return prior.model_copy(update={"concentration": prior.concentration / width})
        case "logistic" | "logit_normal":
            return prior.model_copy(update={"scale": prior.scale * width})
        case "beta_quantiles":
            alpha, beta = _fitted_shapes(prior)
            return stretched(BetaPrior(type="beta", alpha=alpha, beta=beta, **_bounds(prior)), width)
        case "mixture":
            parts = [
                each.model_copy(update={"prior": stretched(each.prior, width)}) for each in prior.components
            ]
            return prior.model_copy(update={"components": parts})


def _fitted_shapes(prior: BetaQuantilesPrior) -> tuple[float, float]:
    low, high = sorted(prior.quantiles, key=lambda quantile: quantile.value)
    alpha, beta = beta_shapes(low.probability, low.value, high.probability, high.value)
    return float(f"{alpha:.6g}"), float(f"{beta:.6g}")


def _near(rate: float, spread: float) -> dict[str, Any]:
    """A Beta whose log odds have about this standard deviation. Certainty at 0 or 1 has no odds to blur."""
    if rate in (0, 1):
        return {"type": "point", "value": rate}
    return {"type": "beta_mean", "mean": rate, "concentration": round(1 / (spread**2 * rate * (1 - rate)))}


def _centred(center: float, scale: float, replaced: PriorSpec) -> PriorSpec:
    return LogisticPrior(type="logistic", center=center, scale=scale, **_bounds(replaced))


def _has_flat(priors: Sequence[PriorSpec]) -> bool:
    return any(each.type in _FLAT_SHAPES for each in priors)


def _bounds(prior: PriorSpec) -> dict[str, Any]:
    """Rates that the request rules out stay ruled out."""
    return prior.model_dump(include={"lower", "upper"}, exclude_defaults=True)


def _json(prior: PriorSpec) -> dict[str, Any]:
    return prior.model_dump(exclude_defaults=True)


def _using(name: str, prior: PriorSpec) -> Variation:
    return Variation(f"{name}: {wording.prior(prior)}", {"prior": _json(prior)})
