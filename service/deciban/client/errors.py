"""What a call can raise."""

from deciban.schemas.problem import Problem


class DecibanError(Exception):
    """A call that got no answer."""


class NoResponseError(DecibanError):
    """The service could not be reached, or did not respond in time. The cause is httpx's error."""


class ServiceError(DecibanError):
    """The service, or the library, answered with a problem."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status, self.code, self.errors = problem.status, problem.code, problem.errors

    def __str__(self) -> str:
        return f"{self.status} {self.code}: {self.problem.detail}"


class InvalidRequestError(ServiceError):
    """The request must change. `errors` names the fields."""


class AuthenticationError(ServiceError):
    """The service wants an API key, or a different one."""


class UnavailableError(ServiceError):
    """The service, or a proxy before it, could not answer now. The same request may work later."""


_KINDS: dict[int, type[ServiceError]] = {
    **dict.fromkeys([400, 413, 415, 422], InvalidRequestError),
    **dict.fromkeys([401, 403], AuthenticationError),
    **dict.fromkeys([408, 429, 502, 503, 504], UnavailableError),
}


def error_for(problem: Problem) -> ServiceError:
    return _KINDS.get(problem.status, ServiceError)(problem)
