"""The attackers' components. A unit is an index; ids follow the order of landing."""

import numpy as np

from engine.kernels import NONE, Bools, Bundle, Bytes, Floats, Ints, inlined

# What a unit did in the last tick.
PENDING, DEAD, IDLE, ROUTE_BLOCKED, WAITING, WALKING, HITTING = range(7)

# What a unit does about a wall that stands on its route.
BREAK_WALLS, ASK_AT_WALLS, AWAIT_BREACH = range(3)


class UnitTable(Bundle):
    """Every component of a unit is set when it lands. Until then its state is PENDING and its position NaN."""

    type: Ints
    speed: Floats
    dps: Floats
    hp: Floats
    state: Bytes
    hit: Ints
    """The target that it damaged in the last tick, or NONE."""

    x: Floats
    y: Floats
    last_x: Floats
    last_y: Floats
    """Where it was a tick earlier, for the view to blend from."""
    cell: Ints
    to: Ints
    """It is on its way from the centre of `cell` to that of `to`. They are the same when it stands."""
    progress: Floats
    step_cost: Floats
    """The fraction of the step that is done, and the whole step's cost in cells."""

    node: Ints
    """The order: the next node of its route, or NONE at the end."""
    reached: Ints
    """The last cell of the route that it came to, or NONE."""
    goal: Ints
    """The cell to attack from."""
    target: Ints
    at_walls: Bytes
    asking: Bools
    """It has landed, or its order is done or cannot go on. The planner clears this."""
    group: Ints
    """Units that share a plan share this number. The planner sets it for the view; NONE for a unit on its own."""

    engaged: Ints
    """The target that it hits, or has a position at, or NONE."""
    post: Ints
    """That position."""

    count: int = 0
    alive: int = 0


def new_unit_table(capacity: int) -> UnitTable:
    """Room for this many units, none of them landed."""
    columns = {
        name: np.zeros(capacity, hint.__metadata__[0])
        for name, hint in UnitTable.__annotations__.items()
        if hint is not int
    }
    troops = UnitTable(**columns)  # type: ignore[arg-type]
    clear_pending(troops)
    return troops


def clear_pending(troops: UnitTable) -> None:
    """Show the units that have not landed as absent."""
    pending = np.s_[troops.count :]
    troops.state[pending] = PENDING
    troops.hit[pending] = NONE
    troops.x[pending] = troops.y[pending] = troops.last_x[pending] = troops.last_y[pending] = np.nan


@inlined
def is_alive(troops: UnitTable, unit: int) -> bool:
    return troops.state[unit] > DEAD


@inlined
def is_armed(troops: UnitTable, unit: int) -> bool:
    """Whether it is alive and can do damage."""
    return troops.state[unit] > DEAD and troops.dps[unit] > 0
