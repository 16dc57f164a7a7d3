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
