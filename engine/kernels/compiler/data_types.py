"""The numba types that annotations stand for, and how compiled code reads and writes a bundle."""

import functools
import typing
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_getattr_generic, lower_setattr_generic, models, register_model

from engine.kernels.bundle import Bundle, array_layout
from engine.kernels.compiler.arrays import contiguous_array

_NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean}
_WORD = ir.IntType(64)


class BundleType(types.Type):  # type: ignore[misc]
    """In compiled code a bundle is a pointer to its block of words."""

    def __init__(self, bundle: type[Bundle]) -> None:
        self.bundle = bundle
        self.slots = {name: (numba_type(slot.annotation), slot.word) for name, slot in bundle._slots.items()}
        super().__init__(bundle._type_name)

    @property
    def key(self) -> type[Bundle]:
        return self.bundle


@functools.cache
def _bundle_type(bundle: Any) -> BundleType:
    return BundleType(bundle)


def numba_type(annotation: Any) -> Any:
    """The type of a number, an array, a bundle, or a tuple of those."""
    if layout := array_layout(annotation):
        dtype, dimensions = layout
        return types.Array(numba.from_dtype(dtype), dimensions, "C")
    if typing.get_origin(annotation) is tuple:
        return types.Tuple([numba_type(item) for item in typing.get_args(annotation)])
    if annotation in _NUMBERS:
        return _NUMBERS[annotation]
    if isinstance(annotation, type) and issubclass(annotation, Bundle):
        return _bundle_type(annotation)  # type: ignore[arg-type]
    if isinstance(annotation, type) and issubclass(annotation, tuple):
        fields = [numba_type(field) for field in annotation.__annotations__.values()]
        return types.BaseTuple.from_types(fields, annotation)
    raise TypeError(f"{annotation} is not int, float, bool, a bundle, an array type such as Floats, or a tuple of them")


@register_model(BundleType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, bundle_type: BundleType) -> None:
        super().__init__(manager, bundle_type, _WORD.as_pointer())


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = BundleType

    def generic_resolve(self, bundle_type: BundleType, name: str) -> Any:
        return bundle_type.slots[name][0] if name in bundle_type.slots else None


def _pointer(builder: Any, block: Any, word: int, pointee: Any) -> Any:
    return builder.bitcast(builder.gep(block, [_WORD(word)], inbounds=True), pointee.as_pointer())


def _load_fixed(builder: Any, block: Any, word: int, pointee: Any) -> Any:
    """Load what no kernel can change, and say so: the optimiser then lifts it out of loops."""
    value = builder.load(_pointer(builder, block, word, pointee))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@lower_getattr_generic(BundleType)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, bundle_type: BundleType, block: Any, name: str) -> Any:
    kind, word = bundle_type.slots[name]
    if isinstance(kind, BundleType):
        return _load_fixed(builder, block, word, _WORD.as_pointer())
    if kind == types.boolean:
        return cgutils.as_bool_bit(builder, builder.load(_pointer(builder, block, word, _WORD)))
    if not isinstance(kind, types.Array):
        return builder.load(_pointer(builder, block, word, context.get_value_type(kind)))
    data = _load_fixed(builder, block, word, context.get_data_type(kind.dtype).as_pointer())
    shape = [_load_fixed(builder, block, word + 1 + axis, _WORD) for axis in range(kind.ndim)]
    return contiguous_array(context, builder, kind, data, shape)


@lower_setattr_generic(BundleType)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    kind, word = signature.args[0].slots[name]
    if kind not in _NUMBERS.values():
        raise numba.TypingError(f"a kernel cannot replace {name}, which is not a number")
    value = context.cast(builder, arguments[1], signature.args[1], kind)
    value = builder.zext(value, _WORD) if kind == types.boolean else value
    builder.store(value, _pointer(builder, arguments[0], word, value.type))
