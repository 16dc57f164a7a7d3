"""The `deciban` command. Each subcommand loads only what it needs."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence

from deciban.version import VERSION
lazy from deciban.api import commands
lazy from deciban.cli import ask


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] == "ask":
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Starting threads would only slow so short a job.
        atexit.register(gc.freeze)  # Or Python spends a tenth of its time on tidying up.
        # Its options depend on the question, so it reads them itself.
        sys.exit(ask.run(arguments[1:]))
    parser = _parser()
    options = vars(parser.parse_args(arguments))
    match options.pop("command"):
        case "compile":
            commands.compile_ahead()
        case "openapi":
            print(commands.openapi())
        case _:
            try:
                commands.serve(options)
            except commands.SettingsError as error:
                parser.exit(2, f"deciban: {error}\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="deciban",
        description="Score the statistical evidence in counts.",
        epilog="To begin: deciban ask posterior --successes 8 --trials 10",
    )
    parser.add_argument("--version", action="version", version=f"deciban {VERSION}")
    subcommands = parser.add_subparsers(dest="command", required=True)
    subcommands.add_parser("ask", help="answer a question about counts, or about a file of them")
    serve = subcommands.add_parser(
        "serve",
        help="start the service",
        epilog="Other settings are DECIBAN_* environment variables: see docs/operations.md.",
        argument_default=argparse.SUPPRESS,
    )
    serve.add_argument("--host", help="address to listen on (default: 127.0.0.1)")
    serve.add_argument("--port", help="port to listen on, or 0 for any free one (default: 8000)")
    serve.add_argument("--workers", help="number of worker processes (default: 1)")
    subcommands.add_parser("openapi", help="print the OpenAPI document")
    subcommands.add_parser("compile", help="compile the mathematics now, so that the first answer is quick")
    return parser
