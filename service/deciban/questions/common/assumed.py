"""A request's prior, ready for the core."""

from typing import NamedTuple

from deciban.core.priors.component import Prior
from deciban.core.priors.moments import effective_sample_size
from deciban.questions.common import priors
from deciban.schemas.priors import UNIFORM, PriorSpec


class Assumed(NamedTuple):
    prior: Prior
    size: float
    """How many trials it is worth."""


def assume(spec: PriorSpec) -> Assumed:
    return FLAT if spec is UNIFORM else _prepare(spec)


def _prepare(spec: PriorSpec) -> Assumed:
    prior = priors.resolve(spec)
    return Assumed(prior, effective_sample_size(prior))


FLAT = _prepare(UNIFORM)
