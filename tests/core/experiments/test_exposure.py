import math

import numpy as np
import pytest
from scipy import special

from deciban.core.experiments.exposure import Events, compare
from tests.core.experiments.effect_oracle import Posterior, events_log_likelihood, rate_below


def hard_events():
    random = np.random.default_rng(4)
    for index in range(6):
        a_events, b_events = (int(10 ** random.uniform(-0.5, 4)) for _ in "ab")
        a_exposure = 10 ** random.uniform(-3, 9)
        b_exposure = a_exposure * (b_events + 1) / (a_events + 1) * math.exp(random.normal())
        yield Events(a_events, a_exposure, b_events, b_exposure), [0.5, 0.01, 5.0][index % 3], 0.95
    yield Events(0, 1.0, 0, 3.0), 0.5, 0.95
    yield Events(0, 1.0, 0, 1.0), 100.0, 0.5
    yield Events(120, 24.0, 12, 1.0), 0.5, 0.999999
    yield Events(100_000, 1e9, 0, 1.0), 2.0, 0.9
    yield Events(3, 1.0, 10_000, 1.0), 1e-6, 0.95
    yield Events(50, 1.0, 0, 1.0), 30.0, 0.99


@pytest.mark.parametrize(("events", "scale", "level"), list(hard_events()))
def test_every_figure_is_that_of_quadrature(events, scale, level):
    found = compare(Events(*map(float, events)), scale, 1.25, level)
    posterior, tail = Posterior(events_log_likelihood(*events), scale), (1 - level) / 2
    assert found.log_factor == pytest.approx(posterior.log_factor, rel=1e-9, abs=1e-9)
    for log_odds, limit in ((found.log_odds_b_greater, 0), (found.log_odds_above, math.log(1.25))):
        assert special.expit(log_odds) == pytest.approx(posterior.mass(lower=limit), rel=1e-8, abs=1e-30)
        assert special.expit(-log_odds) == pytest.approx(posterior.mass(upper=limit), rel=1e-8, abs=1e-30)
    median, lower, upper = found.log_ratio
    masses = posterior.mass(upper=median), posterior.mass(upper=lower), posterior.mass(lower=upper)
    assert masses == pytest.approx((0.5, tail, tail), rel=1e-7)

    shape, offset = events.a_events + events.b_events + 0.5, math.log(events.b_exposure / events.a_exposure)

    def a_share(effect):
        return special.expit(-offset - effect) / events.a_exposure

    def b_share(effect):
        return special.expit(offset + effect) / events.b_exposure

    def gap(effect):
        return b_share(effect) - a_share(effect)

    slack = 1e-6 * max(found.a.center, found.b.center)
    for estimate, share in ((found.a, a_share), (found.b, b_share), (found.difference, gap)):
        assert estimate.center == pytest.approx(shape * posterior.mean(share), rel=1e-8, abs=1e-3 * slack)
        for end, chance in ((estimate.lower, tail), (estimate.upper, 1 - tail)):
            error = slack if share is gap else 1e-5 * abs(end) + 1e-290
            assert rate_below(posterior, share, shape, end - error) < chance
            assert rate_below(posterior, share, shape, end + error) > chance
    assert found.loss_a == pytest.approx(shape * posterior.mean(gap, lower=0), rel=1e-7, abs=1e-30)
    assert found.loss_b == pytest.approx(-shape * posterior.mean(gap, upper=0), rel=1e-7, abs=1e-30)


def test_huge_counts_have_the_normal_limit():
    a_events, b_events = 4e14, 3e14
    found = compare(Events(a_events, 2.0, b_events, 1.0), 0.5, 1.0, 0.95)
    z = special.ndtri(0.975)
    for estimate, center, sd in (
        (found.a, a_events / 2, math.sqrt(a_events) / 2),
        (found.b, b_events, math.sqrt(b_events)),
        (found.difference, b_events - a_events / 2, math.sqrt(b_events + a_events / 4)),
        (found.log_ratio, math.log(1.5), math.sqrt(1 / a_events + 1 / b_events)),
    ):
        assert estimate[1:] == pytest.approx((center - z * sd, center + z * sd), abs=1e-4 * sd)
        assert estimate.center == pytest.approx(center, rel=1e-7)
