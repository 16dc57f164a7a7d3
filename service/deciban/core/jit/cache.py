"""Machine code on disk, one file for each function and kind of machine.

Numba's own cache misses a change in a callee's file, fails on a damaged file, and can be adjusted only for the
whole process. Here a file that is missing, stale or damaged is simply compiled again.
"""

import ast
import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

import numba
from numba.misc.appdirs import user_cache_dir


def _imported_names(source: bytes, package: str) -> Iterator[str]:
    """Everything that may be a module among a file's imports: plain, lazy or relative."""
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            origin = importlib.util.resolve_name("." * statement.level + (statement.module or ""), package)
            yield origin
            yield from (f"{origin}.{alias.name}" for alias in statement.names)


@functools.cache
def _read_module(file: Path, root: Path) -> tuple[bytes, list[Path]]:
    """The hash of a file, and the files under `root` that it imports."""
    source = file.read_bytes()
    names = _imported_names(source, ".".join(file.parent.relative_to(root).parts))
    # The top package's own file names everything public, and holds nothing that is compiled.
    top = f"{file.relative_to(root).parts[0]}."
    places = [root.joinpath(*name.split(".")) for name in names if name.startswith(top)]
    files = [each for place in places for each in (place.with_suffix(".py"), place / "__init__.py")]
    return hashlib.sha256(source).digest(), [each for each in files if each.is_file()]


@functools.cache
def fingerprint(file: Path, root: Path) -> str:
    """A hash of a module and of all that it imports from its own package, wherever that is installed."""
    files = [file]
    for each in files:
        files.extend(imported for imported in _read_module(each, root)[1] if imported not in files)
    return hashlib.sha256(b"".join(_read_module(each, root)[0] for each in files)).hexdigest()[:24]


class CachedCode:
    """One function's file. `variant` holds whatever else its machine code depends on."""

    def __init__(self, module: str, name: str, variant: object) -> None:
        file = Path(sys.modules[module].__file__ or "")
        stamp = fingerprint(file, file.parents[module.count(".") + (file.stem == "__init__")])
        variant = (variant, numba.__version__, sys.implementation.cache_tag)
        filename = f"{module}.{name}.{hashlib.sha256(repr(variant).encode()).hexdigest()[:12]}.code"
        self._stamp = stamp.encode()
        # Several installs may share a folder outside the source, so each version has its own place there.
        chosen = os.environ.get("NUMBA_CACHE_DIR")
        self._paths = [
            (Path(chosen, "deciban", stamp) if chosen else file.with_name("__pycache__")) / filename,
            Path(user_cache_dir("deciban", appauthor=False), stamp, filename),
        ]

    def _checksum(self, code: bytes) -> bytes:
        return hashlib.sha256(self._stamp + code).hexdigest().encode()

    def read(self) -> bytes | None:
        for path in self._paths:
            with contextlib.suppress(OSError):
                checksum, _, code = path.read_bytes().partition(b"\n")
                if checksum == self._checksum(code):
                    return code
        return None

    def write(self, code: bytes) -> None:
        """To the first place that allows it. If none does, the next process compiles again."""
        for path in self._paths:
            draft = path.with_name(uuid.uuid4().hex)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(self._checksum(code) + b"\n" + code)
                draft.replace(path)
            except OSError:
                with contextlib.suppress(OSError):
                    draft.unlink()
            else:
                return
