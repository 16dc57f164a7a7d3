"""Typed clients for a running service, and the errors that they and the library raise."""

from deciban.client.errors import (
    AuthenticationError,
    DecibanError,
    InvalidRequestError,
    NoResponseError,
    ServiceError,
    UnavailableError,
)
lazy from deciban.client.clients import AsyncClient, Client

__all__ = [
    "AsyncClient",
    "AuthenticationError",
    "Client",
    "DecibanError",
    "InvalidRequestError",
    "NoResponseError",
    "ServiceError",
    "UnavailableError",
]
