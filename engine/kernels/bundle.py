"""Named arrays and numbers that Python and kernels share by reference.

numba passes a tuple by value, seven words an array, at every call. A world has some fifty arrays, so tuples would
slow each call, each tick and the first compilation. A bundle keeps its arrays' addresses and its numbers in one block
of memory and is passed as one pointer. Unlike a jitclass, it can be cached.
"""

import dataclasses
import typing
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, lower_getattr_generic, lower_setattr_generic, models, register_model, unbox

_NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean}
_WORD = ir.IntType(64)


class _Slot(NamedTuple):
    type: Any
    word: int
    """Where it starts in the block. An array takes its address and then its shape; all else takes one word."""


class _BundleType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, slots: dict[str, _Slot]) -> None:
        self.slots = slots
        super().__init__(name)


class _Number:
    def __init__(self, word: int, kind: type) -> None:
        self._word, self._kind, self._view = word, kind, "_floats" if kind is float else "_words"

    def __get__(self, bundle: Any, _owner: type) -> Any:
        return self._kind(getattr(bundle, self._view)[self._word])

    def __set__(self, bundle: Any, value: Any) -> None:
        getattr(bundle, self._view)[self._word] = self._kind(value)


class _Reference:
    """Has no `__get__`, so that reading finds the value in the instance at full speed."""

    def __init__(self, name: str, word: int, kind: Any, dimensions: int) -> None:
        self._name, self._word, self._kind, self._dimensions = name, word, kind, dimensions

    def __set__(self, bundle: Any, value: Any) -> None:
        if self._dimensions == 0:
            if type(value) is not self._kind:
                raise TypeError(f"{self._name} must be a {self._kind.__name__}")
            bundle._words[self._word] = value._address
        else:
            if value.dtype != self._kind or value.ndim != self._dimensions or not value.flags.c_contiguous:
                raise TypeError(f"{self._name} must be a contiguous {self._dimensions}-D array of {self._kind}")
            for word, number in enumerate((value.ctypes.data, *value.shape), self._word):
                bundle._words[word] = number
        bundle.__dict__[self._name] = value


def _describe(name: str, hint: Any, word: int) -> tuple[Any, Any, int]:
    """A field's numba type, its Python descriptor and its size in words."""
    if hint in _NUMBERS:
        return _NUMBERS[hint], _Number(word, hint), 1
    if typing.get_origin(hint) is typing.Annotated:
        dtype, dimensions = np.dtype(hint.__metadata__[0]), hint.__metadata__[1]
        array = types.Array(numba.from_dtype(dtype), dimensions, "C")
        return array, _Reference(name, word, dtype, dimensions), 1 + dimensions
    return hint._numba_type_, _Reference(name, word, hint, 0), 1


@typing.dataclass_transform(eq_default=False)
class Bundle:
    """Subclass it like a dataclass. A field is an int, a float, a bool, a bundle, or an array type such as `Floats`.

    Kernels can change the numbers and the arrays' items. Only Python can make a bundle or replace one of its arrays.
    """

    _numba_type_: ClassVar[_BundleType]
    _size: ClassVar[int]
    transient: ClassVar[tuple[str, ...]] = ()
    """Fields that a snapshot leaves out: scratch, and what never changes."""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(eq=False, repr=False)(cls)
        slots, cls._size = {}, 0
        for name, hint in cls.__annotations__.items():
            numba_type, descriptor, size = _describe(name, hint, cls._size)
            slots[name] = _Slot(numba_type, cls._size)
            setattr(cls, name, descriptor)
            cls._size += size
        cls._numba_type_ = _BundleType(f"{cls.__module__}.{cls.__qualname__}", slots)

    def __new__(cls, *_values: Any, **_named: Any) -> typing.Self:
        bundle = super().__new__(cls)
        block = np.zeros(cls._size, np.int64)
        bundle.__dict__.update(_address=block.ctypes.data, _words=block.data, _floats=block.view(np.float64).data)
        return bundle

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(value for _, value in self.fields())

    def fields(self) -> Iterator[tuple[str, Any]]:
        """Each field's name and value."""
        return ((name, getattr(self, name)) for name in self._numba_type_.slots)


@register_model(_BundleType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, bundle_type: _BundleType) -> None:
        super().__init__(manager, bundle_type, _WORD.as_pointer())


@unbox(_BundleType)  # type: ignore[untyped-decorator]
def _unbox(_type: _BundleType, bundle: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(bundle, "_address")
    pointer = c.builder.bitcast(c.pyapi.long_as_voidptr(address), _WORD.as_pointer())
    c.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = _BundleType

    def generic_resolve(self, bundle_type: _BundleType, name: str) -> Any:
        return bundle_type.slots[name].type if name in bundle_type.slots else None


def _pointer(builder: Any, block: Any, word: int, pointee: Any) -> Any:
    return builder.bitcast(builder.gep(block, [_WORD(word)], inbounds=True), pointee.as_pointer())


def _load_fixed(builder: Any, block: Any, word: int, pointee: Any) -> Any:
    """Load what no kernel can change, and say so: the optimiser then lifts it out of loops."""
    value = builder.load(_pointer(builder, block, word, pointee))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@lower_getattr_generic(_BundleType)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, bundle_type: _BundleType, block: Any, name: str) -> Any:
    kind, word = bundle_type.slots[name]
    if isinstance(kind, _BundleType):
        return _load_fixed(builder, block, word, _WORD.as_pointer())
    if kind == types.boolean:
        return cgutils.as_bool_bit(builder, builder.load(_pointer(builder, block, word, _WORD)))
    if not isinstance(kind, types.Array):
        return builder.load(_pointer(builder, block, word, context.get_value_type(kind)))
    item = context.get_data_type(kind.dtype)
    shape = [_load_fixed(builder, block, word + 1 + axis, _WORD) for axis in range(kind.ndim)]
    strides = [_WORD(context.get_abi_sizeof(item))]
    for extent in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], extent))
    array = context.make_array(kind)(context, builder)
    data = _load_fixed(builder, block, word, item.as_pointer())
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


@lower_setattr_generic(_BundleType)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    kind, word = signature.args[0].slots[name]
    if kind not in _NUMBERS.values():
        raise numba.TypingError(f"a kernel cannot replace {name}, which is not a number")
    value = context.cast(builder, arguments[1], signature.args[1], kind)
    value = builder.zext(value, _WORD) if kind == types.boolean else value
    builder.store(value, _pointer(builder, arguments[0], word, value.type))
