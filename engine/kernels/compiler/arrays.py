"""Short LLVM code for what kernels do most: taking an array from a bundle, and reading or writing one item.

numba's own code for these copies the array's seven fields through memory each time. The optimiser removes all that
again, but writing, parsing and removing it is a large part of the time to compile.
"""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

_WORD = ir.IntType(64)
_ITEM_COUNT = 2
_ITEM_SIZE = 3
_DATA = 4
_SHAPE = 5
_STRIDES = 6
"""The fields of numba's array structure. The first two are its owners, and stay null."""


def contiguous_array(context: Any, builder: Any, array_type: Any, data: Any, shape: list[Any]) -> Any:
    """An array over memory that somebody else owns."""
    item = context.get_data_type(array_type.dtype)
    item_size = _WORD(context.get_abi_sizeof(item))
    array = ir.Constant(context.get_value_type(array_type), None)
    array = builder.insert_value(array, item_size, _ITEM_SIZE)
    array = builder.insert_value(array, builder.bitcast(data, item.as_pointer()), _DATA)
    stride = item_size
    count = shape[-1]
    for axis in reversed(range(len(shape))):
        array = builder.insert_value(array, shape[axis], (_SHAPE, axis))
        array = builder.insert_value(array, stride, (_STRIDES, axis))
        if axis > 0:
            stride = builder.mul(stride, shape[axis])
            count = builder.mul(count, shape[axis - 1], flags=["nsw"])
    return builder.insert_value(array, count, _ITEM_COUNT)


def _index_types(index_type: Any) -> tuple[Any, ...]:
    return index_type.types if isinstance(index_type, types.BaseTuple) else (index_type,)


def _item_pointer(context: Any, builder: Any, signature: Any, array: Any, index: Any) -> Any:
    index_types = _index_types(signature.args[1])
    indices = cgutils.unpack_tuple(builder, index) if isinstance(signature.args[1], types.BaseTuple) else [index]
    offset = None
    for axis, (value, kind) in enumerate(zip(indices, index_types, strict=True)):
        extent = builder.extract_value(array, (_SHAPE, axis))
        place = context.cast(builder, value, kind, types.intp if kind.signed else types.uintp)
        if kind.signed:  # A negative index counts from the end.
            place = builder.select(builder.icmp_signed("<", place, _WORD(0)), builder.add(place, extent), place)
        offset = place if offset is None else builder.add(builder.mul(offset, extent), place)
    return builder.gep(builder.extract_value(array, _DATA), [offset])


def item_access(context: Any, operation: Any, signature: Any) -> Any:
    """What writes the code for `array[index]` or `array[index] = value` on one item; None for any other operation."""
    if operation not in (operator.getitem, operator.setitem) or context.enable_boundscheck:
        return None
    array_type = signature.args[0]
    index_types = _index_types(signature.args[1])
    if not (isinstance(array_type, types.Array) and array_type.layout == "C" and array_type.aligned):
        return None
    if len(index_types) != array_type.ndim or not all(isinstance(each, types.Integer) for each in index_types):
        return None

    def read(builder: Any, arguments: Any, _place: Any = None) -> Any:
        pointer = _item_pointer(context, builder, signature, *arguments)
        return context.unpack_value(builder, array_type.dtype, pointer)

    def write(builder: Any, arguments: Any, _place: Any = None) -> Any:
        array, index, value = arguments
        pointer = _item_pointer(context, builder, signature, array, index)
        item = context.cast(builder, value, signature.args[2], array_type.dtype)
        context.pack_value(builder, array_type.dtype, item, pointer)
        return context.get_dummy_value()

    return read if operation is operator.getitem else write
