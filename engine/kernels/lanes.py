"""Several comparisons as one vector operation, which numba does not find by itself."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def undercuts(_typing_context: Any, values: Any, centre: Any, offsets: Any, offer: Any) -> Any:
    """Bit k is set if `offer < values[centre + offsets[k]]`. For compiled code only.

    `values` is a contiguous float64 array, and `offsets` a tuple.
    """
    lanes = len(offsets)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, middle, steps, cost = arguments
        origin = builder.gep(context.make_array(signature.args[0])(context, builder, array).data, [middle])
        known = offered = ir.Constant(ir.VectorType(ir.DoubleType(), lanes), ir.Undefined)
        for k in range(lanes):
            value = builder.load(builder.gep(origin, [builder.extract_value(steps, k)]))
            known = builder.insert_element(known, value, ir.IntType(32)(k))
            offered = builder.insert_element(offered, cost, ir.IntType(32)(k))
        below = builder.fcmp_ordered("<", offered, known)
        return builder.zext(builder.bitcast(below, ir.IntType(lanes)), ir.IntType(64))

    return numba.int64(values, numba.int64, offsets, numba.float64), generate
