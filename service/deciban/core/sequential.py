"""Evidence against one rate at each of many looks.

Under the null the Bayes factor is a nonnegative martingale of mean at most 1, so by Ville's inequality it ever
reaches 1 / α with probability at most α, however the looks are timed.
"""

import math

import numpy as np

from deciban.core.jit import Column, Table, entry
from deciban.core.likelihood import likelihood_curve, log_maximum, rates_within
from deciban.core.numerics import wide
from deciban.core.numerics.rate import rate_of
from deciban.core.priors.algebra import update_into
from deciban.core.priors.component import Prior
from deciban.core.priors.curve import log_powers


@entry
def monitor(prior: Prior, successes: Column, trials: Column, null_value: float, significance: float) -> Table:
    """Four columns over cumulative counts: the log e-value, the anytime p-value and the interval's two ends.

    The log e-value is NaN where both the prior and the null rule the counts out.
    """
    columns, posterior = np.empty((4, len(trials))), np.empty(prior.shape)
    null, highest = rate_of(null_value), 0.0
    for look in range(len(trials)):
        likelihood = likelihood_curve(successes[look], trials[look])
        marginal, maximum = (
            update_into(posterior, prior, successes[look], trials[look]),
            log_maximum(likelihood),
        )
        log_e_value = wide.difference(marginal, log_powers(likelihood, null)) if trials[look] > 0 else 0.0
        highest = max(highest, log_e_value)
        drop = max(wide.difference(maximum, marginal), 0.0) - math.log(significance)
        lower, upper = rates_within(likelihood, maximum, drop)
        columns[0, look], columns[1, look] = log_e_value, math.exp(-highest)
        columns[2, look], columns[3, look] = lower.value, upper.value
    return columns
