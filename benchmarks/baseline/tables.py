"""The count batches as an expert would serve them for Parquet and Arrow: pyarrow in, SciPy, pyarrow out."""

import io
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from fastapi import APIRouter, Request, Response
from scipy import special

router = APIRouter()

ROWS = 1_000_000
FAIR = (0.4, 0.6)


def posterior(successes, failures):
    alpha, beta = successes + 1, failures + 1
    total = alpha + beta
    median, lower, upper = (special.betaincinv(alpha, beta, share) for share in (0.5, 0.025, 0.975))
    sd = np.sqrt(alpha * beta / (total + 1)) / total
    return {"mean": alpha / total, "median": median, "sd": sd, "lower": lower, "upper": upper}


def bias_probability(successes, failures):
    alpha, beta = successes + 1, failures + 1
    # The upper tail by symmetry is several times faster than `betaincc`.
    biased = np.minimum(special.betainc(alpha, beta, FAIR[0]) + special.betainc(beta, alpha, 1 - FAIR[1]), 1)
    with np.errstate(divide="ignore"):
        log_biased, log_fair = np.log(biased), np.log1p(-biased)
    return {
        "probability_biased": biased,
        "log_probability_biased": log_biased,
        "log_probability_fair": log_fair,
        "log_bayes_factor": log_biased - log_fair + special.logit(FAIR[1] - FAIR[0]),
    }


def model_comparison(successes, failures):
    logs = (successes + failures) * np.log(0.5) - special.betaln(successes + 1, failures + 1)
    return {
        "fair_posterior_probability": special.expit(logs),
        "fair_log_bayes_factor": logs,
        "biased_posterior_probability": special.expit(-logs),
        "biased_log_bayes_factor": -logs,
    }


def read(body):
    if body.startswith(b"PAR1"):
        return pq.ParquetFile(pa.BufferReader(body)).read(use_threads=False)
    return pa.ipc.open_file(body).read_all()


def write(table, format):
    sink = pa.BufferOutputStream()
    if format == "parquet":
        whole = [field.name for field in table.schema if pa.types.is_integer(field.type)]
        pq.write_table(
            table,
            sink,
            column_encoding=dict.fromkeys(whole, "DELTA_BINARY_PACKED"),
            use_dictionary=["error"],
            compression={"error": "snappy"},
            write_statistics=False,
            write_batch_size=2**17,
            max_rows_per_page=2**17,
        )
    else:
        with pa.ipc.new_file(sink, table.schema) as writer:
            writer.write(table)
    return memoryview(sink.getvalue())


def answer(figures, body, format):
    table = read(body)
    successes, trials = (table[name].to_numpy().astype(float) for name in ("successes", "trials"))
    is_bad = ~((successes >= 0) & (successes <= trials))
    for name, values in figures(successes, trials - successes).items():
        table = table.append_column(name, pa.array(values, mask=is_bad | ~np.isfinite(values)))
    errors = pa.array(["bad_counts"]).take(pa.array(np.zeros(len(table), np.int8), mask=~is_bad))
    return write(table.append_column("error", errors), format)


def _route(path, figures):
    @router.post(path)
    async def endpoint(request: Request, format: Literal["parquet", "arrow"]) -> Response:
        return Response(answer(figures, await request.body(), format), media_type="application/octet-stream")


FIGURES = {
    "/posterior/table": posterior,
    "/bias-probability/table": bias_probability,
    "/model-comparison/table": model_comparison,
}
for path, figures in FIGURES.items():
    _route(path, figures)


def requests(rng, rows=ROWS):
    """One body for each workload, since each is large. Its counts seldom repeat."""
    trials = np.round(10 ** rng.uniform(1, 5, rows)).astype(np.int64)
    successes = rng.binomial(trials, rng.beta(8, 8, rows))
    table = pa.table({"id": np.arange(rows), "successes": successes, "trials": trials})
    pq.write_table(table, parquet := io.BytesIO())  # With the defaults, as a user would.
    bodies = {"parquet": parquet.getvalue(), "arrow": bytes(write(table, "arrow"))}
    return {
        f"{path.split('/')[1]} {format}": (f"{path}?format={format}", [body])
        for path in FIGURES
        for format, body in bodies.items()
    }
