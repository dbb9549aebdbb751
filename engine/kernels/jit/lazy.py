"""A kernel that is loaded, and if need be compiled, when it is first called."""

import ctypes
import functools
import sys
import threading
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm

from engine.kernels.jit import cache
from engine.kernels.jit.python_api import FASTCALL, PYTHON_FUNCTIONS
from engine.kernels.jit.sources import source_hash
from engine.kernels.jit.target import this_process
from engine.kernels.registry import Function


class _MethodDefinition(ctypes.Structure):
    """Python's `PyMethodDef`."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_builtin = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


@functools.cache
def _offer_symbols() -> None:
    """Tell LLVM where the functions that kernels call are. Windows does not let it look them up in the process."""
    for name in PYTHON_FUNCTIONS:
        llvm.add_symbol(name, ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value)
    if sys.platform == "win32":
        llvm.load_library_permanently("ucrtbase.dll")


def _as_builtin(function: Function, machine_code: bytes) -> Callable[..., Any]:
    """Load an object file into memory, and make a built-in function of its entry."""
    _offer_symbols()
    loader = llvm.create_mcjit_compiler(llvm.parse_assembly(""), this_process().machine())
    loader.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
    loader.finalize_object()
    address = loader.get_function_address(function.symbol)
    definition = _MethodDefinition(function.python.__name__.encode(), address, FASTCALL, None)
    # The function's `self`, which its code ignores, keeps the code and the definition alive.
    return _new_builtin(ctypes.addressof(definition), (loader, definition), None)


class LazyKernel:
    def __init__(self, function: Function) -> None:
        functools.update_wrapper(self, function.python)
        self.function = function
        self.loaded = False
        self._call: Callable[..., Any] = self._load_and_call
        self._loading = threading.Lock()
        if function.is_own:
            source_hash(function.module)  # Now, so that the hash is of what was imported and not of a later edit.

    def __call__(self, *arguments: Any) -> Any:
        return self._call(*arguments)

    def load(self, machine_code: bytes) -> None:
        """Use this code, which was compiled for this process, from now on."""
        with self._loading:
            if not self.loaded:
                self._call = _as_builtin(self.function, machine_code)
                self.loaded = True

    def load_from_cache(self) -> bool:
        """Returns whether the kernel is now loaded."""
        if not self.loaded and (machine_code := cache.read(self.function, this_process())):
            self.load(machine_code)
        return self.loaded

    def _load_and_call(self, *arguments: Any) -> Any:
        if not self.load_from_cache():
            from engine.kernels.compiler.backend import compile_kernel  # Importing numba takes a second.

            self.load(compile_kernel(self.function, this_process()))
        return self._call(*arguments)
