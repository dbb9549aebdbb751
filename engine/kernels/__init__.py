"""What compiled code is written with: three decorators, bundles, array types and a few primitives."""

from typing import Annotated, TypeAlias

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from engine.kernels.bundle import Bundle as Bundle
from engine.kernels.compiling import helper as helper
from engine.kernels.compiling import inlined as inlined
from engine.kernels.compiling import kernel as kernel

# The annotations are the item type and the number of dimensions that a bundle's field must have.
Floats: TypeAlias = Annotated[NDArray[np.float64], np.float64, 1]
Ints: TypeAlias = Annotated[NDArray[np.int32], np.int32, 1]
Longs: TypeAlias = Annotated[NDArray[np.int64], np.int64, 1]
Bytes: TypeAlias = Annotated[NDArray[np.uint8], np.uint8, 1]
Bools: TypeAlias = Annotated[NDArray[np.bool_], np.bool_, 1]
FloatTable: TypeAlias = Annotated[NDArray[np.float64], np.float64, 2]
IntTable: TypeAlias = Annotated[NDArray[np.int32], np.int32, 2]

NONE = -1
"""No cell, unit, building or route."""

unsigned = np.uint64
"""Marks an index as not negative, which spares numba's wrap-around test in an inner loop."""

lowest_bit = trailing_zeros
"""The position of the lowest bit that is set. For compiled code only."""


def ints(shape: int | tuple[int, int], value: int = 0) -> Ints:
    """A new array of cells, ids or counts."""
    return np.full(shape, value, np.int32) if value else np.zeros(shape, np.int32)
