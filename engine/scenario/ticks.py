"""A battle's time step. Kernels import it from here, so that a change to the model does not recompile them."""

import math

TICKS_PER_SECOND = 30


def due_tick(seconds: float) -> int:
    """The tick in which a deployment or an edit with this time takes place."""
    # The allowance keeps rounding from pushing a time that is exactly on a tick into the next one.
    return max(1, math.ceil(seconds * TICKS_PER_SECOND - 1e-6))
