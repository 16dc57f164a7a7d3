"""Requests that are made to cost time or memory, for `benchmarks.limits`."""
# ruff: noqa: E501

import gzip
import io
import random
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet

MOST_TRIALS = 10**15
MILLION = 1_000_000


def mixture(parts):
    return {"type": "mixture", "components": [{"weight": 1, "prior": part} for part in parts]}


def dear(components=64):
    """The dearest kind of prior: truncated logit-normals, none like another."""
    draw = random.Random(components)
    shapes = [{"center": draw.uniform(0.1, 0.9), "scale": draw.uniform(0.1, 3)} for _ in range(components)]
    return mixture({"type": "logit_normal", "lower": 0.01} | shape for shape in shapes)


def narrow(index):
    low = 0.1 + index / 100
    quantiles = [{"probability": 0.05, "value": low}, {"probability": 0.95, "value": low + 1e-6}]
    return {"type": "beta_quantiles", "quantiles": quantiles}


TINY = {"type": "beta", "alpha": 1e-6, "beta": 1e-6}
WIDE = {"type": "logistic", "scale": 1}
PRIORS = [
    TINY,
    WIDE,
    {"type": "logit_normal", "scale": 1000},
    {"type": "beta", "alpha": 2, "beta": 5, "lower": 0.1, "upper": 0.6},
    narrow(0),
    mixture(map(narrow, range(64))),
    dear(4),
    dear(),
]
COUNTS = {"successes": 30, "trials": 100}


def columns(count, most=MOST_TRIALS):
    """Counts of every size up to `most`."""
    draw = np.random.default_rng(0)
    trials = (float(most) ** draw.random(count)).astype(int)
    return {"successes": draw.integers(trials, endpoint=True).tolist(), "trials": trials.tolist()}


def zeros(count):
    return {"successes": [0] * count, "trials": list(range(1, count + 1))}


def rows(table):
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def samples(count):
    return rows(columns(count, MOST_TRIALS // count))


def arms(count, experiments=1):
    draw = np.random.default_rng(0)
    trials = draw.integers(100, 10**5, count * experiments)
    return {
        "label": [f"arm {index}" for index in range(count)] * experiments,
        "successes": draw.binomial(trials, draw.uniform(0.02, 0.03, len(trials))).tolist(),
        "trials": trials.tolist(),
    }


def experiments(count):
    return arms(2, count) | {"experiment": [str(index // 2) for index in range(2 * count)]}


def hypotheses(count, components):
    return [{"name": f"h{index}", "prior": dear(components)} for index in range(count)]


def validated_tests(count):
    outcomes = [str(index) for index in range(64)]
    study = {"outcomes": outcomes, "if_true": list(range(64)), "if_false": list(range(64, 0, -1))}
    return [study | {"observed": outcomes * 15}] * count


def looks(count):
    pairs = zip(samples(count), reversed(samples(count)), strict=True)
    return {"looks": [{"a": a, "b": b} for a, b in pairs], "counting": "incremental"}


RATES = np.linspace(0.001, 0.999, 1000).tolist()
OPTIONS = {"tails": RATES, "future_trials": 10_000, "density_points": 2000, "support_factor": 1}
BETAS = [{"name": f"h{i}", "prior": {"type": "beta", "alpha": i + 1, "beta": 2}} for i in range(4)]

# The path, a description, the largest size to try, and the body at a size.
COSTLY = [
    ("/posterior", "{} quantiles, dearest prior", 1000, lambda n: COUNTS | OPTIONS | {"prior": dear(), "quantiles": RATES[:n]}),
    ("/posterior", "population of 10^15, {} components", 64, lambda n: COUNTS | {"prior": dear(n), "population": MOST_TRIALS}),
    ("/bias-probability", "population of 10^15, {} components", 64, lambda n: COUNTS | {"prior": dear(n), "population": MOST_TRIALS}),
    ("/pool", "{} samples", 10_000, lambda n: {"samples": samples(n)}),
    ("/pool", "{} samples, dearest prior", 10_000, lambda n: {"samples": samples(n), "prior": dear()}),
    ("/pool", "{} samples of no successes", 10_000, lambda n: {"samples": rows(zeros(n)), "prior": TINY, "logit_sd_scale": 10}),
    ("/pool/report", "{} samples", 10_000, lambda n: {"samples": samples(n)}),
    ("/model-comparison", "{} hypotheses of 8 components", 64, lambda n: COUNTS | {"hypotheses": hypotheses(n, 8), "include": ["deviance"]}),
    ("/plan", "dearest priors, {} points", 500, lambda n: {"hypotheses": hypotheses(2, 64), "additional_trials": 100, "curve_points": n}),
    ("/plan", "slowest search, {} points", 500, lambda n: {"power": 0.995, "curve_points": n}),
    ("/sequential", "{} looks", 100_000, lambda n: {"looks": samples(n), "counting": "incremental"}),
    ("/sequential", "{} looks, dearest prior", 100_000, lambda n: {"looks": samples(n), "counting": "incremental", "prior": dear()}),
    ("/multinomial", "{} categories", 10_000, lambda n: {"counts": columns(n, 10**11)["trials"]}),
    ("/compare", "{} components", 64, lambda n: {"a": COUNTS, "b": {"successes": 0, "trials": 10}, "prior": dear(n)}),
    ("/compare", "{} components in each arm", 64, lambda n: dict.fromkeys("ab", COUNTS | {"prior": dear(n)})),
    ("/compare/paired", "{} of each kind", 10**14, lambda n: dict.fromkeys(["both", "only_a", "only_b", "neither"], n)),
    ("/compare/exposure", "{} events", 10**14, lambda n: {"a": {"events": n, "exposure": 1}, "b": {"events": 0, "exposure": 1}}),
    ("/compare/sequential", "{} looks", 10_000, looks),
    ("/compare/plan", "{} looks", 10_000, lambda n: {"baseline": 0.05, "ratio": 1.1, "looks": n}),
    ("/likelihood-ratio", "{} tests of 64 outcomes", 64, lambda n: {"tests": validated_tests(n)}),
    ("/prevalence", "{} components in each prior", 64, lambda n: COUNTS | dict.fromkeys(["prior", "sensitivity", "specificity"], dear(n))),
    ("/experiment", "{} arms", 100, lambda n: {"arms": rows(arms(n))}),
    ("/experiment/batch", "{} experiments", MILLION // 2, experiments),
    ("/experiment/batch", "{} experiments, learned", MILLION // 2, lambda n: experiments(n) | {"logit_sd_scale": "learned"}),
    *(
        (path, f"{{}} rows{description}", MILLION, build)
        for path in ("/posterior/batch", "/bias-probability/batch")
        for description, build in {
            "": columns,
            ", dearest prior": lambda n: columns(n) | {"prior": dear()},
            ", learned prior": lambda n: columns(n, 10**5) | {"prior": {"type": "learned"}},
            " of no successes, logistic prior": lambda n: zeros(n) | {"prior": WIDE},
            " of no successes, Beta(1e-6, 1e-6)": lambda n: zeros(n) | {"prior": TINY},
            ", all bad": lambda n: {"successes": [-1] * n, "trials": 1},
        }.items()
    ),
    ("/model-comparison/batch", "{} rows, 4 hypotheses", MILLION, lambda n: columns(n) | {"hypotheses": BETAS}),
    ("/model-comparison/batch", "{} rows, dearest priors", MILLION, lambda n: columns(n) | {"hypotheses": hypotheses(2, 64)}),
    ("/multinomial/batch", "{} rows of 6", MILLION, lambda n: {"counts": np.random.default_rng(0).integers(10**5, size=(n, 6)).tolist()}),
]  # fmt: skip


def parquet(**table):
    pyarrow.parquet.write_table(pa.table(table), file := io.BytesIO(), compression="zstd")
    return file.getvalue()


def workbook_of_one_long_cell():
    book = openpyxl.Workbook()
    book.active.append(["successes", "trials", "LONG"])
    book.save(small := io.BytesIO())
    with (
        zipfile.ZipFile(small) as source,
        zipfile.ZipFile(large := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"LONG", b"x" * 200 * MILLION))
    return large.getvalue()


def greedy_bodies():
    """The path, a description and the bytes of bodies that take many times their size in memory."""
    row = b'["ab","ab","ab","ab","ab","ab"],'
    yield "/multinomial/batch", "6,000,000 short strings", b'{"counts":[%b[]]}' % (row * (MILLION - 1))
    yield "/multinomial", "6,000,000 bad counts", b'{"counts":[%b0]}' % (b'"ab",' * 6 * MILLION)
    yield (
        "/posterior",
        "6,000,000 bad quantiles, gzip",
        gzip.compress(b'{"quantiles":[%b0]}' % (b"7," * 6 * MILLION)),
    )
    yield "/posterior", "gzip of 1 GB", gzip.compress(bytes(10 * MILLION)) * 100
    yield (
        "/bias-probability/batch",
        "1,000,000 bad rows",
        b'{"successes":[%b0],"trials":1}' % (b"-1," * (MILLION - 1)),
    )
    yield "/posterior/table", "12,000,000 rows of CSV", b"successes,trials\n" + b"1,2\n" * 12 * MILLION
    yield "/posterior/table", "CSV of 24,000,000 columns", b"a," * 24 * MILLION
    long = pa.DictionaryArray.from_arrays(np.zeros(MILLION, np.int8), ["x" * 2000])
    ones = np.ones(MILLION, int)
    yield "/pool/table", "Parquet of 2 GB of labels", parquet(successes=ones, trials=ones, label=long)
    yield "/pool/table", "a workbook with a cell of 200 MB", workbook_of_one_long_cell()
