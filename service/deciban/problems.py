"""The error that ends a request, whichever way the request came in."""

from collections.abc import Sequence

from deciban.schemas.problem import FieldError, Problem


class ProblemError(Exception):
    def __init__(self, status: int, code: str, detail: str, errors: Sequence[FieldError] = ()) -> None:
        super().__init__(status, code, detail, errors)
        self.problem = Problem(
            type=f"urn:deciban:problem:{code}",
            title=code.replace("_", " ").capitalize(),
            status=status,
            detail=detail,
            code=code,
            errors=list(errors),
        )

    def __str__(self) -> str:
        return self.problem.detail
