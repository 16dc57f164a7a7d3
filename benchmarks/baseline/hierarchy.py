"""The logit-normal hierarchy under a uniform prior, in vectorised NumPy. Good to about 1e-4 on ordinary counts.

Every curve lives on one periodic grid of logits, where spreading it by σ is a product of spectra. σ takes the
same sinh rule as deciban's.
"""

import math

import numpy as np
from scipy import fft, special

_SIGMA_STEP = 0.25
_SCORES, _CLOSE_SCORES = np.linspace(-5.4, 5.4, 15), np.linspace(-5.8, 5.8, 19)
_FINE_SCORES = np.linspace(-5.5, 5.5, 45)
_RANK_NODES = 32
_LAGS = np.subtract.outer(np.arange(_RANK_NODES), np.arange(_RANK_NODES))
# Heights on an even grid times this give their running integral, in steps, to spectral accuracy.
_RUNNING = 0.5 + special.sici(np.pi * _LAGS.T)[0] / np.pi


# What the midpoint rule misses of a term that is odd in σ, from its first three values.
_ODD = np.linalg.solve((np.arange(3) + 0.5) ** np.array([[1], [3], [5]]), [-1 / 24, 7 / 960, -31 / 8064])


def _cusp_tables():
    """What it misses of Φ(r / s) and of s φ(r / s), over s in steps. A contrast's cusp at 0 is made of these."""
    sizes, places, end = np.geomspace(1e-5, 6, 400), np.arange(400) + 0.5, 400
    scores, bell = sizes[:, None] / places, np.exp(-0.5 * (sizes / end) ** 2)
    tail = special.exp1(0.5 * (sizes / end) ** 2)
    even = end * (special.ndtr(sizes / end) - 0.5) + sizes * tail / math.sqrt(8 * math.pi)
    even -= (special.ndtr(scores) - 0.5).sum(axis=1)
    odd = end**2 * bell / 2 - sizes**2 * tail / 4 - (places * np.exp(-0.5 * scores**2)).sum(axis=1) - 1 / 24
    return sizes, even, np.gradient(even, sizes), 2 * odd


_CUSP_SIZES, *_CUSP = _cusp_tables()


def _odd_over_sigma(terms):
    return terms.sum(axis=-1) + terms[..., :3] @ _ODD


def _over_sigma(terms, even_part):
    """The midpoint rule, with the end correction for the part of its first term that is odd in σ."""
    return terms.sum(axis=-1) - (terms[..., 0] - even_part) / 12


class Hierarchy:
    def __init__(self, successes, trials, scale, knee=1.0):
        self.successes, self.trials = successes, trials = np.array(successes, float), np.array(trials, float)
        rates = (successes + 0.5) / (trials + 1)
        self.peaks, self.information = special.logit(rates), (trials + 1) * rates * (1 - rates)
        knee /= math.sqrt(1 / scale**2 + self.information.max())
        widest = max(4.5 * scale / max(1, math.sqrt(len(trials)) / 2), 3 * self.peaks.std())
        stretched = np.arange(_SIGMA_STEP / 2, math.asinh(widest / knee) + _SIGMA_STEP, _SIGMA_STEP)
        self.sigmas = sigmas = knee * np.sinh(stretched)
        weights = knee * np.cosh(stretched) * _SIGMA_STEP * np.exp(-0.5 * (sigmas / scale) ** 2)
        weights *= math.sqrt(2 / math.pi) / scale

        self.step = 0.6 / math.sqrt(self.information.sum())
        reach = 1.5 + 2.4 * widest + np.ptp(self.peaks) / 2 + 4 / math.sqrt(self.information.min())
        self.size = size = fft.next_fast_len(int(2 * reach / self.step), real=True)
        self.logits = self.peaks.mean() + self.step * (np.arange(size) - size / 2)
        self.frequencies = 2 * np.pi * fft.rfftfreq(size, self.step)
        self.spreading = np.exp(-0.5 * np.outer(sigmas, self.frequencies) ** 2)
        self.rates = special.expit(self.logits)
        log_likelihoods = np.outer(trials, np.log(self.rates)) - np.outer(trials - successes, self.logits)
        self.tops = log_likelihoods.max(axis=1)
        self.likelihoods = np.exp(log_likelihoods - self.tops[:, None])

        # [sample, σ, typical logit]
        self.marginals = np.maximum(self._spread(self.likelihoods[:, None]), 1e-15)
        self.joint = weights[:, None] * (self.rates * (1 - self.rates)) * self.marginals.prod(axis=0)
        total = self.joint.sum()
        self.joint /= total
        summed = special.betaln(successes.sum() + 1, (trials - successes).sum() + 1)
        self.log_heterogeneity = math.log(total * self.step) + self.tops.sum() - summed

    def _spread(self, curves):
        return fft.irfft(fft.rfft(curves) * self.spreading, self.size)

    def _mixed_over_sigma(self, curves):
        return fft.irfft((fft.rfft(curves) * self.spreading).sum(axis=-2), self.size)

    def logit_sd(self):
        return float(_odd_over_sigma(self.joint.sum(axis=1) * self.sigmas))

    def samples(self):
        """Each sample's masses on the grid."""
        return self.likelihoods * self._mixed_over_sigma(self.joint / self.marginals)

    def typical_and_next(self):
        return np.stack([self.joint.sum(axis=0), self._mixed_over_sigma(self.joint)])

    def _series(self, spectra, logits):
        """The distribution function and the density of each curve at its logits."""
        offsets, period = logits - self.logits[0], self.size * self.step
        waves = spectra[:, None, 1:] * np.exp(1j * offsets[..., None] * self.frequencies[1:])
        rise = ((waves.imag - spectra[:, None, 1:].imag) / self.frequencies[1:]).sum(axis=-1)
        return (offsets + 2 * rise) / period, (1 + 2 * waves.real.sum(axis=-1)) / period

    def at_most(self, masses, rates):
        return self._series(fft.rfft(masses), np.tile(special.logit(rates), (len(masses), 1)))[0]

    def quantiles(self, masses, probabilities):
        running = masses.cumsum(axis=1) - masses / 2
        logits = np.array([np.interp(probabilities, each, self.logits) for each in running])
        spectra = fft.rfft(masses)
        for _ in range(2):
            below, density = self._series(spectra, logits)
            logits -= (below - probabilities) / density
        return special.expit(logits)

    def ranks(self):
        """Each sample's chance of being highest and lowest, and the mean of the highest rate."""
        slices = self.joint.sum(axis=1)
        centres = self.joint @ self.logits / slices
        widths = np.sqrt(np.maximum(self.joint @ self.logits**2 / slices - centres**2, 1e-12))
        typical = centres[:, None] + widths[:, None] * _SCORES[1:-1]
        variances = self.sigmas[:, None, None] ** 2
        precisions = 1 / variances + self.information
        modes = (typical[..., None] / variances + self.information * self.peaks) / precisions
        lowest, highest = (modes - 5 / np.sqrt(precisions)).min(-1), (modes + 5 / np.sqrt(precisions)).max(-1)
        steps = (highest - lowest) / (_RANK_NODES - 1)
        logits = lowest[..., None] + steps[..., None] * np.arange(_RANK_NODES)
        rates = special.expit(logits)
        bell = -0.5 * (logits - typical[..., None]) ** 2 / variances
        heights = np.exp(self.log_likelihoods_at(slice(None), logits, np.log(rates)) + bell)
        totals = heights.sum(axis=-1)
        heights /= totals[..., None]
        weights = (
            (totals * (steps / self.sigmas[:, None])).prod(axis=0)
            * special.expit(typical)
            * special.expit(-typical)
        )
        weights *= (slices / weights.sum(axis=1))[:, None]
        below = (heights @ _RUNNING).clip(1e-30, 1 - 1e-15)
        tops = heights / below * (below.prod(axis=0) * weights[..., None])
        bottoms = heights / (1 - below) * ((1 - below).prod(axis=0) * weights[..., None])
        best = _over_sigma((tops.sum(axis=0) * rates).sum(axis=(1, 2)), self.joint[0] @ self.rates)
        tops, bottoms = tops.sum(axis=(2, 3)), bottoms.sum(axis=(2, 3))
        even, odd = (
            (tops + bottoms).sum(axis=1) / 2,
            _odd_over_sigma(tops - bottoms) / 2,
        )  # −σ would swap them.
        return even + odd, even - odd, float(best)

    def log_likelihoods_at(self, samples, logits, log_rates):
        trials, successes, tops = (
            each[samples, None, None, None] for each in (self.trials, self.successes, self.tops)
        )
        return trials * log_rates - (trials - successes) * logits - tops


class Contrast:
    """b against a, on a grid of [σ, a's logit, the log odds ratio]."""

    def __init__(self, model, a, b, level):
        variances, (first, second) = 2 * model.sigmas[:, None] ** 2, model.information[[a, b]]
        # The rest of the model, as a function of the pair's mean logit.
        rest = model.joint / (model.marginals[a] * model.marginals[b])
        rest = fft.irfft(fft.rfft(rest) * np.sqrt(model.spreading), model.size)
        rest = np.log(np.maximum(rest, 1e-17 * rest.max(axis=1, keepdims=True)))
        borrowed = 1 / (variances + 1 / second)
        centre = (first * model.peaks[a] + borrowed * model.peaks[b]) / (first + borrowed)
        scores = _SCORES if min(first, second) > 20 else _CLOSE_SCORES
        self.bases = bases = centre + scores / np.sqrt(first + borrowed)
        self.widths = 1 / np.sqrt(second + 1 / variances)
        self.centres = second * (model.peaks[b] - bases) * self.widths**2
        gaps = self.centres[..., None] + self.widths[..., None] * _FINE_SCORES
        others = bases[..., None] + gaps
        self.base_rates, rates = special.expit(bases), special.expit(others)
        logs = model.log_likelihoods_at(b, others, np.log(rates)) - 0.5 * gaps**2 / variances[..., None]
        logs += model.log_likelihoods_at(a, bases[..., None], np.log(self.base_rates)[..., None])
        places = (bases[..., None] + gaps / 2 - model.logits[0]) / model.step
        cells = places.astype(int).clip(1, model.size - 2) + model.size * np.arange(len(rest))[:, None, None]
        slices = model.joint.sum(axis=1)
        part, rest = places % 1, rest.ravel()
        left, middle, right = rest[cells - 1], rest[cells], rest[cells + 1]
        heights = np.exp(logs + middle + part * (right - left + part * (right + left - 2 * middle)) / 2)
        heights *= (slices / (heights.sum(axis=(1, 2)) + 1e-300))[:, None, None]
        slopes = np.zeros_like(heights)
        slopes[..., 1:-1] = (heights[..., 2:] - heights[..., :-2]) / 2
        self.heights, self.running = (
            heights.ravel(),
            (heights.cumsum(axis=-1) - heights / 2 - slopes / 12).ravel(),
        )
        self.starts = len(_FINE_SCORES) * np.arange(bases.size).reshape(bases.shape)

        self.gains = heights * (rates - self.base_rates[..., None])
        self.mean_difference = float(self.gains.sum())
        odd_parts = self._at_most(0 * bases)[0].sum(axis=-1) - slices / 2
        self.at_most_equal = 0.5 + float(_odd_over_sigma(odd_parts))
        # At σ = 0: the weight, and half the slope of the odd part. Then one step of √2 σ.
        self._cusp = (9 * slices[0] - slices[1]) / 8, 12 * (0.5 + odd_parts.sum() - self.at_most_equal)
        self._sigma_step = math.sqrt(8) * model.sigmas[0]
        self._find_quantiles(level, heights, gaps)

    def _cells(self, gaps):
        places = ((gaps - self.centres) / self.widths - _FINE_SCORES[0]) / (_FINE_SCORES[1] - _FINE_SCORES[0])
        places = places.clip(0, len(_FINE_SCORES) - 1.001)
        return places.astype(int) + self.starts, places % 1

    def _at_most(self, gaps, heights=None, running=None):
        """Cubic Hermite in each cell. Gives each node's share of the distribution function and of the density."""
        heights, running = (self.heights, self.running) if heights is None else (heights, running)
        cells, part = self._cells(gaps)
        start, left, right = running[cells], heights[cells], heights[cells + 1]
        rise = running[cells + 1] - start
        square, cube = 3 * rise - 2 * left - right, left + right - 2 * rise
        density = (left + part * (2 * square + 3 * part * cube)) / (
            self.widths * (_FINE_SCORES[1] - _FINE_SCORES[0])
        )
        return start + part * (left + part * (square + part * cube)), density

    def loss_a(self):
        gains = self.gains
        running = gains.cumsum(axis=-1) - gains / 2 - np.gradient(gains, axis=-1) / 12
        losses = self._at_most(0 * self.bases, gains.ravel(), running.ravel())[0].sum(axis=-1)
        return self.mean_difference - float(_over_sigma(losses, gains[0].sum() / 2))

    def _find_quantiles(self, level, heights, gaps):
        """Newton's method on the log odds ratio, the log ratio and the difference, all at once."""
        tails = np.array([0.5, (1 - level) / 2, (1 + level) / 2])
        edges = np.linspace(gaps.min(), gaps.max(), 2000)
        masses = np.bincount(
            ((gaps - edges[0]) / (edges[1] - edges[0])).astype(int).ravel(), heights.ravel(), 2000
        )
        start = np.interp(tails, masses.cumsum(), edges)
        base, rates = (heights.sum(axis=-1) * self.base_rates).sum(), self.base_rates
        low, high = special.expit(special.logit(base) - 0.4 * (start - start[0]) + [0 * start, start])
        values = np.stack([start, np.log(high / low), high - low])
        first = heights[0].sum(axis=-1) / (heights[0].sum() + 1e-300)
        longest = np.ptp(values, axis=1, keepdims=True) / 4
        for _ in range(12):
            odds, ratios, differences = values[..., None, None]
            targets = np.stack([np.exp(ratios) * rates, rates + differences]).clip(1e-12, 1 - 1e-12)
            limits = np.concatenate([[odds + 0 * rates], np.log(targets / (1 - targets)) - self.bases])
            below, density = self._at_most(limits)
            scores = limits[..., 0, :] / self._sigma_step
            even, slope, odd = (np.interp(abs(scores), _CUSP_SIZES, each, right=0) for each in _CUSP)
            below[..., 0, :] += first * (self._cusp[0] * np.sign(scores) * even + self._cusp[1] * odd)
            density[..., 0, :] += first * self._cusp[0] / self._sigma_step * slope
            density[1:] *= abs(targets - 0.5) < 0.5 - 1e-9
            density[1] /= 1 - targets[0]
            density[2] /= targets[1] * (1 - targets[1])
            misses = below.sum(axis=(-2, -1)) - tails
            values -= (misses / (density.sum(axis=(-2, -1)) + 1e-300)).clip(-longest, longest)
            if abs(misses).max() < 3e-4:
                break
        self.odds_ratio, self.ratio = np.exp(values[:2]).tolist()
        self.difference = values[2].tolist()
