"""What compiled code is written with: three decorators, the array types that it takes, and a few primitives."""

from typing import Any, TypeAlias

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from engine.kernels.compiling import helper as helper
from engine.kernels.compiling import inlined as inlined
from engine.kernels.compiling import kernel as kernel

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int32]
Longs: TypeAlias = NDArray[np.int64]
Bytes: TypeAlias = NDArray[np.uint8]
Bools: TypeAlias = NDArray[np.bool_]
Record: TypeAlias = Any
"""One element of a structured array: named scalars that a kernel can change in place."""

NONE = -1
"""No cell, unit, building or route."""

unsigned = np.uint64
"""Marks an index as not negative, which spares numba's wrap-around test in an inner loop."""

lowest_bit = trailing_zeros
"""The position of the lowest bit that is set. For compiled code only."""


def record(dtype: np.dtype[np.void]) -> Record:
    """A zeroed `Record`."""
    return np.zeros(1, dtype)[0]
