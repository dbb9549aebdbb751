"""Keeps the crowd and the world in step: who has landed, what has fallen, and where everyone is."""

from engine.crowd.bodies import PATH, place_body
from engine.crowd.chokepoints import add_chokepoint, survey
from engine.crowd.formations import slot_position
from engine.crowd.wall_collision import centre_of, length_of
from engine.grid.graph import cell_at
from engine.kernels import NONE, helper, inlined
from engine.kernels.random import uniform
from engine.siege.state import ATTACKERS, BREACHES, DEFENDERS, SiegeState, cell_of
from engine.siege.systems.attacks import fall
from engine.siege.systems.defenders import take_slot
from engine.sim.danger import add_danger, is_shooting
from engine.sim.events import Event
from engine.sim.unit_table import ROUTE_BLOCKED, WALKING, is_alive

BRIDGE_RATE = 2.0
BREACH_RATE = 3.5
"""Bodies a second for each cell of width. A breach is short, and nobody lingers under fire."""
_RADIUS = 0.3
_STOUT_RADIUS = 0.4
_STOUT_HP = 250
_COST_A_DPS = 0.02
_HANDED_BACK_TICKS = 10


@inlined
def _radius(hp: float) -> float:
    return _STOUT_RADIUS if hp >= _STOUT_HP else _RADIUS


@helper
def place_defenders(field: SiegeState, post: int, count: int, facing: tuple[float, float]) -> None:
    """Stand the Commander on a cell, with the allies in their slots. `bodies.speed` holds their speeds already."""
    bodies = field.bodies
    fighters = field.fighters
    graph = field.world.site.graph
    x, y = centre_of(graph, post)
    for body in range(field.commander, field.commander + count):
        place_body(bodies, body, x, y, bodies.speed[body], _radius(fighters.full_hp[body]), DEFENDERS)
        bodies.facing_x[body], bodies.facing_y[body] = fighters.look_x[body], fighters.look_y[body] = facing
        fighters.hp[body] = fighters.full_hp[body]
        bodies.weights[body, PATH] = 1.0
    for body in range(field.commander + 1, field.commander + count):
        take_slot(field, body)
        bodies.x[body], bodies.y[body] = bodies.last_x[body], bodies.last_y[body] = slot_position(bodies, graph, body)


@helper
def place_newcomers(field: SiegeState) -> None:
    world = field.world
    troops = field.world.troops
    fighters = field.fighters
    for unit in range(field.placed, troops.count):
        x = troops.x[unit] + 0.8 * (uniform(world.random) - 0.5)
        y = troops.y[unit] + 0.8 * (uniform(world.random) - 0.5)
        place_body(field.bodies, unit, x, y, troops.speed[unit], _radius(troops.hp[unit]), ATTACKERS)
        fighters.hp[unit] = fighters.full_hp[unit] = troops.hp[unit]
        fighters.dps[unit] = troops.dps[unit]
        fighters.home[unit] = troops.cell[unit]
        fighters.since_tick[unit] = field.marches.asked_tick[unit] = world.tick
    field.placed = troops.count


@helper
def open_gate(field: SiegeState, first: int, last: int, barrier: int) -> None:
    """Add a chokepoint that spans a row or a column of cells."""
    graph = field.world.site.graph
    step = graph.stride if last - first >= graph.stride else 1
    rate = (BREACH_RATE if barrier == BREACHES else BRIDGE_RATE) * ((last - first) // step + 1)
    gate = add_chokepoint(field.gates, field.bodies, graph, first, last, rate, barrier)
    for cell in range(first, last + 1, step):
        field.gate_at[cell] = gate


@helper
def follow_map(field: SiegeState) -> None:
    """When something has fallen: a hole in a wall is a new chokepoint, and distances and danger have changed."""
    world = field.world
    site = field.world.site
    if field.seen_version == site.version:
        return
    for gate in range(field.gates.count):
        survey(field.gates, field.bodies, site.graph, gate)
    for index in range(field.seen_events, world.log.count):
        entry = world.log.entries[index]
        if entry["event"] == Event.WALL_FELL.value:
            cell = cell_at(site.graph, entry["x"], entry["y"])
            open_gate(field, cell, cell, BREACHES)
    field.seen_version = site.version
    field.seen_events = world.log.count
    field.danger[:] = 0.0
    for building in range(len(site.buildings.cell)):
        if is_shooting(site, building):
            add_danger(site, building, field.danger)
    for cell in range(len(field.danger)):
        field.wary_graph.cost[cell] = site.graph.cost[cell] + _COST_A_DPS * field.danger[cell] * field.terms.wary


@helper
def begin_turn(field: SiegeState, unit: int) -> None:
    """An attacker has no place at a target until it strikes again."""
    troops = field.world.troops
    troops.engaged[unit] = troops.post[unit] = NONE
    waits = (
        troops.state[unit] == ROUTE_BLOCKED and field.world.tick - field.marches.asked_tick[unit] < _HANDED_BACK_TICKS
    )
    troops.state[unit] = ROUTE_BLOCKED if waits and field.marches.node[unit] == troops.node[unit] else WALKING


@helper
def report_places(field: SiegeState) -> None:
    """Tell the world where the attackers are. To the planners each stands on the cell that holds it."""
    bodies = field.bodies
    troops = field.world.troops
    fighters = field.fighters
    for body in range(bodies.count):
        if not bodies.active[body]:
            continue
        if not fighters.striking[body] and length_of(bodies.vx[body], bodies.vy[body]) > 0.2 * bodies.speed[body]:
            fighters.look_x[body], fighters.look_y[body] = bodies.facing_x[body], bodies.facing_y[body]
        if body < field.commander:
            troops.last_x[body], troops.last_y[body] = bodies.last_x[body], bodies.last_y[body]
            troops.x[body], troops.y[body] = bodies.x[body], bodies.y[body]
            troops.cell[body] = troops.to[body] = cell_of(field, body)


@helper
def count_casualties(field: SiegeState) -> None:
    """Take note of what the cannons did."""
    troops = field.world.troops
    for unit in range(troops.count):
        if field.bodies.active[unit]:
            field.fighters.hp[unit] = troops.hp[unit]
            if not is_alive(troops, unit):
                fall(field, unit)
