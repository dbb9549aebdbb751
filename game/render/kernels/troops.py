"""A world's attackers as figures, and their stacks."""

from engine.grid.graph import xy_of
from engine.kernels import NONE, FloatTable, Ints, helper, inlined, kernel
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.events import Event
from engine.sim.unit_table import WALKING, is_alive
from engine.sim.world import World
from game.render.kernels.figures import ABSENT, FALLEN, HOPPING, SEAT_X, SEAT_Y, STANDING, STRIKING, Figures
from game.render.kernels.sprite_buffer import UNTINTED, View, in_sight, with_alpha

LEAST_COUNTED = 4
_LONG_AGO = -1e9
_LABEL_POINTS = (30.0, 16.0)


@inlined
def _sign(value: float) -> float:
    return 1.0 if value > 1e-9 else -1.0 if value < -1e-9 else 0.0


@helper
def _facing(world: World, unit: int) -> tuple[float, float]:
    """Towards what it hits, or the way it goes, or failing that its goal."""
    troops = world.troops
    graph = world.site.graph
    x, y = xy_of(graph, troops.cell[unit])
    if troops.hit[unit] != NONE:
        hit_x, hit_y = xy_of(graph, troops.hit[unit])
        return _sign(hit_x - x), _sign(hit_y - y)
    across = _sign(troops.x[unit] - troops.last_x[unit])
    if across == 0 and troops.goal[unit] != NONE:
        across = _sign(xy_of(graph, troops.goal[unit])[0] - x)
    return across, 0.0


@helper
def _dress_waiting(figures: Figures, world: World, unit: int) -> None:
    """Before the first tick: the opening wave where it will land, and later waves as ghosts."""
    x, y = xy_of(world.site.graph, world.schedule.unit_cell[unit])
    figures.x[unit] = figures.last_x[unit] = x + 0.5 + SEAT_X[unit & 63]
    figures.y[unit] = figures.last_y[unit] = y + 0.5 + SEAT_Y[unit & 63]
    figures.pose[unit] = STANDING
    figures.facing_x[unit] = 0
    figures.health[unit] = 1
    figures.group[unit] = NONE
    figures.tint[unit] = with_alpha(UNTINTED, 0.4 if world.schedule.unit_tick[unit] > 1 else 1.0)


@helper
def _dress_landed(figures: Figures, world: World, unit: int) -> None:
    troops = world.troops
    schedule = world.schedule
    seat_x, seat_y = SEAT_X[unit & 63], SEAT_Y[unit & 63]
    figures.tint[unit] = UNTINTED
    if not is_alive(troops, unit):
        return
    figures.x[unit] = troops.x[unit] + seat_x
    figures.last_x[unit] = troops.last_x[unit] + seat_x
    figures.y[unit] = troops.y[unit] + seat_y
    figures.last_y[unit] = troops.last_y[unit] + seat_y
    figures.facing_x[unit], figures.facing_y[unit] = _facing(world, unit)
    figures.speed[unit] = troops.speed[unit]
    figures.group[unit] = troops.group[unit]
    figures.health[unit] = troops.hp[unit] / schedule.type_hp[troops.type[unit]]
    if schedule.unit_tick[unit] > 1:
        figures.since[unit] = schedule.unit_tick[unit] / TICKS_PER_SECOND
    if world.site.buildings.standing == 0:  # Winners jump for joy.
        figures.pose[unit] = HOPPING
    else:
        walks = troops.state[unit] == WALKING
        figures.pose[unit] = STRIKING if troops.hit[unit] != NONE else HOPPING if walks else STANDING


@helper
def _dress_fallen(figures: Figures, unit: int, cell_x: int, cell_y: int, tick: int) -> None:
    """The world keeps only the cell of a death. The figure stays where it was last seen, if that was about there."""
    x, y = cell_x + 0.5 + SEAT_X[unit & 63], cell_y + 0.5 + SEAT_Y[unit & 63]
    if abs(figures.x[unit] - x) < 0.8 and abs(figures.y[unit] - y) < 0.8:
        x, y = figures.x[unit], figures.y[unit]
    figures.x[unit], figures.y[unit], figures.last_x[unit], figures.last_y[unit] = x, y, x, y
    figures.pose[unit] = FALLEN
    figures.since[unit] = tick / TICKS_PER_SECOND


@kernel
def dress_troops(figures: Figures, world: World, frames: Ints) -> bool:
    """Make each attacker the figure of its id; `frames` is by type. Returns whether any of them is in a group."""
    troops = world.troops
    waiting = world.tick == 0
    grouped = False
    figures.count = len(world.schedule.unit_type)
    for unit in range(figures.count):
        figures.frame[unit] = frames[troops.type[unit] if unit < troops.count else world.schedule.unit_type[unit]]
        figures.since[unit] = _LONG_AGO
        figures.size[unit] = 1
        figures.pose[unit] = ABSENT
        if unit < troops.count:
            _dress_landed(figures, world, unit)
            grouped |= troops.group[unit] != NONE
        elif waiting:
            _dress_waiting(figures, world, unit)
    for index in range(world.log.count if troops.alive < troops.count else 0):
        entry = world.log.entries[index]
        if entry["event"] == Event.DIED.value and 0 <= entry["unit"] < troops.count:
            _dress_fallen(figures, entry["unit"], entry["x"], entry["y"], entry["tick"])
    return grouped


@helper
def _add_stack(stacks: FloatTable, count: int, view: View, x: float, y: float, units: int) -> int:
    """It joins a stack whose label its own would cover. When there is no room, the smallest makes way."""
    smallest = 0
    for row in range(count):
        across, down = abs(stacks[row, 0] - x) * view.zoom, abs(stacks[row, 1] - y) * view.zoom
        if across < _LABEL_POINTS[0] and down < _LABEL_POINTS[1]:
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
    """Write the largest stacks in sight as rows of (x, y, units), and return how many. `by_cell` is and stays 0."""
    troops = world.troops
    count = 0
    for unit in range(troops.count):
        if is_alive(troops, unit) and in_sight(view, troops.x[unit], troops.y[unit]):
            by_cell[troops.cell[unit]] += 1
    for unit in range(troops.count):
        if is_alive(troops, unit):
            units = by_cell[troops.cell[unit]]
            by_cell[troops.cell[unit]] = 0
            if units >= LEAST_COUNTED:
                count = _add_stack(stacks, count, view, troops.x[unit], troops.y[unit], units)
    return count
