import numpy as np
import pytest

from deciban.core.discoveries import discover


def test_a_q_value_is_the_mean_over_the_rows_at_least_as_sure():
    found = discover(np.array([0.5, 0.01, np.nan, 0.08, 0.03]), 0.05)
    assert found.q_values == pytest.approx([0.155, 0.01, np.nan, 0.04, 0.02], nan_ok=True)
    assert found.is_discovery.tolist() == [False, True, False, True, True]
    assert found.count == 3


def test_ties_are_in_or_out_together():
    assert discover(np.array([0.0, 0.1, 0.1]), 0.05).is_discovery.tolist() == [True, False, False]
    assert discover(np.full(3, 0.1), 0.1).count == 3


@pytest.mark.parametrize("rows", [[], [np.nan]])
def test_no_rows_give_no_discoveries(rows):
    assert discover(np.array(rows), 0.05).count == 0


def test_the_set_is_the_largest_within_the_rate():
    wrong = np.random.default_rng(1).beta(0.3, 1, 500)
    found = discover(wrong, 0.1)
    assert wrong[found.is_discovery].mean() <= 0.1 < np.sort(wrong)[: found.count + 1].mean()
