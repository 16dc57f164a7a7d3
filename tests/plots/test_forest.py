import numpy as np
from matplotlib.figure import Figure

from deciban.plots.forest import Forest


def test_sorted_bars_stay_with_their_labels():
    axes, values = Figure().subplots(), np.array([2.0, 1.0, 3.0])
    forest = Forest(["two", "one", "three"], values, is_sorted=True)
    forest.label(axes, "rows", "value")
    forest.bars(axes, values, "Value")
    assert [label.get_text() for label in axes.get_yticklabels()] == ["three", "two", "one"]
    assert [bar.get_width() for bar in axes.patches] == [3, 2, 1]
