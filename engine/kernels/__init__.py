"""What compiled code is written with: three decorators, bundles, array types and a few primitives."""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.kernels.bundle import Bundle as Bundle
from engine.kernels.decorators import helper as helper
from engine.kernels.decorators import inlined as inlined
from engine.kernels.decorators import kernel as kernel
from engine.kernels.primitives import lowest_bit as lowest_bit

# The annotations are the item type and the number of dimensions that a kernel's argument or a bundle's field has.
Floats: TypeAlias = Annotated[NDArray[np.float64], np.float64, 1]
Ints: TypeAlias = Annotated[NDArray[np.int32], np.int32, 1]
Longs: TypeAlias = Annotated[NDArray[np.int64], np.int64, 1]
Bytes: TypeAlias = Annotated[NDArray[np.uint8], np.uint8, 1]
Bools: TypeAlias = Annotated[NDArray[np.bool_], np.bool_, 1]
FloatTable: TypeAlias = Annotated[NDArray[np.float64], np.float64, 2]
IntTable: TypeAlias = Annotated[NDArray[np.int32], np.int32, 2]
LongTable: TypeAlias = Annotated[NDArray[np.int64], np.int64, 2]

NONE = -1
"""No cell, unit, building or route."""

unsigned = np.uint64
"""Marks an index as not negative, which spares numba's wrap-around test in an inner loop."""


def ints(shape: int | tuple[int, int], value: int = 0) -> Ints:
    """A new array of cells, ids or counts."""
    return np.full(shape, value, np.int32) if value else np.zeros(shape, np.int32)
