import numpy as np
import pytest
from scipy import stats

from deciban.plots.densities import peak
from deciban.plots.shapes import Shape

RATES = np.linspace(1e-12, 1 - 1e-12, 1001)


def beta(first, second):
    return Shape((0, 1), RATES, stats.beta.pdf(RATES, first, second), {})


def test_a_finite_peak_at_an_end_is_shown_whole():
    assert peak(beta(1, 31)) == pytest.approx(31)


def test_a_pole_does_not_flatten_the_rest():
    assert 3 < peak(beta(0.5, 0.5)) < 3.3
