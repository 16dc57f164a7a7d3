"""Any question's example, with its numbers and priors pushed to their limits."""

import sys

COUNTS = (0, 1, 2, 10, 999, 10**6, 10**9, 10**12, 10**15 // 2, 10**15 - 1, 10**15)
FRACTIONS = (0.0, 5e-324, 1e-308, 1e-100, 1e-16, 1e-6, 0.3, 0.5, 0.5 + 2**-53, 1 - 1e-9, 1 - 2**-53, 1.0)
SHAPES = (1e-6, 1e-3, 0.5, 1.0, 1 + 2**-52, 2.0, 1e6, 1e16)
MAGNITUDES = (5e-324, 1e-300, *SHAPES, 1e300, sys.float_info.max)


def extreme_prior(draw, may_mix=True):
    kinds = [
        "uniform",
        "jeffreys",
        "beta",
        "beta_mean",
        "beta_quantiles",
        "point",
        "logistic",
        "logit_normal",
    ]
    kind = draw.choice(kinds + ["mixture"] * may_mix)
    inner = FRACTIONS[1:-1]
    match kind:
        case "point":
            return {"type": kind, "value": draw.choice(FRACTIONS)}
        case "mixture":
            parts = [
                {"weight": draw.choice(MAGNITUDES), "prior": extreme_prior(draw, False)} for _ in range(2)
            ]
            return {"type": kind, "components": parts}
        case "beta":
            fields = {"alpha": draw.choice(SHAPES), "beta": draw.choice(SHAPES)}
        case "beta_mean":
            fields = {"mean": draw.choice(inner), "concentration": draw.choice(SHAPES)}
        case "beta_quantiles":
            pairs = zip(sorted(draw.sample(inner, 2)), sorted(draw.sample(inner, 2)), strict=True)
            fields = {"quantiles": [{"probability": chance, "value": rate} for chance, rate in pairs]}
        case "logistic" | "logit_normal":
            fields = {"center": draw.choice(inner), "scale": draw.choice(SHAPES[:-1])}
        case _:
            fields = {}
    return {"type": kind} | fields | (extreme_interval(draw) if draw.random() < 0.3 else {})


def extreme_interval(draw):
    return dict(zip(("lower", "upper"), sorted(draw.sample(FRACTIONS, 2)), strict=True))


def push_to_extremes(draw, part, name=""):
    """Replace about half of the numbers and priors in a request with extreme ones, mostly valid."""
    if isinstance(part, list):
        return [push_to_extremes(draw, item, name) for item in part[:8]]
    if isinstance(part, dict) and name not in ("prior", "truth", "fair_interval"):
        pushed = {key: push_to_extremes(draw, value, key) for key, value in part.items()}
        if all(isinstance(pushed.get(name), int) for name in ("successes", "trials")):
            pushed["successes"], pushed["trials"] = sorted([pushed["successes"], pushed["trials"]])
        return pushed
    if isinstance(part, str | bool | None) or draw.random() < 0.5:
        return part
    if isinstance(part, dict):
        return extreme_interval(draw) if name == "fair_interval" else extreme_prior(draw)
    return draw.choice(COUNTS if isinstance(part, int) else FRACTIONS[1:-1] if part < 1 else MAGNITUDES)


def extreme_request(draw, form, example):
    """The main optional fields are spelt out first, so that they get pushed too."""
    optional = {"prior": {"type": "uniform"}, "level": 0.95, "fair_interval": {"lower": 0.4, "upper": 0.6}}
    defaults = {name: value for name, value in optional.items() if name in form.request.model_fields}
    return push_to_extremes(draw, defaults | example)
