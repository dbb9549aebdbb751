"""LLVM code to machine code."""

import llvmlite.binding as llvm
from numba.core.compiler_lock import global_compiler_lock

from engine.kernels.compiler.frontend import translate
from engine.kernels.jit import cache
from engine.kernels.jit.target import Target
from engine.kernels.registry import Function


def emit(bitcode: bytes, target: Target) -> bytes:
    """An optimised object file. No optimisation here changes a floating-point result."""
    with global_compiler_lock:
        machine = target.machine()
        module = llvm.parse_bitcode(bitcode)
        module.triple = machine.triple
        module.data_layout = str(machine.target_data)
        options = llvm.create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization = True
        options.slp_vectorization = False
        passes = llvm.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
        return machine.emit_object(module)


def compile_kernel(kernel: Function, target: Target) -> bytes:
    """A kernel's object file. Both steps are cached, so a further target costs only the second."""
    with global_compiler_lock:
        if machine_code := cache.read(kernel, target):
            return machine_code
        bitcode = cache.read(kernel)
        if bitcode is None:
            bitcode = translate(kernel)
            cache.write(bitcode, kernel)
        machine_code = emit(bitcode, target)
        cache.write(machine_code, kernel, target)
        return machine_code
