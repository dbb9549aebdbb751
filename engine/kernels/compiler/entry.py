"""Writes the function through which Python calls a kernel, in LLVM code and on Python's stable ABI.

It is what one would write in C as a `METH_FASTCALL` function: check and convert the arguments, release the GIL, call
the kernel, and build the result. The same code serves a cached kernel and the extension in a wheel.
"""

import contextlib
import inspect
from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from engine.kernels import errors
from engine.kernels.compiler.arrays import contiguous_array
from engine.kernels.compiler.data_types import BundleType, numba_type
from engine.kernels.jit.python_api import PYTHON_FUNCTIONS
from engine.kernels.registry import Function

_POINTER = cgutils.voidptr_t
_INT = ir.IntType(32)
_WORD = ir.IntType(64)
_DOUBLE = ir.DoubleType()
_VOID = ir.VoidType()
_C_TYPES = {"pointer": _POINTER, "int": _INT, "word": _WORD, "double": _DOUBLE, "void": _VOID}
ENTRY_TYPE = ir.FunctionType(_POINTER, [_POINTER, _POINTER.as_pointer(), _WORD])

_BUFFER = ir.LiteralStructType(
    [_POINTER, _POINTER, _WORD, _WORD, _INT, _INT, _POINTER, _WORD.as_pointer(), _POINTER, _POINTER, _POINTER]
)
"""Python's `Py_buffer`, of which these fields are read:"""
_DATA = 0
_ITEM_SIZE = 3
_DIMENSIONS = 5
_FORMAT = 6
_SHAPE = 7
_WRITABLE_CONTIGUOUS_WITH_FORMAT = 0x1 | 0x38 | 0x4
_FORMAT_LETTERS = {"bool": "?", "int": "bhilq", "uint": "BHILQ", "float": "fd"}
"""The letters of the `struct` module by kind of item. Which of them has which size depends on the system."""


def python_function(module: Any, name: str) -> Any:
    """Declare one of Python's C functions in a module."""
    result, *arguments = (_C_TYPES[each] for each in PYTHON_FUNCTIONS[name] if each != "...")
    signature = ir.FunctionType(result, arguments, var_arg="..." in PYTHON_FUNCTIONS[name])
    return cgutils.get_or_insert_function(module, signature, name)


def _describe(kind: Any) -> str:
    if isinstance(kind, BundleType):
        return f"a {kind.bundle.__name__}"
    if isinstance(kind, types.Array):
        return f"a writable, contiguous {kind.ndim}-D array of {kind.dtype}"
    if isinstance(kind, types.BaseTuple):
        return f"a tuple of {len(kind)} items"
    return {types.int64: "a whole number of 64 bits", types.float64: "a number", types.boolean: "true or false"}[kind]


class _EntryWriter:
    def __init__(self, context: Any, module: Any, kernel: Function) -> None:
        self._context = context
        self._module = module
        self._kernel = kernel
        self._function = ir.Function(module, ENTRY_TYPE, kernel.symbol)
        self._builder = ir.IRBuilder(self._function.append_basic_block())
        self._buffers: list[Any] = []
        """Those that are held at the point of the code that is being written."""

    def write(self, descriptor: Any) -> None:
        builder = self._builder
        _self, objects, count = self._function.args
        names = list(inspect.signature(self._kernel.python).parameters)
        self._refuse_if(builder.icmp_signed("!=", count, _WORD(len(names))), f"it takes {len(names)} arguments")
        arguments = []
        for place, (name, kind) in enumerate(zip(names, descriptor.argtypes, strict=True)):
            given = builder.load(builder.gep(objects, [_WORD(place)]))
            arguments.append(self._from_python(given, kind, name))

        thread = self._call("PyEval_SaveThread")
        callee = self._context.declare_function(self._module, descriptor)
        status, result = self._context.call_conv.call_function(
            builder, callee, descriptor.restype, descriptor.argtypes, arguments, attrs=("noinline",)
        )
        self._call("PyEval_RestoreThread", thread)

        with self._leaving_if(status.is_error):
            exception = builder.load(status.excinfoptr)
            length = builder.zext(builder.extract_value(exception, 1), _WORD)
            pickled = self._call("PyBytes_FromStringAndSize", builder.extract_value(exception, 0), length)
            self._raise(errors.raise_pickled.__name__, "N", pickled)
        self._release_buffers()
        builder.ret(self._result(result, descriptor.restype))

    def _call(self, name: str, *arguments: Any) -> Any:
        """Call a function of Python's API. A `str` among the arguments is passed as a C string."""
        function = python_function(self._module, name)
        values = [
            self._context.insert_const_string(self._module, each) if isinstance(each, str) else each
            for each in arguments
        ]
        return self._builder.call(function, values)

    def _release_buffers(self) -> None:
        for buffer in self._buffers:
            self._call("PyBuffer_Release", buffer)

    @contextlib.contextmanager
    def _leaving_if(self, condition: Any) -> Iterator[None]:
        """A branch that returns to Python with the exception that its body raises."""
        with self._builder.if_then(condition, likely=False):
            self._release_buffers()
            yield
            self._builder.ret(_POINTER(None))

    def _raise(self, function: str, argument_format: str, *arguments: Any) -> None:
        """Python does the raising, so that no symbol of Python's data is needed, which Windows would import apart."""
        module = self._call("PyImport_ImportModule", errors.__name__)
        self._call("PyObject_CallMethod", module, function, argument_format, *arguments)
        self._call("Py_DecRef", module)

    def _refuse_if(self, condition: Any, reason: str) -> None:
        with self._leaving_if(condition):
            self._call("PyErr_Clear")
            self._raise(errors.refuse_call.__name__, "ss", self._kernel.name, reason)

    def _from_python(self, given: Any, kind: Any, name: str) -> Any:
        reason = f"{name} must be {_describe(kind)}"
        if isinstance(kind, BundleType):
            return self._bundle(given, kind, reason)
        if isinstance(kind, types.Array):
            return self._array(given, kind, reason)
        if isinstance(kind, types.BaseTuple):
            self._refuse_if(
                self._builder.icmp_signed("!=", self._call("PyTuple_Size", given), _WORD(len(kind))), reason
            )
            items = [
                self._from_python(self._call("PyTuple_GetItem", given, _WORD(place)), item, f"{name}[{place}]")
                for place, item in enumerate(kind)
            ]
            return self._context.make_tuple(self._builder, kind, items)
        readers = {
            types.int64: "PyLong_AsLongLong",
            types.float64: "PyFloat_AsDouble",
            types.boolean: "PyObject_IsTrue",
        }
        number = self._call(readers[kind], given)
        self._refuse_if(cgutils.is_not_null(self._builder, self._call("PyErr_Occurred")), reason)
        return cgutils.as_bool_bit(self._builder, number) if kind == types.boolean else number

    def _bundle(self, given: Any, kind: BundleType, reason: str) -> Any:
        builder = self._builder
        attribute = ir.GlobalVariable(self._module, _POINTER, self._module.get_unique_name("attribute"))
        attribute.initializer = _POINTER(None)
        with builder.if_then(cgutils.is_null(builder, builder.load(attribute)), likely=False):
            builder.store(self._call("PyUnicode_InternFromString", kind.name), attribute)
        boxed = self._call("PyObject_GetAttr", given, builder.load(attribute))
        self._refuse_if(cgutils.is_null(builder, boxed), reason)
        address = self._call("PyLong_AsLongLong", boxed)
        self._call("Py_DecRef", boxed)
        return builder.inttoptr(address, _WORD.as_pointer())

    def _array(self, given: Any, kind: Any, reason: str) -> Any:
        builder = self._builder
        buffer = cgutils.alloca_once(builder, _BUFFER)
        pointer = builder.bitcast(buffer, _POINTER)
        failed = self._call("PyObject_GetBuffer", given, pointer, _INT(_WRITABLE_CONTIGUOUS_WITH_FORMAT))
        self._refuse_if(cgutils.is_not_null(builder, failed), reason)
        self._buffers.append(pointer)

        def field(index: int) -> Any:
            return builder.load(cgutils.gep_inbounds(builder, buffer, 0, index))

        item_size = self._context.get_abi_sizeof(self._context.get_data_type(kind.dtype))
        self._refuse_if(builder.icmp_signed("!=", field(_ITEM_SIZE), _WORD(item_size)), reason)
        self._refuse_if(builder.icmp_signed("!=", field(_DIMENSIONS), _INT(kind.ndim)), reason)
        letter = builder.load(field(_FORMAT))
        unknown = cgutils.true_bit
        for allowed in _FORMAT_LETTERS[kind.dtype.name.rstrip("0123456789")]:
            unknown = builder.and_(unknown, builder.icmp_signed("!=", letter, letter.type(ord(allowed))))
        self._refuse_if(unknown, reason)
        shape = [builder.load(builder.gep(field(_SHAPE), [_WORD(axis)])) for axis in range(kind.ndim)]
        return contiguous_array(self._context, builder, kind, field(_DATA), shape)

    def _result(self, value: Any, inferred: Any) -> Any:
        """What the kernel returned, as a Python object of the annotated type."""
        annotation = inspect.get_annotations(self._kernel.python).get("return")
        if annotation is None:
            if inferred != types.none:
                raise TypeError(f"the kernel {self._kernel.name} returns a value, and needs an annotation for it")
            return self._call("Py_BuildValue", "")
        kind = numba_type(annotation)
        return self._to_python(self._context.cast(self._builder, value, inferred, kind), kind)

    def _to_python(self, value: Any, kind: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            values = cgutils.unpack_tuple(self._builder, value, len(kind))
            items = [self._to_python(item, item_kind) for item, item_kind in zip(values, kind, strict=True)]
            return self._call("Py_BuildValue", f"({'N' * len(items)})", *items)
        if kind == types.boolean:
            return self._call("PyBool_FromLong", self._builder.zext(value, _WORD))
        if kind not in (types.int64, types.float64):
            raise TypeError(f"the kernel {self._kernel.name} can return only numbers and tuples of them")
        return self._call("PyLong_FromLongLong" if kind == types.int64 else "PyFloat_FromDouble", value)


def entry_module(context: Any, kernel: Function, descriptor: Any) -> Any:
    """A module that defines `kernel.symbol`. `descriptor` is numba's description of the translated kernel."""
    module = context.codegen()._create_empty_module(kernel.name)
    _EntryWriter(context, module, kernel).write(descriptor)
    return module
