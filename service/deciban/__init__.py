"""deciban scores the statistical evidence in counts. Each name loads on first use; `__init__.pyi` lists them."""

import importlib.util
from typing import Any

from deciban.version import VERSION
lazy from deciban.api.app import create_app
lazy from deciban.client.clients import AsyncClient, Client
lazy from deciban.client.methods import method_names
lazy from deciban.library import LIBRARY

__version__ = VERSION


def __getattr__(name: str) -> Any:
    # `from deciban import engine` asks here first, and must not load the catalogue while that is loading.
    if (
        not name.startswith("_")
        and not importlib.util.find_spec(f"{__name__}.{name}")
        and name in method_names()
    ):
        return getattr(LIBRARY, name)
    raise AttributeError(f"module 'deciban' has no attribute {name!r}")


def __dir__() -> list[str]:
    return ["AsyncClient", "Client", "create_app", *method_names()]
