"""The one table of units. A unit is a row, and each of its components is a column."""

import numpy as np

from engine.kernels import NONE, Bools, Bundle, Bytes, Floats, Ints, helper, inlined

# What a unit did in the last tick. The order matters: the states above DEAD are alive, and those above WAITING busy.
PENDING, DEAD, IDLE, ROUTE_BLOCKED, WAITING, WALKING, HITTING = range(7)

# What a unit does about a wall that stands on its route.
BREAK_WALLS, ASK_AT_WALLS, AWAIT_BREACH = range(3)

ATTACKERS, DEFENDERS = range(2)

# Who gives a unit its orders: the planner, or the game with one of three commands.
BY_PLANNER, MANUAL_WAIT, MANUAL_MOVE, MANUAL_ATTACK = range(4)


class UnitTable(Bundle):
    """`add_unit` sets every column of a row. Until then the row's state is PENDING and its position NaN."""

    id: Ints
    """What the unit is called outside the engine. Ids rise from row to row, and in a battle they equal the rows."""
    team: Ints
    type: Ints
    """Units of one type have the same speed, damage and range, so they can share a search."""
    speed: Floats
    """In cells a second."""
    dps: Floats
    wall_dps: Floats
    """Its damage a second to buildings, and to walls."""
    range: Floats
    """How far it shoots, in cells."""
    hp: Floats
    full_hp: Floats
    state: Bytes
    hit: Ints
    """The target that it hit in the last tick, or NONE."""

    x: Floats
    y: Floats
    last_x: Floats
    last_y: Floats
    """Where it was a tick earlier, for the view to blend from."""
    cell: Ints
    to: Ints
    """It is on its way from the centre of `cell` to that of `to`. They are the same when it stands."""
    progress: Floats
    """The share of that step that is done."""
    step_cost: Floats
    """The whole step's cost, in cells."""

    node: Ints
    """The next node of its route, or NONE at the end. This column and the next eleven are its order."""
    reached: Ints
    """The last cell of the route that it came to, or NONE."""
    goal: Ints
    """The cell in which the route ends."""
    target: Ints
    at_walls: Bytes
    sets_out_tick: Ints
    """Until this tick it stands still, on the first cell centre that it comes to."""
    preempts: Bools
    """With stacking off, it may take an attack position from a weaker hitter."""
    group: Ints
    """Units that share a plan share this number; NONE for a unit on its own."""
    order_number: Ints
    """Counts the orders that it has been given."""
    asking: Bools
    """It is new, or its order is done or cannot go on. The planner clears this."""
    command: Bytes
    command_cell: Ints
    """BY_PLANNER, or the game's own command and the cell that it names."""

    engaged: Ints
    """The target at which it has an attack position, or NONE."""
    post: Ints
    """That position."""

    count: int = 0
    """The rows in use, those of the dead included."""
    alive: int = 0
    manual: int = 0
    """How many of the living follow the game's own commands."""
    hand_backs: int = 0
    """How often the game has given units back to the planner."""
    next_id: int = 0


def new_unit_table(capacity: int) -> UnitTable:
    """An empty table with room for this many units."""
    troops = UnitTable.zeros(capacity)
    clear_pending(troops)
    return troops


def clear_pending(troops: UnitTable) -> None:
    """Mark the rows that are not in use as absent."""
    pending = np.s_[troops.count :]
    troops.state[pending] = PENDING
    troops.hit[pending] = NONE
    for column in (troops.x, troops.y, troops.last_x, troops.last_y):
        column[pending] = np.nan


def repack(troops: UnitTable, rows: Ints, capacity: int) -> None:
    """Keep only these rows, in this order, in new columns with room for `capacity` units."""
    for name, column in list(troops.fields()):
        if isinstance(column, np.ndarray):
            packed = np.zeros(capacity, column.dtype)
            packed[: len(rows)] = column[rows]
            setattr(troops, name, packed)
    troops.count = len(rows)
    clear_pending(troops)


@inlined
def set_weapon(troops: UnitTable, unit: int, range_cells: float, wall_dps: float) -> None:
    troops.range[unit] = range_cells
    troops.wall_dps[unit] = wall_dps


@helper
def add_unit(
    troops: UnitTable, cell: int, x: float, y: float, unit_type: int, stats: tuple[float, float, float]
) -> int:
    """Add an idle attacker with a speed, a dps and hit points, and return its row. There must be room.

    It hits only what it touches, and walls as hard as buildings, until `set_weapon` says otherwise.
    """
    unit = troops.count
    troops.id[unit] = troops.next_id
    troops.team[unit] = ATTACKERS
    troops.type[unit] = unit_type
    troops.speed[unit], troops.dps[unit], troops.hp[unit] = stats
    troops.full_hp[unit] = troops.hp[unit]
    set_weapon(troops, unit, 0.0, troops.dps[unit])
    troops.state[unit] = IDLE
    troops.x[unit], troops.y[unit] = x, y
    troops.cell[unit] = troops.to[unit] = cell
    troops.progress[unit] = troops.step_cost[unit] = 0.0
    troops.node[unit] = troops.reached[unit] = troops.goal[unit] = troops.target[unit] = NONE
    troops.engaged[unit] = troops.post[unit] = troops.group[unit] = troops.command_cell[unit] = NONE
    troops.at_walls[unit] = BREAK_WALLS
    troops.preempts[unit] = False
    troops.order_number[unit] = 0
    troops.sets_out_tick[unit] = 0
    troops.asking[unit] = True
    troops.command[unit] = BY_PLANNER
    troops.count += 1
    troops.alive += 1
    troops.next_id += 1
    return unit


@inlined
def is_alive(troops: UnitTable, unit: int) -> bool:
    return troops.state[unit] > DEAD


@inlined
def follows_planner(troops: UnitTable, unit: int) -> bool:
    """Whether a unit is alive and the planner's to command."""
    return is_alive(troops, unit) and troops.command[unit] == BY_PLANNER


@inlined
def planned_count(troops: UnitTable) -> int:
    """How many units follow the planner."""
    return troops.alive - troops.manual


def planned_mask(troops: UnitTable) -> Bools:
    """For each row in use, whether its unit follows the planner."""
    used = np.s_[: troops.count]
    return (troops.state[used] > DEAD) & (troops.command[used] == BY_PLANNER)
