"""What `benchmarks.calibration` simulates. Each draws counts from a known truth, and asks with the defaults."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

import deciban

THRESHOLD = 0.95


class Check(NamedTuple):
    question: str
    truth: str
    measure: str
    bound: float
    """A share that `HELD` must reach, and that any other measure must not pass."""
    runs: int
    run: Callable[[np.random.Generator], float]


HELD = "95% interval holds the truth"


def draw(rng, rate, trials):
    return {"successes": int(rng.binomial(trials, rate)), "trials": int(trials)}


def holds(interval, truth):
    return interval.lower <= truth <= (np.inf if interval.upper is None else interval.upper)


def near(rng, rate):
    """Coverage saw-tooths with the rate, so no check sits on one value."""
    return special.expit(special.logit(rate) + rng.uniform(-0.3, 0.3))


def posterior(rate, trials, rng):
    truth = near(rng, rate)
    return holds(deciban.posterior(**draw(rng, truth, trials)).equal_tailed_interval, truth)


def drawn_from_a_lot(rng):
    faulty = int(rng.integers(2, 20))
    found = deciban.posterior(int(rng.hypergeometric(faulty, 200 - faulty, 100)), 100, population=200)
    return holds(found.equal_tailed_interval, faulty / 200)


def audit(verdict, rate, lower, upper, sizes, rng):
    counts, fair = draw(rng, rate, rng.integers(*sizes)), {"lower": lower, "upper": upper}
    return deciban.bias_probability(**counts, fair_interval=fair, threshold=THRESHOLD).verdict == verdict


def audit_of_a_lot(rng):
    trials = int(rng.integers(40, 160))
    errors, fair = int(rng.hypergeometric(6, 194, trials)), {"lower": 0, "upper": 0.025}
    found = deciban.bias_probability(errors, trials, population=200, fair_interval=fair, threshold=THRESHOLD)
    return found.verdict == "fair"


def false_discoveries(share, rng):
    is_biased = rng.random(2000) < share
    successes = rng.binomial(100, np.where(is_biased, rng.choice([0.25, 0.75], 2000), 0.5))
    found = np.array(deciban.bias_probability_batch(successes, 100, false_discovery_rate=0.05).discovery)
    return (found & ~is_biased).sum() / max(found.sum(), 1)


def learned_intervals(rng):
    rates = np.where(rng.random(1000) < 0.05, rng.uniform(0.02, 0.2, 1000), rng.beta(4, 2000, 1000))
    found = deciban.posterior_batch(rng.binomial(1000, rates), 1000, prior={"type": "learned"})
    return np.mean((np.array(found.lower) <= rates) & (rates <= np.array(found.upper)))


def pool(mean, concentration, sizes, rng):
    """The samples' rates follow a Beta, which is not the hierarchy's shape. Without a concentration they are equal."""
    rates = (
        rng.beta(mean * concentration, (1 - mean) * concentration, len(sizes))
        if concentration
        else [mean] * len(sizes)
    )
    found = deciban.pool([draw(rng, rate, size) for rate, size in zip(rates, sizes, strict=True)])
    return holds(found.equal_tailed_interval, mean)


def said_to_differ(rng):
    return (
        deciban.pool([draw(rng, 0.1, size) for size in (20, 50, 200, 1000, 5000)]).heterogeneity.bayes_factor
        >= 3
    )


def fair_coin_rejected(rng):
    return (
        deciban.model_comparison(**draw(rng, 0.5, rng.integers(5, 500))).hypotheses[1].evidence.bayes_factor
        >= 10
    )


def monitored(rate, trials, rng):
    looks = [draw(rng, rate, trials) for _ in range(100)]
    return deciban.sequential(looks=looks, counting="incremental", null_value=rate).rejected_at is not None


def largest_share(rng):
    share = near(rng, 0.9)
    counts = rng.multinomial(100, [share, 1 - share, *[0] * 18])
    return holds(deciban.multinomial(counts.tolist()).categories[0].equal_tailed_interval, share)


def split_alarm(rng):
    counts = rng.multinomial(int(10 ** rng.uniform(2, 6)), [0.98, 0.01, 0.01])
    return deciban.multinomial(counts.tolist(), expected=[98, 1, 1]).anytime_p_value <= 0.05


def finds_a_direction(found):
    """By the probability alone, which is readier than the verdict."""
    return max(found.probability_a_greater, found.probability_b_greater) >= THRESHOLD


def direction(rate, trials_a, trials_b, rng):
    return finds_a_direction(deciban.compare(draw(rng, rate, trials_a), draw(rng, rate, trials_b)))


def lift(rate, trials, rng):
    ratio = np.exp(rng.normal(0, 0.3))
    found = deciban.compare(draw(rng, rate, trials), draw(rng, rate * ratio, trials))
    return holds(found.ratio.equal_tailed_interval, ratio)


def paired(rng, shares, items):
    both, only_a, only_b, neither = rng.multinomial(items, shares).tolist()
    return deciban.compare_paired(both=both, only_a=only_a, only_b=only_b, neither=neither)


def paired_direction(shares, items, rng):
    return finds_a_direction(paired(rng, shares, items))


def paired_difference(rng):
    return holds(paired(rng, [0.62, 0.04, 0.1, 0.24], 164).difference.equal_tailed_interval, 0.06)


def exposure_direction(rng):
    a, b = ({"events": int(rng.poisson(0.01 * hours)), "exposure": hours} for hours in (100_000, 300))
    return finds_a_direction(deciban.compare_exposure(a, b))


def winner(rng):
    rates = special.expit(special.logit(0.05) + rng.normal(0, 0.15, 5))
    arms = deciban.experiment(
        [{"label": str(arm), **draw(rng, rate, 3000)} for arm, rate in enumerate(rates)]
    ).arms
    best = max(range(1, 5), key=lambda arm: arms[arm].mean)
    return holds(arms[best].ratio.equal_tailed_interval, rates[best] / rates[0])


def monitored_pair(rng):
    looks = [{arm: draw(rng, rate, 500) for arm in "ab"} for rate in np.linspace(0.03, 0.08, 28)]
    return deciban.compare_sequential(looks=looks, counting="incremental").verdict != "undecided"


def prevalence(rng):
    truth = near(rng, 0.01)
    found = deciban.prevalence(
        **draw(rng, 0.85 * truth + 0.005 * (1 - truth), 3330),
        sensitivity=draw(rng, 0.85, 122),
        specificity=draw(rng, 0.995, 401),
    )
    return holds(found.equal_tailed_interval, truth)


def likelihood_ratio(rng):
    false_match = near(rng, 0.01)
    test = {
        "outcomes": ["match", "unclear", "no match"],
        "if_true": rng.multinomial(500, [0.7, 0.25, 0.05]).tolist(),
        "if_false": rng.multinomial(500, [false_match, 0.2, 0.8 - false_match]).tolist(),
        "observed": ["match"],
    }
    return holds(deciban.likelihood_ratio([test]).equal_tailed_interval, 0.7 / false_match)


_BIAS, _BATCH, _PAIRED = "/bias-probability", "/bias-probability/batch", "/compare/paired"
_PASSED, _FAILED, _FALSE = "Verdict `fair`", "Verdict `biased`", "False share of discoveries at 5%"
_DIRECTION, _ALARM = "One is 95% likely to be higher", "Alarm at the 5% level"
_UNEQUAL = (20, 40, 60, 100, 150, 200, 300, 500, 800, 1500, 3000, 5000)

# fmt: off
CHECKS = [
    Check("/posterior", "About 50%, 20 trials", HELD, 0.93, 4000, partial(posterior, 0.5, 20)),
    Check("/posterior", "About 0.1%, 2,000 trials", HELD, 0.93, 4000, partial(posterior, 0.001, 2000)),
    Check("/posterior", "About 99%, 300 trials", HELD, 0.93, 4000, partial(posterior, 0.99, 300)),
    Check("/posterior", "2 to 19 faulty in 200, 100 drawn", HELD, 0.93, 1000, drawn_from_a_lot),
    Check("/posterior/batch", "Learned; 5% of 1,000 rare rates far off", HELD, 0.9, 20, learned_intervals),
    Check(_BIAS, "At a limit of 5%, 20 to 300 trials", _PASSED, 0.05, 4000,
          partial(audit, "fair", 0.05, 0, 0.05, (20, 300))),
    Check(_BIAS, "At a minimum of 99.9%, 1,000 to 10,000 trials", _PASSED, 0.05, 4000,
          partial(audit, "fair", 0.999, 0.999, 1, (1000, 10_000))),
    Check(_BIAS, "6 errors in 200 against a limit of 5, 40 to 160 drawn", _PASSED, 0.05, 1000, audit_of_a_lot),
    Check(_BIAS, "At a limit of 0.1%, 100 to 10,000 trials", _FAILED, 0.1, 4000,
          partial(audit, "biased", 0.001, 0, 0.001, (100, 10_000))),
    Check(_BIAS, "30% against 24% to 36%, 10 to 300 trials", _FAILED, 0.05, 4000,
          partial(audit, "biased", 0.3, 0.24, 0.36, (10, 300))),
    Check(_BATCH, "1% of 2,000 coins biased", _FALSE, 0.05, 40, partial(false_discoveries, 0.01)),
    Check(_BATCH, "None of 2,000 coins biased", _FALSE, 0.05, 40, partial(false_discoveries, 0)),
    Check("/pool", "One rate, 2 samples of 100", HELD, 0.93, 1000, partial(pool, 0.3, None, (100, 100))),
    Check("/pool", "2 samples of 1,000 that differ a little", HELD, 0.85, 1000, partial(pool, 0.67, 300, (1000, 1000))),
    Check("/pool", "4 samples of 200 that differ widely", HELD, 0.85, 600, partial(pool, 0.3, 10, (200,) * 4)),
    Check("/pool", "12 samples of 20 to 5,000 that differ", HELD, 0.9, 600, partial(pool, 0.07, 60, _UNEQUAL)),
    Check("/pool", "164 items × 10 runs, most passed always or never", HELD, 0.9, 300,
          partial(pool, 0.72, 0.7, (10,) * 164)),
    Check("/pool", "30 samples of 10,000 at about 0.05%", HELD, 0.9, 300, partial(pool, 0.0005, 2000, (10_000,) * 30)),
    Check("/pool", "One rate, 5 samples of 20 to 5,000", "Said to differ", 0.05, 600, said_to_differ),
    Check("/model-comparison", "A fair coin, 5 to 500 tosses", "10 to 1 for `biased`", 0.05, 4000, fair_coin_rejected),
    Check("/sequential", "A fair coin, 100 looks of 10", _ALARM, 0.05, 2000, partial(monitored, 0.5, 10)),
    Check("/sequential", "0.1% as tested, 100 looks of 1,000", _ALARM, 0.05, 2000, partial(monitored, 0.001, 1000)),
    Check("/multinomial", "About 90% in one of 20 categories, 100 trials", HELD, 0.93, 4000, largest_share),
    Check("/multinomial", "98 : 1 : 1 as expected, 100 to 10^6 trials", _ALARM, 0.05, 4000, split_alarm),
    Check("/compare", "Both 0.1%, 30 and 10,000 trials", _DIRECTION, 0.1, 1000, partial(direction, 0.001, 30, 10_000)),
    Check("/compare", "Both 99.9%, 10^6 and 200 trials", _DIRECTION, 0.1, 1000, partial(direction, 0.999, 10**6, 200)),
    Check("/compare", "Both 5%, 5,000 trials each", _DIRECTION, 0.1, 1000, partial(direction, 0.05, 5000, 5000)),
    Check("/compare", "A ratio about 30% from 1 at 2%, 3,000 trials each", HELD, 0.9, 1000, partial(lift, 0.02, 3000)),
    Check(_PAIRED, "Equal at 70%, 164 items", _DIRECTION, 0.1, 1000,
          partial(paired_direction, [0.63, 0.07, 0.07, 0.23], 164)),
    Check(_PAIRED, "Equal at 0.2%, 2,000 items", _DIRECTION, 0.1, 1000,
          partial(paired_direction, [0.001, 0.001, 0.001, 0.997], 2000)),
    Check(_PAIRED, "6 points apart, 164 items", HELD, 0.9, 1000, paired_difference),
    Check("/compare/exposure", "Equal rates, 100,000 and 300 hours", _DIRECTION, 0.1, 1000, exposure_direction),
    Check("/experiment", "The winner's lift, 5 arms of 3,000 at about 5%", HELD, 0.9, 400, winner),
    Check("/compare/sequential", "Equal arms drifting from 3% to 8%, 28 looks", _ALARM, 0.05, 600, monitored_pair),
    Check("/prevalence", "About 1% of 3,330, validated on 122 and 401", HELD, 0.9, 500, prevalence),
    Check("/likelihood-ratio", "About 70 to 1, validated on 500 and 500", HELD, 0.9, 1000, likelihood_ratio),
]
# fmt: on
