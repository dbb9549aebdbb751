"""Operations that become one or two processor instructions. `compiler/intrinsics.py` has their compiled forms."""

from typing import Any


def lowest_bit(bits: Any) -> int:
    """The position of the lowest bit that is set, of which there must be one.

    >>> lowest_bit(0b10100)
    2
    """
    bits = int(bits)
    return (bits & -bits).bit_length() - 1


def undercuts(values: Any, centre: int, offsets: tuple[int, ...], offer: float) -> int:
    """Bit k is set if `offer < values[centre + offsets[k]]`. `values` is a contiguous array of float64.

    Compiled, this is one vector comparison, which numba does not find by itself.

    >>> bin(undercuts([5.0, 0.0, 1.0, 9.0], 1, (-1, 1, 2), 3.0))
    '0b101'
    """
    return sum(1 << k for k, offset in enumerate(offsets) if offer < values[centre + offset])
