"""How much less summed counts are worth when their samples disagree (after Rao and Scott 1992, Biometrics 48)."""

from collections.abc import Sequence

lazy from scipy import special

# The allowance for having few samples is fixed at that of a 95% interval, so that no estimate depends on `level`.
_UPPER_TAIL = 0.975


def design_effect(counts: Sequence[tuple[int, int]]) -> float:
    """What to divide the sums of these (successes, trials) by. It is at least 1, and continuous in the counts."""
    successes, trials = map(sum, zip(*counts, strict=True))
    failures, squares = trials - successes, sum([size * size for _, size in counts])
    pairs = trials * trials - squares
    if not (successes and failures and pairs):
        return 1.0
    # In whole numbers, since each departure is a small difference of large products.
    departures = sum([(hits * trials - size * successes) ** 2 for hits, size in counts])
    dispersion = trials * departures / (successes * failures * pairs)  # 1 on average at one shared rate.
    freedom = max(1.0, pairs / squares)
    excess = dispersion * freedom / special.chdtri(freedom, 0.5) - 1
    allowance = (special.stdtrit(freedom + 1, _UPPER_TAIL) / special.ndtri(_UPPER_TAIL)) ** 2
    # A sample is worth at least one trial, and the sums keep two of each outcome.
    most = min(squares / trials, successes / 2, failures / 2)
    return max(min(float(1 + allowance * excess), most), 1.0)
