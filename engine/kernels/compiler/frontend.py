"""Python to LLVM code, with numba's type inference and lowering, and with none of its machine code.

numba would optimise and emit every function by itself, and again inside each caller. Here a function is only
translated. Its kernel is then linked from the translations and optimised once.
"""

import functools
import inspect
from typing import Any

import llvmlite.binding as llvm
from numba.core import cgutils, compiler, typed_passes, types, untyped_passes
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import PassManager
from numba.core.runtime import rtsys
from numba.extending import models, register_model

from engine.kernels.compiler import intrinsics  # noqa: F401 (importing it registers them)
from engine.kernels.compiler.contexts import new_contexts, new_flags
from engine.kernels.compiler.data_types import numba_type
from engine.kernels.compiler.entry import entry_module
from engine.kernels.registry import FUNCTIONS, Function

_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.AnnotateTypes,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)
"""Those of numba's passes that kernels need. The rest serve closures, `with` blocks, array expressions and the like."""

_contexts = functools.cache(new_contexts)


class _Library:
    """Stands in for numba's code library. It keeps a function's LLVM code and the libraries of what that calls."""

    recorded_timings = None

    def __init__(self, codegen: Any) -> None:
        self.codegen = codegen
        self.modules: list[Any] = []
        self.callees: dict[Any, None] = {}
        self._reload_init: set[Any] = set()

    def create_ir_module(self, name: str) -> Any:
        return self.codegen._create_empty_module(name)

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(llvm.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def add_linking_library(self, library: Any) -> None:
        if library is not rtsys.library:  # Kernels never allocate, so they need none of numba's run time.
            self.callees[library] = None


class _Compiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = PassManager("kernel")
        pipeline._ENFORCING = False  # It would analyse the function again after each pass, to check numba itself.
        for each in _PASSES:
            pipeline.add_pass(each)
        pipeline.finalize()
        return [pipeline]


class _FunctionType(types.Callable, types.Opaque):  # type: ignore[misc]
    """The type of a kernel or helper where compiled code names it. Typing a call translates the function."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self.translations: dict[tuple[Any, ...], Any] = {}
        super().__init__(function.name)

    @property
    def key(self) -> Function:
        return self._function

    def translate(self, argument_types: tuple[Any, ...]) -> Any:
        """numba's result for these types, which is made once."""
        if argument_types not in self.translations:
            typing_context, context = _contexts()
            library = _Library(context.codegen())
            flags = new_flags(self._function.inline)
            translator = _Compiler(typing_context, context, library, argument_types, None, flags, {})
            result = translator.compile_extra(self._function.python)
            context.insert_user_function((self, argument_types), result.fndesc, [library])
            self.translations[argument_types] = result
        return self.translations[argument_types]

    def get_call_type(self, _context: Any, arguments: Any, keywords: Any) -> Any:
        """Whole numbers are widened, so that a function is translated once and not for each literal and width."""
        parameters = inspect.signature(self._function.python)
        given = parameters.bind(*arguments, **dict(keywords)).args
        widened = tuple(types.int64 if isinstance(each, types.Integer) else types.unliteral(each) for each in given)
        return self.translate(widened).signature.replace(pysig=parameters)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [result.signature for result in self.translations.values()], True

    def get_impl_key(self, signature: Any) -> Any:
        return self, signature.args


register_model(_FunctionType)(models.OpaqueModel)
_types: dict[Function, _FunctionType] = {}


def _declare_functions() -> None:
    """Tell numba of the kernels and helpers that have been defined since the last time."""
    for value, function in list(FUNCTIONS.items()):
        if function not in _types:
            _types[function] = _FunctionType(function)
            _contexts()[0].insert_global(value, _types[function])


def _modules_of(library: _Library) -> list[Any]:
    """Copies of a function's modules and of those of all that it calls, at any depth."""
    libraries = [library]
    modules = []
    for each in libraries:
        if isinstance(each, _Library):
            libraries += [callee for callee in each.callees if callee not in libraries]
            modules += [module.clone() for module in each.modules]
        else:  # One of numba's own functions, such as `min`, whose definitions linking would drop until they are used.
            modules.append(each._get_module_for_linking().clone())
    return modules


def _link(entry: Any, library: _Library) -> Any:
    """One module of the entry, the kernel and all that it calls, in which only the entry can be seen from outside."""
    linked = llvm.parse_assembly(str(entry))
    visible = {function.name for function in linked.functions if not function.is_declaration}
    for module in _modules_of(library):
        linked.link_in(module)
    for value in (*linked.functions, *linked.global_variables):
        if not value.is_declaration and value.name not in visible:
            value.linkage = "internal"
    linked.verify()
    return linked


def is_translated(function: Function) -> bool:
    return function in _types and bool(_types[function].translations)


def translate(kernel: Function) -> bytes:
    """A kernel as LLVM bitcode that suits any 64-bit little-endian system. Its types come from its annotations."""
    annotations = inspect.get_annotations(kernel.python)
    parameters = inspect.signature(kernel.python).parameters
    if missing := [name for name in parameters if name not in annotations]:
        raise TypeError(f"the kernel {kernel.name} needs an annotation for {', '.join(missing)}")
    argument_types = tuple(numba_type(annotations[name]) for name in parameters)
    with global_compiler_lock:
        _declare_functions()
        result = _types[kernel].translate(argument_types)
        entry = entry_module(result.target_context, kernel, result.fndesc)
        return _link(entry, result.library).as_bitcode()
