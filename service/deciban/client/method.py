"""A method that is written once, and works on both clients and on the library."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, Protocol, overload

from deciban.client.calls import Call


class Sender(ABC):
    batch_rows: int

    @abstractmethod
    def send(self, call: Call[Any]) -> Any: ...


class _Awaiting(Protocol):
    async def aclose(self) -> None: ...


class Method[**Parameters, Result]:
    """Wraps a function that describes a call. It gives the result, or on an `AsyncClient` a coroutine for it."""

    def __init__(self, describe: Callable[Concatenate[Any, Parameters], Call[Result]]) -> None:
        @functools.wraps(describe)
        def method(sender: Sender, /, *arguments: Parameters.args, **fields: Parameters.kwargs) -> Any:
            return sender.send(describe(sender, *arguments, **fields))

        self._method = method

    @overload
    def __get__(self, sender: None, owner: type) -> Callable[..., Any]: ...
    @overload
    def __get__(
        self, sender: _Awaiting, owner: type
    ) -> Callable[Parameters, Coroutine[Any, Any, Result]]: ...
    @overload
    def __get__(self, sender: Sender, owner: type) -> Callable[Parameters, Result]: ...
    def __get__(self, sender: Any, owner: type) -> Callable[..., Any]:
        bound: Callable[..., Any] = self._method.__get__(sender, owner)
        return bound
