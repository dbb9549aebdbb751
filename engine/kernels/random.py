"""A random generator whose whole state is one number, so that a snapshot holds it (SplitMix64)."""

import numpy as np

from engine.kernels import Bundle, inlined


class Random(Bundle):
    state: int = 0


@inlined
def uniform(random: Random) -> float:
    """A number from 0 up to 1. For compiled code only."""
    bits = np.uint64(random.state) + np.uint64(0x9E3779B97F4A7C15)
    random.state = np.int64(bits)  # type: ignore[assignment]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11))) / (1 << 53)


@inlined
def below(random: Random, count: int) -> int:
    """A whole number from 0 up to `count`. For compiled code only."""
    return int(uniform(random) * count)
