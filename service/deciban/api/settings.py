"""The DECIBAN_* environment variables."""

import difflib
import logging
from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

PREFIX = "DECIBAN_"
MEBIBYTE = 2**20
MISSPELLING_SIMILARITY = 0.8

CommaSeparated = BeforeValidator(
    lambda value: [item.strip() for item in value.split(",")] if isinstance(value, str) else value
)
Seconds = Annotated[float, Field(gt=0, le=3600)]
ApiKey = Annotated[str, StringConstraints(min_length=16, pattern=r"^[!-~]+$")]
Origin = Annotated[str, StringConstraints(pattern=r"^(\*|https?://[^/\s]+)$")]


class SettingsError(Exception):
    """The message names each bad variable."""


class Settings(BaseModel):
    """docs/operations.md says what each one does."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8000, ge=0, le=65535)
    workers: int = Field(default=1, ge=1, le=256)

    api_keys: Annotated[tuple[ApiKey, ...], CommaSeparated] = Field(default=(), repr=False)
    cors_origins: Annotated[tuple[Origin, ...], CommaSeparated] = ()
    access_log: bool = True

    max_body_bytes: int = Field(default=48 * MEBIBYTE, ge=1024)
    max_buffered_bytes: int = Field(default=256 * MEBIBYTE, ge=1024)
    max_memory_bytes: int = Field(default=1350 * MEBIBYTE, ge=768 * MEBIBYTE)
    transfer_seconds: Seconds = 30

    compute_processes: int = Field(default=2, ge=1, le=256)
    queue_length: int = Field(default=4096, ge=0)
    queue_seconds: Seconds = 10
    compute_seconds: Seconds = 60

    drain_seconds: int = Field(default=2, ge=0, le=3600)


def read_settings(environment: Mapping[str, str], options: Mapping[str, str]) -> Settings:
    """Read the environment, with command-line options on top of it."""
    values, origins = {}, {}
    for variable, value in environment.items():
        if not variable.startswith(PREFIX):
            continue
        name = variable.removeprefix(PREFIX).lower()
        if name in Settings.model_fields:
            values[name], origins[name] = value, variable
        elif meant := difflib.get_close_matches(name, Settings.model_fields, 1, MISSPELLING_SIMILARITY):
            raise SettingsError(f"{variable} is not a setting. Did you mean {PREFIX}{meant[0].upper()}?")
        else:
            logging.getLogger(__name__).warning("%s is not a setting, and is ignored.", variable)
    for name, value in options.items():
        values[name], origins[name] = value, f"--{name}"

    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        faults = (f"{origins[str(fault['loc'][0])]}: {fault['msg']}." for fault in error.errors())
        raise SettingsError(" ".join(faults)) from None
    if settings.max_buffered_bytes < settings.max_body_bytes:
        raise SettingsError(f"{PREFIX}MAX_BUFFERED_BYTES must be at least {PREFIX}MAX_BODY_BYTES.")
    return settings
