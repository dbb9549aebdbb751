"""The pairs of bodies that are near each other in one step. Each pair is listed once."""

from engine.kernels import Bools, Bundle, Floats, Ints, ints

MAX_CHECKS_PER_BIN = 40
"""More bodies than fit side by side in a bin. Without a cap, a pile would cost the square of its size."""
MAX_STANDING_CHECKS_PER_BIN = 400
"""A body that cannot move looks deeper, since it must hold back even a pile."""
BESIDE = 1.6
"""Bodies are beside each other within this many times the distance at which they touch."""
PAIRS_PER_BODY = 16
"""The room for pairs. Tightly packed bodies have three each. Only a pile has more than this."""


class Pairs(Bundle):
    first: Ints
    second: Ints
    normal_x: Floats
    normal_y: Floats
    """The direction from the first body to the second."""
    gap: Floats
    """The distance between their edges, which is negative if they overlap."""
    is_beside: Bools
    """Whether they are beside each other. If not, they are listed because they might touch before the step ends."""
    share: Floats
    """The part of a push between the two that moves the first."""
    candidates: Ints
    """The bodies in one bin that are worth a closer look."""
    count: int = 0


def new_pairs(body_capacity: int) -> Pairs:
    return Pairs.zeros(PAIRS_PER_BODY * body_capacity, candidates=ints(MAX_STANDING_CHECKS_PER_BIN + 1))
