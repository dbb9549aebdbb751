"""Copies a world's attackers into `Figures`, and finds the cells where they are stacked."""

from engine.grid.graph import xy_of
from engine.kernels import NONE, Bundle, Bytes, FloatTable, Ints, helper, inlined, kernel
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.events import Event
from engine.sim.site import centre_of, size_of
from engine.sim.unit_table import WALKING, is_alive
from engine.sim.world import World
from game.render.kernels.figures import (
    ABSENT,
    FALLEN,
    HOPPING,
    STANDING,
    STRIKING,
    Figures,
    scatter,
)
from game.render.kernels.sprite_buffer import UNTINTED, View, in_view, with_alpha
from game.render.kernels.weapons import BLADE, CATAPULT

_MIN_LABELLED_STACK = 2
_LONG_AGO_SECONDS = -1e9
_LABEL_WIDTH_POINTS = 30.0
_LABEL_HEIGHT_POINTS = 16.0
_SAME_PLACE_CELLS = 0.8
_GRAVE_SCATTER = 0.7
_CATAPULT_SIZE = 1.35
_AIM_SCATTER = 0.5
"""Each unit aims a little off its target's centre, by its `scatter` times this and the target's size."""


class Armament(Bundle):
    """By unit type: its weapon, and its atlas frame without the parts that move."""

    weapon: Bytes
    body_frame: Ints


@inlined
def _sign(value: float) -> float:
    if value > 1e-9:
        return 1.0
    if value < -1e-9:
        return -1.0
    return 0.0


@inlined
def _type_of(world: World, unit: int) -> int:
    """Return the type of a unit, which need not have landed."""
    return world.troops.type[unit] if unit < world.troops.count else world.schedule.unit_type[unit]


@helper
def _facing(world: World, unit: int) -> tuple[float, float]:
    """Return the direction to what the unit is hitting, or else the way it is moving, or else the way to its goal."""
    troops = world.troops
    graph = world.site.graph
    x, y = xy_of(graph, troops.cell[unit])
    if troops.hit[unit] != NONE:
        hit_x, hit_y = xy_of(graph, troops.hit[unit])
        return _sign(hit_x - x), _sign(hit_y - y)
    facing_x = _sign(troops.x[unit] - troops.last_x[unit])
    if facing_x == 0 and troops.goal[unit] != NONE:
        facing_x = _sign(xy_of(graph, troops.goal[unit])[0] - x)
    return facing_x, 0.0


@helper
def _fill_waiting(figures: Figures, world: World, unit: int) -> None:
    """Before the first tick, show a unit where it will land. Units of later waves are translucent."""
    x, y = xy_of(world.site.graph, world.schedule.unit_cell[unit])
    figures.x[unit] = x + 0.5
    figures.y[unit] = y + 0.5
    figures.last_x[unit] = figures.x[unit]
    figures.last_y[unit] = figures.y[unit]
    figures.pose[unit] = STANDING
    figures.facing_x[unit] = 0
    figures.health[unit] = 1
    figures.group[unit] = NONE
    figures.tint[unit] = with_alpha(UNTINTED, 0.4 if world.schedule.unit_tick[unit] > 1 else 1.0)


@helper
def _fill_landed(figures: Figures, world: World, unit: int) -> None:
    troops = world.troops
    schedule = world.schedule
    figures.tint[unit] = UNTINTED
    if not is_alive(troops, unit):
        return
    figures.x[unit] = troops.x[unit]
    figures.last_x[unit] = troops.last_x[unit]
    figures.y[unit] = troops.y[unit]
    figures.last_y[unit] = troops.last_y[unit]
    figures.facing_x[unit], figures.facing_y[unit] = _facing(world, unit)
    figures.speed[unit] = troops.speed[unit]
    figures.group[unit] = troops.group[unit]
    figures.health[unit] = troops.hp[unit] / schedule.type_hp[troops.type[unit]]
    if schedule.unit_tick[unit] > 1:
        figures.since[unit] = schedule.unit_tick[unit] / TICKS_PER_SECOND
    if world.site.buildings.required_standing == 0:  # Winners jump for joy.
        figures.pose[unit] = HOPPING
    elif troops.hit[unit] != NONE:
        figures.pose[unit] = STRIKING
    elif troops.state[unit] == WALKING:
        figures.pose[unit] = HOPPING
    else:
        figures.pose[unit] = STANDING


@helper
def _fill_dead(figures: Figures, unit: int, cell_x: int, cell_y: int, tick: int) -> None:
    """Place a dead unit.

    The world keeps only the cell that it died in, so it stays where it was last drawn if that is close by.
    """
    offset_x, offset_y = scatter(unit)
    x = cell_x + 0.5 + _GRAVE_SCATTER * offset_x
    y = cell_y + 0.5 + _GRAVE_SCATTER * offset_y
    if abs(figures.x[unit] - x) < _SAME_PLACE_CELLS and abs(figures.y[unit] - y) < _SAME_PLACE_CELLS:
        x, y = figures.x[unit], figures.y[unit]
    figures.x[unit], figures.y[unit] = x, y
    figures.last_x[unit], figures.last_y[unit] = x, y
    figures.pose[unit] = FALLEN
    figures.since[unit] = tick / TICKS_PER_SECOND


@kernel
def fill_attacker_figures(figures: Figures, world: World, frames: Ints) -> bool:
    """Write each attacker into the row of its id, and return whether any of them is in a group.

    `frames` holds the atlas frame of each unit type.
    """
    troops = world.troops
    waiting = world.tick == 0
    grouped = False
    figures.count = len(world.schedule.unit_type)
    for unit in range(figures.count):
        figures.frame[unit] = frames[_type_of(world, unit)]
        figures.since[unit] = _LONG_AGO_SECONDS
        figures.size[unit] = 1
        figures.weapon[unit] = BLADE
        figures.pose[unit] = ABSENT
        if unit < troops.count:
            _fill_landed(figures, world, unit)
            if troops.group[unit] != NONE:
                grouped = True
        elif waiting:
            _fill_waiting(figures, world, unit)
    if troops.alive < troops.count:
        for index in range(world.log.count):
            entry = world.log.entries[index]
            if entry["event"] == Event.DIED.value and 0 <= entry["unit"] < troops.count:
                _fill_dead(figures, entry["unit"], entry["x"], entry["y"], entry["tick"])
    return grouped


@inlined
def arm_figure(figures: Figures, row: int, armament: Armament, unit_type: int) -> None:
    """Give a figure the weapon of a unit type. A catapult is also made larger."""
    figures.weapon[row] = armament.weapon[unit_type]
    figures.body_frame[row] = armament.body_frame[unit_type]
    if figures.weapon[row] == CATAPULT:
        figures.size[row] = max(figures.size[row], _CATAPULT_SIZE)


@kernel
def arm_figures(figures: Figures, world: World, armament: Armament) -> None:
    """Give the attackers' figures their weapons, and aim those at what they are hitting."""
    for unit in range(len(world.schedule.unit_type)):
        arm_figure(figures, unit, armament, _type_of(world, unit))
        if figures.weapon[unit] != BLADE and figures.pose[unit] == STRIKING:
            target = world.troops.hit[unit]
            x, y = centre_of(world.site, target)
            spread = _AIM_SCATTER * size_of(world.site, target)
            offset_x, offset_y = scatter(unit)
            figures.aim_x[unit] = x + spread * offset_x
            figures.aim_y[unit] = y + spread * offset_y
            figures.facing_x[unit] = _sign(x - world.troops.x[unit])


@helper
def _add_stack(stacks: FloatTable, count: int, view: View, x: float, y: float, units: int) -> int:
    """Add a stack and return the new number of stacks.

    It is merged with a stack whose label it would overlap. If the table is full, it replaces the smallest stack if that
    is smaller.
    """
    smallest = 0
    for row in range(count):
        dx_points = abs(stacks[row, 0] - x) * view.zoom
        dy_points = abs(stacks[row, 1] - y) * view.zoom
        if dx_points < _LABEL_WIDTH_POINTS and dy_points < _LABEL_HEIGHT_POINTS:
            stacks[row, 2] += units
            return count
        if stacks[row, 2] < stacks[smallest, 2]:
            smallest = row
    row = count if count < len(stacks) else smallest
    if row == count or stacks[row, 2] < units:
        stacks[row, 0] = x
        stacks[row, 1] = y
        stacks[row, 2] = units
    return max(count, row + 1)


@kernel
def find_stacks(stacks: FloatTable, world: World, view: View, by_cell: Ints) -> int:
    """Write the largest stacks in view as rows of (x, y, units), and return how many there are.

    `by_cell` is scratch with an entry per cell. It must be all zeros, and is left that way.
    """
    troops = world.troops
    count = 0
    for unit in range(troops.count):
        if is_alive(troops, unit) and in_view(view, troops.x[unit], troops.y[unit]):
            by_cell[troops.cell[unit]] += 1
    for unit in range(troops.count):
        if is_alive(troops, unit):
            units = by_cell[troops.cell[unit]]
            by_cell[troops.cell[unit]] = 0
            if units >= _MIN_LABELLED_STACK:
                count = _add_stack(stacks, count, view, troops.x[unit], troops.y[unit], units)
    return count
