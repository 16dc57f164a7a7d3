import math

import pytest
from scipy import special

from deciban.core import quantile_series


@pytest.mark.parametrize("tail", [0.4999, 0.25, 0.025, 1e-3, 1e-6, 1e-11, 2**-54])
@pytest.mark.parametrize("mean", [1e-3, 0.05, 0.2, 0.35, 0.5, 0.8, 0.999])
def test_the_smallest_shapes_that_it_takes(tail, mean):
    """SciPy is right to a few bits for shapes of this size."""
    score, total = quantile_series.normal_score(tail), 1.0
    assert math.isclose(score, -special.ndtri(tail), abs_tol=1e-14)
    while not quantile_series.is_accurate(mean * total, (1 - mean) * total, score):
        total *= 1.01
    shapes = mean * total, (1 - mean) * total
    expected = *special.betaincinv(*shapes, [tail, 0.5]), special.betainccinv(*shapes, tail)
    found = quantile_series.quantiles(*shapes, quantile_series.terms_at(score))
    assert found == pytest.approx(expected, rel=1e-12, abs=0)
