"""The arms of many experiments, as columns."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deciban.core.jit import Column

type Indices = NDArray[np.int64]
type Flags = NDArray[np.bool_]


class Arms(NamedTuple):
    """One experiment's arms after another's."""

    successes: Column
    trials: Column
    starts: Indices
    """Each experiment's first arm, and then the number of arms."""
    controls: Indices

    def each(self, values: NDArray[Any]) -> NDArray[Any]:
        """An experiment's value for each of its arms."""
        return np.repeat(values, np.diff(self.starts))

    def tally(self, is_counted: Flags) -> Indices:
        """How many of each experiment's arms are flagged."""
        return np.diff(np.concatenate([[0], is_counted.cumsum()])[self.starts])

    def only(self, is_kept: Flags) -> Arms:
        """The flagged experiments."""
        rows, starts = self.each(is_kept), np.concatenate([[0], np.diff(self.starts)[is_kept].cumsum()])
        controls = starts[:-1] + (self.controls - self.starts[:-1])[is_kept]
        return Arms(self.successes[rows], self.trials[rows], starts, controls)

    def are_comparable(self, is_trusted: Flags) -> Flags:
        """Whether each arm and its control have trials, in an experiment that is trusted."""
        return np.asarray((self.trials > 0) & self.each(is_trusted & (self.trials[self.controls] > 0)))
