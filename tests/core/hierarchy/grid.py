"""Two samples' contrasts, and several samples' ranks, on plain dense grids. For moderate counts and a Beta prior."""

import numpy as np
from scipy import integrate, special, stats

CONTRASTS = {
    "difference": lambda a, b: special.expit(b) - special.expit(a),
    "ratio": lambda a, b: special.expit(b) / special.expit(a),
    "odds_ratio": lambda a, b: np.exp(b - a),
}


def log_likelihood(counts, logit):
    successes, trials = counts
    rate = (successes + 0.5) / (trials + 1)
    up, down = special.log_expit(logit) - np.log(rate), special.log_expit(-logit) - np.log1p(-rate)
    return successes * up + (trials - successes) * down


def rule(size, lower, upper):
    nodes, weights = special.roots_legendre(size)
    return lower + (upper - lower) * (1 + nodes) / 2, (upper - lower) * weights / 2


def spread_rule(scale, size):
    roots, weights = rule(size, 0, np.sqrt(6 * scale))
    return roots**2, 2 * roots * weights * stats.halfnorm.pdf(roots**2, scale=scale)


class TwoSamples:
    """Given σ, the logits' mean and their difference are independent beforehand. The latter is √2 σ z."""

    def __init__(self, a, b, scale, logits, shapes=(1, 1)):
        self.a, self.b = a, b
        spreads, weights = spread_rule(scale, 40)
        self.spreads, self.means = spreads[:, None, None], np.linspace(*logits, 120)[None, :, None]
        scores, chances = special.roots_hermitenorm(40)
        typical = self.means + self.spreads * scores / np.sqrt(2)
        prior = np.exp(shapes[0] * special.log_expit(typical) + shapes[1] * special.log_expit(-typical))
        self.weights = weights[:, None, None] * (prior @ chances)[..., None]
        self.total = self.integral(self.reach(-1))

    def reach(self, side):
        """The half-difference beyond which the prior or the likelihood is negligible."""
        return side * np.minimum(6.5 * self.spreads / np.sqrt(2), np.ptp(self.means) / 2) + 0 * self.means

    def integral(self, start, function=lambda a, b: 1):
        halves, weights = rule(80, start, self.reach(1))
        a, b = self.means - halves, self.means + halves
        logs = log_likelihood(self.a, a) + log_likelihood(self.b, b) - (halves / self.spreads) ** 2
        return np.sum(self.weights * weights * np.exp(logs) / self.spreads * function(a, b))

    def above(self, contrast, value):
        low, high = self.reach(-1), self.reach(1)
        for _ in range(40):
            half = (low + high) / 2
            is_above = CONTRASTS[contrast](self.means - half, self.means + half) > value
            low, high = np.where(is_above, low, half), np.where(is_above, half, high)
        return self.integral(low) / self.total

    def loss_a(self):
        return self.integral(0 * self.reach(1), CONTRASTS["difference"]) / self.total


def ranks(counts, scale, logits):
    """The chances of being highest and lowest and the expected highest rate, under a uniform prior."""
    typical, scores = np.linspace(*logits, 80)[:, None], np.linspace(-8, 8, 601)
    total, sums = 0, np.zeros((3, len(counts)))
    for spread, weight in zip(*spread_rule(scale, 30), strict=True):
        own = typical + spread * scores
        densities = np.exp([log_likelihood(each, own) - scores**2 / 2 for each in counts])
        below = integrate.cumulative_simpson(densities, initial=0)
        weights = weight * stats.logistic.pdf(typical)
        total += np.sum(weights * below[..., -1:].prod(axis=0))
        for index, density in enumerate(densities):
            others = np.delete(below, index, axis=0)
            highest, lowest = others.prod(axis=0), (others[..., -1:] - others).prod(axis=0)
            for row, factor in enumerate([highest, lowest, highest * special.expit(own)]):
                sums[row, index] += np.sum(weights * density * factor)
    return sums[0] / total, sums[1] / total, sums[2].sum() / total
