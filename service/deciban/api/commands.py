"""What `deciban serve`, `compile` and `openapi` do. Nothing heavy loads until one is called."""

import json
import os
from collections.abc import Mapping

from deciban.api.loading import load_application
from deciban.api.logs import configure_logging
from deciban.api.settings import Settings, SettingsError, read_settings
lazy from deciban.api import server

__all__ = ["SettingsError", "compile_ahead", "openapi", "serve"]


def serve(options: Mapping[str, str]) -> None:
    configure_logging()
    settings = read_settings(os.environ, options)
    server.serve(load_application(settings)[0], settings)


def compile_ahead() -> None:
    configure_logging()
    load_application(Settings())


def openapi() -> str:
    return json.dumps(load_application(Settings())[0].document, indent=2)
