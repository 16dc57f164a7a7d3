"""The Beta distribution, straight from `scipy.special`."""

from scipy import special


class Beta:
    def __init__(self, alpha, beta):
        self.alpha, self.beta = alpha, beta

    def cdf(self, rate):
        return special.betainc(self.alpha, self.beta, rate)

    def sf(self, rate):
        return special.betainc(self.beta, self.alpha, 1 - rate)  # Several times faster than `betaincc`.

    def ppf(self, probability):
        return special.betaincinv(self.alpha, self.beta, probability)


def moments(alpha, beta):
    total = alpha + beta
    return alpha / total, (alpha * beta / (total + 1)) ** 0.5 / total


def log_sequence(prior, successes, failures):
    """The log marginal likelihood without its binomial coefficient."""
    if prior.type == "point":
        return special.xlogy(successes, prior.value) + special.xlog1py(failures, -prior.value)
    alpha, beta = shapes(prior)
    return special.betaln(alpha + successes, beta + failures) - special.betaln(alpha, beta)


def log_choose(successes, trials):
    return (
        special.gammaln(trials + 1) - special.gammaln(successes + 1) - special.gammaln(trials - successes + 1)
    )


def shapes(prior, successes=0, failures=0):
    alpha, beta = (prior.alpha, prior.beta) if prior.type == "beta" else (1.0, 1.0)
    return alpha + successes, beta + failures
