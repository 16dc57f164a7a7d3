"""Shorthand for the named examples that Swagger UI offers."""

from typing import Any

from deciban.questions.question import Example


def example(summary: str, description: str, **body: Any) -> Example:
    return {"summary": summary, "description": description, "value": body}


def counts(successes: int, trials: int) -> dict[str, int]:
    return {"successes": successes, "trials": trials}


def point(value: float) -> dict[str, Any]:
    return {"type": "point", "value": value}


def hypotheses(**priors: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"name": name, "prior": prior} for name, prior in priors.items()]


FAIR_OR_ANY_COIN = hypotheses(fair=point(0.5), biased={"type": "uniform"})
FAIR_OR_SEVENTY_PERCENT = hypotheses(fair=point(0.5), seventy_percent=point(0.7))
UNRELIABLE_TEST = hypotheses(absent=point(0.2), present=point(0.8))
SHARED_ERRORS = hypotheses(
    absent={"type": "beta_mean", "mean": 0.2, "concentration": 9},
    present={"type": "beta_mean", "mean": 0.8, "concentration": 9},
)

# Made up: defects in 200 parts from each of 60 machines, three of which are faulty.
_DEFECTS = """
3 5 2 4 4 1 6 3 2 19 4 3 7 2 3 5 1 4 3 2 8 3 4 2 5 3 0 4 24 3
2 6 3 4 1 5 3 2 4 9 3 2 5 4 3 16 2 4 3 1 6 3 5 2 4 3 7 2 3 4
"""
MACHINES: dict[str, Any] = {"successes": [int(count) for count in _DEFECTS.split()], "trials": 200}
