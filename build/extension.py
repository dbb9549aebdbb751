"""Compiles every kernel for a system, and joins them into one extension module."""

import functools
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from linking import link
from llvmlite import ir
from systems import System

from engine.kernels.compiler.backend import emit
from engine.kernels.compiler.entry import ENTRY_TYPE, python_function
from engine.kernels.extension import EXTENSION_NAME
from engine.kernels.jit import cache
from engine.kernels.jit.catalogue import find_kernels
from engine.kernels.jit.pool import Job, Pool
from engine.kernels.jit.python_api import FASTCALL
from engine.kernels.preparation import Preparation
from game.cli.terminal import progress_bar

_POINTER = ir.IntType(8).as_pointer()
_INT = ir.IntType(32)
_WORD = ir.IntType(64)
_STABLE_ABI = 3
"""`PYTHON_ABI_VERSION`."""
_SHORT_NAME = EXTENSION_NAME.rpartition(".")[2]
_INITIALISER = f"PyInit_{_SHORT_NAME}"


def compile_kernels(packages: Sequence[str], system: System, left_out: Sequence[str]) -> dict[str, bytes]:
    """Object files by the symbol of their kernel. They are cached, so only changed kernels take time."""
    objects: dict[str, bytes] = {}
    jobs = []
    for listed in find_kernels(packages):
        function = listed.kernel.function
        if any(function.module.startswith(f"{package}.") for package in left_out):
            continue
        if cached := cache.read(function, system.target):
            objects[function.symbol] = cached
        else:
            jobs.append(Job(listed, system.target, functools.partial(objects.__setitem__, function.symbol)))
    Pool().submit(jobs)
    with progress_bar(f"Compiling for {system.name}") as show:
        Preparation(jobs).wait(show)
    return dict(sorted(objects.items()))


def _variable(module: Any, value: Any) -> Any:
    """A pointer to a value that is stored in the module."""
    variable = ir.GlobalVariable(module, value.type, module.get_unique_name("data"))
    variable.initializer = value
    variable.linkage = "internal"
    variable.align = 8
    return variable.bitcast(_POINTER)


def _string(module: Any, text: str) -> Any:
    letters = bytearray(f"{text}\0", "ascii")
    return _variable(module, ir.Constant(ir.ArrayType(ir.IntType(8), len(letters)), letters))


def _module_table(symbols: Sequence[str], system: System) -> bytes:
    """The object file that makes a module of the kernels: a `PyMethodDef` each, a `PyModuleDef` and `PyInit_`."""
    module = ir.Module(_SHORT_NAME)
    null = _POINTER(None)
    methods = [
        ir.Constant.literal_struct(
            [_string(module, symbol), ir.Function(module, ENTRY_TYPE, symbol).bitcast(_POINTER), _INT(FASTCALL), null]
        )
        for symbol in symbols
    ]
    methods.append(ir.Constant.literal_struct([null, null, _INT(0), null]))
    head = [_WORD(1), null, null, _WORD(0), null]  # PyModuleDef_HEAD_INIT
    name = _string(module, EXTENSION_NAME)
    doc = null
    state_size = _WORD(-1)
    table = _variable(module, ir.Constant.literal_array(methods))
    unused_hooks = [null] * 4
    definition = _variable(module, ir.Constant.literal_struct([*head, name, doc, state_size, table, *unused_hooks]))

    builder = ir.IRBuilder(ir.Function(module, ir.FunctionType(_POINTER, []), _INITIALISER).append_basic_block())
    builder.ret(builder.call(python_function(module, "PyModule_Create2"), [definition, _INT(_STABLE_ABI)]))
    if system.family == "windows":  # Code that uses floating point refers to this, which a C library would define.
        ir.GlobalVariable(module, _INT, "_fltused").initializer = _INT(0)
    return emit(llvm.parse_assembly(str(module)).as_bitcode(), system.target)


def build_extension(packages: Sequence[str], system: System, root: Path, left_out: Sequence[str] = ()) -> Path:
    """Write the extension with these packages' kernels to its place under `root`, which holds `engine`.

    The kernels of the subpackages in `left_out` are not included.
    """
    objects = compile_kernels(packages, system, left_out)
    objects["module"] = _module_table(list(objects), system)
    suffix = ".pyd" if system.family == "windows" else ".abi3.so"
    library = root.joinpath(*EXTENSION_NAME.split(".")).with_suffix(suffix)
    with tempfile.TemporaryDirectory() as scratch:
        # Short names, since Windows limits the length of a command.
        files = [Path(scratch, f"{number}.o") for number in range(len(objects))]
        for file, code in zip(files, objects.values(), strict=True):
            file.write_bytes(code)
        library.write_bytes(link(files, _INITIALISER, library.name, system))
    return library
