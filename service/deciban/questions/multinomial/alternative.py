"""What the expected shares are weighed against."""

import numpy as np

from deciban.core import multinomial
from deciban.core.jit import Column, Table
from deciban.questions.multinomial.schema import ShareAssumptions


def concentrations(request: ShareAssumptions, weights: list[float]) -> list[float]:
    if request.dirichlet:
        return []
    if request.concentration:
        return [request.concentration]
    return multinomial.default_concentrations(len(weights) - weights.count(0))


def log_factors(request: ShareAssumptions, expected: list[float] | None, counts: Table) -> Column:
    """For each column of counts."""
    weights = expected or [1.0] * len(counts)
    null = np.array(weights)
    center = np.array(request.dirichlet) if request.dirichlet else null
    return multinomial.log_bayes_factors(counts, null, center, np.array(concentrations(request, weights)))


def assumption(request: ShareAssumptions, which: str) -> str:
    """`which` names the expected shares, such as 'equal'."""
    if request.dirichlet:
        alternative = "the given Dirichlet"
    elif request.concentration:
        alternative = f"a Dirichlet of concentration {request.concentration:g} around them"
    else:
        alternative = "a departure from them, gross or slight"
    return f"either {which} shares or {alternative}"
