"""Kernels and entries. This is the one file that reaches inside Numba, which is why its version is pinned."""

import copy
import functools
import importlib
import pickle
import sys
from collections.abc import Callable
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numba.core import codegen, compiler, compiler_machinery, serialize, typed_passes
from numba.core.compiler_lock import global_compiler_lock
from numba.core.imputils import lower_constant
from numba.core.registry import CPUDispatcher
from numba.core.runtime.nrt import rtsys
from numba.extending import models, register_model

from deciban.core.jit.cache import CachedCode
from deciban.core.jit.cpu import settle_cpu
from deciban.core.jit.progress import progress
from deciban.core.jit.signatures import argument_types

# The "numpy" error model gives infinities for a division by zero, as the formulas expect.
_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_BORROWED = (numba.types.Array, numba.types.BaseTuple)

ENTRIES: dict[str, Entry] = {}

settle_cpu()


class _KernelLibrary(codegen.JITCodeLibrary):
    """A kernel only ever runs inside an entry, so optimising it alone and making its machine code would be waste."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=True)
class _BorrowArrays(compiler_machinery.AnalysisPass):
    """A kernel that neither makes nor returns an array need not count references, which can cost more than it."""

    _name = "deciban_borrow_arrays"

    def __init__(self) -> None:
        pass

    def run_pass(self, state: Any) -> bool:
        def is_counted(kind: Any) -> bool:
            return bool(state.targetctx.data_model_manager[kind].contains_nrt_meminfo())

        made = [state.return_type, *(call.return_type for call in state.calltypes.values() if call)]
        others = [kind for kind in state.typemap.values() if not isinstance(kind, _BORROWED)]
        if not any(map(is_counted, made + others)):
            state.targetctx = state.targetctx.subtarget(enable_nrt=False)
        return False


class _KernelCompiler(compiler.Compiler):
    def define_pipelines(self) -> Any:
        library: Any = _KernelLibrary
        self.state.library = library(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        self.state.flags.no_compile = True
        (pipeline,) = compiler.Compiler.define_pipelines(self)
        pipeline.add_pass_after(_BorrowArrays, typed_passes.IRLegalization)
        pipeline.finalize()
        return [pipeline]


class _KernelDispatcher(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile the kernel again for each constant that it is passed."""
        plain: Any = numba.types.unliteral
        return super().get_call_template([*map(plain, args)], {name: plain(kws[name]) for name in kws})

    def add_overload(self, result: Any) -> None:
        """There is no machine code to register, so callers find the kernel by its description."""
        self.overloads[result.signature.args] = result._replace(entry_point=result.fndesc)
        self.targetctx.insert_user_function(result.fndesc, result.fndesc, [result.library])


class _FunctionType(numba.types.Dispatcher):
    """The type alone says which function is meant. Numba's own also holds an address, which cannot be cached."""


register_model(_FunctionType)(models.OpaqueModel)
lower_constant(_FunctionType)(lambda context, *_: context.get_dummy_value())


def _resolve_lazy_imports(function: Callable[..., Any]) -> None:
    """Numba reads a module's dictionary, where a lazy import is a placeholder until Python asks for it."""
    for name in function.__code__.co_names:
        getattr(sys.modules[function.__module__], name, None)


class Kernel:
    def __init__(self, function: Callable[..., Any], forceinline: bool) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": forceinline}
        self._dispatchers: list[Any] = []
        self._entries: dict[tuple[Any, ...], Entry] = {}

    @property
    def _numba_type_(self) -> Any:
        """One search may run inside another. Numba would take that for recursion, so it gets a second dispatcher."""
        if all(each.is_compiling for each in self._dispatchers):
            _resolve_lazy_imports(self._function)
            self._dispatchers.append(_KernelDispatcher(self._function, None, self._options, _KernelCompiler))
        return _FunctionType(next(each for each in self._dispatchers if not each.is_compiling))

    def __call__(self, *arguments: Any) -> Any:
        """From Python, as in a test, a kernel runs as an entry for the types that it is given."""
        types = tuple(map(numba.typeof, arguments))
        if types not in self._entries:
            self._entries[types] = Entry(self._function, types)
        return self._entries[types](*arguments)


class Entry:
    def __init__(self, function: Callable[..., Any], types: tuple[Any, ...] | None = None) -> None:
        functools.update_wrapper(self, function)
        self._function, self._types = function, types
        self._call: Any = self._load_and_call
        self._dispatcher: Any = None
        self._symbol = f"{function.__module__}:{function.__qualname__}"
        if types is None:
            ENTRIES[self._symbol] = self

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        try:
            return self._call(*arguments, **named)
        except TypeError:  # Compiled code takes only arrays that are contiguous and writable.
            return self._call(
                *map(_conformed, arguments), **{name: _conformed(named[name]) for name in named}
            )

    def _load_and_call(self, *arguments: Any, **named: Any) -> Any:
        return self.load()(*arguments, **named)

    @property
    def _numba_type_(self) -> Any:
        return _FunctionType(self.load())

    def load(self) -> Any:
        """Read the machine code from the cache, or else compile it. Either brings in the entries that it calls."""
        with global_compiler_lock:
            if self._dispatcher is None:
                function, types = self._function, self._types or argument_types(self._function)
                dispatcher: Any = CPUDispatcher(function, None, _OPTIONS | {"nogil": True})
                machine = dispatcher.targetctx.codegen().magic_tuple()
                cached = CachedCode(function.__module__, function.__name__, (machine, str(types)))
                if code := cached.read():
                    _restore(dispatcher, code)
                else:
                    cached.write(_compile(dispatcher, types))
                dispatcher.disable_compile()
                if self._types is None:
                    _link_by_name(dispatcher, self._symbol)
                self._call = self._dispatcher = dispatcher
        return self._dispatcher


class InlinedEntry(Entry):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._kernel = Kernel(function, forceinline=True)

    @property
    def _numba_type_(self) -> Any:
        return self._kernel._numba_type_


def _conformed(argument: Any) -> Any:
    return (
        np.require(argument, requirements=("C", "A", "W", "E"))
        if isinstance(argument, np.ndarray)
        else argument
    )


def _compile(dispatcher: Any, types: tuple[Any, ...]) -> bytes:
    progress.begin_function()
    _resolve_lazy_imports(dispatcher.py_func)
    dispatcher.compile(types)
    progress.compiled += 1
    (result,) = dispatcher.overloads.values()
    if result.library.has_dynamic_globals:
        raise ValueError(f"{dispatcher.__name__} cannot be cached. Pass its large array as an argument.")
    callees = [each.name for each in result.library._final_module.functions if each.name in ENTRIES]
    return pickle.dumps((callees, serialize.dumps(result._reduce())))


def _restore(dispatcher: Any, code: bytes) -> None:
    callees, reduced = pickle.loads(code)
    for symbol in callees:
        importlib.import_module(symbol.partition(":")[0])
        ENTRIES[symbol].load()
    # Running needs only Numba's runtime. The rest of its compiler, which imports much of SciPy, stays unloaded.
    rtsys.initialize(dispatcher.targetctx)
    result = compiler.CompileResult._rebuild(dispatcher.targetctx, *pickle.loads(reduced))
    dispatcher.targetctx.insert_user_function(result.entry_point, result.fndesc)
    dispatcher.add_overload(result)


def _link_by_name(dispatcher: Any, symbol: str) -> None:
    """Have compiled callers jump to this function's machine code.

    By default Numba copies a callee's code into each caller and optimises it again, so that the time to compile
    and to load grows with the depth of the calls. Its own symbols vary between runs, so they cannot be cached.
    """
    (result,) = dispatcher.overloads.values()
    llvmlite.binding.add_symbol(symbol, result.library.get_pointer_to_function(result.fndesc.mangled_name))
    declaration = copy.copy(result.fndesc)
    declaration.mangled_name = symbol
    dispatcher.targetctx.remove_user_function(result.entry_point)
    dispatcher.targetctx.insert_user_function(result.entry_point, declaration)
