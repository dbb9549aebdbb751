"""The decorators that compile.

Compiled code never allocates. Its callers own every buffer, so it is built without numba's reference counting,
which would otherwise cost an atomic operation for each array of each tuple at each call. One consequence:
a function cannot return an array that it was not given as an argument.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import codegen, compiler, types
from numba.core.typing.templates import infer_global
from numba.extending import models, register_model

from engine.kernels.cache import attach_cache

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "nogil": True, "_nrt": False, "no_cfunc_wrapper": True}


class _HelperType(types.Dispatcher):  # type: ignore[misc]
    """Widens whole-number arguments, so that a helper compiles once and not for each literal and width."""

    def __init__(self, dispatcher: Any) -> None:
        super().__init__(dispatcher)
        self._keep_alive = dispatcher

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        widened = tuple(types.int64 if isinstance(arg, types.Integer) else types.unliteral(arg) for arg in args)
        return super().get_call_type(context, widened, kws)


register_model(_HelperType)(models.OpaqueModel)


class _HelperLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A helper only ever runs as part of a kernel, so it is optimised and made into machine code there, once."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()
        self._finalized = False
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def _as_helper(function: _Function, inline: bool) -> _Function:
    if not numba.config.DISABLE_JIT:
        dispatcher = numba.njit(
            forceinline=inline, no_cpython_wrapper=True, pipeline_class=_HelperCompiler, **_OPTIONS
        )(function)
        infer_global(function, _HelperType(dispatcher))
    return function


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    dispatcher = numba.njit(forceinline=False, **_OPTIONS)(function)
    attach_cache(dispatcher, function)
    return cast(_Function, dispatcher)


def helper(function: _Function) -> _Function:
    """Compile a function into the kernels that call it. Called from Python, it runs as plain Python."""
    return _as_helper(function, inline=False)


def inlined(function: _Function) -> _Function:
    """A `helper` on a hot path, where a call would copy its tuples of arrays."""
    return _as_helper(function, inline=True)
