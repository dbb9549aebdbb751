"""The compiled forms of `engine.kernels.primitives`."""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, type_callable

from engine.kernels.primitives import lowest_bit, undercuts


@type_callable(lowest_bit)  # type: ignore[untyped-decorator]
def _type_lowest_bit(_context: Any) -> Any:
    return lambda bits: types.unliteral(bits) if isinstance(bits, types.Integer) else None


@lower_builtin(lowest_bit, types.Integer)  # type: ignore[untyped-decorator]
def _lowest_bit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    zero_is_undefined = ir.IntType(1)(0)
    return builder.cttz(arguments[0], zero_is_undefined)


@type_callable(undercuts)  # type: ignore[untyped-decorator]
def _type_undercuts(_context: Any) -> Any:
    return lambda values, _centre, offsets, _offer: types.int64(values, types.int64, offsets, types.float64)


@lower_builtin(undercuts, types.Array, types.int64, types.BaseTuple, types.float64)  # type: ignore[untyped-decorator]
def _undercuts(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    values, centre, offsets, offer = arguments
    lanes = len(signature.args[2])
    data = context.make_array(signature.args[0])(context, builder, values).data
    origin = builder.gep(data, [centre])
    known = offered = ir.Constant(ir.VectorType(ir.DoubleType(), lanes), ir.Undefined)
    for lane in range(lanes):
        value = builder.load(builder.gep(origin, [builder.extract_value(offsets, lane)]))
        known = builder.insert_element(known, value, ir.IntType(32)(lane))
        offered = builder.insert_element(offered, offer, ir.IntType(32)(lane))
    below = builder.fcmp_ordered("<", offered, known)
    return builder.zext(builder.bitcast(below, ir.IntType(lanes)), ir.IntType(64))
