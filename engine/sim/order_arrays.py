"""Units' orders as a game reads them: what each should do now, as arrays."""

import enum
from dataclasses import dataclass

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import NONE, FloatTable, Ints, IntTable, ints, kernel
from engine.sim.site import size_of, stands
from engine.sim.unit_table import HITTING, WALKING
from engine.sim.world import World


class Action(enum.IntEnum):
    """What a unit should do now."""

    WAIT = 0
    """Stand still."""
    MOVE = 1
    """Walk towards its waypoint."""
    ATTACK = 2
    """Hit a wall or a target."""


@dataclass(frozen=True, eq=False)
class Orders:
    """Read-only arrays with a row for each unit. They are copies, so later calls do not change them."""

    action: Ints
    """The `Action`."""
    waypoint: FloatTable
    """For MOVE, a point (x, y) that the unit can walk to in a straight line. Otherwise its own position."""
    cell: IntTable
    """For ATTACK, a cell (x, y) of the wall or target, within its reach. Otherwise (-1, -1)."""
    objective: IntTable
    """The top-left cell of the wall or target at which its route ends, or (-1, -1) if there is none."""
    number: Ints
    """It goes up whenever the unit gets a new route, so a game knows when to read that again."""
    target: Ints
    """For ATTACK on a building, its id in a raid, or its index in a battle's scenario. Otherwise -1, as for a wall."""


def read_orders(world: World, rows: Ints, target_ids: Ints) -> Orders:
    """The orders of the units in these rows of the table. `target_ids` has an id for each of the site's buildings."""
    count = len(rows)
    action, number = np.empty((2, count), np.int32)
    cell, objective = np.full((2, count, 2), NONE, np.int32)
    waypoint = np.empty((count, 2))
    target = ints(count, NONE)
    arrays = (action, waypoint, cell, objective, number, target)
    _read_orders(world, rows, target_ids, *arrays)
    for array in arrays:
        array.setflags(write=False)
    return Orders(*arrays)


@kernel
def _read_orders(
    world: World,
    rows: Ints,
    target_ids: Ints,
    action: Ints,
    waypoint: FloatTable,
    cell: IntTable,
    objective: IntTable,
    number: Ints,
    target: Ints,
) -> None:
    troops = world.troops
    site = world.site
    for index in range(len(rows)):
        unit = rows[index]
        action[index] = Action.WAIT.value
        waypoint[index, 0], waypoint[index, 1] = troops.x[unit], troops.y[unit]
        number[index] = troops.order_number[unit]
        if stands(site, troops.target[unit]):
            objective[index, 0], objective[index, 1] = xy_of(site.graph, troops.target[unit])
        if troops.state[unit] == WALKING:
            x, y = xy_of(site.graph, troops.to[unit])
            action[index] = Action.MOVE.value
            waypoint[index, 0], waypoint[index, 1] = x + 0.5, y + 0.5
        elif troops.state[unit] == HITTING and stands(site, troops.hit[unit]):
            x, y = xy_of(site.graph, troops.cell[unit])
            left, top = xy_of(site.graph, troops.hit[unit])
            last = size_of(site, troops.hit[unit]) - 1
            action[index] = Action.ATTACK.value
            cell[index, 0], cell[index, 1] = min(max(x, left), left + last), min(max(y, top), top + last)
            building = site.building_at[troops.hit[unit]]
            if building != NONE:
                target[index] = target_ids[building]
