"""What `deciban serve`, `compile` and `openapi` do. Nothing heavy loads until one is called."""

import json
import os
from collections.abc import Mapping

from deciban.api.logs import configure_logging
from deciban.api.settings import Settings, SettingsError, read_settings
lazy from deciban.api import app, loading, server

__all__ = ["SettingsError", "compile_ahead", "openapi", "serve"]


def serve(options: Mapping[str, str]) -> None:
    configure_logging()
    settings = read_settings(os.environ, options)
    # Read when NumPy loads. The service scales by processes, which BLAS's threads would only hinder.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    server.serve(settings)


def compile_ahead() -> None:
    loading.compile_here()


def openapi() -> str:
    return json.dumps(app.create_app(Settings(access_log=False)).openapi(), indent=2)
