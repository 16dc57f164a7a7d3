import math

import mpmath
import numpy as np
import pytest

from deciban.core.hierarchy import sample
from tests import hard_inputs
from tests.hard_inputs import log_uniform, seeded


def log_marginal(successes, failures, typical, spread):
    """By mpmath, around a mode found by bisection."""
    total = mpmath.mpf(successes + failures)
    best = sum(count * mpmath.log(count / total) for count in (successes, failures) if count)

    def log_height(logit):
        powers = -successes * mpmath.log1p(mpmath.exp(-logit)) - failures * mpmath.log1p(mpmath.exp(logit))
        return powers - best - ((logit - typical) / spread) ** 2 / 2

    low, high = mpmath.mpf(-1000), mpmath.mpf(1000)
    for _ in range(70):
        mode = (low + high) / 2
        is_rising = successes - total / (1 + mpmath.exp(-mode)) > (mode - typical) / mpmath.mpf(spread) ** 2
        low, high = (mode, high) if is_rising else (low, mode)
    width = 1 / mpmath.sqrt(total / (2 + 2 * mpmath.cosh(mode)) + mpmath.mpf(spread) ** -2)
    cuts = [mode + width * score for score in (-100, -20, -6, 0, 6, 20, 100)]
    bends = [side * (math.log(total) + step) for side in (-1, 1) for step in (-4, 0, 5, 30)]
    cuts += [bend for bend in bends if cuts[0] < bend < cuts[-1]]
    top = log_height(mode)
    with mpmath.workdps(25):
        area = mpmath.quad(lambda logit: mpmath.exp(log_height(logit) - top), sorted(cuts), maxdegree=4)
    return float(top + mpmath.log(area / spread / mpmath.sqrt(2 * mpmath.pi)))


@seeded(40)
def test_the_integral_over_one_samples_rate(rng):
    counts = hard_inputs.counts(rng)
    successes, failures = counts["successes"], max(counts["trials"] - counts["successes"], 1)
    spread = rng.choice([log_uniform(rng, 1e-9, 1), log_uniform(rng, 0.3, 100)])
    typical = math.log((successes + 0.5) / (failures + 0.5)) + rng.gauss() * rng.choice([spread, 3])
    own = sample.read(sample.tabulate(np.array([[successes, successes + failures, 1]], float)), 0)
    found = sample.marginal(own, typical, spread, sample.precision(1e-11)).log
    with mpmath.workdps(40):
        expected = log_marginal(successes, failures, typical, spread)
    # 10,000 samples' errors add up. Their counts share 10^15 trials, so only a few can be that large.
    assert found == pytest.approx(expected, rel=1e-8, abs=1e-10 + 1e-15 * math.sqrt(min(successes, failures)))
