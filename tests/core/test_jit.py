"""The compiler and its cache, on a toy package. A fresh import of it stands for a new process."""

import importlib
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import llvmlite.binding
import numba
import numpy as np
import pytest

from deciban.core import jit
from deciban.core.jit import cache, cpu, functions
from deciban.core.jit.progress import Progress
from deciban.errors import RefusalError

HELPER = """
from deciban.core.jit import entry, kernel

@kernel
def factor(): return 2.0

@entry
def offset() -> float: return 1.0
"""
MAIN = """
from typing import NamedTuple
from deciban.core.jit import Column, entry
from deciban.core.numerics.search import AccuracyError
{imports}

type Values = Column

class Pair(NamedTuple):
    first: float
    rest: Values

@entry
def scaled(value: float) -> float: return {prefix}factor() * value + {prefix}offset()

@entry
def last(pair: Pair, values: Values) -> float: return pair.first + values[-1]

@entry
def fail() -> None: raise AccuracyError("It ran out of steps.")

@entry
def wait_for(flags: Column) -> bool:
    flags[0] = 1.0
    for _ in range(10**9):
        if flags.copy()[1]:
            return True
    return False
"""


class Toy:
    def __init__(self, folder, monkeypatch):
        self.package, self.cache, self.home = folder / "toy", folder / "cache", folder / "home"
        self._monkeypatch = monkeypatch
        self.package.mkdir()
        (self.package / "__init__.py").touch()
        (self.package / "helper.py").write_text(HELPER)
        self.write_main("from toy.helper import factor, offset")
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(self.cache))
        monkeypatch.setattr(cache, "user_cache_dir", lambda *_, **__: self.home)

    def write_main(self, imports, prefix=""):
        (self.package / "main.py").write_text(MAIN.format(imports=imports, prefix=prefix))

    def forget(self):
        for registry in (sys.modules, functions.ENTRIES):
            for name in [name for name in registry if name.partition(".")[0] == "toy"]:
                del registry[name]
        cache.fingerprint.cache_clear()
        cache._read_module.cache_clear()

    def start(self):
        self.forget()
        self.progress, self.messages = Progress(), []
        self.progress.report = self.messages.append
        self._monkeypatch.setattr(functions, "progress", self.progress)
        return importlib.import_module("toy.main")

    def run(self):
        """The answer, and how many functions were compiled for it."""
        return self.start().scaled(3), self.progress.compiled


@pytest.fixture
def toy(tmp_path, monkeypatch):
    toy = Toy(tmp_path, monkeypatch)
    yield toy
    toy.forget()


def test_only_what_is_called_is_compiled_and_only_once(toy):
    main = toy.start()
    assert (toy.progress.compiled, toy.messages) == (0, [])
    assert (main.scaled(3), main.scaled(value=4.0), toy.progress.compiled) == (7, 9, 2)
    assert toy.messages[0].startswith("Compiling")
    assert len(list(toy.cache.rglob("*.code"))) == 2
    assert not list(toy.package.rglob("*.code"))
    assert (toy.run(), toy.messages) == ((7, 0), [])


def test_a_new_process_loads_an_entry_with_those_it_calls_and_without_the_compiler(toy):
    toy.run()
    program = "import sys, toy.main; print(toy.main.scaled(3), 'scipy.linalg' in sys.modules)"
    paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, "-c", program], env=os.environ | paths, capture_output=True)
    assert (done.stdout.split(), done.stderr) == ([b"7.0", b"False"], b"")


@pytest.mark.parametrize(
    "imports, prefix",
    [
        ("lazy from toy.helper import factor, offset", ""),
        ("from .helper import (\n    factor,\n    offset,\n)", ""),
        ("from . import helper", "helper."),
        ("import toy.helper", "toy.helper."),
    ],
)
def test_a_change_in_a_callees_file_is_seen(toy, imports, prefix):
    toy.write_main(imports, prefix)
    assert toy.run() == (7, 2)
    (toy.package / "helper.py").write_text(HELPER.replace("2.0", "5.0"))
    assert toy.run() == (16, 2)


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda code: code[: len(code) // 2], lambda code: code[:-9] + b"x" * 9]
)
def test_a_damaged_file_is_compiled_again(toy, damage):
    toy.run()
    (file,) = toy.cache.rglob("*scaled*")
    file.write_bytes(damage(file.read_bytes()))
    assert [toy.run(), toy.run()] == [(7, 1), (7, 0)]


def test_a_read_only_install_is_used_and_another_cpu_gets_the_users_folder(toy, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    toy.run()
    installed = sorted(toy.package.rglob("*.code"))
    write = type(toy.package).write_bytes

    def write_outside_install(path, data):  # Permissions would not stop a test that runs as root.
        if path.is_relative_to(toy.package):
            raise PermissionError
        return write(path, data)

    monkeypatch.setattr(type(toy.package), "write_bytes", write_outside_install)
    assert (len(installed), toy.run()) == (2, (7, 0))
    monkeypatch.setattr(numba.core.codegen.CPUCodegen, "magic_tuple", lambda _: "another")
    assert [toy.run(), toy.run()] == [(7, 2), (7, 0)]
    assert sorted(toy.package.rglob("*.code")) == installed
    assert len(list(toy.home.rglob("*.code"))) == 2


def test_with_nowhere_to_write_it_still_answers(toy):
    toy.cache.touch()
    toy.home.touch()
    assert toy.run() == (7, 2)


def test_the_host_programs_numba_is_left_alone():
    assert not numba.config.CACHE_LOCATOR_CLASSES


def test_arrays_may_be_read_only_or_strided_but_not_of_another_type(toy):
    main, values = toy.start(), np.arange(6.0)
    pair = main.Pair(1.0, values.copy())
    values.flags.writeable = False
    assert (main.last(pair, values), main.last(pair, values[::2])) == (6, 5)
    with pytest.raises(TypeError):
        main.last(pair, np.arange(6))


def test_threads_that_call_at_once_compile_once(toy):
    main, barrier = toy.start(), threading.Barrier(8)

    def call(value):
        barrier.wait()
        return main.scaled(value)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(call, range(8))) == list(range(1, 17, 2))
    assert toy.progress.compiled == 2


def test_python_runs_while_compiled_code_does(toy):
    main, flags = toy.start(), np.zeros(2)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(main.wait_for, flags)
        while not (flags[0] or waiting.done()):
            pass
        flags[1] = 1.0
        assert waiting.result()


def test_not_converging_is_a_refusal_that_can_cross_processes(toy):
    with pytest.raises(RefusalError) as raised:
        toy.start().fail()
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.detail) == ("accuracy_not_reached", raised.value.detail)
    assert "It ran out of steps." in error.detail


def test_after_compile_all_no_entry_is_left_to_load():
    jit.compile_all()
    assert functions.ENTRIES["deciban.core.estimate:estimate_rows"]._dispatcher is not None
    assert all(entry._dispatcher is not None for entry in functions.ENTRIES.values())
    assert jit.compile_all() is False


@pytest.mark.parametrize(
    ("asked", "is_installed", "lacking", "chosen"),
    [
        ("generic", True, None, "x86-64-v3"),
        ("generic", True, "fma", "generic"),
        ("generic", True, "avx2", "generic"),
        ("generic", False, None, "generic"),
        ("znver3", True, None, "znver3"),
    ],
)
def test_fast_code_is_chosen_only_if_it_is_installed_and_can_run(
    monkeypatch, asked, is_installed, lacking, chosen
):
    host = SimpleNamespace(get=lambda feature: feature != lacking)
    monkeypatch.setattr(llvmlite.binding, "get_host_cpu_features", lambda: host)
    monkeypatch.setattr(cpu, "FAST_LEVEL_MARK", SimpleNamespace(exists=lambda: is_installed))
    monkeypatch.setattr(numba.core.config, "reload_config", lambda: None)
    monkeypatch.setattr(os, "environ", {"NUMBA_CPU_NAME": asked})
    cpu.settle_cpu()
    assert os.environ["NUMBA_CPU_NAME"] == chosen
