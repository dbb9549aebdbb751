"""Our own copies of numba's contexts and flags, with short cuts. A host program's numba uses the originals."""

import copy
from typing import Any

from numba.core import callconv, compiler, cpu, types, typing
from numba.core.registry import cpu_target

from engine.kernels.compiler.arrays import item_access


class _TypingContext(typing.Context):  # type: ignore[misc]
    """Remembers the type of each call. numba would try every template of `+` again at each `+`, and in each round."""

    signatures: dict[Any, Any]

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or isinstance(function, str):  # A name is an operation with a constant, such as a slice.
            return super().resolve_function_type(function, arguments, keywords)
        key = function, tuple(arguments)
        if key not in self.signatures:
            self.signatures[key] = super().resolve_function_type(function, arguments, keywords)
        return self.signatures[key]


class _CallConvention(callconv.CPUCallConv):  # type: ignore[misc]
    def build_excinfo_struct(self, exception: Any, arguments: Any, _place: Any, _function: Any) -> Any:
        """Leave out the place of a `raise`, which would put this machine's paths into a wheel."""
        return exception, arguments, None


class _TargetContext(cpu.CPUContext):  # type: ignore[misc]
    @property
    def call_conv(self) -> _CallConvention:
        return _CallConvention(self)

    def get_function(self, function: Any, signature: Any, _firstcall: bool = True) -> Any:
        operation = function.typing_key if isinstance(function, types.Function) else function
        return item_access(self, operation, signature) or super().get_function(function, signature, _firstcall)


class Flags(compiler.Flags):  # type: ignore[misc]
    """The options that kernels are compiled with. numba hashes and compares them at every operation that it types."""

    def __hash__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Flags) and self._values == other._values


def new_flags(inline: bool) -> Flags:
    flags = Flags()
    flags.nrt = False
    flags.error_model = "numpy"
    flags.forceinline = inline
    flags.no_compile = True
    flags.no_cpython_wrapper = True
    flags.no_cfunc_wrapper = True
    return flags


def new_contexts() -> tuple[Any, Any]:
    """A typing context and a target context. They share their tables of declarations with numba's."""
    cpu_target.target_context.refresh()
    typing_context = copy.copy(cpu_target.typing_context)
    typing_context.__class__ = _TypingContext
    typing_context.signatures = {}
    target_context = cpu_target.target_context.subtarget(error_model=cpu_target.target_context.error_model)
    target_context.__class__ = _TargetContext
    return typing_context, target_context
